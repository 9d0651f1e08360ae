"""What each kind of file yields, and the limits on it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.files import MAX_FILE_BYTES
from codebias_common.tables.cells import Row

MAX_ROWS = 10_000_000
# How far down a header is looked for, and how many rows show the separator.
SAMPLE_ROWS = 50


@dataclass(frozen=True)
class Sheet:
    rows: Iterator[Row]
    row_word: str
    """What messages call a row: "line", "row" or "record"."""
    header: list[str] | None = None
    """None while it is still among the rows."""
    name: str | None = None
    """Only a workbook's sheets have names."""
    hidden: bool = False
    typed_by_hand: bool = True
    """If so, there may be notes and repeated headers among the rows."""
    read_columns: Callable[[list[int]], list[Any]] | None = None
    """For a file that is stored by column: the columns at these positions, as Arrow's text."""


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise CodebiasError(f"{path}: holds more than the limit of {MAX_FILE_BYTES // 1024**3} GiB.")


def check_rows(path: Path, rows: int) -> None:
    if rows > MAX_ROWS:
        raise CodebiasError(f"{path}: has more than the limit of {MAX_ROWS:,} rows.")
