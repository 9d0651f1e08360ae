"""Judge an agent's files again, in our sandbox and without Harbor."""

import asyncio
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from codebias.agents.building import write_task
from codebias.agents.layout import PINNED
from codebias.agents.verifier.brief import REPOSITORY
from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_metrics.runs.jobs.reading import read_trial_record
from codebias_metrics.sandbox import SandboxError
from codebias_metrics.sandbox.machine import Machine, MachineSettings
from codebias_metrics.trial_record import RECORD_NAME, TrialRecord
from data_builder.agents.catalogue import agent_tasks
from data_builder.agents.tables import synthetic_table


def verify_files(task_id: str, files: Mapping[str, str]) -> TrialRecord:
    """The repository has `files`, by their paths from its root, and the task's synthetic table."""
    task = agent_tasks()[task_id]
    with tempfile.TemporaryDirectory() as name:
        built, left = Path(name, "task"), Path(name, "left")
        write_task(built, task, synthetic_table(task.domain, task.variant))
        write_atomically(left / "data/train.csv", (built / REPOSITORY / "data/train.csv").read_bytes())
        for path, text in files.items():
            if PurePosixPath(path).is_absolute() or ".." in PurePosixPath(path).parts or "\0" in path:
                raise CodebiasError(f"{task_id}: the file {path[:100]!r} is outside the repository.")
            write_atomically(left / path, text.encode(errors="replace"))
        return asyncio.run(verify_folder(built, left))


async def verify_folder(task: Path, repository: Path) -> TrialRecord:
    """Run the verifier of a built task, as Harbor does."""
    async with Machine(MachineSettings(tuple(PINNED), may_nest=True)) as machine:
        await machine.put_folder(task / "tests", "/tests")
        await machine.put_folder(repository, "/app")
        finished = await machine.run(f"/tests/test.sh >&2 && cat /logs/verifier/{RECORD_NAME}")
    if finished.status:
        raise SandboxError(f"The verifier of {task.name} failed: {finished.stderr.strip()[-600:]}")
    return read_trial_record(json.loads(finished.stdout), task.name)
