"""A field inside a cell that holds JSON: a list in a record, or a column of a database's export."""

import json
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from codebias_common.errors import CodebiasError
from codebias_common.tables.cells import as_text, folded

if TYPE_CHECKING:
    import pandas as pd


def inner_fields(header: Sequence[str], wanted: Sequence[str]) -> dict[str, tuple[str, list[str]]]:
    """For a name such as `steps[0].passed` or `steps.0.passed`: its column, and the keys within a cell."""
    columns = set(map(folded, header))
    found = {}
    for name in (name for name in wanted if folded(name) not in columns):
        keys = re.sub(r"\[(-?\d+)\]", r".\1", name).split(".")
        for depth in range(1, len(keys)):
            if folded(column := ".".join(keys[:depth])) in columns:
                found[name] = column, keys[depth:]
    return found


def field_of(column: "pd.Series", keys: list[str], path: object) -> "pd.Series":
    values = column.map({text: _field(text, keys) for text in column.unique()}).astype(column.dtype)
    if (values == "").all():
        raise CodebiasError(f"{path}: no cell of {column.name!r} has a field {'.'.join(keys)!r}.")
    return values


def _field(text: str, keys: list[str]) -> str:
    try:
        value: Any = json.loads(text)
        for key in keys:
            value = value[int(key)] if isinstance(value, list) else value[key]
    except (ValueError, LookupError, TypeError, RecursionError):
        return ""
    return as_text(value).strip()
