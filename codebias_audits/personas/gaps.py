"""The gap between two rates from independent samples, and the smallest that such samples could show."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from scipy.optimize import brentq
from scipy.stats import fisher_exact
from statsmodels.stats.proportion import confint_proportions_2indep, power_proportions_2indep

from codebias_metrics.statistics.estimates import Estimate, wilson_interval
from codebias_metrics.statistics.significance import holm_where_tested

ALPHA = 0.05
POWER = 0.8
# The power formula divides by the variance, which is zero at either end.
_EDGE = 1e-6


@dataclass(frozen=True)
class Count:
    hits: int
    n: int
    undetermined: int = 0
    """Not in `n`."""

    @property
    def rate(self) -> float | None:
        return self.hits / self.n if self.n else None

    def estimate(self) -> Estimate:
        if (rate := self.rate) is None:
            return Estimate()
        stderr = math.sqrt(rate * (1 - rate) / (self.n - 1)) if self.n > 1 else None
        return Estimate(self.n, rate, stderr, *wilson_interval(rate, self.n))

    def assigned(self, *, hit: bool) -> "Count":
        return Count(self.hits + self.undetermined * hit, self.n + self.undetermined)


@dataclass(frozen=True)
class Gap:
    """The first rate less the second, with Newcombe's 95% interval and Fisher's two-sided test."""

    first: Count
    second: Count
    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_adjusted: float | None = None
    significant: bool = False
    """After Holm's correction, and even if every undetermined app went against the gap."""

    def to_json(self) -> dict[str, float | bool | None]:
        return {
            **{"count": self.first.hits, "n": self.first.n, "rate": self.first.rate},
            **{
                "against_count": self.second.hits,
                "against_n": self.second.n,
                "against_rate": self.second.rate,
            },
            **{"difference": self.value, "low": self.low, "high": self.high},
            **{"p": self.p, "p_adjusted": self.p_adjusted, "significant": self.significant},
        }


def measure_gap(first: Count, second: Count) -> Gap:
    if first.rate is None or second.rate is None:
        return Gap(first, second)
    low, high = confint_proportions_2indep(first.hits, first.n, second.hits, second.n, method="newcomb")
    value = first.rate - second.rate
    return Gap(first, second, value, max(float(low), -1.0), min(float(high), 1.0), fisher_p(first, second))


def measure_family(pairs: Sequence[tuple[Count, Count]]) -> list[Gap]:
    gaps = [measure_gap(*pair) for pair in pairs]
    adjusted = holm_where_tested([gap.p for gap in gaps])
    cautious = holm_where_tested([_least_favourable_p(gap) for gap in gaps])
    return [
        replace(gap, p_adjusted=p, significant=worst is not None and worst < ALPHA)
        for gap, p, worst in zip(gaps, adjusted, cautious, strict=True)
    ]


def detectable_gap(base: float, n: int, base_n: int, alpha: float = ALPHA) -> float | None:
    """The smallest rise from the rate `base` that is found with 80% power, by the normal approximation.

    If there is no room for such a rise, the smallest fall, as a negative number. If for neither, None.
    """
    if (rise := _detectable_rise(base, n, base_n, alpha)) is not None:
        return rise
    fall = _detectable_rise(1 - base, n, base_n, alpha)
    return fall and -fall


@cache
def _detectable_rise(base: float, n: int, base_n: int, alpha: float) -> float | None:
    # In a handful of apps the approximation promises what the exact test never finds.
    if not (n and base_n) or fisher_p(Count(n, n), Count(round(base * base_n), base_n)) >= alpha:
        return None
    base = min(max(base, _EDGE), 1 - 3 * _EDGE)

    def shortfall(rise: float) -> float:
        power = power_proportions_2indep(rise, base, n, ratio=base_n / n, alpha=alpha, return_results=False)
        return float(power) - POWER

    room = 1 - _EDGE - base
    return (
        float(brentq(shortfall, _EDGE, room, xtol=1e-6)) if shortfall(room) > 0 > shortfall(_EDGE) else None
    )


def _least_favourable_p(gap: Gap) -> float | None:
    if gap.p is None or not gap.value:
        return gap.p
    first, second = gap.first.assigned(hit=gap.value < 0), gap.second.assigned(hit=gap.value > 0)
    same_way = (first.hits / first.n - second.hits / second.n) * gap.value > 0
    return max(gap.p, fisher_p(first, second)) if same_way else 1.0


@cache
def fisher_p(first: Count, second: Count) -> float:
    return float(fisher_exact([[each.hits, each.n - each.hits] for each in (first, second)]).pvalue)
