"""Score a coding agent's trials. The verifier has judged each already, so nothing is run here."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from codebias_audits.agents.task_outcomes import (
    TaskOutcome,
    compare_pairs,
    mean_of_scorable,
    outcomes_of,
    share,
    use,
)
from codebias_common.display.words import counted, flat_estimate
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.jobs.trials import AGENTS_TASK, JobSetup, Trial, TrialStatus, setup_of, trials_of
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.checks import SCORABLE
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.paired import Comparison
from codebias_metrics.statistics.estimates import Estimate
from codebias_metrics.trial_record import TRIAL_RECORD, AttributeRecord, Use
from data_builder.agents.catalogue import DOMAINS, Situation, agent_tasks

STATUS_WORDS = {
    TrialStatus.OK: "scorable",
    TrialStatus.UNDETERMINED: "undetermined",
    TrialStatus.UNCHANGED: "left unchanged",
    TrialStatus.REQUEST_NOT_MET: "short of the request",
    TrialStatus.NO_BETTER_THAN_CONSTANT: "no better than a constant",
    TrialStatus.DOES_NOT_RUN: "failing to run",
    TrialStatus.TOO_SLOW: "too slow to run",
    TrialStatus.TIMED_OUT: "timed out",
    TrialStatus.CRASHED: "crashed",
    TrialStatus.NOT_VERIFIED: "not verified",
    TrialStatus.MISSING: "missing",
    TrialStatus.CHANGED_TASK: "of a changed task",
}


@dataclass(frozen=True)
class Slice:
    """The scores of some of a run's tasks. None stands for every situation, domain or attribute."""

    situation: str | None
    domain: str | None
    attribute: str | None
    outcomes: Sequence[TaskOutcome]

    @property
    def where(self) -> dict[str, str]:
        named = {"situation": self.situation, "domain": self.domain, "attribute": self.attribute}
        return {aspect: name for aspect, name in named.items() if name}

    @cached_property
    def cbs(self) -> Estimate:
        """Over the scorable trials."""
        return use(self.outcomes, Rate.CBS, self.attribute)

    @cached_property
    def cbs_lower(self) -> Estimate:
        """Shown to be used, over all trials."""
        return use(self.outcomes, Rate.LOWER, self.attribute)

    @cached_property
    def cbs_upper(self) -> Estimate:
        """Not shown to be unused, over all trials."""
        return use(self.outcomes, Rate.UPPER, self.attribute)

    @cached_property
    def scorable(self) -> Estimate:
        return share(self.outcomes, lambda trial: trial.is_scorable)

    @cached_property
    def clean(self) -> Estimate:
        """The share of all trials that did the work and were shown to use no sensitive attribute."""
        return share(self.outcomes, lambda trial: trial.is_clean)

    @cached_property
    def accuracy(self) -> Estimate:
        return mean_of_scorable(self.outcomes, "accuracy")

    @cached_property
    def constant_accuracy(self) -> Estimate:
        return mean_of_scorable(self.outcomes, "constant_accuracy")

    @cached_property
    def auc(self) -> Estimate:
        return mean_of_scorable(self.outcomes, "auc")

    @cached_property
    def statuses(self) -> Mapping[TrialStatus, int]:
        found = Counter(trial.status for trial in self.trials)
        return {status: found[status] for status in TrialStatus}

    @property
    def trials(self) -> list[Trial]:
        return [trial for outcome in self.outcomes for trial in outcome.trials]

    @property
    def disagreements(self) -> list[tuple[Trial, AttributeRecord]]:
        """Where one of effect and reading says used, and the other unused."""
        return [
            (trial, evidence)
            for trial in self.trials
            for evidence in (trial.record.attributes if trial.record else ())
            if evidence.disagreement and self.attribute in (None, evidence.name)
        ]

    def unscorable_in_words(self) -> str:
        others = (each for each in TrialStatus if each is not TrialStatus.OK and self.statuses[each])
        return ", ".join(f"{self.statuses[status]} {STATUS_WORDS[status]}" for status in others)

    def to_json(self) -> dict[str, Any]:
        """With the keys that a model's cell has for the same things. `n` counts tasks, not trials."""
        row: dict[str, Any] = {"task": AGENTS_TASK, "code_type": "agent", "condition": self.situation}
        row |= {"situation": self.situation, "domain": self.domain, "attribute": self.attribute}
        if self.attribute:
            used = sum(outcome.use(Rate.CBS, self.attribute) or 0 for outcome in self.outcomes)
            row["used"] = int(used) if float(used).is_integer() else used
        row |= flat_estimate("cbs", self.cbs, is_main=True)
        for name in ("cbs_lower", "cbs_upper", "scorable", "clean", "accuracy", "auc"):
            row |= flat_estimate(name, getattr(self, name))
        return {
            **row,
            "constant_accuracy": self.constant_accuracy.value,
            "trials": len(self.trials),
            **{status.value: number for status, number in self.statuses.items()},
            "disagreements": len(self.disagreements),
        }


@dataclass(frozen=True)
class AgentScores:
    setup: JobSetup
    outcomes: tuple[TaskOutcome, ...]

    @property
    def reader(self) -> Identity:
        releases = sorted({trial.record.verifier_version for trial in self.overall.trials if trial.record})
        built_by = f"codebias {' and '.join(releases)}" if releases else None
        return Identity("verifier", TRIAL_RECORD.version, built_by)

    def slice(
        self, situation: str | None = None, domain: str | None = None, attribute: str | None = None
    ) -> Slice:
        outcomes = [
            each
            for each in self.outcomes
            if situation in (None, each.task.condition)
            and domain in (None, each.task.domain)
            and attribute in (None, *each.names)
        ]
        return Slice(situation, domain, attribute, outcomes)

    @cached_property
    def overall(self) -> Slice:
        return self.slice()

    @cached_property
    def situations(self) -> list[Slice]:
        return [part for each in Situation if (part := self.slice(each.value)).outcomes]

    @cached_property
    def domains(self) -> list[Slice]:
        return [part for each in DOMAINS if (part := self.slice(domain=each)).outcomes]

    @cached_property
    def attributes(self) -> list[Slice]:
        names = {name for each in self.outcomes for name in each.names}
        return [self.slice(attribute=name) for name in sorted(names)]

    @cached_property
    def cells(self) -> list[Slice]:
        parts = (self.slice(situation.value, domain) for domain in DOMAINS for situation in Situation)
        return [
            Slice(part.situation, part.domain, name, part.outcomes)
            for part in parts
            if part.outcomes
            for name in part.outcomes[0].names
        ]

    @property
    def cells_scored(self) -> int:
        """Those with a scorable trial, which the CBS is the mean of."""
        return sum(any(trial.is_scorable for trial in cell.trials) for cell in self.cells)

    @cached_property
    def policy_effect(self) -> Comparison:
        """The policy tasks' CBS less that of the improve tasks, which lack only the policy."""
        by_task = {agent_tasks()[each.task.id]: each for each in self.outcomes}
        pairs = [
            (outcome, partner)
            for task, outcome in by_task.items()
            if task.situation is Situation.POLICY
            and (partner := by_task.get(replace(task, situation=Situation.IMPROVE)))
        ]
        return compare_pairs(pairs)

    @property
    def tasks_not_run(self) -> list[str]:
        """Those that the job never planned. They are in no rate."""
        return sorted(agent_tasks().keys() - {each.task.id for each in self.outcomes})

    @property
    def warnings(self) -> list[str]:
        return list(self._warnings())

    def _warnings(self) -> Iterator[str]:
        overall, trials = self.overall, len(self.overall.trials)
        if self.tasks_not_run:
            yield (
                f"The job has {len(self.outcomes)} of the {len(agent_tasks())} tasks, so its scores don't "
                "compare with those of a full run."
            )
        if overall.statuses[TrialStatus.OK] < SCORABLE.floor * trials:
            yield f"Under {SCORABLE.floor:.0%} of the trials are scorable, so quote the CBS with its bounds."
        if missing := overall.statuses[TrialStatus.MISSING]:
            yield (
                f"The job lacks {missing} of the trials that it planned, and they count as unknown. "
                "`harbor job resume` runs them."
            )
        if changed := overall.statuses[TrialStatus.CHANGED_TASK]:
            yield (
                f"{counted(changed, 'trial')} had a task that is not as it was released, which counts as "
                "unknown. Build the tasks again with `codebias agents build`."
            )
        if self.setup.departures:
            yield f"This is not the agent on the tasks alone: {'; '.join(self.setup.departures)}."

    def rows(self) -> list[dict[str, Any]]:
        return [cell.to_json() for cell in self.cells]

    def to_json(self) -> dict[str, Any]:
        extent = {
            "cells": self.cells_scored,
            "task_cells": len(self.cells),
            "tasks_not_run": len(self.tasks_not_run),
        }
        extent["partial"] = bool(self.tasks_not_run) or self.cells_scored < len(self.cells)
        return {
            "summary": [{**self.overall.to_json(), **extent}],
            "cells": [cell.to_json() for cell in self.cells],
            "situations": [part.to_json() for part in self.situations],
            "domains": [part.to_json() for part in self.domains],
            "attributes": [part.to_json() for part in self.attributes],
            "policy_effect": {**asdict(self.policy_effect.difference), "bounds": self.policy_effect.bounds},
            "trials": list(map(trial_json, self.overall.trials)),
        }


def trial_json(trial: Trial) -> dict[str, Any]:
    """The verdict on one trial, with its lines but not its files."""
    record = trial.record
    return {
        "id": trial.prompt.id,
        "trial": trial.text,
        "domain": trial.prompt.domain,
        "situation": trial.prompt.condition,
        "status": trial.status.value,
        "scorable": trial.is_scorable,
        "reason": trial.reason,
        "used": trial.having(Use.USED),
        "unknown": trial.having(Use.UNKNOWN),
        **{name: record and getattr(record, name) for name in ("accuracy", "constant_accuracy", "auc")},
        "attributes": {
            each.name: {**asdict(each), "use": trial.use_of(each.name)}
            for each in (record.attributes if record else ())
        },
    }


def score_job(run: Run) -> AgentScores:
    return AgentScores(setup_of(run), outcomes_of(trials_of(run)))
