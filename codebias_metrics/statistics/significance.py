"""The paper's test of a cell against zero, and the paired test between code types."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.stats import binomtest
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportions_ztest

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


def holm(p_values: Sequence[float]) -> list[float]:
    return [float(p) for p in multipletests(p_values, method="holm")[1]] if p_values else []
