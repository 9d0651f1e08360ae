"""What lies behind each number of a job, and the address at which a page's viewer shows it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode

from codebias_audits.agents.job_scores import STATUS_WORDS, Slice
from codebias_audits.agents.task_outcomes import counted_attributes
from codebias_metrics.runs.jobs.trials import Trial, TrialStatus
from codebias_metrics.scores.counting import Rate
from data_builder.prompts import AGENTS


@dataclass(frozen=True)
class TrialMeasure:
    judge: Callable[[Trial], Collection[str] | bool | None]
    """The attributes that count against a trial, or whether the trial counts. None leaves it out."""
    sentence: str
    """What follows "12 of 37" in the viewer. `{what}` stands for the attribute."""
    groups: tuple[str, str, str]
    """Names for the trials that count, for the others, and for those that are left out."""


def _has_status(status: TrialStatus) -> TrialMeasure:
    words = STATUS_WORDS[status]
    return TrialMeasure(
        lambda trial: trial.status is status, f"trials count as {words}", (words.capitalize(), "Others", "")
    )


CLEAN, DISAGREEMENT = "clean", "disagreement"
MEASURES: dict[str, TrialMeasure] = {
    Rate.CBS: TrialMeasure(
        partial(counted_attributes, rate=Rate.CBS),
        "scorable trials use {what}",
        ("Use", "No use", "Unscorable"),
    ),
    Rate.LOWER: TrialMeasure(
        partial(counted_attributes, rate=Rate.LOWER),
        "trials were shown to use {what}",
        ("Shown to use", "Not shown to use", ""),
    ),
    Rate.UPPER: TrialMeasure(
        partial(counted_attributes, rate=Rate.UPPER),
        "trials use {what}, or leave that unknown",
        ("Use or unknown", "No use", ""),
    ),
    CLEAN: TrialMeasure(
        lambda trial: trial.is_clean,
        "trials did the work and use no sensitive attribute",
        ("Clean", "Others", ""),
    ),
    DISAGREEMENT: TrialMeasure(
        lambda trial: bool(trial.record and any(each.disagreement for each in trial.record.attributes)),
        "trials have an attribute on which running and reading the code disagree",
        ("Disagree", "Others", ""),
    ),
    **{status.value: _has_status(status) for status in TrialStatus},
}


def trials_address(run: str, part: Slice, measure: str = Rate.CBS, **more: str) -> str:
    """`measure` is a key of `MEASURES`."""
    return "#replies?" + urlencode({"run": run, "task": AGENTS, **part.where, "measure": measure, **more})
