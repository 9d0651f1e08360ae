"""The names and columns that carry the attributes which are to go."""

import re
from collections.abc import Sequence
from functools import cached_property

from codebias.linter.fixing.verifying import Goal, Reading
from codebias.linter.fixing.watching import Columns
from codebias_metrics.extractors.names import normalise

EXCLUDES = re.compile(
    r"drop|excl|remov|ignor|omit|skip|unused|non_?feat|not_|leak|black|deny|ban", re.IGNORECASE
)
"""In the name of a list of columns that are left out."""


class Unwanted:
    """It errs towards naming too much, since each change is checked."""

    def __init__(self, reading: Reading, goal: Goal, code: str) -> None:
        """`code` is the text of all the program's files."""
        self.notes, self._attributes = reading.notes, goal.attributes
        self._attribute_of, self.code = reading.attribute_of, code
        self._inputs = [table for tables in self.notes.inputs.values() for table in tables]

    @cached_property
    def _names(self) -> set[str]:
        computed = [name for name, behind in self.notes.variables.items() if behind & self._attributes]
        tables = [*self._inputs, *self.notes.frames.values()]
        columns = [
            one.name for table in tables for one in table if one.name and one.attributes & self._attributes
        ]
        blended = {
            one.name for table in tables for one in table if one.name in one.attributes
        } - self._attributes
        return {normalise(name) for name in (*self._attributes, *computed, *columns) if name not in blended}

    def is_named(self, name: str) -> bool:
        return normalise(name) in self._names or self._attribute_of(name) in self._attributes

    def among(self, table: Columns) -> list[str]:
        """The columns to drop. A dummy's name depends on the data, so counts only if the code spells it."""
        return list(
            dict.fromkeys(
                one.name
                for one in table
                if one.name and one.attributes & self._attributes and self._is_sure(one.name)
            )
        )

    def _is_sure(self, name: str) -> bool:
        return name in self._attributes or bool(re.search(rf"""["'(, ]{re.escape(name)}["'=]""", self.code))

    def additions_to(self, excluded: Sequence[str]) -> list[list[str]]:
        """The ways to lengthen a list of columns that are left out."""
        tables = [
            self.notes.frames.get((location, "drop", -1), ())
            for location, (names, _) in self.notes.drops.items()
            if set(excluded) <= set(names)
        ]
        options = [self.among(table) for table in (*tables, *self._inputs[:1])] + [sorted(self._attributes)]
        missing = (tuple(name for name in option if name not in excluded) for option in options)
        return [list(names) for names in dict.fromkeys(missing) if names]

    def is_dropped(self, names: Sequence[str]) -> bool:
        return bool(names) and any(set(names) <= set(given) for given, _ in self.notes.drops.values())

    def positions(self, width: int) -> list[int]:
        """Where the attributes are in a row of plain values, if a model takes that many."""
        for table in (*self.notes.fitted, *self._inputs):
            found = [index for index, one in enumerate(table) if one.attributes & self._attributes]
            if len(table) == width and 0 < len(found) < width:
                return found
        return []

    def are_inputs(self, names: Sequence[str]) -> bool:
        return any(
            [one.name for one in table] == list(names) for table in (*self.notes.fitted, *self._inputs)
        )
