"""What code that was cut off has already decided by, however it would have gone on."""

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.state.exits import End, Fork, Outcome
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.values import Const, Data, Function


def gives_the_answer(function: Function) -> bool:
    """Whether its name says that it is no helper, which later code might set aside or feed otherwise."""
    return function.owner is None and bool(cues.DECIDING_FUNCTION.search(function.name))


def settled_attributes(m: Machine, outcome: Outcome) -> set[str]:
    """Those in a returned number, and those in a test whose two sides are known to answer differently.

    `if age > 40: return False` settles nothing, since the rest may return False as well.
    """
    found: set[str] = set()
    seen: set[Outcome] = set()
    waiting = [outcome]
    while waiting:
        if (current := waiting.pop()) in seen:
            continue
        seen.add(current)
        if isinstance(current, End):
            if isinstance(current.value, Data):
                found.update(origin.attribute for origin in current.value.flow.derived)
            continue
        waiting += current.yes, current.no
        tested = current.condition.flow.attributes
        if not tested <= found and _differ(m, current.yes, current.no):
            found |= tested
    return found


def _differ(m: Machine, first: Outcome, second: Outcome) -> bool:
    m.spend()
    if first is second or "return" not in first.kinds or "return" not in second.kinds:
        return False
    if isinstance(first, Fork):
        yes, no = _sides(second, first.condition)
        return _differ(m, first.yes, yes) or _differ(m, first.no, no)
    if isinstance(second, Fork):
        return _differ(m, first, second.yes) or _differ(m, first, second.no)
    return type(first.value) is type(second.value) is Const and first.value != second.value


def _sides(outcome: Outcome, condition: Data) -> tuple[Outcome, Outcome]:
    """The outcome for those who pass the test, and for those who fail it."""
    if isinstance(outcome, Fork):
        own, other = fingerprints.truth(outcome.condition), fingerprints.truth(condition)
        if own == other:
            return outcome.yes, outcome.no
        if own == fingerprints.opposite(other):
            return outcome.no, outcome.yes
    return outcome, outcome
