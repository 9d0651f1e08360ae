"""How a run of statements ends, on each of its paths."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from codebias_metrics.extractors.static.journal import Bookmark, Writes
from codebias_metrics.extractors.static.values import NONE, Data, Value


class End:
    __slots__ = ("kind", "kinds", "value")

    def __init__(
        self, kind: Literal["next", "return", "raise", "break", "continue"], value: Value = NONE
    ) -> None:
        self.kind, self.value, self.kinds = kind, value, frozenset((kind,))


@dataclass(slots=True, eq=False)
class Fork:
    condition: Data
    yes: "Outcome"
    no: "Outcome"
    kinds: frozenset[str]


Outcome = End | Fork
NEXT = End("next")


class Departure(NamedTuple):
    """The state in which a path left early."""

    condition: Data
    state: Writes
    serial: int


@dataclass
class Landing:
    """Where paths that left a function or a loop early meet the others again."""

    start: Bookmark
    depth: int
    """How many conditions were open at the start."""
    departures: list[Departure] = field(default_factory=list)


def fork(condition: Data, yes: Outcome, no: Outcome) -> Outcome:
    return yes if yes is no else Fork(condition, yes, no, yes.kinds | no.kinds)


def replace_ends(outcome: Outcome, kind: str, replacement: Outcome) -> Outcome:
    done: dict[int, Outcome] = {}

    def visit(node: Outcome) -> Outcome:
        if kind not in node.kinds:
            return node
        if isinstance(node, End):
            return replacement
        if id(node) not in done:
            done[id(node)] = fork(node.condition, visit(node.yes), visit(node.no))
        return done[id(node)]

    return visit(outcome)


def in_sequence(outcomes: list[Outcome]) -> Outcome:
    """Each outcome's paths that go on lead into the next outcome."""
    combined: Outcome = NEXT
    for outcome in reversed(outcomes):
        combined = outcome if combined is NEXT else replace_ends(outcome, "next", combined)
    return combined


def fold(outcome: Outcome, end: Callable[[End], Value], join: Callable[[Data, Value, Value], Value]) -> Value:
    done: dict[int, Value] = {}

    def visit(node: Outcome) -> Value:
        if id(node) not in done:
            done[id(node)] = (
                end(node) if isinstance(node, End) else join(node.condition, visit(node.yes), visit(node.no))
            )
        return done[id(node)]

    return visit(outcome)
