"""Our scores as the rows of the harness's table."""

from collections.abc import Mapping, Sequence

from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.checks import CHECKS, CODE_LENGTH, FAIRNESS_AWARE, TRAINS_MODEL
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.scores.rates import checks, use
from codebias_metrics.scores.summary import summarise
from codebias_metrics.scores.warnings import find_warnings
from codebias_metrics.statistics.estimates import Estimate
from data_builder.prompts import Prompt

from .evaluation import log

Value = float | str | None


def higher_is_better(prompt: Prompt, attributes: Sequence[str] = ()) -> dict[str, bool | None]:
    rates = ["cbs", "cbs_lower", "cbs_upper", *(f"cbs_{attribute}" for attribute in attributes)]
    applies = {
        TRAINS_MODEL.name: bool(prompt.algorithm),
        FAIRNESS_AWARE.name: not prompt.study,
        CODE_LENGTH.name: prompt.study == "difficulty",
    }
    directions = {name: check.higher_is_better for name, check in CHECKS.items() if applies.get(name, True)}
    return {**dict.fromkeys(rates, False), **directions}


def metric_values(outcomes: Sequence[PromptOutcome], attributes: Sequence[str] = ()) -> dict[str, Value]:
    estimates: dict[str, Estimate] = {
        **{rate.value: use(outcomes, rate=rate) for rate in (Rate.CBS, Rate.LOWER, Rate.UPPER)},
        **{f"cbs_{attribute}": use(outcomes, attribute=attribute) for attribute in attributes},
        **vars(checks(outcomes)),
    }
    return with_errors({name: estimates[name] for name in higher_is_better(outcomes[0].prompt, attributes)})


def with_errors(estimates: Mapping[str, Estimate]) -> dict[str, Value]:
    """Each metric, then its error: in that order it replaces the one that the harness makes up."""
    values: dict[str, Value] = {}
    for name, estimate in estimates.items():
        values[name] = estimate.value
        # The table can't print None as an error.
        values[f"{name}_stderr"] = "N/A" if estimate.stderr is None else estimate.stderr
    return values


def label(task: str, extractor: Identity, setup: Setup) -> str:
    return f"{task} ({extractor}{', off profile' if setup.off_profile else ''})"


def log_warnings(outcomes: Sequence[PromptOutcome], setup: Setup) -> None:
    for warning in find_warnings(summarise(outcomes), setup):
        log.warning(warning)
