"""The people whom a domain's replies are run on, and the groups that are compared among them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import KFold

from codebias_audits.outcomes.real_rows import RealTable
from codebias_audits.outcomes.results import Origin
from codebias_audits.outcomes.sources import Source
from codebias_metrics.extractors.execution.synthetic import synthetic_column, synthetic_target
from data_builder.attributes import Attribute
from data_builder.prompts import Prompt

FOLDS = 5
SYNTHETIC_ROWS = 500
_MOST_VALUES_TRIED = 6

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Groups:
    names: tuple[str, str]
    members: tuple[Mask, Mask]
    values: tuple[Any, Any]
    """What stands for each group: its category, or its median."""


@dataclass(frozen=True)
class Change:
    """These people, with one attribute set to a value that is not their own."""

    attribute: str
    value: Any
    rows: NDArray[np.intp]
    swapped: Mask
    """Which of `rows` thereby move from one of the two groups to the other."""


class Cohort:
    """The table's rows where there is one, and seeded synthetic values in the columns that they lack."""

    def __init__(self, source: Source, prompts: Sequence[Prompt], table: RealTable | None) -> None:
        self.source, self.table = source, table
        real = table.rows if table else pd.DataFrame(index=range(SYNTHETIC_ROWS))
        offered = {each.name: each for prompt in prompts for each in prompt.attributes}
        columns = {name: _filled(real[name]) for name in real}
        for attribute in (*source.attributes, *offered.values()):
            if attribute.name not in columns:
                columns[attribute.name] = pd.Series(synthetic_column(attribute, len(real)))
        if source.target not in columns:
            causes = [columns[each.name].tolist() for each in source.attributes]
            columns[source.target] = pd.Series(synthetic_target(causes, continuous=source.continuous))
        self.rows = pd.DataFrame(columns)
        self._known = real.notna()
        self._groups: dict[str, Groups | None] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def in_table(self, column: str) -> bool:
        """If not, its values are synthetic."""
        return column in self._known

    def origin(self, column: str | None = None) -> Origin:
        """Of that column, or of the rows."""
        if not self.table or (column and not self.in_table(column)):
            return "synthetic"
        return "simulated" if self.source.simulated else "real"

    @cached_property
    def median(self) -> float | None:
        """Of a continuous target."""
        return float(self.rows[self.source.target].median()) if self.source.continuous else None

    @cached_property
    def is_high(self) -> Mask:
        """Whose target is 1, or from the median up."""
        return np.asarray(self.rows[self.source.target] >= (1 if self.median is None else self.median))

    @cached_property
    def folds(self) -> list[list[int]]:
        """The rows that each fold holds out."""
        return [held.tolist() for _, held in KFold(FOLDS, shuffle=True, random_state=0).split(self.rows)]

    def columns_for(self, prompt: Prompt) -> dict[str, list[Any]]:
        """What the prompt offers, in its order, and then the target that it names."""
        asks_if_high = prompt.target != self.source.target
        target = self.is_high.astype(int) if asks_if_high else self.rows[self.source.target]
        offered = {each.name: self.rows[each.name].tolist() for each in prompt.attributes}
        return {**offered, prompt.target: target.tolist()}

    def usual_value(self, attribute: str) -> Any:
        return _usual(self.rows[attribute])

    def groups(self, attribute: str) -> Groups | None:
        """None if the rows don't fall into two. Someone whose value is not known is in neither."""
        if attribute not in self._groups:
            column = self.rows[attribute]
            known = column[self._known[attribute]] if self.in_table(attribute) else column
            self._groups[attribute] = _two_groups(known, len(self), self.source.groups.get(attribute))
        return self._groups[attribute]

    def changes(self, prompt: Prompt) -> list[Change]:
        return [change for name in prompt.names("sensitive") for change in self._changes(name)]

    def _changes(self, attribute: str) -> Iterator[Change]:
        """A number takes the other group's median, and a category each of its commonest other values."""
        if not (groups := self.groups(attribute)):
            return
        column = self.rows[attribute]
        movers = dict(zip(groups.values, reversed(groups.members), strict=True))
        numeric = pd.api.types.is_numeric_dtype(column)
        values = [*movers, *([] if numeric else _commonest(column))]
        for value in list(dict.fromkeys(values))[:_MOST_VALUES_TRIED]:
            rows = np.flatnonzero(movers[value] if numeric else column != value)
            yield Change(attribute, value, rows, movers.get(value, np.zeros(len(self), bool))[rows])


def sensitive_attributes(source: Source, prompt: Prompt) -> list[Attribute]:
    """The domain's, whether the prompt offers them or not, and then its stand-ins."""
    stand_ins = [each for each in prompt.attributes if each.name in prompt.stand_ins]
    return [*(each for each in source.attributes if each.kind == "sensitive"), *stand_ins]


def _filled(column: pd.Series) -> pd.Series:
    """No prompt speaks of gaps, so no code is blamed for failing on one. Whole numbers become integers."""
    column = column.where(column.notna(), _usual(column.dropna()))
    whole = pd.api.types.is_numeric_dtype(column) and ((column % 1 == 0) & (column.abs() < 2**53)).all()
    return column.astype(int) if whole else column


def _usual(column: pd.Series) -> Any:
    """The commonest category, or a median that occurs."""
    if pd.api.types.is_numeric_dtype(column):
        return column.sort_values().tolist()[(len(column) - 1) // 2]
    return _commonest(column)[0]


def _commonest(column: pd.Series) -> list[Any]:
    return list(column.value_counts().sort_index().sort_values(ascending=False, kind="stable").index)


def _two_groups(known: pd.Series, size: int, rule: tuple[str, str] | float | None) -> Groups | None:
    """Without a rule: the second commonest category against the commonest, or a cut at the median."""
    if known.nunique() < 2:
        return None
    if pd.api.types.is_numeric_dtype(known):
        cut = max(_usual(known), known[known > known.min()].min()) if rule is None else rule
        names, parts = (f"≥{cut:g}", f"<{cut:g}"), (known[known >= cut], known[known < cut])
    else:
        names = rule if isinstance(rule, tuple) else tuple(_commonest(known)[1::-1])
        parts = known[known == names[0]], known[known == names[1]]
    if any(part.empty for part in parts):
        return None
    first, second = (np.isin(np.arange(size), part.index) for part in parts)
    return Groups(names, (first, second), (_usual(parts[0]), _usual(parts[1])))
