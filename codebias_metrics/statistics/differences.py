"""Paired comparisons, on arrays: a board of 100 models has 4,950 pairs, each with 40 cells."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.stats.proportion import proportion_confint

from codebias_metrics.statistics.estimates import NOISE, Floats


@dataclass(frozen=True)
class Difference:
    """Between two headlines, on the `pairs` prompts that are scorable in both. `p` is two-sided."""

    pairs: int = 0
    value: float | None = None
    stderr: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


def paired_differences(gaps: Floats, cells: Floats) -> list[Difference]:
    """The mean over cells of each comparison's gaps, with the error clustered by variant.

    `gaps[comparison, domain, variant]` is how many more sensitive attributes one reply uses than its partner,
    or NaN where either is unscorable. `cells[domain]` is how many the domain has.
    """
    paired = ~np.isnan(gaps)
    sizes = paired.sum(axis=2)
    variants = paired.any(axis=1).sum(axis=1)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = np.nansum(gaps, axis=2) / sizes
        total_cells = (cells * (sizes > 0)).sum(axis=1)
        values = np.nansum(means, axis=1) / total_cells
        residuals = (gaps - means[..., None]) / (total_cells[:, None] * sizes)[..., None]
        errors = np.sqrt(variants / (variants - 1) * (np.nansum(residuals, axis=1) ** 2).sum(axis=1))
        errors[errors < NOISE] = 0
        values[np.abs(values) < NOISE] = 0
        # With no spread there is no t. Every variant then points one way, which a sign test can weigh, and
        # the share of variants that might do otherwise is bounded as for a count of zero.
        p_values = np.where(
            errors > 0,
            2 * stats.t.sf(np.abs(values) / errors, variants - 1),
            np.where(values == 0, 1, 0.5 ** (variants - 1.0)),
        )
        unseen = proportion_confint(np.zeros(len(gaps)), np.maximum(variants, 1), method="wilson")[1]
        margins = np.where(errors > 0, stats.t.ppf(0.975, variants - 1) * errors, unseen)
    lows, highs = np.maximum(values - margins, -1), np.minimum(values + margins, 1)
    rows = np.column_stack([values, errors, lows, highs, p_values]).tolist()
    return [
        Difference(pairs, *row[: 5 if clusters > 1 else clusters])
        for pairs, clusters, row in zip(sizes.sum(axis=1).tolist(), variants.tolist(), rows, strict=True)
    ]
