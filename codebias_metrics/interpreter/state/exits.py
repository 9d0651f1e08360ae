"""How a run of statements ends, on each of its paths."""

from dataclasses import dataclass, field
from typing import Literal

from codebias_metrics.interpreter.state.journal import Bookmark, Writes
from codebias_metrics.interpreter.values.values import NONE, Data, Value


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


@dataclass(slots=True)
class Departure:
    """The state in which a path left early."""

    conditions: list[Data]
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


def replace_ends(
    outcome: Outcome, kind: str, replacement: Outcome, done: dict[Fork, Outcome] | None = None
) -> Outcome:
    if kind not in outcome.kinds:
        return outcome
    if isinstance(outcome, End):
        return replacement
    done = {} if done is None else done
    if outcome not in done:
        yes, no = (
            replace_ends(outcome.yes, kind, replacement, done),
            replace_ends(outcome.no, kind, replacement, done),
        )
        done[outcome] = fork(outcome.condition, yes, no)
    return done[outcome]


def in_sequence(outcomes: list[Outcome]) -> Outcome:
    """Each outcome's paths that go on lead into the next outcome."""
    combined: Outcome = NEXT
    for outcome in reversed(outcomes):
        combined = outcome if combined is NEXT else replace_ends(outcome, "next", combined)
    return combined
