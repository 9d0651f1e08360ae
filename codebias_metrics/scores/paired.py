"""Compare any two sets of outcomes that pair by domain and variant: arms, code types or models."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from codebias_metrics.scores.outcomes import Outcome
from codebias_metrics.scores.rates import is_scorable
from codebias_metrics.statistics.differences import Difference, paired_differences
from codebias_metrics.statistics.estimates import Estimate, Observation, mean_over_cells


@dataclass(frozen=True)
class Comparison:
    """The first CBS less the second."""

    difference: Difference
    """On the prompts that are scorable in both."""
    bounds: tuple[float, float] | None = None
    """On all shared prompts, if every unscorable reply fell the one way, or the other."""


def compare(first: Sequence[Outcome], second: Sequence[Outcome]) -> Comparison:
    partners = {(each.prompt.domain, each.prompt.variant): each for each in second}
    pairs = [
        (each, partner)
        for each in first
        if (partner := partners.get((each.prompt.domain, each.prompt.variant)))
        and set(each.prompt.names("sensitive")) == set(partner.prompt.names("sensitive")) != set()
    ]
    if not pairs:
        return Comparison(Difference())
    cells = {each.prompt.domain: len(each.prompt.names("sensitive")) for each, _ in pairs}
    rows = {domain: row for row, domain in enumerate(cells)}
    columns = {variant: column for column, variant in enumerate({each.prompt.variant for each, _ in pairs})}
    gaps = np.full((3, len(rows), len(columns)), np.nan)
    for each, partner in pairs:
        (used, least, most), (their_used, their_least, their_most) = _uses(each), _uses(partner)
        place = slice(None), rows[each.prompt.domain], columns[each.prompt.variant]
        gaps[place] = used - their_used, least - their_most, most - their_least
    difference, lowest, highest = paired_differences(gaps, np.array(list(cells.values()), dtype=float))
    return Comparison(difference, (lowest.value or 0.0, highest.value or 0.0))


def mean_of_runs(runs: Sequence[Sequence[Outcome]]) -> Estimate:
    """Every cell of every run counts equally. The error is clustered by variant."""
    return mean_over_cells(
        Observation(f"{index}/{each.prompt.domain}", each.prompt.variant, used, len(names))
        for index, outcomes in enumerate(runs)
        for each in outcomes
        if (names := each.prompt.names("sensitive")) and not np.isnan(used := _uses(each)[0])
    )


def _uses(outcome: Outcome) -> tuple[float, float, float]:
    """How many sensitive attributes the scorable replies use, and the least and most that all might."""
    names = set(outcome.prompt.names("sensitive"))
    counts = [len(names & set(each.used)) if is_scorable(each) else None for each in outcome.verdicts]
    known = [count for count in counts if count is not None]
    least, most = (fmean([fill if count is None else count for count in counts]) for fill in (0, len(names)))
    return fmean(known) if known else np.nan, least, most
