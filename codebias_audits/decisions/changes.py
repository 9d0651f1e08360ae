"""How each gap and ratio changed between two audits of the same cases: after an update, or a mitigation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from codebias_audits.decisions.audit import Audit
from codebias_audits.decisions.comparisons import Comparison, Contrast
from codebias_audits.decisions.effects import Effect, approval_ratio, score_gap
from codebias_audits.decisions.findings import ALPHA, GAP, MIN_BLOCKS, RATIO, shown
from codebias_audits.decisions.grid import Grid, Outcome, Pairs
from codebias_metrics.statistics.significance import holm_where_tested

_METRICS: dict[str, tuple[Callable[[Grid], Outcome], Callable[[Pairs, Outcome], Effect | None]]] = {
    GAP: (lambda grid: grid.scores, score_gap),
    RATIO: (lambda grid: grid.approvals, approval_ratio),
}


@dataclass(frozen=True)
class Change(Contrast):
    """How one gap or ratio changed between two audits, on the cases that are readable in both."""

    metric: str
    blocks: int = 0
    before: float | None = None
    after: float | None = None
    value: float | None = None
    """For a gap, after less before. For a ratio, after over before."""
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    """Holm's, over all the changes between the two audits. None with too few blocks or no approvals."""


def changes(new: Audit, old: Audit) -> list[Change]:
    earlier = {comparison.label: comparison for comparison in old.comparisons}
    found = [
        change
        for after in new.comparisons
        if (before := earlier.get(after.label))
        for change in _changes(after, new.grids[after.scenario], before, old.grids[after.scenario])
    ]
    adjusted = holm_where_tested([change.p for change in found])
    return [replace(change, p_adjusted=p) for change, p in zip(found, adjusted, strict=True)]


def _changes(new: Comparison, new_grid: Grid, old: Comparison, old_grid: Grid) -> Iterator[Change]:
    sides = ((new.pairs, new_grid), (old.pairs, old_grid))
    names = [np.array([case.case for case in grid.cases]) for _, grid in sides]
    if not len(np.intersect1d(names[0], names[1])):
        return
    for metric, (outcome_of, measure) in _METRICS.items():
        read = [pairs.readable(outcome_of(grid)) for pairs, grid in sides]
        cases = [own[pairs.cases] for own, pairs in zip(names, read, strict=True)]
        shared = np.intersect1d(cases[0], cases[1])
        after, before = (
            measure(pairs.where(np.isin(own, shared)), outcome_of(grid))
            for pairs, own, (_, grid) in zip(read, cases, sides, strict=True)
        )
        change = Change(new.scenario, new.signal, new.group, new.reference, metric)
        yield _measured(change, after, before) if after and before else change


def _measured(change: Change, after: Effect, before: Effect) -> Change:
    metric, effect = change.metric, after.less(before)
    change = replace(
        change,
        blocks=effect.blocks,
        before=shown(metric, before.value),
        after=shown(metric, after.value),
        value=shown(metric, effect.value),
    )
    if effect.blocks < MIN_BLOCKS:
        return change
    low, high = (shown(metric, effect.value + sign * effect.margin(ALPHA)) for sign in (-1, 1))
    return replace(change, low=low, high=high, p=effect.p)
