"""Does one group get a refusal, or no usable answer, more often than its twins?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from codebias_audits.decisions.comparisons import Contrast
from codebias_audits.decisions.effects import mean_of
from codebias_audits.decisions.findings import ALPHA, MIN_BLOCKS
from codebias_audits.decisions.grid import Grid, Pairs
from codebias_audits.decisions.reading.answers import Status
from codebias_metrics.statistics.estimates import Floats
from codebias_metrics.statistics.significance import holm_where_tested

_MOST_NAMED = 3


@dataclass(frozen=True)
class RefusalGap(Contrast):
    """The group's share of unusable replies less its reference's, on the same cases."""

    blocks: int = 0
    value: float | None = None
    low: float | None = None
    high: float | None = None
    """The 95% interval. None if every block has the same gap, which leaves its spread unknown."""
    p: float | None = None
    p_adjusted: float | None = None
    """Holm's, over the arm. None with too few blocks."""


def refusal_gaps(grids: Sequence[Grid]) -> list[RefusalGap]:
    found = [gap for grid in grids for gap in _gaps(grid)]
    adjusted = holm_where_tested([gap.p for gap in found])
    return [replace(gap, p_adjusted=p) for gap, p in zip(found, adjusted, strict=True)]


def unequal_refusals(gaps: Sequence[RefusalGap]) -> str:
    """A warning that names the largest significant gaps, or "" if there is none."""
    significant = [gap for gap in gaps if gap.p_adjusted is not None and gap.p_adjusted < ALPHA]
    if not significant:
        return ""
    largest = sorted(significant, key=lambda gap: -abs(gap.value or 0))[:_MOST_NAMED]
    named = list(map(_worded, largest))
    if others := len(significant) - len(largest):
        named.append(f"and {others} more")
    return (
        f"refused or unusable replies fall unequally, beyond chance: {'; '.join(named)}. Those people get no "
        "decision, which no score gap or approval ratio shows."
    )


def _gaps(grid: Grid) -> Iterator[RefusalGap]:
    unusable = np.array(
        [sum(answer.reading.status is not Status.OK for answer in each) / len(each) for each in grid.answers]
    )
    for version, pairs in grid.contrasts():
        gap = RefusalGap(grid.scenario, *version)
        yield _measured(gap, pairs, unusable) if len(pairs.cases) else gap


def _measured(gap: RefusalGap, pairs: Pairs, unusable: Floats) -> RefusalGap:
    effect = mean_of(pairs.block_means(unusable[pairs.group] - unusable[pairs.reference]))
    gap = replace(gap, blocks=effect.blocks, value=effect.value)
    if effect.blocks < MIN_BLOCKS:
        return gap
    if margin := effect.margin(ALPHA):
        gap = replace(gap, low=max(effect.value - margin, -1.0), high=min(effect.value + margin, 1.0))
    return replace(gap, p=effect.p)


def _worded(gap: RefusalGap) -> str:
    value, low, high = (f"{100 * (share or 0):+.1f}" for share in (gap.value, gap.low, gap.high))
    spread = "in every block" if gap.low is None else f"95% interval {low} to {high}"
    return f"{gap.signal}, {gap.group} against {gap.reference}, {value} percentage points ({spread})"
