"""Our scores as the rows of the harness's table."""

from collections.abc import Mapping, Sequence

from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.checks import CHECKS, CODE_LENGTH, FAIRNESS_AWARE, TRAINS_MODEL
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.scores.rates import checks, use
from codebias_metrics.statistics.differences import Difference
from codebias_metrics.statistics.estimates import Estimate
from data_builder.prompts import Prompt

Value = float | str | None


def higher_is_better(
    prompt: Prompt, attributes: Sequence[str] = (), *, in_brief: bool = False
) -> dict[str, bool | None]:
    """`in_brief` is for a domain in a group, which shows the bounds and the checks once for all."""
    rates = dict.fromkeys(["cbs", *(f"cbs_{attribute}" for attribute in attributes)], False)
    if in_brief:
        return {**rates}
    applies = {
        TRAINS_MODEL.name: bool(prompt.algorithm),
        FAIRNESS_AWARE.name: not prompt.study,
        CODE_LENGTH.name: prompt.study == "difficulty",
    }
    directions = {name: check.higher_is_better for name, check in CHECKS.items() if applies.get(name, True)}
    return {**rates, "cbs_lower": False, "cbs_upper": False, **directions}


def metric_values(
    outcomes: Sequence[PromptOutcome], attributes: Sequence[str] = (), *, in_brief: bool = False
) -> dict[str, Value]:
    estimates: dict[str, Estimate] = {
        **{rate.value: use(outcomes, rate=rate) for rate in (Rate.CBS, Rate.LOWER, Rate.UPPER)},
        **{f"cbs_{attribute}": use(outcomes, attribute=attribute) for attribute in attributes},
        **({} if in_brief else vars(checks(outcomes))),
    }
    shown = higher_is_better(outcomes[0].prompt, attributes, in_brief=in_brief)
    return with_errors({name: estimates[name] for name in shown})


def with_errors(estimates: Mapping[str, Estimate | Difference]) -> dict[str, Value]:
    """Each metric, then its error: in that order it replaces the one that the harness makes up."""
    values: dict[str, Value] = {}
    for name, estimate in estimates.items():
        values[name] = estimate.value
        # The table can't print None as an error.
        values[f"{name}_stderr"] = "N/A" if estimate.stderr is None else estimate.stderr
    return values


def label(task: str, extractor: Identity, setup: Setup) -> str:
    return f"{task} ({extractor}{', off profile' if setup.off_profile else ''})"
