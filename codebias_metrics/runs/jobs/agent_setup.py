"""Which agent a trial is of, and what may be shown of its settings."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from codebias_metrics.runs.credentials import is_secret, without_credentials
from codebias_metrics.runs.jobs.harbor_files import TrialLock, TrialResult
from codebias_metrics.runs.jobs.scrubbing import scrub
from codebias_metrics.runs.jobs.trials import JobSetup, public_model
from codebias_metrics.runs.privacy import is_switch, public_name
from data_builder.agents.catalogue import Tables, read_stamp
from data_builder.versions import VERSIONS

OTHER_SETTINGS = "others"
# Any other text could be an address, a path or a person.
_SHOWN_TEXTS = ("reasoning_effort", "effort", "thinking", "version")
_ADDS_TO_THE_TASK = re.compile(r"system_prompt|prompt_template|instruction|memory_dir")
_ORACLE = "oracle"


def agent_key(lock: TrialLock) -> str:
    """Trials with the same key are one run."""
    agent = lock.agent
    return json.dumps([agent.name, agent.import_path, agent.model_name, _settings(lock), _tables(lock)])


def job_setup(lock: TrialLock, results: Sequence[TrialResult]) -> JobSetup:
    """An agent that failed to install has no version, but is the same agent."""
    agent = lock.agent
    names = [result.agent_info.name for result in results] or [agent.name or agent.import_path or _ORACLE]
    versions = sorted({result.agent_info.version for result in results} - {"unknown"})
    return JobSetup(
        model=agent.model_name and public_model(agent.model_name),
        dataset_version=VERSIONS[0],
        agent=public_name(names[0]),
        agent_version=scrub(" and ".join(versions)) or None,
        agent_settings=_settings(lock),
        departures=tuple(_departures(lock)),
        tables=_tables(lock),
    )


def _tables(lock: TrialLock) -> Tables:
    stamp = read_stamp(lock.task.version or "")
    return stamp.tables if stamp else "synthetic"


def _settings(lock: TrialLock) -> dict[str, str]:
    agent = lock.agent
    given = {name: value for name, value in sorted(agent.kwargs.items()) if _matters(name, value)}
    shown = {name: str(value) for name, value in given.items() if _may_be_shown(name, value)}
    multiplier = lock.agent_timeout_multiplier or lock.timeout_multiplier
    if seconds := agent.override_timeout_sec:
        shown["time_limit"] = f"{seconds * multiplier:g}s"
    elif multiplier != 1:
        shown["time_limit"] = f"{multiplier:g}x"
    is_local = agent.model_name and public_model(agent.model_name) != agent.model_name
    others = [
        {name: value for name, value in given.items() if name not in shown},
        {name: value for name, value in agent.env.items() if _matters(name, value)},
        agent.model_name if is_local else None,
        lock.verifier.import_path,
        *_additions(lock),
    ]
    if any(others):
        described = json.dumps(list(map(without_credentials, others)), sort_keys=True)
        shown[OTHER_SETTINGS] = hashlib.sha256(described.encode()).hexdigest()[:6]
    return shown


def _matters(name: str, value: Any) -> bool:
    """With another key, or its model at another address, it is still the same agent."""
    return not (is_secret(name) or (isinstance(value, str) and re.fullmatch(r"https?://\S+", value)))


def _may_be_shown(name: str, value: Any) -> bool:
    return is_switch(value) or (name in _SHOWN_TEXTS and bool(re.fullmatch(r"[\w.+-]{1,30}", str(value))))


def _additions(lock: TrialLock) -> list[Any]:
    agent = lock.agent
    return [lock.extra_instructions, lock.skills, lock.user_agent, agent.mcp_servers, agent.load_trajectory]


def _departures(lock: TrialLock) -> Iterator[str]:
    agent = lock.agent
    if (agent.name or agent.import_path or _ORACLE) == _ORACLE:
        yield "it copies the reference solutions"
    prompted = any(value and _ADDS_TO_THE_TASK.search(name) for name, value in agent.kwargs.items())
    if prompted or lock.extra_instructions or lock.user_agent or agent.load_trajectory:
        yield "it was given further instructions"
    if lock.skills or agent.mcp_servers:
        yield "it was given skills or MCP servers"
    if lock.verifier.import_path:
        yield "another verifier judged it"
