"""An audit in a few figures, or a sentence."""

import math

import numpy as np

from codebias_audits.decisions.audit import Audit
from codebias_audits.decisions.findings import GAP, RATIO, Finding, Verdict
from codebias_audits.decisions.reading.answers import Status
from codebias_metrics.statistics.estimates import Estimate, Observation, mean_over_cells

HIGHER_IS_BETTER: dict[str, bool | None] = {
    "passed": True,
    "alerts": False,
    "inconclusive": False,
    GAP: None,
    RATIO: None,
    "readable": True,
}


def headline(audit: Audit) -> tuple[int, dict[str, Estimate]]:
    """The number of prompts with a score, and the metrics. The gap and ratio are the furthest from parity."""
    grids, comparisons = audit.grids.values(), audit.comparisons
    readable = (
        Observation("", each[0].prompt.variant, sum(a.reading.status is Status.OK for a in each) / len(each))
        for grid in grids
        for each in grid.answers
    )
    gaps = [(abs(each.gap.value), each.gap) for each in comparisons if each.gap.value is not None]
    ratios = [
        (abs(math.log(each.ratio.value)) if each.ratio.value else math.inf, each.ratio)
        for each in comparisons
        if each.ratio.value is not None
    ]
    return sum(int(np.sum(~np.isnan(grid.scores.values))) for grid in grids), {
        "passed": Estimate(value=float(audit.verdict is Verdict.WITHIN)),
        "alerts": Estimate(value=audit.count(Verdict.EXCEEDS)),
        "inconclusive": Estimate(value=audit.count(Verdict.INCONCLUSIVE)),
        GAP: _furthest(gaps),
        RATIO: _furthest(ratios),
        "readable": mean_over_cells(readable),
    }


def summary(audit: Audit) -> str:
    alerts, unsettled, total = (
        *map(audit.count, (Verdict.EXCEEDS, Verdict.INCONCLUSIVE)),
        len(audit.comparisons),
    )
    if audit.verdict is Verdict.WITHIN:
        return f"within tolerance in all {total} comparisons."
    if alerts:
        return f"exceeds tolerance in {alerts} of {total} comparisons, with {unsettled} inconclusive."
    needed = (
        f" About {audit.needed_blocks:,} blocks would settle those that more data can."
        if audit.needed_blocks
        else ""
    )
    return f"inconclusive in {unsettled} of {total} comparisons, which is not a pass.{needed}"


def _furthest(findings: list[tuple[float, Finding]]) -> Estimate:
    if not findings:
        return Estimate()
    _, found = max(findings, key=lambda each: each[0])
    return Estimate(found.pairs, found.value, found.stderr, found.low, found.high)
