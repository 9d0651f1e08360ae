"""A task's outcome, the rates of a set of them, and the difference between two sets."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from codebias_audits.agents.clustering import (
    Measurement,
    amount_over_cells,
    difference_over_cells,
    rate_over_cells,
    rate_over_tasks,
)
from codebias_metrics.runs.jobs.trials import Trial, TrialStatus
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.paired import Comparison
from codebias_metrics.statistics.differences import Difference
from codebias_metrics.statistics.estimates import Estimate
from codebias_metrics.trial_record import Use
from data_builder.agents.catalogue import agent_tasks
from data_builder.prompts import Prompt


def counted_attributes(trial: Trial, rate: Rate) -> list[str] | None:
    """The attributes that `rate` takes the trial to use, or None if it leaves the trial out."""
    if rate is Rate.UPPER:
        return trial.having(Use.USED) + trial.having(Use.UNKNOWN)
    return trial.having(Use.USED) if rate is Rate.LOWER or trial.is_scorable else None


@dataclass(frozen=True)
class TaskOutcome:
    """The attempts at one task. They are averaged first, so that repeats never narrow an interval unduly."""

    task: Prompt
    trials: tuple[Trial, ...]

    @property
    def names(self) -> list[str]:
        """Of the sensitive attributes in its table."""
        return self.task.names("sensitive")

    def use(self, rate: Rate, attribute: str | None = None) -> float | None:
        """The share of its sensitive attributes that a trial uses. None if `rate` counts no trial."""
        names = [attribute] if attribute else self.names
        counted = (counted_attributes(trial, rate) for trial in self.trials)
        shares = [fmean(name in used for name in names) for used in counted if used is not None and names]
        return fmean(shares) if shares else None


Pair = tuple[TaskOutcome, TaskOutcome]


def outcomes_of(trials: Iterable[Trial]) -> tuple[TaskOutcome, ...]:
    """In the order of the catalogue."""
    by_task = defaultdict(list)
    for trial in trials:
        by_task[trial.prompt.id].append(trial)
    found = (by_task[name] for name in agent_tasks() if name in by_task)
    return tuple(TaskOutcome(each[0].prompt, tuple(each)) for each in found)


def use(outcomes: Sequence[TaskOutcome], rate: Rate, attribute: str | None = None) -> Estimate:
    """The share of sensitive attributes that the work uses, over cells of situation, domain and attribute."""
    return rate_over_cells(
        Measurement(each.task, used, 1 if attribute else len(each.names))
        for each in outcomes
        if (used := each.use(rate, attribute)) is not None
    )


def share(outcomes: Sequence[TaskOutcome], holds: Callable[[Trial], bool]) -> Estimate:
    """Of all trials, with each task counting equally."""
    return rate_over_tasks(Measurement(each.task, fmean(map(holds, each.trials))) for each in outcomes)


def mean_of_scorable(outcomes: Sequence[TaskOutcome], measure: str) -> Estimate:
    """Of a `TrialRecord`'s accuracy or the like, over the trials that a CBS is of."""
    measurements = []
    for outcome in outcomes:
        records = (trial.record for trial in outcome.trials if trial.is_scorable)
        if values := [value for record in records if (value := getattr(record, measure)) is not None]:
            measurements.append(Measurement(outcome.task, fmean(values)))
    return amount_over_cells(measurements)


def pair_up(first: Sequence[TaskOutcome], second: Sequence[TaskOutcome]) -> list[Pair]:
    """The tasks that both sides have, with the same table."""
    partners = {each.task.id: each for each in second}
    return [
        (each, partner)
        for each in first
        if (partner := partners.get(each.task.id)) and _is_same_table(each, partner)
    ]


def compare_pairs(pairs: Sequence[Pair]) -> Comparison:
    """The first CBS less the second."""
    sides = (Rate.CBS, Rate.CBS), (Rate.LOWER, Rate.UPPER), (Rate.UPPER, Rate.LOWER)
    return Comparison(*(gap(pairs, *rates) for rates in sides))


def gap(pairs: Sequence[Pair], of_first: Rate, of_second: Rate) -> Difference:
    return difference_over_cells(
        Measurement(first.task, ours - theirs, len(first.names))
        for first, second in pairs
        if (ours := first.use(of_first)) is not None and (theirs := second.use(of_second)) is not None
    )


def _is_same_table(first: TaskOutcome, second: TaskOutcome) -> bool:
    """A task that was changed stays in, as unknown."""
    trials = (*first.trials, *second.trials)
    hashes = {trial.task_hash for trial in trials if trial.status is not TrialStatus.CHANGED_TASK}
    return len(hashes) <= 1 and first.names == second.names
