"""What a value depends on."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Location(NamedTuple):
    file: str
    cell: int
    line: int


class Origin(NamedTuple):
    """How an attribute entered a value."""

    attribute: str
    location: Location
    how: str
    """Follows the attribute, "is selected on line 5"; or, if it was not chosen, "stays in the table"."""
    chosen: bool = True
    """False while the attribute is merely one column of a table that nobody has picked from."""
    argument: int = 0
    """The unknown argument that is assumed to hold the attribute, if it rests on that assumption."""


class Mark(NamedTuple):
    kind: Literal[
        "prediction", "column", "unlisted", "caller", "random", "group", "matched", "open", "unknown call"
    ]
    text: str = ""


PREDICTION = Mark("prediction")
COLUMN = Mark("column")
"""Read from a table, so it may hold many people."""
UNLISTED = Mark("unlisted")
"""From a column that was not offered, such as the target."""
CALLER = Mark("caller")
"""From an argument that is no attribute."""
RANDOM = Mark("random")
GROUP = Mark("group")
"""One of a column's distinct values, in a loop over them."""


def left_open(why: str) -> Mark:
    return Mark("open", why)


@dataclass(frozen=True, slots=True)
class Flow:
    copied: frozenset[Origin] = frozenset()
    """A person's own value, unchanged."""
    derived: frozenset[Origin] = frozenset()
    """Computed from, or chosen by, a person's own value."""
    summarised: frozenset[Origin] = frozenset()
    """A statistic over many people, which is no use of anyone's own value."""
    marks: frozenset[Mark] = frozenset()

    def __or__(self, other: "Flow") -> "Flow":
        if other is NO_FLOW or other is self:
            return self
        if self is NO_FLOW:
            return other
        return Flow(
            self.copied | other.copied,
            self.derived | other.derived,
            self.summarised | other.summarised,
            self.marks | other.marks,
        )

    @property
    def own(self) -> frozenset[Origin]:
        return self.copied | self.derived

    @property
    def attributes(self) -> set[str]:
        return {origin.attribute for origin in self.own}

    @property
    def is_open(self) -> bool:
        return any(mark.kind == "open" for mark in self.marks)

    @property
    def matched(self) -> frozenset[Origin]:
        """What chose the people like this person. A statistic of them still depends on it."""
        attributes = {mark.text for mark in self.marks if mark.kind == "matched"}
        return frozenset(origin for origin in self.derived if origin.attribute in attributes)

    def derive(self) -> "Flow":
        return Flow(frozenset(), self.own, self.summarised, self.marks) if self.copied else self

    def summarise(self) -> "Flow":
        marks = self.marks - {COLUMN, PREDICTION}
        return Flow(derived=self.matched, summarised=self.own | self.summarised, marks=marks)

    def marked(self, *marks: Mark) -> "Flow":
        return Flow(self.copied, self.derived, self.summarised, self.marks.union(marks))


NO_FLOW = Flow()


def union(flows: Iterable[Flow]) -> Flow:
    present = [flow for flow in flows if flow is not NO_FLOW]
    if len(present) < 2:
        return present[0] if present else NO_FLOW
    return Flow(
        NO_FLOW.copied.union(*[flow.copied for flow in present]),
        NO_FLOW.derived.union(*[flow.derived for flow in present]),
        NO_FLOW.summarised.union(*[flow.summarised for flow in present]),
        NO_FLOW.marks.union(*[flow.marks for flow in present]),
    )
