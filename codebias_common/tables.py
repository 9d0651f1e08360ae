"""Users' tables: CSV with any usual separator, JSON Lines (either may be gzipped), Excel and Parquet."""

import datetime
import difflib
import json
import reprlib
import unicodedata
from array import array
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from operator import attrgetter, itemgetter
from pathlib import Path
from statistics import median_high
from typing import TYPE_CHECKING, Any

from codebias_common.errors import CodebiasError
from codebias_common.tables_files import SAMPLE_ROWS, Row, explained, row_word, sheets

if TYPE_CHECKING:
    import pandas as pd

MAX_ROWS = 10_000_000
_ROWS_AT_ONCE = 10_000
_TOTALS = ("total", "totals", "grand total", "sum")


@dataclass(frozen=True)
class _Sheet:
    name: str | None
    header: list[str]
    body: Iterator[Row]


def folded(text: str) -> str:
    """What two spellings share if they differ only in letter case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def read_header(path: Path) -> list[str]:
    """The names of the columns, in order."""
    return [name for name in read_sample(path, 0)[0] if name]


def read_sample(path: Path, rows: int) -> tuple[list[str], list[list[str]]]:
    """The header, with "" for a column that has no name, and the first rows as text."""
    with explained(path):
        found = _find_table(path, (), None)
        return found.header, [[_text(cell).strip() for cell in row] for _, row in islice(found.body, rows)]


def read_table(
    path: Path,
    columns: Sequence[str] | None = None,
    *,
    optional: Sequence[str] = (),
    sheet: str | None = None,
    first_of_repeats: bool = False,
) -> "pd.DataFrame":
    """Every cell as trimmed text, "" where it is empty, indexed by its line in the file.

    With `columns`, only those and the `optional` ones that exist are read. They are found in any letter case,
    and named as they were asked for. Two columns of one name are an error, unless `first_of_repeats`.
    """
    import numpy as np
    import pandas as pd
    import pyarrow as pa

    with explained(path):
        found = _find_table(path, columns or (), sheet)
        wanted = [name for name in found.header if name] if columns is None else columns
        positions = _positions(path, found.header, wanted, optional, first_of_repeats)
        lines = array("q")
        parts: dict[str, list[Any]] = {name: [] for name in positions}
        for cells in _batches(_whole_rows(path, found), list(positions.values()), lines):
            for offset, part in enumerate(parts.values()):
                part.append(_trimmed(cells[offset :: len(parts)]))
    if not lines:
        raise CodebiasError(f"{path}: has a header and no rows.")
    table = pa.table({name: pa.chunked_array(part) for name, part in parts.items()}).to_pandas()
    table.index = pd.Index(np.array(lines), name=row_word(path))
    table.attrs["path"] = str(path)
    return table


def cell_error(column: "pd.Series", line: int, cause: str) -> CodebiasError:
    """For a column of `read_table`: `log.csv, line 7: 'score' is 'high', ` and then the cause."""
    place = f"{column.attrs['path']}, {column.index.name} {line}"
    return CodebiasError(f"{place}: {column.name!r} is {reprlib.repr(column.loc[line])}, {cause}")


def _batches(rows: Iterator[Row], positions: list[int], lines: "array[int]") -> Iterator[list[Any]]:
    """The wanted cells, row after row, in flat lists. Each row's line is added to `lines`.

    Were rows kept as such, the garbage collector would take as long as the reading.
    """
    first = positions[0]
    pick = itemgetter(*positions) if len(positions) > 1 else itemgetter(slice(first, first + 1))
    while True:
        cells: list[Any] = []
        for line, row in islice(rows, _ROWS_AT_ONCE):
            lines.append(line)
            cells += pick(row)
        if not cells:
            return
        yield cells


def _trimmed(cells: list[Any]) -> Any:
    import pyarrow as pa
    import pyarrow.compute as pc

    # Ids and times are what `_text` is slowest at. Arrow refuses a batch that it would have to round.
    kinds = set(map(type, cells))
    with suppress(pa.ArrowInvalid, OverflowError):
        if kinds <= {int, float}:
            return pa.array(cells).cast(pa.int64()).cast(pa.string())
        if kinds == {datetime.datetime} and not any(map(attrgetter("tzinfo"), cells)):
            times = pa.array(cells, pa.timestamp("us")).cast(pa.timestamp("s"))
            return pc.replace_substring(times.cast(pa.string()), " ", "T")
    texts = cells if kinds == {str} else [cell if type(cell) is str else _text(cell) for cell in cells]
    return pc.utf8_trim_whitespace(pa.array(texts, pa.string()))


def _text(cell: Any) -> str:
    if type(cell) is int:
        return str(cell)
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return json.dumps(cell, default=str) if isinstance(cell, bool | list | dict) else str(cell)


def _is_blank(cells: Sequence[Any]) -> bool:
    return not any(_text(cell).strip() for cell in cells)


def _find_table(path: Path, wanted: Sequence[str], only: str | None) -> _Sheet:
    tables = [table for name, rows in sheets(path, only) if (table := _below_titles(name, rows, wanted))]
    if not tables:
        raise CodebiasError(f"{path}: is empty.")
    fitting = [table for table in tables if wanted and not _missing(table.header, wanted)]
    if len(fitting) > 1:
        raise CodebiasError(
            f"{path}: the sheets {[table.name for table in fitting]} all have these columns. "
            "Choose one, or save it as a file of its own."
        )
    return min(tables, key=lambda table: (len(_missing(table.header, wanted)), -len(table.header)))


def _below_titles(name: str | None, rows: Iterator[Row], wanted: Sequence[str]) -> _Sheet | None:
    """The header is the first row with all that is wanted, or else the first as full as the later ones."""
    sample = list(islice((row for row in rows if not _is_blank(row[1])), SAMPLE_ROWS))
    if not sample:
        return None
    texts = [[_text(cell).strip() for cell in cells] for _, cells in sample]
    filled = [sum(map(bool, cells)) for cells in texts]
    usual = median_high(filled[len(filled) // 2 :])
    # pandas and R leave the first column without a name.
    full = [i for i, count in enumerate(filled) if count + bool(texts[-1][0] and not texts[i][0]) >= usual]
    named = [i for i, cells in enumerate(texts) if wanted and not _missing(cells, wanted)]
    position = (named or full)[0]
    return _Sheet(name, texts[position], chain(sample[position + 1 :], rows))


def _missing(header: Sequence[str], wanted: Sequence[str]) -> list[str]:
    names = set(map(folded, header))
    return [name for name in wanted if folded(name) not in names]


def _positions(
    path: Path, header: list[str], wanted: Sequence[str], optional: Sequence[str], first_of_repeats: bool
) -> dict[str, int]:
    places: dict[str, list[int]] = {}
    for position, name in enumerate(header):
        if name:
            places.setdefault(folded(name), []).append(position)
    positions = {}
    for name in (*wanted, *optional):
        alike = places.get(folded(name), [])
        matches = [position for position in alike if header[position] == name] or alike
        if len(matches) > 1 and not first_of_repeats:
            raise CodebiasError(f"{path}: {len(matches)} columns are named {name!r}. Rename all but one.")
        if matches:
            positions[name] = matches[0]
        elif name in wanted:
            near = difflib.get_close_matches(folded(name), places, n=1)
            hint = f" Did you mean {header[places[near[0]][0]]!r}?" if near else ""
            names = ", ".join(reprlib.repr(other) for other in header[:40] if other)
            raise CodebiasError(f"{path}: has no column {name!r}.{hint} Its columns are {names}.")
    if not positions:
        raise CodebiasError(f"{path}: has none of the columns {', '.join(map(repr, optional))}.")
    return positions


def _whole_rows(path: Path, sheet: _Sheet) -> Iterator[Row]:
    width = max(position for position, name in enumerate(sheet.header, start=1) if name)
    word = row_word(path)
    last: Row = (0, ())
    for row in sheet.body:
        line, cells = row
        if line > MAX_ROWS:
            raise CodebiasError(f"{path}: has more than the limit of {MAX_ROWS:,} rows.")
        first = cells[0] if cells else ""
        if not (first.strip() if type(first) is str else first) and _is_blank(cells):
            continue
        # Exports that were joined, or printed in pages, repeat their header.
        if first == sheet.header[0] and width > 1 and list(cells) == sheet.header:
            continue
        if len(cells) < width or (len(cells) > len(sheet.header) and not _is_blank(cells[width:])):
            raise CodebiasError(
                f"{path}, {word} {line}: has {len(cells)} cells, and the header has {width}. "
                "Remove the line if it is a note, and put quotes around a value that holds the separator."
            )
        yield row
        last = row
    if folded(next(filter(None, map(_text, last[1])), "")).rstrip(":") in _TOTALS:
        raise CodebiasError(f"{path}, {word} {last[0]}: is a row of totals. Remove it.")
