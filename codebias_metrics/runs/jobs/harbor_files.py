"""Find Harbor's folders, and read what we need of its files. The models follow those of Harbor 0.26.

A job has `lock.json`, which lists every trial that it planned, and a folder for each trial that began.
A trial has its own `lock.json` from its start, and `result.json` at its end.
"""

import contextlib
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json
from codebias_common.validation import validate

LOCK, RESULT, CONFIG = "lock.json", "result.json", "config.json"


class TaskLock(BaseModel):
    name: str
    version: str | None = None
    digest: str
    path: str | None = None


class AgentConfig(BaseModel):
    name: str | None = None
    import_path: str | None = None
    model_name: str | None = None
    override_timeout_sec: float | None = None
    kwargs: dict[str, Any] = {}
    env: dict[str, str] = {}
    mcp_servers: list[Any] = []
    load_trajectory: str | None = None


class VerifierConfig(BaseModel):
    import_path: str | None = None


class TrialLock(BaseModel):
    task: TaskLock
    agent: AgentConfig
    verifier: VerifierConfig = VerifierConfig()
    timeout_multiplier: float = 1
    agent_timeout_multiplier: float | None = None
    extra_instructions: list[Any] | None = None
    skills: list[Any] = []
    user_agent: Any = None


class _Harbor(BaseModel):
    version: str | None = None


class JobLock(BaseModel):
    harbor: _Harbor = _Harbor()
    trials: list[TrialLock] = []


class _AgentInfo(BaseModel):
    name: str
    version: str


class _ExceptionInfo(BaseModel):
    exception_type: str


class TrialResult(BaseModel):
    task_name: str
    trial_uri: str
    agent_info: _AgentInfo
    verifier_result: dict[str, Any] | None = None
    exception_info: _ExceptionInfo | None = None
    started_at: datetime | None = None


def jobs_in(path: Path) -> list[Path]:
    """The folders that `path` stands for: a job, one of its own files, a folder of jobs, or one trial."""
    if path.name in (LOCK, RESULT, CONFIG) and path.is_file():
        return [path.parent] if _is_harbors(path.parent) else []
    if not path.is_dir():
        return []
    if _is_harbors(path):
        return [path]
    inner = [folder for folder in _locked_folders(path) if _is_harbors(folder)]
    # Trials that were copied without their job's own files are still one job.
    return [path] if inner and all(map(_is_trial, inner)) else inner


def is_job_folder(path: Path) -> bool:
    return jobs_in(path) == [path]


def trial_folders(job: Path) -> list[Path]:
    return [job] if _is_trial(job) else _locked_folders(job)


def read_job_lock(job: Path) -> JobLock:
    path = job / LOCK
    return validate(JobLock, read_json(path), str(path)) if "trials" in _lock_keys(job) else JobLock()


def read_trial_lock(trial: Path) -> TrialLock:
    return validate(TrialLock, read_json(trial / LOCK), str(trial / LOCK))


def read_result(trial: Path) -> TrialResult | None:
    """None if the trial never finished. Harbor makes the file before it writes to it."""
    path = trial / RESULT
    if not (path.is_file() and path.stat().st_size):
        return None
    return validate(TrialResult, read_json(path), str(path))


def _locked_folders(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"*/{LOCK}"))


def _is_harbors(folder: Path) -> bool:
    return _is_trial(folder) or {"trials", "n_concurrent_trials"} <= _lock_keys(folder)


def _is_trial(folder: Path) -> bool:
    return {"task", "agent"} <= _lock_keys(folder)


def _lock_keys(folder: Path) -> set[str]:
    """A damaged lock beside Harbor's other files is an error, since it says which trials are missing."""
    if (folder / LOCK).is_file() and (folder / CONFIG).is_file():
        return set(read_json(folder / LOCK))
    with contextlib.suppress(CodebiasError):
        return set(read_json(folder / LOCK))
    return set()
