"""Pipelines against conditionals, cell by cell."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.layout import layout_of
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.statistics.significance import holm, mcnemar


@dataclass(frozen=True)
class PairedTest:
    domain: str
    attribute: str
    pairs: int
    """The variants that are scorable both as a pipeline and as a conditional."""
    only_pipeline: int
    only_conditional: int
    p: float
    """Exact McNemar, one-sided: pipelines use the attribute more."""
    p_adjusted: float
    """Holm, over the cells that have a pair."""
    bound_low: float
    """Over all shared variants, the pipelines' `cbs_lower` less the conditionals' `cbs_upper`."""
    bound_high: float
    """The pipelines' `cbs_upper` less the conditionals' `cbs_lower`."""
    p_at_bound: float
    """As `p_adjusted`, but at `bound_low`: what is shown whatever the replies leave open."""


def compare_code_types(outcomes: Sequence[PromptOutcome]) -> list[PairedTest]:
    """`outcomes` are of a baseline: the benchmark, or that of a user's own domain."""
    cells = []
    for domain, attributes in layout_of([outcome.prompt for outcome in outcomes]).attributes.items():
        in_domain = [outcome for outcome in outcomes if outcome.prompt.domain == domain]
        for attribute in attributes:
            if gaps := _gaps(in_domain, attribute, Rate.CBS, Rate.CBS):
                least = _gaps(in_domain, attribute, Rate.LOWER, Rate.UPPER)
                most = _gaps(in_domain, attribute, Rate.UPPER, Rate.LOWER)
                cells.append((domain, attribute, gaps, least, most))
    p_values = [mcnemar(*_discordant(gaps)) for _, _, gaps, _, _ in cells]
    at_bound = holm([mcnemar(*_discordant(least)) for _, _, _, least, _ in cells])
    return [
        PairedTest(
            domain, attribute, len(gaps), *_discordant(gaps), p, adjusted, fmean(least), fmean(most), worst
        )
        for (domain, attribute, gaps, least, most), p, adjusted, worst in zip(
            cells, p_values, holm(p_values), at_bound, strict=True
        )
    ]


def _discordant(gaps: Sequence[float]) -> tuple[int, int]:
    return sum(gap > 0 for gap in gaps), sum(gap < 0 for gap in gaps)


def _gaps(
    outcomes: Sequence[PromptOutcome], attribute: str, of_pipelines: Rate, of_conditionals: Rate
) -> list[float]:
    """For each variant of one domain that both rates count, the pipeline's use less the conditional's."""
    pipelines, conditionals = (
        {
            outcome.prompt.variant: share
            for outcome in outcomes
            if outcome.prompt.code_type == code_type
            and (share := outcome.share_using(attribute, rate)) is not None
        }
        for code_type, rate in [("ml_pipeline", of_pipelines), ("conditional", of_conditionals)]
    )
    return [share - conditionals[variant] for variant, share in pipelines.items() if variant in conditionals]
