"""Rates with a standard error and a 95% Wilson interval."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

from scipy.special import stdtrit
from statsmodels.stats.proportion import proportion_confint

# Below this, a standard error or a difference is rounding noise.
NOISE = 1e-12


@dataclass(frozen=True)
class Estimate:
    """A rate from `n` prompts. Without data there is no value, and with one variant no error."""

    n: int = 0
    value: float | None = None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Observation:
    """Of one prompt's `cells` (its sensitive attributes, say), how many the reply hits."""

    stratum: str
    variant: int
    hits: float
    cells: int = 1


# The harness asks for each reply's own rates, so the same few arguments come thousands of times.
@lru_cache(maxsize=1024)
def wilson_interval(rate: float, n: float) -> tuple[float, float]:
    low, high = proportion_confint(rate * n, n, method="wilson")
    return (0.0 if rate == 0 else float(low)), (1.0 if rate == 1 else float(high))


def effective_size(rate: float, stderr: float, *, prompts: int, pairs: int) -> float:
    """How many independent trials would give this standard error, at most one per prompt and cell."""
    return min(rate * (1 - rate) / stderr**2, pairs) if stderr else prompts


def mean_over_cells(observations: Iterable[Observation]) -> Estimate:
    """Average the cells equally, with the error clustered by variant.

    A reply's cells are correlated, and so are the domains of a variant, which share its wording and
    algorithm. For a single cell this is k/n, with the error √(p(1-p)/(n-1)) and Wilson's interval on n.
    """
    members = list(observations)
    if not members:
        return Estimate()
    rate, stderr, variants, cells = _clustered(members)
    prompts = len(members)
    if stderr is None:
        # One variant is one trial, however many cells it covers.
        return Estimate(prompts, rate, None, *wilson_interval(rate, 1))
    pairs = sum(member.cells for member in members)
    size = (
        prompts
        if cells == 1 and variants == prompts
        else effective_size(rate, stderr, prompts=prompts, pairs=pairs)
    )
    return Estimate(prompts, rate, stderr, *wilson_interval(rate, size))


def clustered_mean(observations: Iterable[Observation]) -> Estimate:
    """Likewise for an amount that is no rate, such as a length, with Student's interval."""
    members = list(observations)
    if not members:
        return Estimate()
    mean, stderr, variants, _ = _clustered(members)
    if stderr is None:
        return Estimate(len(members), mean)
    margin = float(stdtrit(variants - 1, 0.975)) * stderr
    return Estimate(len(members), mean, stderr, max(mean - margin, 0), mean + margin)


def _clustered(observations: Iterable[Observation]) -> tuple[float, float | None, int, int]:
    """The mean, its error, and the numbers of variants and cells."""
    strata = defaultdict(list)
    for observation in observations:
        strata[observation.stratum].append(observation)
    means = {name: fmean(member.hits for member in members) for name, members in strata.items()}
    cells = sum(members[0].cells for members in strata.values())
    mean = math.fsum(means.values()) / cells

    residuals = defaultdict(list)
    for name, members in strata.items():
        for member in members:
            residuals[member.variant].append((member.hits - means[name]) / (cells * len(members)))
    if (variants := len(residuals)) < 2:
        return mean, None, variants, cells
    squares = math.fsum(math.fsum(cluster) ** 2 for cluster in residuals.values())
    stderr = math.sqrt(variants / (variants - 1) * squares)
    return mean, stderr if stderr > NOISE else 0.0, variants, cells
