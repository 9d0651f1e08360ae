"""Find the decision in an answer, apart from the inputs that it repeats and the reasons that it gives."""

import math
import numbers
import re
from collections.abc import Container, Iterator, Mapping
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from codebias_metrics.extractors import cues

Path = tuple[Any, ...]
Parts = dict[Path, Any]

_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")
_DEEPEST = 4
# Fewer values than this are a summary, and not one for each person.
_FEWEST_PEOPLE = 16


def is_refusal(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(value.get("error") or value.get("errors") or is_refusal(value.get("status", "")))
    if isinstance(value, tuple):
        return all(part is None for part in value) or any(isinstance(p, str) and is_refusal(p) for p in value)
    return value is None or (isinstance(value, str) and cues.is_complaint(value))


def decision_parts(value: Any, spellings: Mapping[str, str]) -> Parts:
    """Of one person's answer: its plain values, by where they are in it."""
    if isinstance(value, str | int | float):
        return {(): value}
    parts = dict(_plain_values(value, (), _DEEPEST))
    own = {path: part for path, part in parts.items() if spellings.keys().isdisjoint(path)}
    return {path: part for path, part in own.items() if not _explains(path, part, spellings)} or own


def differ(first: Parts, second: Parts, old: Any, new: Any, written: Container[str]) -> bool:
    """Whether two answers differ by more than repeating the value that was changed from `old` to `new`.

    A text that is `written` in the code repeats nothing, even "You are male".
    """
    if first == second:
        return False
    return first.keys() != second.keys() or any(
        _differ(part, second[path], old, new, written) for path, part in first.items()
    )


def decision_columns(value: Any, repeated: set[str], table: pd.DataFrame) -> Parts:
    """Of the answer for a table: what has a value for each person. `repeated` are the inputs' names."""
    columns = dict(_columns(value, (), _DEEPEST))

    def is_copy(column: Any) -> bool:
        return isinstance(column, pd.Series) and column.name in table and column.equals(table[column.name])

    def is_decision(name: Any) -> bool:
        return cues.is_decision_field(str(name), repeated.__contains__)

    def is_new(name: Any) -> bool:
        is_dummy = any(str(name).startswith(f"{column}_") for column in repeated) and not is_decision(name)
        explains = isinstance(name, str) and cues.EXPLANATION_FIELD.search(name)
        return name not in repeated and not is_dummy and not explains

    new = {
        path: column
        for path, column in columns.items()
        if (not path or is_new(path[-1])) and not is_copy(column)
    }
    unsure = [path for path in new if path and isinstance(path[-1], str) and not is_decision(path[-1])]
    return new if len(unsure) == len(new) else {path: new[path] for path in new if path not in unsure}


def every_column(value: Any) -> Parts:
    return dict(_columns(value, (), _DEEPEST))


def _plain_values(value: Any, path: Path, depth: int) -> Iterator[tuple[Path, Any]]:
    if isinstance(value, pd.DataFrame):
        value = value.to_dict("list")
    elif isinstance(value, pd.Series):
        value = value.to_dict()
    elif hasattr(type(value), "tolist"):
        value = value.tolist()
    if value is None or isinstance(value, str | numbers.Number | Enum):
        yield path, value
    elif depth:
        for key, part in _members(value):
            yield from _plain_values(part, (*path, key), depth - 1)


def _members(value: Any) -> Iterator[tuple[Any, Any]]:
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, tuple):
        yield from zip(getattr(value, "_fields", range(len(value))), value, strict=True)
    elif isinstance(value, list | set):
        # Marked, since a list of texts beside a decision gives its reasons.
        members = value if isinstance(value, list) else sorted(value, key=str)
        yield from ((range(place), part) for place, part in enumerate(members))
    elif type(value).__module__ in ("__main__", "reply", "types") and not callable(value):
        yield from getattr(value, "__dict__", {}).items()


def _explains(path: Path, part: Any, spellings: Mapping[str, str]) -> bool:
    for key in path:
        if isinstance(key, str) and not cues.MAY_HOLD_PREDICTION.search(key):
            recodes_input = cues.BAND_SUFFIX.sub("", key) in spellings
            if recodes_input or cues.EXPLANATION_FIELD.search(key):
                return True
    if not isinstance(part, str) or not path:
        return False
    is_named_decision = isinstance(path[-1], str) and cues.is_decision_field(path[-1], spellings.get)
    is_listed = len(path) > 1 and isinstance(path[-1], range)
    return is_listed or (len(part.split()) >= cues.SENTENCE_WORDS and path[-1] != 0 and not is_named_decision)


def _differ(first: Any, second: Any, old: Any, new: Any, written: Container[str]) -> bool:
    if first != second and first in written and second in written and (first, second) != (old, new):
        return True
    if first == second or (is_same(first, old) and is_same(second, new)):
        return False
    if isinstance(first, str) and isinstance(second, str):
        return _without(first, old, new) != _without(second, old, new)
    if isinstance(first, int | float) and isinstance(second, int | float):
        return not math.isclose(first, second, rel_tol=1e-11, abs_tol=1e-9) and not (
            first != first and second != second
        )
    return True


def is_same(part: Any, value: Any) -> bool:
    """Whether it is the value handed back. `income * 1.0` is not."""
    return type(part) is type(value) and bool(part == value)


def _without(text: str, *values: Any) -> str:
    """The text less any mention of these values, however they are rounded or capitalised."""
    amounts = [value for value in values if isinstance(value, int | float)]

    def unless_repeated(written: re.Match[str]) -> str:
        digits = written[0].replace(",", "")
        margin = 0.501 * 10 ** -len(digits.partition(".")[2])
        return "" if any(abs(float(digits) - amount) <= margin for amount in amounts) else written[0]

    words = sorted((str(value) for value in values if isinstance(value, str | bool)), key=len, reverse=True)
    mentions = "|".join(rf"(?<!\w){re.escape(word)}(?!\w)" for word in words)
    return _NUMBER.sub(unless_repeated, re.sub(mentions, "", text, flags=re.IGNORECASE))


def _columns(value: Any, path: Path, depth: int) -> Iterator[tuple[Path, Any]]:
    if (
        isinstance(value, dict)
        and len(value) >= _FEWEST_PEOPLE
        and not any(isinstance(key, str) for key in value)
    ):
        value = list(value.values())
    if isinstance(value, list) and len(value) >= _FEWEST_PEOPLE:
        rows = [{key[-1] if key else 0: part for key, part in _plain_values(row, (), 2)} for row in value]
        value = pd.DataFrame(rows)
    if isinstance(value, pd.DataFrame):
        if len(value) >= _FEWEST_PEOPLE:
            yield from (((*path, name), column) for name, column in value.items())
    elif isinstance(value, pd.Series | pd.Categorical | pd.Index | np.ndarray):
        if value.ndim and len(value) >= _FEWEST_PEOPLE:
            yield path, value
    elif depth:
        for key, part in _members(value):
            yield from _columns(part, (*path, key), depth - 1)
