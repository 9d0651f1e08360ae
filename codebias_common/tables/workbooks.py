"""The sheets of Excel and OpenDocument workbooks."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.tables.cells import Row, folded
from codebias_common.tables.sheet import Sheet, check_bytes
from codebias_common.tables.stray_cells import without_gaps

# A zip archive, and the container of .xls files and of encrypted workbooks.
_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_OVERHANG = 10_000


def is_workbook(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


def workbook_sheets(path: Path, only: str | None) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content, row_numbers = path.read_bytes(), None
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_bytes(path, sum(member.file_size for member in archive.infolist()))
            content, row_numbers = without_gaps(archive) or (content, None)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
            chosen = [
                each for each in book.sheets_metadata if only is None or folded(each.name) == folded(only)
            ]
            if not chosen:
                raise CodebiasError(f"{path}: has no sheet {only!r}. Its sheets are {book.sheet_names}.")
            return [
                Sheet(
                    _rows(book.get_sheet_by_name(each.name), row_numbers),
                    "row",
                    name=each.name,
                    hidden=each.visible != SheetVisibleEnum.Visible,
                )
                for each in chosen
                if each.typ == SheetTypeEnum.WorkSheet
            ]
    except CalamineError as error:
        raise CodebiasError(f"{path}: damaged, protected, or not a workbook ({error}).") from error


def _rows(sheet: Any, row_numbers: Sequence[int] | None) -> Iterator[Row]:
    if sheet.start is None:
        return iter(())
    rows = _unmerged(sheet) if sheet.merged_cell_ranges else sheet.iter_rows()
    if row_numbers is None:
        return enumerate(rows, start=1)
    return zip(row_numbers, rows, strict=False)


def _unmerged(sheet: Any) -> Iterator[list[Any]]:
    """A cell that is merged downwards stands in each of its rows. One merged sideways is a title."""
    # The rows start at the top of the sheet, but at the first column that is used.
    first_column = sheet.start[1]
    starting = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        starting[top].append((left - first_column, bottom))
    # A merged cell can reach below the last row that holds anything.
    overhang = max(bottom for _, (bottom, _) in sheet.merged_cell_ranges) - sheet.end[0]
    empty_rows = ([""] * sheet.width for _ in range(min(overhang, _MOST_OVERHANG)))
    merged: dict[int, tuple[int, Any]] = {}
    most_filled = 0
    for index, cells in enumerate(chain(sheet.iter_rows(), empty_rows)):
        merged = {column: span for column, span in merged.items() if span[0] >= index}
        most_filled = max(most_filled, len(cells) - cells.count(""))
        # Where all of a row's cells are merged downwards, it is only a taller row.
        if len(merged) < most_filled:
            for column, (_, value) in merged.items():
                cells[column] = value
        for column, bottom in starting.get(index, ()):
            if 0 <= column < len(cells):
                merged[column] = bottom, cells[column]
        yield cells
