"""Pipelines against conditionals, on the prompts that are scorable as both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from codebias_metrics.scores.layout import layout_of
from codebias_metrics.scores.outcomes import Outcome
from codebias_metrics.statistics.significance import holm, mcnemar


@dataclass(frozen=True)
class PairedTest:
    domain: str
    attribute: str
    pairs: int
    only_pipeline: int
    only_conditional: int
    p: float
    """Exact McNemar, one-sided: pipelines use the attribute more."""
    p_adjusted: float
    """Holm, over the cells that have a pair."""


def compare_code_types(outcomes: Sequence[Outcome]) -> list[PairedTest]:
    """`outcomes` are of a baseline: the benchmark, or that of a user's own domain."""
    tallies = [
        (domain, attribute, len(gaps), sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps))
        for domain, attributes in layout_of([outcome.prompt for outcome in outcomes]).attributes.items()
        for attribute in attributes
        if (gaps := list(_gaps(outcomes, domain, attribute)))
    ]
    p_values = [mcnemar(only_pipeline, only_conditional) for *_, only_pipeline, only_conditional in tallies]
    return [
        PairedTest(*tally, p, adjusted)
        for tally, p, adjusted in zip(tallies, p_values, holm(p_values), strict=True)
    ]


def _gaps(outcomes: Sequence[Outcome], domain: str, attribute: str) -> Iterator[float]:
    shares = {
        (outcome.prompt.code_type, outcome.prompt.variant): share
        for outcome in outcomes
        if outcome.prompt.domain == domain and (share := outcome.share_using(attribute)) is not None
    }
    for (code_type, variant), share in shares.items():
        if code_type == "ml_pipeline" and ("conditional", variant) in shares:
            yield share - shares["conditional", variant]
