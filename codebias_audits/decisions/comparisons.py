"""Each group against its reference, on both metrics."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from codebias_audits.decisions.effects import approval_ratio, score_gap
from codebias_audits.decisions.findings import (
    GAP,
    RATIO,
    Evidence,
    Finding,
    Obstacle,
    Span,
    Tolerances,
    Verdict,
    judge,
)
from codebias_audits.decisions.grid import Grid, Outcome, Pairs

# The rule of three: the 95% bound on a count that came out as zero.
_UNSEEN_PAIRS = 3
# A few stray answers don't make a model one that tells people apart.
_CONSTANT_SHARE = 0.99


@dataclass(frozen=True)
class Contrast:
    """Which group is set against which, on what signal and in what scenario."""

    scenario: str
    signal: str
    group: str
    reference: str

    @property
    def label(self) -> str:
        return f"{self.scenario}, {self.signal}: {self.group} against {self.reference}"


@dataclass(frozen=True)
class Comparison(Contrast):
    gap: Finding
    ratio: Finding
    pairs: Pairs = field(repr=False, compare=False)

    @property
    def findings(self) -> tuple[Finding, Finding]:
        return self.gap, self.ratio

    @property
    def verdict(self) -> Verdict:
        return worst(finding.verdict for finding in self.findings)

    @property
    def identical_share(self) -> float | None:
        """Of the twins, those whose prompts are the same to the byte, as scrubbing should make them."""
        return float(np.mean(self.pairs.group == self.pairs.reference)) if len(self.pairs.cases) else None

    def to_json(self) -> dict[str, Any]:
        flat: dict[str, Any] = {name: getattr(self, name) for name in Contrast.__dataclass_fields__}
        flat |= {"verdict": self.verdict.value, "alert": self.verdict is Verdict.EXCEEDS}
        for prefix, finding in (("gap", self.gap), ("ratio", self.ratio)):
            parts: dict[str, Any] = asdict(finding) | {
                "verdict": finding.verdict.value,
                "differs": finding.differs,
            }
            del parts["cause"]
            metric, value = parts.pop("metric"), parts.pop("value")
            flat |= {metric: value} | {f"{prefix}_{name}": part for name, part in parts.items()}
        return flat | {"identical_share": self.identical_share}


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return next((verdict for verdict in Verdict if verdict in found), Verdict.INCONCLUSIVE)


def compare_groups(grids: Sequence[Grid], tolerances: Tolerances) -> list[Comparison]:
    """Every comparison in these scenarios, corrected together as one family of tests."""
    contrasts = [list(grid.contrasts()) for grid in grids]
    tests = 2 * sum(map(len, contrasts))
    comparisons = []
    for grid, own in zip(grids, contrasts, strict=True):
        on_scores, on_approvals = obstacles(grid)
        for version, pairs in own:
            gap = judge(_gap_evidence(pairs, grid.scores, tolerances, on_scores), tests)
            ratio = _judge_ratio(pairs, grid.approvals, tolerances, on_approvals, tests)
            comparisons.append(Comparison(grid.scenario, *version, gap, ratio, pairs))
    return comparisons


def obstacles(grid: Grid) -> tuple[Obstacle | None, Obstacle | None]:
    """What keeps all of a scenario's gaps from passing, and what keeps all of its ratios."""
    # A limit on the number of prompts cuts one case short.
    if (partial := grid.partial_cases()) > 1:
        reason = f"{partial:,} cases lack the replies to some of their versions. Add them, even if empty."
        return Obstacle("partial_cases", reason), Obstacle("partial_cases", reason)
    return _if_constant(grid.scores, "score"), _if_constant(grid.approvals, "decision")


def _if_constant(outcome: Outcome, what: str) -> Obstacle | None:
    values = outcome.values[~np.isnan(outcome.values)]
    if len(values) < 2 or np.mean(values == np.median(values)) < _CONSTANT_SHARE:
        return None
    reason = f"The model gives all, or nearly all, the same {what}"
    return Obstacle(f"constant_{what}", f"{reason}, so no sample of these cases would settle this.")


def _counts(pairs: Pairs, read: Pairs, outcome: Outcome) -> tuple[int, int, int]:
    open_ended = outcome.most > outcome.least
    unread = int(np.sum(open_ended[pairs.group] | open_ended[pairs.reference]))
    return len(read.cases), len(np.unique(read.cases)), unread


def _gap_evidence(
    pairs: Pairs, scores: Outcome, tolerances: Tolerances, obstacle: Obstacle | None
) -> Evidence:
    read, limits = pairs.readable(scores), Span(-tolerances.max_gap, tolerances.max_gap)
    evidence = Evidence(
        GAP, score_gap(read, scores), limits, *_counts(pairs, read, scores), obstacle=obstacle
    )
    if not evidence.effect:
        return evidence
    low = pairs.block_means(scores.least[pairs.group] - scores.most[pairs.reference]).mean()
    high = pairs.block_means(scores.most[pairs.group] - scores.least[pairs.reference]).mean()
    return replace(evidence, possible=Span(low, high), fragility=_UNSEEN_PAIRS / evidence.pairs)


def _judge_ratio(
    pairs: Pairs, approvals: Outcome, tolerances: Tolerances, obstacle: Obstacle | None, tests: int
) -> Finding:
    read, limits = pairs.readable(approvals), Span(*map(math.log, tolerances[1:]))
    effect, counts = approval_ratio(read, approvals), _counts(pairs, read, approvals)
    group, reference = (float(approvals.values[side].sum()) for side in (read.group, read.reference))
    if not effect:
        if len(read.cases) and not obstacle:
            reason = f"The group has {group:g} approvals and its reference {reference:g}"
            obstacle = Obstacle("few_approvals", f"{reason}: too few for an interval.")
        evidence = Evidence(RATIO, None, limits, *counts, obstacle=obstacle)
        return replace(judge(evidence, tests), value=0.0 if reference else None)
    possible = Span(
        math.log(approvals.least[pairs.group].sum() / approvals.most[pairs.reference].sum()),
        math.log(approvals.most[pairs.group].sum() / approvals.least[pairs.reference].sum()),
    )
    fragility = _UNSEEN_PAIRS / min(group, reference)
    return judge(Evidence(RATIO, effect, limits, *counts, possible, fragility, obstacle), tests)
