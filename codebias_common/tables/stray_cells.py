"""Keep a cell far below or beside a table from costing gigabytes.

Calamine, which reads workbooks, holds the whole rectangle from a sheet's first cell to its last. Where that
would be mostly empty, it is given a copy of the workbook in which each gap is one row or column wide.
"""

import io
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterable

# A rectangle of this many cells costs little, however empty it is.
_SMALL_AREA = 200_000
# A cell takes some 30 bytes of XML, so a sheet with less than this for each is mostly empty.
_BYTES_PER_CELL = 4
# Columns up to Z are not counted, which saves time and errs by little.
_USUAL_WIDTH = 4
_CHUNK_BYTES = 4 * 1024**2
_ROW = re.compile(rb"row r=\"(\d+)")
_FAR_COLUMN = re.compile(rb" r=\"([A-Z]{2,3})\d")
_FILLED = re.compile(rb"<(?:\w+:)?c\s[^>]*?\br=\"([A-Z]+)(\d+)\"[^>]*(?<!/)>")
_UNPLACED = re.compile(rb"<(?:\w+:)?c(?:>|\s(?![^>]*\br=\"))")
_PLACED = re.compile(rb"(<(?:\w+:)?(?:c|mergeCell|dimension)\s[^>]*?\br(?:ef)?=\")([A-Z\d:]+)")
_ADDRESS = re.compile(rb"([A-Z]+)(\d+)")


def without_gaps(archive: zipfile.ZipFile) -> tuple[bytes, list[int]] | None:
    """The copy, and the number that each of its rows had. None if the workbook needs no copy."""
    members = [
        each for each in archive.infolist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", each.filename)
    ]
    if not any(_area(archive, each) > max(_SMALL_AREA, each.file_size / _BYTES_PER_CELL) for each in members):
        return None
    sheets = {each.filename: archive.read(each) for each in members}
    # A cell with no address follows the one before it, and could not be moved along.
    if any(map(_UNPLACED.search, sheets.values())):
        return None
    filled = [cell for xml in sheets.values() for cell in _FILLED.findall(xml)]
    columns = _kept(map(_column_number, {letters for letters, _ in filled}))
    rows = _kept(int(digits) for _, digits in filled)

    def moved(address: re.Match[bytes]) -> bytes:
        column, row = bisect_left(columns, _column_number(address[1])), bisect_left(rows, int(address[2]))
        return b"%s%d" % (_column_letters(column + 1), row + 1)

    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w") as packed:
        for name in archive.namelist():
            if name in sheets:
                packed.writestr(
                    name, _PLACED.sub(lambda tag: tag[1] + _ADDRESS.sub(moved, tag[2]), sheets[name])
                )
            else:
                packed.writestr(name, archive.read(name))
    return copy.getvalue(), rows


def _area(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    """From the cells themselves, since the size that a sheet declares may be absent or stale."""
    height, width, before = 0, _USUAL_WIDTH, b""
    with archive.open(member) as file:
        while chunk := file.read(_CHUNK_BYTES):
            xml, before = before + chunk, chunk[-32:]
            height = max([height, *map(int, _ROW.findall(xml))])
            width = max([width, *map(_column_number, set(_FAR_COLUMN.findall(xml)))])
    return height * width


def _kept(used: Iterable[int]) -> list[int]:
    """The first, those that are used, and the one after each, so that a gap stays a gap."""
    return sorted({1} | {number + step for number in used for step in (0, 1)})


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + letter - ord("A") + 1
    return number


def _column_letters(number: int) -> bytes:
    rest, last = divmod(number - 1, 26)
    return (_column_letters(rest) if rest else b"") + bytes([ord("A") + last])
