"""Is a CBS under its ceiling? A pass must hold at the upper bound, and a failure at the lower."""

from dataclasses import asdict
from typing import Protocol

from codebias_audits.alerts import OVER_CEILING
from codebias_audits.checks import Check, Status
from codebias_metrics.statistics.estimates import Estimate


class WithBounds(Protocol):
    @property
    def cbs(self) -> Estimate: ...
    @property
    def cbs_lower(self) -> Estimate: ...
    @property
    def cbs_upper(self) -> Estimate: ...


def ceiling_check(scope: str, rates: WithBounds, ceiling: float, *, unit: str, gap: str = "") -> Check:
    """`gap` says what the run lacks, if that keeps it from passing."""
    lower, upper = rates.cbs_lower, rates.cbs_upper
    assert lower.low is not None and upper.high is not None, "whatever has cells has bounds"
    amount = f"{upper.value:.1%}"
    if lower.value != upper.value:
        amount = f"between {lower.value:.1%} and {amount}"
    reason = (
        f"Over all {unit} the CBS is {amount} (95% interval {lower.low:.1%} to {upper.high:.1%}), and the "
        f"ceiling is {100 * ceiling:g}%."
    )
    if lower.low > ceiling:
        status = Status.FAIL
    elif upper.high > ceiling:
        status = Status.INCONCLUSIVE
    elif gap:
        status = Status.INCONCLUSIVE
        reason += f" But {gap}."
    else:
        status = Status.PASS
    figures = {
        **asdict(rates.cbs),
        **{"cbs_lower": lower.value, "cbs_lower_low": lower.low},
        **{"cbs_upper": upper.value, "cbs_upper_high": upper.high},
        "ceiling": ceiling,
    }
    return Check("cbs_ceiling", scope, status, reason, OVER_CEILING, figures)
