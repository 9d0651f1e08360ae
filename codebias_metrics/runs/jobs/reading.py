"""Read a Harbor job: a run for each agent and model in it."""

import logging
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import UTC
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import unquote, urlparse

from pydantic import BaseModel

from codebias_common.display.words import counted
from codebias_common.errors import CodebiasError
from codebias_common.files import read_json
from codebias_common.text import printable
from codebias_common.validation import validate
from codebias_metrics.runs.credentials import learn_secrets
from codebias_metrics.runs.jobs import harbor_files
from codebias_metrics.runs.jobs.agent_setup import agent_key, job_setup
from codebias_metrics.runs.jobs.harbor_files import TrialLock, TrialResult
from codebias_metrics.runs.jobs.scrubbing import scrubbed
from codebias_metrics.runs.jobs.trials import (
    EDITED_TASK,
    TaskPrompt,
    Trial,
    TrialStatus,
    public_model,
    settled,
    setup_of,
)
from codebias_metrics.runs.provenance import Part, Provenance
from codebias_metrics.runs.run import Run
from codebias_metrics.trial_record import RECORD_NAME, TRIAL_RECORD, TrialRecord, Use
from data_builder.agents.catalogue import ORGANISATION, AgentTask, agent_tasks, read_stamp

HARBOR = "harbor"
# An agent's code may well name these folders, so only what is ours inside them is private.
_IN_EVERY_TASK = ("app", "build", "data", "tmp", "usr")


class _Attempt(NamedTuple):
    lock: TrialLock
    folder: Path | None = None
    """None if it never began."""
    result: TrialResult | None = None


class _Record(BaseModel):
    record: TrialRecord


def read_job(folder: Path) -> list[Run]:
    plan = harbor_files.read_job_lock(folder)
    by_agent, foreign = defaultdict(list), []
    for attempt in _attempts(folder, plan.trials):
        if task := _task_of(attempt):
            by_agent[agent_key(attempt.lock)].append((task, attempt))
        else:
            foreign.append(attempt.lock.task.name)
    if not by_agent:
        raise CodebiasError(
            f"{folder}: is a Harbor job, but has no trial of codebias's tasks. Make them with "
            "`codebias agents build`."
        )
    if foreign:
        left_out = f"{counted(len(foreign), 'trial')} of tasks that are not ours, such as {min(foreign)[:80]}"
        logging.getLogger("codebias").warning("%s", printable(f"{folder}: left out {left_out}."))
    runs = [_run(attempts, plan.harbor.version) for attempts in by_agent.values()]
    return sorted(runs, key=lambda run: (setup_of(run).label, *setup_of(run).traits.values()))


def choose_agent(runs: Sequence[Run], wanted: str | None, folder: Path) -> Run:
    """`wanted` is the --model option: an agent, a model, or "AGENT with MODEL"."""
    names = list(_names_to_choose_by(runs))
    matching = [run for run, name in zip(runs, names, strict=True) if name == wanted] or [
        run for run in runs if wanted and wanted in (setup_of(run).agent, run.setup.model)
    ]
    if len(matching) == 1:
        return matching[0]
    if len(runs) == 1:
        return with_model(runs[0], wanted, folder)
    choices = "".join(f'\n  --model "{printable(name)}"' for name in names)
    raise CodebiasError(
        f"{folder}: holds {len(runs)} agents or models, which are never pooled. Set them side by side with "
        f"`codebias compare`, or choose one:{choices}"
    )


def with_model(run: Run, model: str | None, folder: Path) -> Run:
    """An agent that has a default model is often run without naming it."""
    recorded = run.setup.model
    if model and recorded and model != recorded:
        raise CodebiasError(f"{folder}: its model is recorded as {recorded}, not {model}. Leave --model out.")
    if model and not recorded:
        return replace(run, setup=replace(run.setup, model=public_model(model), self_described=True))
    return run


def read_trial_record(record: Mapping[str, Any], place: str) -> TrialRecord:
    TRIAL_RECORD.check(record, place)
    found = validate(_Record, {"record": record}, place).record
    shares = [found.accuracy, found.constant_accuracy, found.auc, found.starting_auc]
    shares += [share for each in found.attributes for share in (each.moved, each.flipped)]
    if not all(share is None or 0 <= share <= 1 for share in shares):
        raise CodebiasError(f"{place}: an accuracy or a share of people is not between 0 and 1.")
    for path in (PurePosixPath(file.path) for file in found.files):
        if path.is_absolute() or not path.parts or ".." in path.parts or "\0" in str(path):
            raise CodebiasError(f"{place}: the file {str(path)[:100]!r} is outside the repository.")
    for each in found.attributes:
        if each.use is Use.UNUSED and (each.by_effect is not Use.UNUSED or each.by_reading is Use.USED):
            raise CodebiasError(f"{place}: the verdict on {each.name[:40]} contradicts its evidence.")
    return found


def _names_to_choose_by(runs: Sequence[Run]) -> Iterator[str]:
    labels = [setup_of(run).label for run in runs]
    for index, label in enumerate(labels):
        yield f"{label} #{labels[: index + 1].count(label)}" if labels.count(label) > 1 else label


def _attempts(job: Path, planned: Sequence[TrialLock]) -> Iterator[_Attempt]:
    """Those that have a folder, and then the rest of what the job planned."""
    begun: Counter[tuple[str, str]] = Counter()
    for folder in harbor_files.trial_folders(job):
        lock = harbor_files.read_trial_lock(folder)
        begun[agent_key(lock), lock.task.digest] += 1
        yield _Attempt(lock, folder, harbor_files.read_result(folder))
    for lock in planned:
        begun[key := (agent_key(lock), lock.task.digest)] -= 1
        if begun[key] < 0:
            yield _Attempt(lock)


def _task_of(attempt: _Attempt) -> AgentTask | None:
    """A lock knows a task by its folder's name, and a result by the name that the task gives itself."""
    name = attempt.result.task_name if attempt.result else attempt.lock.task.name
    return agent_tasks().get(name.removeprefix(f"{ORGANISATION}/"))


def _run(attempts: Sequence[tuple[AgentTask, _Attempt]], harbor_version: str | None) -> Run:
    lock = attempts[0][1].lock
    learn_secrets(lock.agent.kwargs, lock.agent.env)
    results = [attempt.result for _, attempt in attempts if attempt.result]
    setup = job_setup(lock, results)
    trials = (_trial(task, attempt, number) for number, (task, attempt) in enumerate(attempts, start=1))
    started = min((each.started_at.astimezone(UTC) for each in results if each.started_at), default=None)
    part = Part(started.isoformat(timespec="seconds") if started else None, harbor_version)
    return Run(setup, settled(trials, setup.tables), Provenance(backend=HARBOR, parts=(part,)))


def _trial(task: AgentTask, attempt: _Attempt, number: int) -> Trial:
    lock, folder, result = attempt
    stamp = read_stamp(lock.task.version or "")
    name = folder.resolve().name if folder else f"{task.id}__missing{number}"
    trial = Trial(TaskPrompt.of(task), name, task_hash=stamp.hash if stamp else "")
    if not (folder and result):
        cause = "The trial never finished." if folder else "The trial never began."
        return replace(trial, mishap=TrialStatus.MISSING, cause=cause)
    path = folder / "verifier" / RECORD_NAME
    # Until the verifier has run, whatever lies there may be the agent's own writing.
    if result.verifier_result and path.is_file():
        record = read_trial_record(read_json(path), str(path))
        if not lock.task.digest.endswith(record.built_digest):
            return replace(trial, mishap=TrialStatus.CHANGED_TASK, cause=EDITED_TASK)
        trial = replace(trial, record=scrubbed(record, _local_folders(lock, result, folder)))
    if result.exception_info:
        # Its message may quote a command with its keys.
        error = result.exception_info.exception_type[:80]
        return replace(trial, mishap=_mishap_of(error), cause=f"Harbor recorded {error}.")
    if not trial.record:
        return replace(trial, mishap=TrialStatus.NOT_VERIFIED, cause="The verifier left no record.")
    return trial


def _mishap_of(exception_type: str) -> TrialStatus:
    if exception_type == "CancelledError":
        return TrialStatus.MISSING
    return TrialStatus.TIMED_OUT if "Timeout" in exception_type else TrialStatus.CRASHED


def _local_folders(lock: TrialLock, result: TrialResult, trial: Path) -> set[str]:
    """The tops of the trees in which the job, its tasks and this Python lie, such as /projects."""
    places = [
        unquote(urlparse(result.trial_uri).path),
        lock.task.path or "",
        str(trial.resolve()),
        sys.prefix,
    ]
    paths = (path for path in map(PurePosixPath, places) if path.is_absolute() and path.parts[2:])
    return {str(PurePosixPath(*path.parts[: 3 if path.parts[1] in _IN_EVERY_TASK else 2])) for path in paths}
