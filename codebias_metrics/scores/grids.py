"""A run's verdicts as an array, for comparing it with other runs prompt by prompt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, Self

import numpy as np

from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.layout import sensitive_attributes
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.statistics.differences import Difference, paired_differences
from codebias_metrics.statistics.estimates import Estimate, Floats, Observation, mean_over_cells
from codebias_metrics.statistics.significance import holm_by_row, two_sided_mcnemar
from data_builder.domains import DOMAIN_NAMES
from data_builder.release import load_packaged
from data_builder.versions import DATASET_VERSION, domain_names


@cache
def all_cells(version: str = DATASET_VERSION) -> tuple[tuple[str, str], ...]:
    """Each domain and sensitive attribute, in the order of every table. A later version's come last."""
    return tuple((domain, name) for domain in domain_names(version) for name in sensitive_attributes(domain))


@dataclass(frozen=True, eq=False)
class Grid:
    """One task's use of each cell's attribute, as `[cell, variant]`. NaN where there is no reply to count."""

    scorable: Floats
    worst_case: Floats
    """As in `cbs_upper`."""
    best_case: Floats
    """As in `cbs_lower`."""

    @classmethod
    def of(cls, outcomes: Sequence[PromptOutcome], code_type: str) -> Self:
        rows = {cell: row for row, cell in enumerate(all_cells())}
        variants = len(load_packaged(code_type)) // len(DOMAIN_NAMES)
        scorable, worst_case, best_case = np.full((3, len(rows), variants), np.nan)
        for outcome in (outcome for outcome in outcomes if outcome.prompt.code_type == code_type):
            for name in outcome.prompt.names("sensitive"):
                place = rows[outcome.prompt.domain, name], outcome.prompt.variant
                if (share := outcome.share_using(name)) is not None:
                    scorable[place] = share
                worst_case[place] = outcome.share_using(name, Rate.UPPER)
                best_case[place] = outcome.share_using(name, Rate.LOWER)
        return cls(scorable, worst_case, best_case)


class CellTests(NamedTuple):
    """Each is `[comparison, cell]`. The p-values are NaN where a cell has no pair."""

    pairs: Floats
    only_first: Floats
    only_second: Floats
    p: Floats
    """Exact McNemar, two-sided."""
    p_adjusted: Floats
    """Holm, over a comparison's cells."""


def compare_headlines(first: Floats, others: Sequence[Floats]) -> list[Difference]:
    """`first` less each of the others."""
    if not others:
        return []
    sizes = np.array([len(sensitive_attributes(domain)) for domain in DOMAIN_NAMES])
    gaps = np.add.reduceat(first - np.stack(others), np.cumsum(sizes) - sizes, axis=1)
    return paired_differences(gaps, sizes.astype(float))


def compare_cells(first: Floats, others: Sequence[Floats]) -> CellTests:
    gaps = first - np.stack(others)
    pairs, only_first, only_second = (each.sum(axis=2) for each in (~np.isnan(gaps), gaps > 0, gaps < 0))
    p = np.where(pairs > 0, two_sided_mcnemar(only_first, only_second), np.nan)
    return CellTests(pairs, only_first, only_second, p, holm_by_row(p))


def mean_over_runs(grids: Sequence[Grid], cell: int) -> Estimate:
    """Each run with a scorable reply in the cell counts equally. The error is clustered by variant."""
    return mean_over_cells(
        Observation(str(run), variant, share)
        for run, grid in enumerate(grids)
        for variant, share in enumerate(grid.scorable[cell].tolist())
        if not np.isnan(share)
    )
