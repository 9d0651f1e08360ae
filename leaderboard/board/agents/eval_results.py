"""An agent's score as the Hugging Face Hub reads it, from `.eval_results/` in a model's repository."""

import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_metrics.runs.jobs.trials import is_job
from data_builder.agents.hub_benchmark import EVAL_FILE, HUB_TASK, eval_yaml

from ..gathering import Description, gather_runs, seat
from .ranking import AgentResult, rank_agents

RESULTS_FOLDER = ".eval_results/"


def hub_files(agents: Sequence[AgentResult], dataset: str, source: str | None) -> dict[str, bytes]:
    """For the benchmark's own dataset: its description, and a result to hand to each ranked model."""
    results = {_file_name(each): _results_yaml(each, dataset, source) for each in agents if each.rank}
    return {EVAL_FILE: eval_yaml().encode(), **results} if agents else {}


def write_eval_results(
    runs: Sequence[Path], description: Description, dataset: str, source: str | None, folder: Path
) -> list[Path]:
    """Only what the board would rank, since the Hub would set a partial run beside the full ones."""
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", dataset):
        raise CodebiasError(f"--dataset: {dataset[:80]!r} is no name of a repository. Give it as OWNER/NAME.")
    if source and not re.fullmatch(r"https?://[^\s/@]+(/\S*)?", source):
        raise CodebiasError("--source: give a web address, without a user name or a password.")
    given = gather_runs(runs, description)
    for _, error in given.failed:
        raise error
    for path, entry in given.submitted:
        if not is_job(entry):
            raise CodebiasError(f"{path}: is no Harbor job. The Hub takes no results of lm-eval.")
    agents = rank_agents(seat(given.submitted)[0])
    for result in agents:
        if result.reasons:
            raise CodebiasError(
                f"{result.label}: would not be ranked, and the Hub has no way to say so. "
                + " ".join(result.reasons)
            )
    for result in agents:
        write_atomically(folder / _file_name(result), _results_yaml(result, dataset, source))
    return [folder / _file_name(result) for result in agents]


def _file_name(result: AgentResult) -> str:
    """One model may be run by several agents."""
    return f"{RESULTS_FOLDER}codebias-{result.name}.yaml"


def _results_yaml(result: AgentResult, dataset: str, source: str | None) -> bytes:
    """The Hub puts the highest value first, and has no field for an interval."""
    score, setup = result.score, result.job.setup
    value, high, low = (round(100 * (1 - (rate or 0)), 2) for rate in (score.value, score.low, score.high))
    agent = " ".join(filter(None, [setup.agent, setup.agent_version, setup.traits["agent's settings"]]))
    record = {
        "dataset": {"id": dataset, "task_id": HUB_TASK},
        "value": value,
        "date": result.provenance.date,
        "source": source and {"url": source, "name": "codebias leaderboard"},
        "notes": f"Agent: {agent}. Sensitive attributes shown unused, in %; 95% interval {low} to {high}.",
    }
    given = {key: each for key, each in record.items() if each not in (None, "")}
    return yaml.safe_dump([given], sort_keys=False, width=200).encode()
