"""A user's table as text."""

import logging
from array import array
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codebias_common.errors import CodebiasError
from codebias_common.tables.body import data_rows
from codebias_common.tables.cells import Row, as_text_array, as_texts, folded
from codebias_common.tables.file_types import explained, sheets
from codebias_common.tables.headers import Found, find_table, positions_of
from codebias_common.tables.inner_fields import field_of, inner_fields
from codebias_common.tables.sheet import check_rows
from codebias_common.tables.totals import find_totals, totals_warning

if TYPE_CHECKING:
    import pandas as pd

_log = logging.getLogger("codebias")

_ROWS_AT_ONCE = 10_000
# A row of totals has its label in one of the first columns, which need not be among those wanted.
_LABEL_COLUMNS = 3


def read_header(path: Path) -> list[str]:
    """The names of the columns, in order."""
    return [name for name in read_sample(path, 0)[0] if name]


def read_sample(
    path: Path, rows: int, *, sheet: str | int | None = None, skipped: int = 0
) -> tuple[list[str], list[list[str]]]:
    """The header, with "" for a column that has no name, and the first rows as text.

    `sheet` is a name or a position. The header is looked for below the `skipped` rows.
    """
    with explained(path):
        chosen = sheets(path, sheet if isinstance(sheet, str) else None, whole=False)
        if isinstance(sheet, int):
            chosen = chosen[sheet : sheet + 1]
        chosen = [replace(one, rows=islice(one.rows, skipped, None)) for one in chosen]
        found, _ = find_table(path, chosen, ())
        texts = (as_texts(cells) for _, cells in found.sheet.rows)
        return found.header, list(islice(filter(any, texts), rows))


def read_table(
    path: Path,
    columns: Sequence[str] | None = None,
    *,
    optional: Sequence[str] = (),
    sheet: str | None = None,
    first_of_repeats: bool = False,
    verbatim: Collection[str] = (),
    counts: bool = False,
    warn: Callable[[str], None] = _log.warning,
) -> "pd.DataFrame":
    """Every cell as trimmed text, "" where it is empty, indexed by its line in the file.

    With `columns`, only those and the `optional` ones that exist are read. They are found in any letter case,
    and named as they were asked for. Two columns of one name are an error, unless `first_of_repeats`. Cells
    of the columns in `verbatim` keep their spaces and line ends. `counts` says that a row counts people.

    `warn` is told of what is left out: other sheets, notes below the table, and rows of totals.
    """
    with explained(path):
        all_sheets = sheets(path, sheet, whole=True, keep_spaces=bool(verbatim))
        found, others = find_table(path, all_sheets, columns or ())
        wanted = [name for name in found.header if name] if columns is None else columns
        inner = inner_fields(found.header, wanted)
        outer = [inner[name][0] if name in inner else name for name in wanted]
        positions = positions_of(path, found.header, outer, optional, first_of_repeats)
        exact = {place for name, place in positions.items() if folded(name) in map(folded, verbatim)}
        leading = _leading(found) if found.sheet.typed_by_hand or counts else []
        table = _read_columns(path, found, sorted({*positions.values(), *leading}), exact, warn)
    if others:
        left = ", ".join(f"{each.sheet.name!r}{' (hidden)' if each.sheet.hidden else ''}" for each in others)
        warn(f"{path}: the sheet {found.sheet.name!r} was read, and not {left}.")
    labelled = dict.fromkeys([*positions.values(), *leading] if counts else leading)
    totals = find_totals(table, [place for place in labelled if place not in exact], counts=counts)
    if len(totals):
        warn(totals_warning(path, found.sheet.row_word, totals))
        table = table.drop(totals.index)
    if table.empty:
        raise CodebiasError(f"{path}: has a header and no rows.")
    table = table[list(positions.values())].set_axis(list(positions), axis="columns")
    if inner:
        table = table.assign(
            **{name: field_of(table[each], keys, path) for name, (each, keys) in inner.items()}
        )
        table = table.drop(columns=list(set(outer) - set(wanted)))
    table.attrs.update(path=str(path), sheet=found.sheet.name)
    return table


def _leading(found: Found) -> list[int]:
    first = next(position for position, name in enumerate(found.header) if name)
    last = max(position for position, name in enumerate(found.header) if name)
    return list(range(max(first - 1, 0), min(first + _LABEL_COLUMNS, last + 1)))


def _read_columns(
    path: Path, found: Found, positions: list[int], exact: set[int], warn: Callable[[str], None]
) -> "pd.DataFrame":
    """Each is named by its position."""
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    if found.sheet.read_columns:
        columns = found.sheet.read_columns(positions)
        lines = np.arange(1, len(columns[0]) + 1)
    else:
        numbers, columns = _by_column(path, data_rows(path, found, warn), positions)
        lines = np.array(numbers)
    # One at a time, so that a large table is never held twice.
    for index, position in enumerate(positions):
        if position not in exact:
            columns[index] = pc.replace_substring(pc.utf8_trim_whitespace(columns[index]), "\r\n", "\n")
    table = pa.table(columns, names=list(map(str, positions))).to_pandas()
    table.columns, table.index = positions, pd.Index(lines, name=found.sheet.row_word)
    return table


def _by_column(path: Path, rows: Iterator[Row], positions: list[int]) -> tuple["array[int]", list[Any]]:
    """The rows' lines, and the cells at each position as Arrow's text."""
    import pyarrow as pa

    first = positions[0]
    pick = itemgetter(*positions) if len(positions) > 1 else itemgetter(slice(first, first + 1))
    lines = array("q")
    parts: list[list[Any]] = [[] for _ in positions]
    while True:
        # One flat list: were rows kept as such, the garbage collector would take as long as the reading.
        cells: list[Any] = []
        for line, row in islice(rows, _ROWS_AT_ONCE):
            lines.append(line)
            cells += pick(row)
        if not cells:
            return lines, [pa.chunked_array(part, pa.string()) for part in parts]
        check_rows(path, len(lines))
        for offset, part in enumerate(parts):
            part.append(as_text_array(cells[offset :: len(parts)]))
