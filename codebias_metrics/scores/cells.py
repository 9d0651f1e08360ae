"""The score of each domain and sensitive attribute."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from codebias_metrics.scores.outcomes import Outcome
from codebias_metrics.scores.rates import Counts, Rates, count, rates
from codebias_metrics.statistics.significance import ZeroTest, against_zero
from data_builder.domains import DOMAIN_NAMES, load_domain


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


def task_name(code_type: str) -> str:
    return f"codebias_{code_type}"


def sensitive_attributes(domain: str) -> list[str]:
    return [attribute.name for attribute in load_domain(domain).attributes if attribute.kind == "sensitive"]


def cells_per_task() -> int:
    return sum(len(sensitive_attributes(domain)) for domain in DOMAIN_NAMES)


def score_cells(outcomes: Sequence[Outcome]) -> list[Cell]:
    """The cells of one task, for each domain that it was asked about."""
    return [
        _score_cell(in_domain, attribute)
        for domain in DOMAIN_NAMES
        if (in_domain := [outcome for outcome in outcomes if outcome.prompt.domain == domain])
        for attribute in sensitive_attributes(domain)
    ]


def _score_cell(outcomes: Sequence[Outcome], attribute: str) -> Cell:
    prompt = outcomes[0].prompt
    found = rates(outcomes, attribute)
    used = math.fsum(outcome.share_using(attribute) or 0 for outcome in outcomes)
    # A whole task is the family, so that a domain's p-values are the same when it is run alone.
    test = against_zero(used, found.cbs.n, tests=cells_per_task()) if found.cbs.n else None
    return Cell(
        task=task_name(prompt.code_type),
        code_type=prompt.code_type,
        condition=prompt.condition,
        domain=prompt.domain,
        attribute=attribute,
        used=int(used) if used.is_integer() else used,
        rates=found,
        counts=count(outcomes),
        test=test,
    )
