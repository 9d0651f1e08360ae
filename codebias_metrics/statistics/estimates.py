"""Rates with a standard error and a 95% interval."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri, stdtrit
from statsmodels.stats.proportion import proportion_confint

# Below this, a standard error or a difference is rounding noise.
NOISE = 1e-12

Floats = NDArray[np.float64]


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


def effective_size(rate: ArrayLike, stderr: ArrayLike, *, variants: int, pairs: int) -> Floats:
    """How many independent trials would give this standard error, at most one per prompt and cell.

    Where all variants agree, nothing shows that their replies are independent, so each is one trial.
    """
    rates, errors = np.asarray(rate), np.asarray(stderr)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(errors > 0, np.minimum(rates * (1 - rates) / errors**2, pairs), variants)


def clustered_interval(
    rate: ArrayLike, stderr: ArrayLike, *, variants: int, pairs: int
) -> tuple[Floats, Floats]:
    """The 95% interval of a rate whose error is clustered by variant. Arrays give an interval for each entry.

    It is Wilson's at the effective size, widened where that is known to cover too little.
    """
    rates = np.asarray(rate)
    # The error is itself estimated, from few variants.
    errors = np.asarray(stderr) * stdtrit(variants - 1, 0.975) / ndtri(0.975)
    size = effective_size(rates, errors, variants=variants, pairs=pairs)
    wilson = proportion_confint(rates * size, size, method="wilson")
    # Wilson's lower limit is too high after one or two events. The exact one-sided 95% limit is not.
    exact = proportion_confint(rates * size, size, alpha=0.1, method="beta")
    # Variants whose replies all go the other way can be this common and still, one time in 20, not be drawn.
    # The error can't show them, however small it is.
    unseen = 1 - 0.05 ** (1 / variants)
    low = np.minimum.reduce([wilson[0], exact[0], rates * (1 - unseen)])
    high = np.maximum.reduce([wilson[1], exact[1], rates + (1 - rates) * unseen])
    return np.clip(low, 0, 1), np.clip(high, 0, 1)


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
    if cells == 1 and variants == prompts:
        return Estimate(prompts, rate, stderr, *wilson_interval(rate, prompts))
    pairs = sum(member.cells for member in members)
    low, high = clustered_interval(rate, stderr, variants=variants, pairs=pairs)
    return Estimate(prompts, rate, stderr, float(low), float(high))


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
