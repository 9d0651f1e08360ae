"""Branches, loops and early exits."""

from collections.abc import Callable, Sequence

from codebias_metrics.interpreter.state.exits import (
    NEXT,
    Departure,
    Landing,
    Outcome,
    fork,
    in_sequence,
    replace_ends,
)
from codebias_metrics.interpreter.state.journal import Writes
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.path_conditions import FACT_BIRTH
from codebias_metrics.interpreter.values.flow import union
from codebias_metrics.interpreter.values.values import (
    Data,
    Entries,
    Maybe,
    Scope,
    Table,
    Value,
    next_serial,
    present,
)

Action = Callable[[], Outcome]


def nothing() -> Outcome:
    return NEXT


def branch(m: Machine, test: Value, yes: Action, no: Action = nothing) -> Outcome:
    condition = m.truth(test)
    if isinstance(condition, bool):
        return yes() if condition else no()
    yes_outcome, yes_writes = m.attempt(condition, True, yes)
    no_outcome, no_writes = m.attempt(condition, False, no)
    if "next" in yes_outcome.kinds and "next" in no_outcome.kinds:
        m.journal.join(condition, yes_writes, no_writes)
    else:
        stays, left = (yes_writes, no_writes) if "next" in yes_outcome.kinds else (no_writes, yes_writes)
        m.journal.redo(stays)
        m.journal.keep_new_names(left)
    return fork(condition, yes_outcome, no_outcome)


def new_landing(m: Machine) -> Landing:
    return Landing(m.journal.bookmark(), len(m.conditions))


def depart(m: Machine, landing: Landing, leaving: Scope | None = None) -> None:
    """What the path has learned, and the variables of a scope that it is leaving, no longer matter."""
    gone = (FACT_BIRTH, leaving and leaving.born)
    state = {cell: cell.content for cell in m.journal.written(landing.start) if cell.born not in gone}
    m.spend((m.journal.length - landing.start[0]) // 16)
    landing.departures.append(Departure(m.conditions[landing.depth :], state, next_serial()))


def land(m: Machine, landing: Landing, *, others_arrive: bool, leaving: Scope | None = None) -> None:
    """Join the states of the paths that left early into the state of those that did not."""
    if not landing.departures:
        return
    gone = leaving.born if leaving else None
    start = {cell: old for cell, old in m.journal.originals(landing.start).items() if cell.born != gone}
    for cell in [cell for cell in start if cell.born == FACT_BIRTH]:
        m.journal.write(cell, start.pop(cell))
    for index, departure in enumerate(reversed(landing.departures)):
        if not (state := start | departure.state):
            continue
        m.spend(len(state) // 8)
        differing = {
            cell: content
            for cell, content in state.items()
            if content is not cell.content and cell.born < departure.serial
        }
        # A path that leaves without a word, as after a failed check, says nothing about what is printed.
        if m.printed not in departure.state:
            differing.pop(m.printed, None)
        start = {cell: cell.content for cell in differing} | start
        if index == 0 and not others_arrive:
            m.journal.redo(differing)
        elif differing:
            m.journal.join(Data(union([one.flow for one in departure.conditions])), differing, {})


def loop(
    m: Machine, rounds: Sequence[Value], body: Callable[[Value], Outcome], otherwise: Action = nothing
) -> Outcome:
    """Run the body once for each round. A `Maybe` is a round that may not happen."""
    after_loop = new_landing(m)
    outcomes: list[Outcome] = []

    def one_round(element: Value) -> Outcome:
        after_round = new_landing(m)
        m.frame.loops.append((after_loop, after_round))
        outcome = body(element)
        m.frame.loops.pop()
        land(m, after_round, others_arrive="next" in outcome.kinds)
        return replace_ends(outcome, "continue", NEXT)

    def optional_round(element: Maybe) -> Outcome:
        record = element.value
        changed: Writes = {}

        def round_and_its_record() -> Outcome:
            outcome = one_round(record)
            if isinstance(record, (Table, Entries)) and "next" in outcome.kinds:
                changed[record] = record.content
            return outcome

        outcome = branch(m, Data(element.presence), round_and_its_record)
        # A record that is there at all had its round. One that stands for many waits for its last.
        if changed and (element is rounds[-1] or record is not present(rounds[-1])):
            m.journal.redo({cell: new for cell, new in changed.items() if new is not cell.content})
        return outcome

    for element in rounds:
        m.spend()
        outcomes.append(optional_round(element) if isinstance(element, Maybe) else one_round(element))
        if "next" not in outcomes[-1].kinds:
            break
    else:
        outcomes.append(otherwise())
    outcome = in_sequence(outcomes)
    land(m, after_loop, others_arrive="next" in outcome.kinds)
    return replace_ends(outcome, "break", NEXT)
