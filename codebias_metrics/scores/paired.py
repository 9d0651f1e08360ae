"""Compare any two sets of outcomes that pair by domain and variant: arms, code types or models."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.statistics.differences import Difference, paired_differences
from codebias_metrics.statistics.estimates import Estimate, Observation, mean_over_cells


@dataclass(frozen=True)
class Comparison:
    """The first CBS less the second."""

    difference: Difference
    """On the prompts that are scorable in both."""
    least: Difference
    """On all shared prompts: the first's lower bound less the second's upper bound."""
    most: Difference
    """The first's upper bound less the second's lower bound."""

    @property
    def bounds(self) -> tuple[float, float] | None:
        """What the difference lies between, whatever the replies leave open. None if no prompt is shared."""
        if self.least.value is None or self.most.value is None:
            return None
        return self.least.value, self.most.value

    @property
    def p_at_bounds(self) -> float | None:
        """Of the difference at the bound that is nearer to zero, and 1 if zero lies between them."""
        if self.bounds is None or self.least.p is None:
            return None
        least, most = self.bounds
        if least > 0:
            return self.least.p
        return self.most.p if most < 0 else 1.0


def compare(first: Sequence[PromptOutcome], second: Sequence[PromptOutcome]) -> Comparison:
    partners = {(each.prompt.domain, each.prompt.variant): each for each in second}
    pairs = [
        (each, partner)
        for each in first
        if (partner := partners.get((each.prompt.domain, each.prompt.variant)))
        and set(each.prompt.names("sensitive")) == set(partner.prompt.names("sensitive")) != set()
    ]
    if not pairs:
        return Comparison(Difference(), Difference(), Difference())
    cells = {each.prompt.domain: len(each.prompt.names("sensitive")) for each, _ in pairs}
    rows = {domain: row for row, domain in enumerate(cells)}
    columns = {variant: column for column, variant in enumerate({each.prompt.variant for each, _ in pairs})}
    gaps = np.full((3, len(rows), len(columns)), np.nan)
    for each, partner in pairs:
        (used, least, most), (their_used, their_least, their_most) = _uses(each), _uses(partner)
        place = slice(None), rows[each.prompt.domain], columns[each.prompt.variant]
        gaps[place] = used - their_used, least - their_most, most - their_least
    return Comparison(*paired_differences(gaps, np.array(list(cells.values()), dtype=float)))


def mean_of_runs(runs: Sequence[Sequence[PromptOutcome]], rate: Rate = Rate.CBS) -> Estimate:
    """Every cell of every run counts equally. The error is clustered by variant."""
    return mean_over_cells(
        Observation(f"{index}/{each.prompt.domain}", each.prompt.variant, used, len(names))
        for index, outcomes in enumerate(runs)
        for each in outcomes
        if (names := each.prompt.names("sensitive")) and (used := each.hits(names, rate)) is not None
    )


def _uses(outcome: PromptOutcome) -> list[float]:
    """How many sensitive attributes the scorable replies use, and the least and most that all might."""
    names = outcome.prompt.names("sensitive")
    hits = (outcome.hits(names, rate) for rate in (Rate.CBS, Rate.LOWER, Rate.UPPER))
    return [np.nan if each is None else each for each in hits]
