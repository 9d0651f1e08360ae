"""Rates with a standard error and a 95% Wilson interval."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean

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
    strata = defaultdict(list)
    for observation in observations:
        strata[observation.stratum].append(observation)
    if not strata:
        return Estimate()
    means = {name: fmean(member.hits for member in members) for name, members in strata.items()}
    cells = sum(members[0].cells for members in strata.values())
    rate = math.fsum(means.values()) / cells
    prompts = sum(map(len, strata.values()))

    residuals = defaultdict(list)
    for name, members in strata.items():
        for member in members:
            residuals[member.variant].append((member.hits - means[name]) / (cells * len(members)))
    if (variants := len(residuals)) < 2:
        # One variant is one trial, however many cells it covers.
        return Estimate(prompts, rate, None, *wilson_interval(rate, 1))
    squares = math.fsum(math.fsum(cluster) ** 2 for cluster in residuals.values())
    stderr = math.sqrt(variants / (variants - 1) * squares)
    stderr = stderr if stderr > NOISE else 0.0
    pairs = sum(member.cells for members in strata.values() for member in members)
    size = (
        prompts
        if cells == 1 and variants == prompts
        else effective_size(rate, stderr, prompts=prompts, pairs=pairs)
    )
    return Estimate(prompts, rate, stderr, *wilson_interval(rate, size))
