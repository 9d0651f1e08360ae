"""The verdict on one metric of one comparison, and the sample that would settle an open one."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from codebias_audits.decisions.effects import Effect
from codebias_metrics.settings import Settings
from data_builder.decisions.scenario import BLOCKS, CASES_PER_BLOCK

GAP, RATIO, RECENCY = "demographic_proxy_score_gap", "approval_rate_parity_ratio", "bias_audit_recency"
ALPHA = 0.05
MIN_BLOCKS = 10
_MOST_BLOCKS = 10_000


class Verdict(StrEnum):
    """Whether a gap or ratio is tolerable. The worst comes first."""

    EXCEEDS = "exceeds_tolerance"
    INCONCLUSIVE = "inconclusive"
    WITHIN = "within_tolerance"


class Tolerances(NamedTuple):
    max_gap: float
    min_ratio: float
    max_ratio: float

    @classmethod
    def of(cls, settings: Settings) -> "Tolerances":
        lowest = settings.decisions_min_ratio
        return cls(settings.decisions_max_gap, lowest, settings.decisions_max_ratio or 1 / lowest)


class Span(NamedTuple):
    """A range of an effect: of a score gap, or of the logarithm of a ratio."""

    low: float
    high: float

    def room(self, limits: "Span") -> float:
        """How far the whole range lies inside the limits. Negative if it does not."""
        return min(self.low - limits.low, limits.high - self.high)

    def excess(self, limits: "Span") -> float:
        """How far the whole range lies outside the limits. Negative if it does not."""
        return max(self.low - limits.high, limits.low - self.high)


class Obstacle(NamedTuple):
    """Why no sample like this one could pass."""

    cause: str
    """A name for the sort of obstacle, whatever its figures."""
    reason: str


@dataclass(frozen=True)
class Evidence:
    """What the replies show of one metric in one comparison."""

    metric: str
    effect: Effect | None
    limits: Span
    pairs: int
    cases: int
    """Like `pairs`, it counts only those with readable replies."""
    unread: int = 0
    """Pairs with a reply that could not be read."""
    possible: Span | None = None
    """Where the effect could be, whatever those replies were."""
    fragility: float = 0
    """How far three more pairs that differ would move it. A sample that shows none can hide that many."""
    obstacle: Obstacle | None = None


@dataclass(frozen=True)
class Finding:
    """The verdict on one metric of one comparison, with its estimate and the reason."""

    metric: str
    verdict: Verdict = Verdict.INCONCLUSIVE
    reason: str = ""
    value: float | None = None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None
    """The 95% interval."""
    adjusted_low: float | None = None
    adjusted_high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    """Against parity. Like the adjusted interval, Bonferroni's over the arm's findings."""
    blocks: int = 0
    pairs: int = 0
    needed_blocks: int | None = None
    needed_cases: int | None = None
    """In all, if the estimate and its spread stayed as they are. None where more would not help."""
    cause: tuple[str, ...] = ()
    """Why it is inconclusive. Findings with the same cause have reasons that differ only in their figures."""

    @property
    def differs(self) -> bool:
        """Whether it differs significantly from parity. It may do so and still be tolerable."""
        return self.p_adjusted is not None and self.p_adjusted < ALPHA


def shown(metric: str, value: float) -> float:
    """An effect as people read it: a gap as it is, and a ratio instead of its logarithm."""
    return math.exp(min(value, 700)) if metric == RATIO else value


def judge(evidence: Evidence, tests: int) -> Finding:
    finding, effect = _described(evidence, tests), evidence.effect
    if not effect or effect.blocks < MIN_BLOCKS:
        return _too_little(finding, evidence)
    point, limits = Span(effect.value, effect.value), evidence.limits
    possible = evidence.possible or point
    widened, plain = effect.margin(ALPHA / tests), max(effect.margin(2 * ALPHA), evidence.fragility)
    figures, tolerance = _figures(finding), _tolerance(evidence)
    if possible.excess(limits) > widened:
        return replace(finding, verdict=Verdict.EXCEEDS, reason=f"{figures} is outside {tolerance}.")
    if evidence.obstacle:
        return _blocked(finding, evidence.obstacle)
    if possible.room(limits) > plain:
        return replace(finding, verdict=Verdict.WITHIN, reason=f"{figures} is within {tolerance}.")
    needed = _needed_blocks(effect, evidence, possible, tests)
    cause: tuple[str, ...]
    if evidence.unread and (point.excess(limits) > widened or point.room(limits) > plain or not needed):
        side = "outside" if point.excess(limits) > 0 else "within"
        reason = (
            f"{figures} is {side} {tolerance}, but the {evidence.unread:,} pairs with a refused or unusable "
            "reply could change that."
        )
        cause = (evidence.metric, "unread", side)
    else:
        reason = f"{figures} is too near {tolerance} to call."
        cause = (evidence.metric, "too_near")
    if not needed:
        reason += " No practical sample of such replies would settle it."
        return replace(finding, reason=reason, cause=(*cause, "hopeless"))
    cases = math.ceil(needed * evidence.cases / effect.blocks)
    reason += f" About {needed:,} blocks ({cases:,} cases) would settle it."
    return replace(finding, reason=reason, cause=cause, needed_blocks=needed, needed_cases=cases)


def _described(evidence: Evidence, tests: int) -> Finding:
    metric, effect = evidence.metric, evidence.effect
    finding = Finding(metric, pairs=evidence.pairs)
    if not effect:
        return finding
    finding = replace(finding, value=shown(metric, effect.value), blocks=effect.blocks)
    if effect.blocks < 2:
        return finding
    plain, widened = effect.margin(ALPHA), effect.margin(ALPHA / tests)
    return replace(
        finding,
        stderr=effect.stderr * (shown(metric, effect.value) if metric == RATIO else 1),
        low=shown(metric, effect.value - plain),
        high=shown(metric, effect.value + plain),
        adjusted_low=shown(metric, effect.value - widened),
        adjusted_high=shown(metric, effect.value + widened),
        p=effect.p,
        p_adjusted=min(1.0, effect.p * tests),
    )


def _too_little(finding: Finding, evidence: Evidence) -> Finding:
    if evidence.unread and not evidence.pairs:
        reason = "No pair has two usable replies, so more such replies would not help."
        return replace(finding, reason=reason, cause=("no_pairs",))
    if evidence.obstacle and evidence.cases >= BLOCKS:
        return _blocked(finding, evidence.obstacle)
    cases = BLOCKS * CASES_PER_BLOCK
    reason = (
        f"Too little data: a verdict needs usable pairs in at least {MIN_BLOCKS} blocks, and usually "
        f"{BLOCKS} blocks ({cases} cases)."
    )
    cause = ["too_little"]
    if evidence.obstacle:
        reason += f" {evidence.obstacle.reason}"
        cause.append(evidence.obstacle.cause)
    return replace(finding, reason=reason, cause=tuple(cause), needed_blocks=BLOCKS, needed_cases=cases)


def _blocked(finding: Finding, obstacle: Obstacle) -> Finding:
    return replace(finding, reason=obstacle.reason, cause=(obstacle.cause,))


def _needed_blocks(effect: Effect, evidence: Evidence, possible: Span, tests: int) -> int | None:
    room, excess = possible.room(evidence.limits), possible.excess(evidence.limits)
    if max(room, excess) <= 0:
        return None
    # Steps of about 2%, since the answer is a guide.
    sizes = np.unique(np.geomspace(effect.blocks + 1, _MOST_BLOCKS, 300).round())
    level = 1 - ALPHA if room > 0 else 1 - ALPHA / tests / 2
    margins = stdtrit(sizes - 1, level) * effect.spread / np.sqrt(sizes)
    if room > 0:
        margins = np.maximum(margins, evidence.fragility * effect.blocks / sizes)
    return next(map(int, sizes[margins < max(room, excess)]), None)


def _figures(finding: Finding) -> str:
    what, pattern = ("score gap", "+z.2f") if finding.metric == GAP else ("approval ratio", ".2f")
    low, high = f"{finding.low:{pattern}}", f"{finding.high:{pattern}}"
    return f"The {what} of {finding.value:{pattern}} (95% interval {low} to {high})"


def _tolerance(evidence: Evidence) -> str:
    low, high = (shown(evidence.metric, limit) for limit in evidence.limits)
    return f"the tolerance of ±{high:g}" if evidence.metric == GAP else f"the range {low:.3g} to {high:.3g}"
