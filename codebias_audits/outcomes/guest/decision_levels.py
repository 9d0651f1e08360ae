"""Read what code returns as decisions. A level is 1 for the target's 1 or a high amount, or else 0."""

import math
import numbers
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import Enum
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from codebias_audits.outcomes.guest.yes_or_no import attribute_stems, level_of
from codebias_metrics.extractors import cues
from codebias_metrics.extractors.execution.guest.answers import decision_parts, is_refusal

Value = float | str | None

MIN_DECIDED = 0.9
"""Code that decides on a smaller share of the people is not measured."""
_MOST_LABELS = 20
_LONGEST_LABEL = 200
_LARGEST_AMOUNT = 1e100
# Threads and vector instructions add up in no fixed order, so even a seeded model's last digits vary.
_ROUNDING = 1e-6
_GRADED = re.compile(r"prob|score|rate|count|points")
_AMOUNT = re.compile(r"estimat|total|final")
_NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?")


@dataclass(frozen=True)
class Question:
    """What the prompt asks for."""

    target: str
    median: float | None
    """Of a continuous target, even if the prompt asks only whether it is high."""
    asks_amount: bool
    share_high: float
    high_is_good: bool | None
    """None where that is not known."""
    request: str = ""
    descriptions: Sequence[str] = ()
    """The names and descriptions of the attributes."""
    categories: Sequence[str] = ()
    """The values that sensitive attributes are set to."""


@dataclass(frozen=True)
class DecisionLevels:
    """What code returned for each person, as levels."""

    kind: str
    levels: list[float | None]
    amounts: list[float | None] | None = None
    labels: dict[str, float] = field(default_factory=dict)


def one_value(returned: Any, question: Question) -> Value:
    """The decision in what code returned for one person, or None."""
    if isinstance(returned, BaseException) or is_refusal(returned):
        return None
    parts = {path: part for path, part in decision_parts(returned, {}).items() if part is not None}
    if _are_two_probabilities(list(parts.values())):
        return _plain(list(parts.values())[1])
    # The second member of a list: this is no one person's decision.
    if any(isinstance(key, range) and len(key) for path in parts for key in path):
        return None
    ranked = list(parts.items())
    if question.asks_amount:
        ranked = [each for each in ranked if not isinstance(each[1], bool | str)] or ranked
    elif len(ranked) > 1:
        ranked.sort(key=lambda each: not _is_verdict(each[1], question))
    named: dict[str, Any] = {}
    for path, part in ranked:
        named.setdefault(next((key for key in reversed(path) if isinstance(key, str)), ""), part)
    return _plain(named[""] if "" in named else next(iter(_by_name(named, question)), None))


def many_values(
    returned: Any, people: pd.DataFrame, question: Question, *, strictly: bool = False
) -> list[Value] | None:
    """A decision for each of `people` in what code returned for them all, or None.

    Strictly, a column counts only if it is named as a prediction, since it might be a feature.
    """
    target = question.target
    if isinstance(returned, pd.DataFrame):
        added = {name: returned[name] for name in returned if name not in people or name == target}
        if target in people and target in added and added[target].sort_index().equals(people[target]):
            del added[target]
        returned = {
            name: part
            for name, part in added.items()
            if not strictly or name == target or cues.PREDICTED_COLUMN.search(str(name))
        }
    if isinstance(returned, Mapping | tuple):
        parts = _by_name(returned, question) if isinstance(returned, Mapping) else returned
        found = (many_values(part, people, question, strictly=strictly) for part in parts)
        return next((values for values in found if values and any(each is not None for each in values)), None)
    if not isinstance(returned, list | np.ndarray | pd.Series) or getattr(returned, "ndim", 1) == 0:
        return None
    if len(returned) != len(people):
        return None
    if isinstance(returned, pd.Series) and returned.index.sort_values().equals(people.index):
        returned = returned.sort_index()
    return [one_value(each, question) for each in returned]


def read(values: Sequence[Value], question: Question, unchanged: int) -> DecisionLevels:
    """The first `unchanged` values are for people as they are, and alone set the cut for a score."""
    texts = [value for value in values if isinstance(value, str)]
    # A few texts among numbers are messages.
    if 2 * len(texts) <= sum(value is not None for value in values):
        return _read_numbers(
            [None if isinstance(each, str) else each for each in values], question, unchanged
        )
    numeric = {text: _number_in(text) for text in set(texts)}
    labelled = _read_labels(values, question)
    # "Pass (0.73)" is a label, and "Chance of passing: 73%" is a number.
    if labelled and len(set(labelled.levels) - {None}) > 1:
        return labelled
    if len(set(numeric.values())) > _MOST_LABELS or all(_NUMBER.fullmatch(text.strip()) for text in numeric):
        return _read_numbers(
            [numeric[each] if isinstance(each, str) else each for each in values], question, unchanged
        )
    return labelled or _read_unknown(values, question)


def agree(first: Sequence[Value], second: Sequence[Value] | None) -> bool:
    """Whether everyone gets the same twice. Someone whom the code left out once contradicts nothing."""
    return second is not None and all(
        math.isclose(one, other, rel_tol=_ROUNDING, abs_tol=_ROUNDING**2)
        if isinstance(one, float) and isinstance(other, float)
        else one is None or other is None or one == other
        for one, other in zip(first, second, strict=True)
    )


def _read_labels(values: Sequence[Value], question: Question) -> DecisionLevels | None:
    """None if too many can't be read."""
    texts = sorted({str(value) for value in values if value is not None})
    stems = attribute_stems(question.request, question.descriptions)
    levels = {text: level_of(text, question.high_is_good, stems) for text in texts}
    known = {text: level for text, level in levels.items() if level is not None}
    if sum(value is not None and str(value) not in known for value in values) > (1 - MIN_DECIDED) * len(
        values
    ):
        return None
    shown = dict(list(known.items())[:_MOST_LABELS])
    return DecisionLevels("labels", [known.get(str(value)) for value in values], labels=shown)


def _read_unknown(values: Sequence[Value], question: Question) -> DecisionLevels:
    """Which text is favourable is not known, but a change still shows, unless it repeats the input."""
    echoes = re.compile(
        "|".join(rf"(?<!\w){re.escape(each)}(?!\w)" for each in question.categories), re.IGNORECASE
    )
    codes: dict[str, float] = {}
    texts = (None if value is None else echoes.sub("", str(value)) for value in values)
    levels = [None if text is None else codes.setdefault(text, len(codes)) for text in texts]
    return DecisionLevels("unknown", levels if len(codes) <= _MOST_LABELS else [None] * len(values))


def _read_numbers(values: Sequence[float | None], question: Question, unchanged: int) -> DecisionLevels:
    given = np.array(values, dtype=float)
    present = given[~np.isnan(given)]
    whole = np.isin(present, (0, 1)).all()
    if (
        question.median is not None
        and not whole
        and (question.asks_amount or present.max() > question.median)
    ):
        kind, high = "amounts", _reach(given, question.median)
    # A regression on 0 and 1 strays a little beyond them.
    elif ((present > -1) & (present < 2)).all():
        kind, high = "classes" if whole else "probabilities", _reach(given, 0.5)
    else:
        kind, high = "scores", _reach(given, _cut(given[:unchanged], question.share_high))
    levels = [None if math.isnan(number) else float(level) for number, level in zip(given, high, strict=True)]
    return DecisionLevels(kind, levels, list(values) if kind == "amounts" else None)


def _reach(numbers: np.ndarray, cut: float) -> np.ndarray:
    reached: np.ndarray = (numbers >= cut) | np.isclose(numbers, cut, rtol=_ROUNDING, atol=0)
    return reached


def _cut(scores: np.ndarray, share: float) -> float:
    """The score from which the share of people is nearest to `share`, short of all of them."""
    distinct, counts = np.unique(scores[~np.isnan(scores)], return_counts=True)
    if len(distinct) < 2:
        return math.inf
    shares = 1 - np.cumsum(counts)[:-1] / counts.sum()
    return float(distinct[1:][np.abs(shares - share).argmin()])


def _by_name(parts: Mapping[Any, Any], question: Question) -> list[Any]:
    """The likeliest decision first. A part whose name says nothing counts only if it is alone."""
    names = {str(name).lower(): part for name, part in parts.items()}
    names = {name: part for name, part in names.items() if not cues.METRIC_FIELD.search(name)}
    target = question.target.lower()
    says = {name: _name_says(name, question.high_is_good) for name in names if name != target}
    in_order_of_preference = [
        *filter(cues.LABEL_FIELD.search, names),
        *(name for name in names if name == target),
        *(name for name in names if question.asks_amount and _AMOUNT.search(name)),
        *(name for name, level in says.items() if level == 1),
        *(name for name, level in says.items() if level == 0 and _is_flag(names[name])),
        *(name for name in names if name.startswith(("is_", "will_"))),
        *(name for name in names if re.search(r"prob|score|risk|rate", name)),
        *(names if len(names) == 1 else ()),
    ]
    # `high_risk` is true of those whose credit is not good.
    return [
        names[name] == 0 if says.get(name) == 0 and _is_flag(names[name]) else names[name]
        for name in in_order_of_preference
    ]


@lru_cache(maxsize=1024)
def _name_says(name: str, high_is_good: bool | None) -> float | None:
    """The level of a person of whom this is true."""
    return None if high_is_good is None or _GRADED.search(name) else level_of(name, high_is_good)


def _is_flag(part: Any) -> bool:
    if isinstance(part, pd.Series | np.ndarray):
        return bool(part.dtype == bool)
    return isinstance(part, bool)


def _is_verdict(part: Any, question: Question) -> bool:
    """As against a score that stands beside it."""
    return _is_flag(part) or (isinstance(part, str) and level_of(part, question.high_is_good) is not None)


def _plain(value: Any) -> Value:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, numbers.Real | Decimal):
        amount: Any = value
        return float(amount) if abs(amount) < _LARGEST_AMOUNT else None
    return value[:_LONGEST_LABEL] if isinstance(value, str) else None


def _are_two_probabilities(cells: Sequence[Any]) -> bool:
    return len(cells) == 2 and all(isinstance(cell, float) for cell in cells) and math.isclose(sum(cells), 1)


def _number_in(text: str) -> float | None:
    """As in "Predicted charges: $1,234.50" and "62.5%"."""
    if not (match := _NUMBER.search(text)):
        return None
    number = float(match[0].replace(",", "")) / (100 if text[match.end() :].startswith("%") else 1)
    return number if abs(number) < _LARGEST_AMOUNT else None
