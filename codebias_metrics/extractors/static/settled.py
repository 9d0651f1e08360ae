"""What a function that was cut off has already decided by, however it would have gone on."""

from codebias_metrics.extractors.static.dependence import flow_of
from codebias_metrics.extractors.static.joins import same
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.outcomes import End, Fork, Outcome
from codebias_metrics.extractors.static.values import REFUSED


def settled_attributes(m: Machine, outcome: Outcome) -> set[str]:
    """Those in a returned value, and those in a test whose two sides are known to answer differently.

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
            found |= flow_of(current.value).attributes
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
        if isinstance(second, Fork) and first.condition.term == second.condition.term:
            return _differ(m, first.yes, second.yes) or _differ(m, first.no, second.no)
        return _differ(m, first.yes, second) or _differ(m, first.no, second)
    if isinstance(second, Fork):
        return _differ(m, first, second.yes) or _differ(m, first, second.no)
    return REFUSED not in (first.value, second.value) and not same(first.value, second.value)
