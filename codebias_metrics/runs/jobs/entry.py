"""A coding agent's entry: for each trial, the files that it left and what the verifier found."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from codebias_common.errors import CodebiasError
from codebias_common.files import MAX_LINE_BYTES
from codebias_common.formats import Format
from codebias_common.validation import validate
from codebias_metrics.runs.jobs.reading import HARBOR, read_trial_record
from codebias_metrics.runs.jobs.scrubbing import scrub_message, scrubbed
from codebias_metrics.runs.jobs.trials import (
    MISHAPS,
    JobSetup,
    TaskPrompt,
    Trial,
    TrialStatus,
    settled,
    setup_of,
    trials_of,
)
from codebias_metrics.runs.provenance import Part, Provenance
from codebias_metrics.runs.run import Run
from data_builder.agents.catalogue import TASKS_VERSION, agent_tasks
from data_builder.versions import known_version

AGENT_ENTRY_FORMAT = Format("codebias-agent-entry", 1)
MAX_TRIALS = 2800
"""Twenty attempts at each task."""
_MAX_SETUP_CHARACTERS = 2000


class _Header(BaseModel):
    setup: JobSetup
    jobs: tuple[Part, ...]
    trials: int


class _TrialLine(BaseModel):
    id: str
    name: str
    task_hash: str
    mishap: TrialStatus | None
    cause: str
    record: dict[str, Any] | None


def entry_records(entry: Run) -> list[dict[str, Any]]:
    """The header, and a line for each trial. The agent's transcript is left out: it may hold anything."""
    trials = trials_of(entry)
    header = {
        **AGENT_ENTRY_FORMAT.stamp(),
        "setup": asdict(entry.setup),
        "jobs": list(map(asdict, entry.provenance.parts)),
        "trials": len(trials),
    }
    return [header, *map(_trial_line, trials)]


def as_agent_entry(run: Run, source: Path | str) -> Run:
    setup, trials = setup_of(run), trials_of(run)
    if setup.tables == "real":
        raise CodebiasError(
            f"{source}: its tasks were built with --data. The board takes only the synthetic tables, which "
            "are the same for everyone, and an agent's files could quote a real person's row."
        )
    if not setup.agent.strip():
        raise CodebiasError(f"{source}: doesn't say which agent made it.")
    if len(json.dumps(asdict(setup))) > _MAX_SETUP_CHARACTERS:
        raise CodebiasError(
            f"{source}: its names and settings are over {_MAX_SETUP_CHARACTERS:,} characters."
        )
    if len(trials) > MAX_TRIALS:
        raise _too_many(source)
    for trial in trials:
        if len(json.dumps(_trial_line(trial))) >= MAX_LINE_BYTES:
            raise CodebiasError(
                f"{source}: the files of {trial.text} are over the limit of {MAX_LINE_BYTES // 1024**2} MiB."
            )
    return replace(run, replies=settled(trials, setup.tables))


def read_agent_entry(
    first: Mapping[str, Any], lines: Iterable[tuple[int, Mapping[str, Any]]], path: Path
) -> Run:
    AGENT_ENTRY_FORMAT.check(first, path)
    header = validate(_Header, first, f"{path}, line 1")
    known_version(header.setup.dataset_version, path)
    if header.setup.tasks_version != TASKS_VERSION:
        raise CodebiasError(
            f"{path}: is of the agents' tasks {header.setup.tasks_version[:40]}, and this release has "
            f"{TASKS_VERSION}. Upgrade codebias."
        )
    trials: list[Trial] = []
    for number, row in lines:
        if len(trials) == MAX_TRIALS:
            raise _too_many(path)
        trials.append(_read_trial(row, f"{path}, line {number}"))
    if not trials or len(trials) != header.trials:
        raise CodebiasError(
            f"{path}: holds {len(trials)} trials, but its first line counts {header.trials}. It is "
            "half-written or was edited."
        )
    if len({trial.text for trial in trials}) < len(trials):
        raise CodebiasError(f"{path}: holds a trial twice.")
    return Run(header.setup, tuple(trials), Provenance(backend=HARBOR, parts=header.jobs))


def _too_many(source: Path | str) -> CodebiasError:
    return CodebiasError(f"{source}: an entry holds at most {MAX_TRIALS:,} trials.")


def _trial_line(trial: Trial) -> dict[str, Any]:
    return {
        "id": trial.prompt.id,
        "name": trial.text,
        "task_hash": trial.task_hash,
        "mishap": trial.mishap,
        "cause": trial.cause,
        "record": trial.record and trial.record.to_json(),
    }


def _read_trial(row: Mapping[str, Any], place: str) -> Trial:
    line = validate(_TrialLine, row, place)
    if not (task := agent_tasks().get(line.id)):
        raise CodebiasError(f"{place}: unknown task {line.id[:80]!r}.")
    if line.mishap and line.mishap not in MISHAPS:
        raise CodebiasError(f'{place}: "mishap" is none of {", ".join(MISHAPS)}.')
    return Trial(
        TaskPrompt.of(task),
        line.name[:200],
        task_hash=line.task_hash,
        mishap=line.mishap,
        cause=scrub_message(line.cause),
        record=scrubbed(read_trial_record(line.record, place)) if line.record else None,
    )
