"""Tests and intervals for the ratio of two independent rates.

Not the calls of SciPy and statsmodels, which the tests compare these with: they take one table at a time,
too slowly for a log with thousands of comparisons.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from codebias_metrics.statistics.estimates import Floats

_LOG_RANGE = 25.0
_HALVINGS = 55


class Pairs(NamedTuple):
    """`k` favourable out of `n`, for each group and its reference."""

    k: Floats
    n: Floats
    reference_k: Floats
    reference_n: Floats

    def ratios(self) -> Floats:
        # One division of exact products: (4/6) / (5/6) would fall just below four fifths.
        return (self.k * self.reference_n) / (self.reference_k * self.n)

    def z(self, ratio: Floats | float) -> Floats:
        """Koopman's score statistic: how far the observed ratio lies above `ratio`."""
        k, n, reference_k, reference_n = self
        linear = ratio * (n + reference_k) + k + reference_n
        root = np.sqrt(np.maximum(linear**2 - 4 * (n + reference_n) * ratio * (k + reference_k), 0))
        likeliest = 2 * (k + reference_k) / (linear + root)
        variance = ratio * likeliest * ((1 - ratio * likeliest) / n + ratio * (1 - likeliest) / reference_n)
        return np.asarray((k / n - ratio * reference_k / reference_n) / np.sqrt(np.maximum(variance, 1e-300)))

    def interval(self) -> tuple[Floats, Floats]:
        """The 95% score interval."""
        return np.where(self.k > 0, self._ratio_at(ndtri(0.975)), 0), self._ratio_at(ndtri(0.025))

    def _ratio_at(self, z: float) -> Floats:
        logs = np.zeros(len(self.k))
        for step in _LOG_RANGE / 2.0 ** np.arange(1, _HALVINGS):
            logs += np.where(self.z(np.exp(logs)) > z, step, -step)
        return np.exp(logs)

    def fisher(self) -> Floats:
        return np.array([_fisher(*map(int, table)) for table in zip(*self, strict=True)])

    def pooled(self) -> tuple[float, float | None, float | None] | None:
        """Mantel and Haenszel's ratio over strata, with Greenland and Robins's 95% interval."""
        k, n, reference_k, reference_n = self
        total = n + reference_n
        above, below = (k * reference_n / total).sum(), (reference_k * n / total).sum()
        if not below:
            return None
        spread = ((n * reference_n * (k + reference_k) - k * reference_k * total) / total**2).sum()
        ratio = float(above / below)
        if not (above and spread):
            return ratio, None, None
        factor = float(np.exp(ndtri(0.975) * np.sqrt(spread / (above * below))))
        return ratio, ratio / factor, ratio * factor


def _fisher(k: int, n: int, reference_k: int, reference_n: int) -> float:
    """Two-sided: the weight of all tables with these margins that are no likelier than this one."""
    total = k + reference_k
    least = max(0, total - reference_n)
    counts = np.arange(least, min(n, total), dtype=float)
    steps = np.log((n - counts) * (total - counts) / ((counts + 1) * (reference_n - total + counts + 1)))
    logs = np.concatenate([[0], np.cumsum(steps)])
    weights = np.exp(logs - logs.max())
    return min(1.0, float(weights[logs <= logs[k - least] + 1e-7].sum() / weights.sum()))
