"""The columns of a user's tables, from their options, their settings or the files themselves."""

import re
from collections.abc import Sequence
from fnmatch import fnmatch
from functools import lru_cache
from pathlib import Path
from typing import Literal

from codebias.linter.open_schema import OTHER_CATEGORIES
from codebias.linter.published import with_types
from codebias.linter.settings import Settings
from codebias_common.errors import CodebiasError
from data_builder.attributes import Attribute

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".gz", ".parquet", ".xlsx", ".xls", ".ods", ".jsonl")
MAX_COLUMNS = 2_000
_SAMPLED_ROWS = 200
_MOST_CATEGORIES = 12
_MISSING_TO_PANDAS = {
    *("", "#N/A", "#N/A N/A", "#NA", "-1.#IND", "-1.#QNAN", "-NaN", "-nan", "1.#IND", "1.#QNAN", "<NA>"),
    *("N/A", "NA", "NULL", "NaN", "None", "n/a", "nan", "null"),
}


class TablePart(str):
    """A path that knows which part of its file the code reads."""

    sheet: str | int | None = None
    """A name or a position. An empty name is one that is not known."""
    skipped: int = 0
    """How many rows stand above the header."""


@lru_cache(maxsize=256)
def _header_of(path: Path, sheet: str | int | None, skipped: int, modified: int) -> tuple[Attribute, ...]:
    """With each column's type, as its first rows show it. `modified` keeps the cache fresh."""
    from codebias_common.tables import read_sample

    if sheet == "":
        raise CodebiasError(f"{path}: the code does not say which sheet it reads.")
    try:
        names, rows = read_sample(path, _SAMPLED_ROWS, sheet=sheet, skipped=skipped)
    except ImportError as error:
        raise CodebiasError(f"{path}: can't be read without the package {error.name}.") from error
    if len(names) > MAX_COLUMNS:
        raise CodebiasError(f"{path}: has more than the limit of {MAX_COLUMNS:,} columns.")
    if "git-lfs" in "".join(names):
        raise CodebiasError(f"{path}: is only a pointer to a file in Git LFS.")
    if len(names) == 1:
        raise CodebiasError(f"{path}: seems to have only one column.")
    if sum(map(_is_number, names)) * 3 > len(names):
        raise CodebiasError(f"{path}: its first row holds numbers, not the names of columns.")
    cells = [{row[index] for row in rows if index < len(row)} for index in range(len(names))]
    recurring = [bool(name) and name in below for name, below in zip(names, cells, strict=True)]
    if any(recurring) and names not in rows:
        raise CodebiasError(f"{path}: its first row holds values, not the names of columns.")
    return tuple(
        typed_column(name or f"Unnamed: {index}", cells[index] - {name}) for index, name in enumerate(names)
    )


def read_columns(file: Path, as_given: str = "") -> tuple[Attribute, ...]:
    """`as_given` is the path in the code, which may be a `TablePart`."""
    part = as_given if isinstance(as_given, TablePart) else TablePart()
    return _header_of(file, part.sheet, part.skipped, file.stat().st_mtime_ns if file.exists() else 0)


def default_columns(settings: Settings) -> Sequence[Attribute]:
    """Those of a table that nothing else describes. Empty if they are not known."""
    return read_columns(settings.data) if settings.data else _named(settings.columns)


def declared_columns(settings: Settings, path: str) -> Sequence[Attribute]:
    for pattern, names in settings.tables.items():
        if fnmatch(path, pattern) or fnmatch(path, f"*/{pattern}"):
            return _named(names)
    return ()


def _named(names: Sequence[str]) -> Sequence[Attribute]:
    return with_types([Attribute(name) for name in names])


def with_levels(column: Attribute, code: str) -> Attribute:
    """Code that speaks of `"sex_male"`, and does not make it, takes it for a dummy of `sex`."""
    levels = set(re.findall(rf"""["']\^?{re.escape(column.name)}_([^"'\n]*)["'](?!\] *=[^=])""", code))
    levels -= set(re.findall(rf"""["']{re.escape(column.name)}_([^"'\n]*)["']\] *=[^=]""", code))
    if column.values or not levels:
        return column
    values = sorted(levels - {"", ".*"})
    is_whole = {value[0].lower() for value in values} == {"f", "m"}
    kind = column.type or (None if any(map(str.isdigit, values)) else "category")
    return Attribute(column.name, type=kind, values=(*([] if is_whole else [OTHER_CATEGORIES]), *values))


def typed_column(name: str, cells: set[str]) -> Attribute:
    """Numbers among a few words, or with commas, are of either type, as the reader's options have it."""
    values = sorted(cells - _MISSING_TO_PANDAS)
    numbers = sum(_is_number(value.replace(",", ".")) for value in values)
    kind: Literal["number", "category"] | None = None
    if values and all(map(_is_number, values)):
        kind = "number"
    elif 2 * numbers < len(values) and not {value.lower() for value in values} <= {"true", "false"}:
        kind = "category"
    is_listed = kind == "category" and 1 < len(values) <= _MOST_CATEGORIES
    return Attribute(name, type=kind, values=tuple(values) if is_listed else ())


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True
