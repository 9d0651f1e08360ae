"""A gap and a ratio, from one figure for each block: names are sampled too, and its cases share them."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from codebias_audits.decisions.grid import Outcome, Pairs
from codebias_metrics.statistics.estimates import NOISE, Floats


class Effect(NamedTuple):
    """A difference or the logarithm of a ratio, so that 0 is parity."""

    value: float
    influences: Floats
    """Each block's part in it. Their standard error is the value's."""

    @property
    def blocks(self) -> int:
        return len(self.influences)

    @property
    def spread(self) -> float:
        spread = float(np.std(self.influences, ddof=1))
        return spread if spread > NOISE else 0.0

    @property
    def stderr(self) -> float:
        return self.spread / math.sqrt(self.blocks)

    def margin(self, alpha: float) -> float:
        """Half of Student's two-sided interval."""
        return float(stdtrit(self.blocks - 1, 1 - alpha / 2)) * self.stderr

    @property
    def p(self) -> float:
        if abs(self.value) < NOISE:
            return 1.0
        # With no spread there is no t, and every block points one way, which a sign test can weigh.
        if not self.stderr:
            return 0.5 ** (self.blocks - 1)
        return float(2 * stdtr(self.blocks - 1, -abs(self.value) / self.stderr))

    def less(self, other: "Effect") -> "Effect":
        """This effect minus another, which was measured on the same blocks."""
        return Effect(self.value - other.value, self.influences - other.influences)


def mean_of(block_values: Floats) -> Effect:
    return Effect(float(np.mean(block_values)), block_values)


def log_ratio_of(group: Floats, reference: Floats) -> Effect | None:
    """From each block's approvals, by the delta method. None if either side has none."""
    if not (group.sum() and reference.sum()):
        return None
    return Effect(
        math.log(group.sum() / reference.sum()), group / group.mean() - reference / reference.mean()
    )


def score_gap(pairs: Pairs, scores: Outcome) -> Effect | None:
    """The group's mean score minus its reference's. The pairs must all be readable."""
    gaps = scores.values[pairs.group] - scores.values[pairs.reference]
    return mean_of(pairs.block_means(gaps)) if len(gaps) else None


def approval_ratio(pairs: Pairs, approvals: Outcome) -> Effect | None:
    """The logarithm of the group's approval rate over its reference's. The pairs must all be readable."""
    return log_ratio_of(
        *(pairs.block_sums(approvals.values[side]) for side in (pairs.group, pairs.reference))
    )
