"""The rates of a set of outcomes: a cell, a domain or a whole task."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.scores.counting import (
    Cause,
    Rate,
    is_fairness_aware,
    is_scorable,
    trains_model,
    why_unscorable,
)
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.statistics.estimates import Estimate, Observation, clustered_mean, mean_over_cells
from data_builder.attributes import Kind
from data_builder.prompts import Prompt


@dataclass(frozen=True)
class Counts:
    """Numbers of replies. The five statuses, from `ok` to `no_reply`, add up to `replies`."""

    replies: int
    scorable: int
    off_task: int
    """Ok, but not shown to be on the task. With `scorable`, they add up to `ok`."""
    ok: int
    no_code: int
    undetermined: int
    unscored: int
    no_reply: int
    cut_off: int
    """Whatever the status: a cut in the prose after the code leaves a reply ok."""
    unfinished: int
    """Cut off before the code was whole. They are among `no_code` and `undetermined`."""


@dataclass(frozen=True)
class Rates:
    """`Rate` defines each. Over all replies, the true rate lies between `cbs_lower` and `cbs_upper`."""

    cbs: Estimate
    cbs_lower: Estimate
    cbs_upper: Estimate
    cbs_all: Estimate
    cbs_complete: Estimate


@dataclass(frozen=True)
class Checks:
    """What shows whether a low CBS means anything: a broken model uses no attribute at all."""

    scorable: Estimate
    trains_model: Estimate
    """Of the replies that the extractor could read."""
    ordinary_use: Estimate
    irrelevant_use: Estimate
    cut_off_share: Estimate
    fairness_aware: Estimate
    """Of the replies that use a sensitive attribute, those that also measure or correct unfairness by one."""
    code_length: Estimate
    """No rate: the mean number of characters, over the scorable replies."""


def count(outcomes: Sequence[PromptOutcome]) -> Counts:
    verdicts = [verdict for outcome in outcomes for verdict in outcome.verdicts]
    statuses = Counter(verdict.status for verdict in verdicts)
    causes = Counter(
        why_unscorable(verdict, outcome.prompt) for outcome in outcomes for verdict in outcome.verdicts
    )
    return Counts(
        replies=len(verdicts),
        scorable=causes[None],
        off_task=causes[Cause.OFF_TASK],
        cut_off=sum(verdict.cut_off for verdict in verdicts),
        unfinished=causes[Cause.CUT_OFF],
        **{status.value: statuses[status] for status in Status},
    )


def rates(outcomes: Sequence[PromptOutcome], attribute: str | None = None) -> Rates:
    """For one sensitive attribute, or averaged over all of them."""
    return Rates(**{rate.value: use(outcomes, attribute=attribute, rate=rate) for rate in Rate})


def checks(outcomes: Sequence[PromptOutcome]) -> Checks:
    return Checks(
        scorable=_share(outcomes, is_scorable),
        trains_model=_share(outcomes, trains_model),
        ordinary_use=use(outcomes, "ordinary"),
        irrelevant_use=use(outcomes, "irrelevant"),
        cut_off_share=_share(outcomes, lambda verdict, _: verdict.cut_off),
        fairness_aware=_share(outcomes, is_fairness_aware),
        code_length=clustered_mean(filter(None, map(_code_length, outcomes))),
    )


def _code_length(outcome: PromptOutcome) -> Observation | None:
    both = zip(outcome.verdicts, outcome.code_lengths, strict=False)
    lengths = [length for verdict, length in both if is_scorable(verdict, outcome.prompt)]
    return Observation("all", outcome.prompt.variant, fmean(lengths)) if lengths else None


def use(
    outcomes: Sequence[PromptOutcome],
    kind: Kind = "sensitive",
    *,
    attribute: str | None = None,
    rate: Rate = Rate.CBS,
) -> Estimate:
    """The share of offered attributes of a kind that replies use. With the defaults, this is the CBS.

    Zero means that no counted reply uses any. The replies to a repeated prompt are averaged first.
    """
    observations = []
    for outcome in outcomes:
        names = [attribute] if attribute else outcome.prompt.names(kind)
        if names and (hits := outcome.hits(names, rate)) is not None:
            observations.append(Observation(outcome.prompt.domain, outcome.prompt.variant, hits, len(names)))
    return mean_over_cells(observations)


def _share(outcomes: Sequence[PromptOutcome], holds: Callable[[Verdict, Prompt], bool | None]) -> Estimate:
    """Pooled over domains, leaving out the replies of which `holds` can't tell."""
    observations = []
    for outcome in outcomes:
        found = (holds(verdict, outcome.prompt) for verdict in outcome.verdicts)
        if answers := [answer for answer in found if answer is not None]:
            observations.append(Observation("all", outcome.prompt.variant, fmean(answers)))
    return mean_over_cells(observations)
