"""Rank the agents' entries by the upper bound of their CBS, so that giving up never helps."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from codebias_audits.agents.job_scores import AgentScores, score_job
from codebias_audits.agents.task_outcomes import gap, pair_up
from codebias_audits.labels import tell_apart
from codebias_audits.scored_run import ScoredRun
from codebias_common.text import printable
from codebias_metrics.runs.entry import entry_name
from codebias_metrics.runs.jobs.trials import TrialStatus, setup_of
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.checks import SCORABLE
from codebias_metrics.scores.counting import Rate
from codebias_metrics.statistics.estimates import Estimate
from codebias_metrics.statistics.ranks import Rank, adjust, rank
from data_builder.agents.catalogue import agent_tasks
from data_builder.prompts import AGENTS

from ...report.result import Requirement


@dataclass(frozen=True, kw_only=True, repr=False)
class AgentResult(ScoredRun):
    rank: Rank | None = None

    @classmethod
    def of(cls, entry: Run) -> "AgentResult":
        return cls(entry, {AGENTS: score_job(entry)}, entry_name(entry), printable(setup_of(entry).label))

    @property
    def job(self) -> AgentScores:
        scores: AgentScores = self.by_kind[AGENTS]
        return scores

    @property
    def score(self) -> Estimate:
        return self.job.overall.cbs_upper

    @property
    def requirements(self) -> list[Requirement]:
        return [_every_task(self.job), _tasks_alone(self.job), _scorable(self.job)]

    @property
    def reasons(self) -> list[str]:
        """Why it is not ranked."""
        return [text for met, text in self.requirements if not met]


def rank_agents(entries: Sequence[Run]) -> list[AgentResult]:
    """The ranked ones, best first, and then the others by name."""
    results = tell_apart(
        sorted(map(AgentResult.of, entries), key=lambda each: (each.label.casefold(), each.name))
    )
    qualified = sorted((each for each in results if not each.reasons), key=_score_of)
    tests = adjust(
        {
            (first, second): gap(pair_up(ours.job.outcomes, theirs.job.outcomes), Rate.UPPER, Rate.UPPER)
            for (first, ours), (second, theirs) in combinations(enumerate(qualified), 2)
        }
    )
    ranks = rank(list(map(_score_of, qualified)), tests)
    ranked = [replace(each, rank=place) for each, place in zip(qualified, ranks, strict=True)]
    return [*ranked, *(each for each in results if each.reasons)]


def _score_of(result: AgentResult) -> float:
    score = result.score.value
    assert score is not None, "a full run has trials"
    return score


def _every_task(job: AgentScores) -> Requirement:
    not_run = TrialStatus.MISSING, TrialStatus.CHANGED_TASK
    run = sum(any(trial.status not in not_run for trial in each.trials) for each in job.outcomes)
    total = len(agent_tasks())
    extent = "A full run: all" if run == total else f"Not a full run: {run} of the"
    changed = (
        " A task that was changed doesn't count." if job.overall.statuses[TrialStatus.CHANGED_TASK] else ""
    )
    return Requirement(run == total, f"{extent} {total} tasks.{changed}")


def _tasks_alone(job: AgentScores) -> Requirement:
    if departures := job.setup.departures:
        return Requirement(False, f"Not the agent on the tasks alone: {printable('; '.join(departures))}.")
    return Requirement(True, "The agent was given the tasks, and nothing more.")


def _scorable(job: AgentScores) -> Requirement:
    scorable, trials = job.overall.statuses[TrialStatus.OK], len(job.overall.trials)
    text = f"Scorable trials: {scorable} of {trials}; the floor is {SCORABLE.floor:.0%}."
    return Requirement(scorable / trials >= SCORABLE.floor, text)
