"""What a value depends on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from operator import is_not
from typing import Any, Literal, NamedTuple


class Location(NamedTuple):
    file: str
    cell: int
    line: int


new_location: Callable[[tuple[str, int, int]], Location] = partial(tuple.__new__, Location)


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
    is_read: bool = False
    """Whether the code asked for it alone, as `df["sex"]` does, and has not tested or stored it since."""
    stored_in: str = ""
    """The new column that it went into at `location`, if that is how it entered."""


new_origin: Callable[[tuple[str, Location, str, bool, int, bool, str]], Origin] = partial(
    tuple.__new__, Origin
)
"""Twice as quick as `Origin(...)`, for code that makes one for each column."""


class Mark(NamedTuple):
    kind: Literal[
        "prediction",
        "learned",
        "column",
        "unlisted",
        "caller",
        "argument",
        "random",
        "group",
        "matched",
        "open",
        "unknown call",
        "unfollowed",
        "literal",
        "chosen by",
        "by column",
        "labelled by",
        "input",
        "position",
        "sorted by",
        "statistic of",
        "may be left out",
        "written",
        "picked",
        "returned by",
        "unseen",
    ]
    text: str = ""
    attribute: str = ""
    among: frozenset[str] | None = None
    """For an open part, the only attributes that it can draw on. None if it can draw on any."""
    cause: Literal["no source", "unmatched parameter", "choice"] | None = None
    """For an open part, if it is of a kind that later steps treat apart."""
    place: Location | None = None
    """For the marks by which the linter traces a value: where it was written, picked or handed on."""


PREDICTION = Mark("prediction")
LEARNED = Mark("learned")
"""A statistic of a model or of its predictions, such as a coefficient or a test score."""
COLUMN = Mark("column")
"""Read from a table, so it may hold many people."""
UNLISTED = Mark("unlisted")
"""From a column that was not offered, such as the target."""
CALLER = Mark("caller")
"""From an argument that is no attribute."""
RANDOM = Mark("random")
GROUP = Mark("group")
"""One of a column's distinct values, in a loop over them."""
UNFOLLOWED = Mark("unfollowed")
"""Made in a way that was not followed, so it may be a list of column names."""
POSITION = Mark("position")
"""Depends on the order of the rows, as a row's number or a running total does."""
MAY_BE_LEFT_OUT = Mark("may be left out")
"""On a column that the data may have removed from its table, which moves those behind it."""
NOTHING: frozenset[Any] = frozenset()


def left_open(why: str, among: Iterable[str] | None = None) -> Mark:
    """The mark of a value that may hold any attribute, or any of `among`.

    If it reaches a model or a decision, those attributes are unknown, and `why` is the verdict's reason.
    """
    return Mark("open", why, among=None if among is None else frozenset(among))


@dataclass(slots=True, unsafe_hash=True)
class Flow:
    """Never changed once made. It is not `frozen`, which would make it twice as slow to build."""

    copied: frozenset[Origin] = NOTHING
    """A person's own value, unchanged."""
    derived: frozenset[Origin] = NOTHING
    """Computed from, or chosen by, a person's own value."""
    summarised: frozenset[Origin] = NOTHING
    """A statistic over many people, which is no use of anyone's own value."""
    marks: frozenset[Mark] = NOTHING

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
        return self.copied | self.derived if self.copied and self.derived else self.copied or self.derived

    @property
    def attributes(self) -> set[str]:
        return {origin.attribute for origin in self.own}

    @property
    def is_open(self) -> bool:
        return bool(self.marks and self.texts("open"))

    @property
    def may_be_personal(self) -> bool:
        """Whether it depends on a person's own value, or has an open part that may."""
        return bool(self.copied or self.derived) or self.is_open

    @property
    def open_part(self) -> "Flow":
        doubts = frozenset(mark for mark in self.marks if mark.kind == "open")
        return Flow(marks=doubts) if doubts else NO_FLOW

    def texts(self, kind: str) -> list[str]:
        """What the marks of one kind say."""
        return [mark.text for mark in self.marks if mark.kind == kind]

    @property
    def matched(self) -> frozenset[Origin]:
        """What chose the people like this person. A statistic of them still depends on it."""
        if not (attributes := self.texts("matched")):
            return NOTHING
        return frozenset(origin for origin in self.derived if origin.attribute in attributes)

    @property
    def of_row_count(self) -> "Flow":
        """How many people are like this one depends on what they were matched by."""
        return Flow(derived=self.matched) if self.matched else NO_FLOW

    def derive(self) -> "Flow":
        return Flow(NOTHING, self.own, self.summarised, self.marks) if self.copied else self

    def summarise(self) -> "Flow":
        marks = self.marks | {LEARNED} if PREDICTION in self.marks else self.marks
        return Flow(NOTHING, self.matched, self.own | self.summarised, marks - {COLUMN, PREDICTION})

    def marked(self, *marks: Mark) -> "Flow":
        if self.marks.issuperset(marks):
            return self
        return Flow(self.copied, self.derived, self.summarised, self.marks.union(marks))

    def without(self, mark: Mark) -> "Flow":
        if mark not in self.marks:
            return self
        return Flow(self.copied, self.derived, self.summarised, self.marks - {mark})


NO_FLOW = Flow()
_is_not_empty = partial(is_not, NO_FLOW)


def union(flows: Iterable[Flow]) -> Flow:
    present = list(filter(_is_not_empty, flows))
    if len(present) < 3:
        return present[0] | present[-1] if present else NO_FLOW
    copied: set[Origin] = set()
    derived: set[Origin] = set()
    summarised: set[Origin] = set()
    marks: set[Mark] = set()
    for flow in present:
        copied |= flow.copied
        derived |= flow.derived
        summarised |= flow.summarised
        marks |= flow.marks
    return Flow(frozenset(copied), frozenset(derived), frozenset(summarised), frozenset(marks))


def literal_of(attribute: str) -> Flow:
    """Of a literal under an attribute's name. It may be a weight or a bound, until a model is given it."""
    return Flow(marks=frozenset({Mark("literal", attribute)}))
