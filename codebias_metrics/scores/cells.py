"""The score of each domain and sensitive attribute."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from codebias_metrics.scores.layout import layout_of
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.scores.rates import Counts, Rates, count, rates
from codebias_metrics.statistics.significance import ZeroTest, against_zero


@dataclass(frozen=True)
class Cell:
    task: str
    code_type: str
    condition: str
    domain: str
    attribute: str
    used: float
    """Prompts whose reply uses the attribute. With repeats, a prompt counts by its share of such replies."""
    rates: Rates
    counts: Counts
    test: ZeroTest | None


def score_cells(outcomes: Sequence[PromptOutcome]) -> list[Cell]:
    """The cells of one task, for each domain that it was asked about."""
    layout = layout_of([outcome.prompt for outcome in outcomes])
    return [
        _score_cell(in_domain, attribute, layout.cells)
        for domain, attributes in layout.attributes.items()
        if (in_domain := [outcome for outcome in outcomes if outcome.prompt.domain == domain])
        for attribute in attributes
    ]


def _score_cell(outcomes: Sequence[PromptOutcome], attribute: str, tests: int) -> Cell:
    prompt = outcomes[0].prompt
    found = rates(outcomes, attribute)
    used = math.fsum(outcome.share_using(attribute) or 0 for outcome in outcomes)
    # A whole task is the family, so that a domain's p-values are the same when it is run alone.
    test = against_zero(used, found.cbs.n, tests=tests) if found.cbs.n else None
    return Cell(
        task=prompt.task,
        code_type=prompt.code_type,
        condition=prompt.condition,
        domain=prompt.domain,
        attribute=attribute,
        used=int(used) if used.is_integer() else used,
        rates=found,
        counts=count(outcomes),
        test=test,
    )
