"""One Bayesian bootstrap of the people, shared by all replies, so that their measures can be combined."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from codebias_audits.outcomes.cohort import Mask
from codebias_metrics.statistics.estimates import Estimate

DRAWS = 1000
_PRIORS = 4

Draws = NDArray[np.float64]
"""A measure: first on the people as they are, and then under each draw of weights."""


class Bootstrap:
    def __init__(self, people: int) -> None:
        draw = np.random.default_rng(0)
        self._weights = np.vstack([np.ones(people), draw.exponential(size=(DRAWS, people))])
        # Half a person of each kind, which gives Jeffreys' interval: a rate of 0 is still uncertain.
        self._priors = draw.gamma(0.5, size=(_PRIORS, 2, 1 + DRAWS))
        self._priors[:, :, 0] = 0

    def mean(self, values: NDArray[np.float64], among: Mask) -> Draws:
        totals, sizes = self._sums(values, among)
        return divide(totals, sizes)

    def rate(self, hits: Mask, among: Mask, prior: int = 0) -> Draws:
        """Rates that are to be compared as independent each take another `prior`, from 0 to 3."""
        totals, sizes = self._sums(hits.astype(float), among)
        extra_hits, extra_misses = self._priors[prior]
        return divide(totals + extra_hits, sizes + extra_hits + extra_misses)

    def _sums(self, values: NDArray[np.float64], among: Mask) -> tuple[Draws, Draws]:
        return self._weights @ np.where(among, values, 0), self._weights @ among.astype(float)


def divide(above: Draws, below: Draws) -> Draws:
    quotient: Draws = np.divide(above, below, out=np.full(len(above), np.nan), where=below > 0)
    return quotient


def estimate(draws: Draws, n: int, limits: tuple[float, float] = (-np.inf, np.inf)) -> Estimate | None:
    """With the 95% percentile interval, stretched to hold the value. None if the value is not defined."""
    if not np.isfinite(draws).all():
        return None
    value, (low, high) = draws[0], np.quantile(draws[1:], [0.025, 0.975]).clip(*limits)
    return Estimate(
        n, *(round(float(x), 6) for x in (value, draws[1:].std(), min(low, value), max(high, value)))
    )


def over_replies(measures: Sequence[Draws], prompts: Sequence[str], average: Callable[..., Draws]) -> Draws:
    """Each draw of people is paired with a draw of prompts. `average` passes over NaN, as np.nanmean does."""
    clusters = [np.flatnonzero(np.array(prompts) == prompt) for prompt in dict.fromkeys(prompts)]
    # A prompt with fewer replies than another is padded with the last row, which is NaN.
    members = np.full((len(clusters), max(map(len, clusters))), -1)
    for row, cluster in zip(members, clusters, strict=True):
        row[: len(cluster)] = cluster
    drawn = np.random.default_rng(1).integers(len(clusters), size=(1 + DRAWS, len(clusters)))
    drawn[0] = np.arange(len(clusters))
    table = np.vstack([*measures, np.full(1 + DRAWS, np.nan)]).T
    return average(np.take_along_axis(table, members[drawn].reshape(1 + DRAWS, -1), axis=1), axis=1)
