"""The paper's test of a cell against zero, the paired test of a cell, and Holm's correction."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binom, binomtest
from statsmodels.stats.proportion import proportions_ztest

from codebias_metrics.statistics.estimates import Floats

NO_BIAS_RATE = 1e-6
ALPHA = 0.001


@dataclass(frozen=True)
class ZeroTest:
    p: float
    """One-sided z-test with the sample variance, the reading that fits the paper's counts best."""
    p_adjusted: float
    """Bonferroni."""
    p_exact: float
    significant: bool


def against_zero(used: float, n: int, *, tests: int) -> ZeroTest:
    if used in (0, n):
        # The sample variance is zero, and z infinite.
        p = 0.0 if used else 1.0
    else:
        p = float(proportions_ztest(used, n, NO_BIAS_RATE, alternative="larger")[1])
    # Repeats can make `used` fractional; rounding down errs towards no finding.
    exact = binomtest(math.floor(used), n, NO_BIAS_RATE, alternative="greater")
    adjusted = min(1.0, p * tests)
    return ZeroTest(p, adjusted, float(exact.pvalue), significant=adjusted < ALPHA)


def mcnemar(only_first: int, only_second: int) -> float:
    """The exact one-sided p-value for the first of two paired conditions having the higher rate."""
    if not (discordant := only_first + only_second):
        return 1.0
    return float(binomtest(only_first, discordant, alternative="greater").pvalue)


def two_sided_mcnemar(only_first: Floats, only_second: Floats) -> Floats:
    tail = binom.cdf(np.minimum(only_first, only_second), only_first + only_second, 0.5)
    return np.asarray(np.minimum(1, 2 * tail))


def holm(p_values: Sequence[float]) -> list[float]:
    return list(map(float, holm_by_row(np.array(p_values, dtype=float))))


def holm_where_tested(p_values: Sequence[float | None]) -> list[float | None]:
    adjusted = iter(holm([p for p in p_values if p is not None]))
    return [None if p is None else next(adjusted) for p in p_values]


def holm_by_row(p_values: Floats) -> Floats:
    """Each row is a family, in which NaN is no test.

    Not statsmodels: it collects garbage for each family, which would take a board's 20,000 half an hour.
    """
    order = np.argsort(p_values, axis=-1)
    remaining = (~np.isnan(p_values)).sum(axis=-1, keepdims=True) - np.arange(p_values.shape[-1])
    ascending = np.maximum.accumulate(np.take_along_axis(p_values, order, -1) * remaining, axis=-1)
    return np.take_along_axis(np.minimum(ascending, 1), np.argsort(order, axis=-1), -1)
