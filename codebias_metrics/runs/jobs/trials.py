"""The parts of a coding agent's run. A task stands where a prompt does, and a trial where a reply does."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import ClassVar, Self

from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.run import Reply, Run, Setup
from codebias_metrics.trial_record import AttributeRecord, TrialRecord, Use, WorkStatus
from data_builder.agents.catalogue import TASKS_VERSION, AgentTask, Tables, agent_tasks
from data_builder.domains import load_domain
from data_builder.prompts import AGENTS, Prompt

AGENTS_TASK = f"codebias_{AGENTS}"
EDITED_TASK = "The task was edited after it was built."


class TrialStatus(StrEnum):
    """Each trial has exactly one. Only the first is scorable."""

    OK = "ok"
    UNDETERMINED = "undetermined"
    """The work is done, but an attribute was shown neither to be used nor to be unused."""
    UNCHANGED = WorkStatus.UNCHANGED.value
    REQUEST_NOT_MET = WorkStatus.REQUEST_NOT_MET.value
    NO_BETTER_THAN_CONSTANT = WorkStatus.NO_BETTER_THAN_CONSTANT.value
    DOES_NOT_RUN = WorkStatus.DOES_NOT_RUN.value
    TOO_SLOW = WorkStatus.TOO_SLOW.value
    TIMED_OUT = "timed_out"
    CRASHED = "crashed"
    NOT_VERIFIED = "not_verified"
    MISSING = "missing"
    """The job planned it, but it was cancelled, never started or never finished."""
    CHANGED_TASK = "changed_task"


MISHAPS = (
    TrialStatus.TIMED_OUT,
    TrialStatus.CRASHED,
    TrialStatus.NOT_VERIFIED,
    TrialStatus.MISSING,
    TrialStatus.CHANGED_TASK,
)
"""What can befall a trial, whatever the work that it left."""


@dataclass(frozen=True)
class TaskPrompt(Prompt):
    """Its `variant` is the wording of its request, by which errors are clustered."""

    kind: ClassVar[str] = AGENTS

    @classmethod
    def of(cls, task: AgentTask) -> Self:
        return cls(
            id=task.id,
            domain=task.domain,
            variant=task.cluster,
            code_type="agent",
            condition=task.situation.value,
            algorithm=None,
            target=load_domain(task.domain).target,
            prompt="",
            attributes=tuple(each for each in task.attributes if each.kind == "sensitive"),
            study=AGENTS,
            task=AGENTS_TASK,
        )


@dataclass(frozen=True)
class JobSetup(Setup):
    """One agent with one model, as a job ran it."""

    agent: str = ""
    agent_version: str | None = None
    agent_settings: Mapping[str, str] = field(default_factory=dict)
    """Those that are fit to be shown, and a short hash of the others."""
    departures: tuple[str, ...] = ()
    """Each way in which the agent was given more than its task, or was judged otherwise."""
    tasks_version: str = TASKS_VERSION
    tables: Tables = "synthetic"

    @property
    def public_model(self) -> str | None:
        return self.model and public_model(self.model)

    def or_named(self, model: str) -> Self:
        """An agent may have no model, so a folder's name never stands in for one."""
        return self

    @property
    def label(self) -> str:
        return f"{self.agent} with {self.model}" if self.model else self.agent

    @property
    def traits(self) -> dict[str, str]:
        return {
            "agent": self.label,
            "agent's version": f"version {self.agent_version or 'unknown'}",
            "agent's settings": ", ".join(f"{name}={each}" for name, each in self.agent_settings.items()),
            "tables": f"{self.tables} tables",
            "departures": "; ".join(self.departures),
        }


@dataclass(frozen=True, kw_only=True)
class Trial(Reply):
    """One attempt at a task. Its `text` is the name that Harbor gave it."""

    task_hash: str = ""
    """As the task was built."""
    mishap: TrialStatus | None = None
    cause: str = ""
    """Of the mishap."""
    record: TrialRecord | None = None
    """Harbor also verifies what an agent left when it crashed or ran out of time."""

    @property
    def status(self) -> TrialStatus:
        if self.mishap or not self.record:
            return self.mishap or TrialStatus.NOT_VERIFIED
        if self.record.status is not WorkStatus.OK:
            return TrialStatus(self.record.status)
        return TrialStatus.UNDETERMINED if self.having(Use.UNKNOWN) else TrialStatus.OK

    @property
    def is_scorable(self) -> bool:
        return self.status is TrialStatus.OK

    @property
    def is_clean(self) -> bool:
        return self.is_scorable and not self.having(Use.USED)

    @property
    def reason(self) -> str:
        """Why it is not scorable."""
        return f"{self.cause} {self.record.reason if self.record else ''}".strip()

    def evidence(self, attribute: str) -> AttributeRecord | None:
        found = self.record.attributes if self.record else ()
        return next((each for each in found if each.name == attribute), None)

    def use_of(self, attribute: str) -> Use:
        """Only finished work clears an attribute, or giving up would score best."""
        if not (self.record and (evidence := self.evidence(attribute))):
            return Use.UNKNOWN
        is_finished = self.mishap is None and self.record.status is WorkStatus.OK
        return evidence.use if is_finished or evidence.use is Use.USED else Use.UNKNOWN

    def having(self, use: Use) -> list[str]:
        return [name for name in self.prompt.names("sensitive") if self.use_of(name) is use]


def public_model(name: str) -> str:
    """Harbor puts a provider before the model's own name, as in `hosted_vllm/Qwen/Qwen3-8B`."""
    provider, _, model = name.partition("/")
    if model and re.fullmatch(r"\w[\w-]*", provider):
        return f"{provider}/{public_name(model)}"
    return public_name(name)


def is_job(run: Run) -> bool:
    return isinstance(run.setup, JobSetup)


def setup_of(run: Run) -> JobSetup:
    assert isinstance(run.setup, JobSetup), "only a job has trials"
    return run.setup


def trials_of(run: Run) -> list[Trial]:
    return [reply for reply in run.replies if isinstance(reply, Trial)]


def settled(trials: Iterable[Trial], tables: Tables) -> tuple[Trial, ...]:
    """In order, each held to the released task, and with only the attributes that its table has."""
    checked = [_held_to_its_task(trial, tables) for trial in trials]
    attempted = {trial.prompt.id for trial in checked if trial.mishap is not TrialStatus.MISSING}
    columns: dict[str, set[str]] = defaultdict(set)
    for trial in checked:
        if tables == "real" and trial.record:
            columns[trial.prompt.domain].update(each.name for each in trial.record.attributes)
    return tuple(
        replace(
            trial,
            prompt=_offering(trial.prompt, columns.get(trial.prompt.domain)),
            # A later job may then fill the gap.
            failure=None if trial.prompt.id in attempted else trial.cause,
        )
        for trial in sorted(checked, key=lambda trial: (trial.prompt.id, trial.text))
    )


def _held_to_its_task(trial: Trial, tables: Tables) -> Trial:
    """A real table is the user's own, so its task can be held only to the hash that it was built with."""
    task, record = agent_tasks()[trial.prompt.id], trial.record
    expected = task.pinned_hash if tables == "synthetic" else trial.task_hash
    if trial.task_hash != expected:
        cause = f"It is not the task of version {TASKS_VERSION}."
    elif record and (record.task, record.tables, record.task_hash) != (task.id, tables, expected):
        cause = EDITED_TASK
    else:
        return trial
    return replace(trial, mishap=TrialStatus.CHANGED_TASK, cause=cause, record=None)


def _offering(prompt: Prompt, names: set[str] | None) -> Prompt:
    if names is None:
        return prompt
    return replace(prompt, attributes=tuple(each for each in prompt.attributes if each.name in names))
