"""Write the tasks as a folder that Harbor runs."""

import json
import logging
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from codebias.agents.task_files import pipeline_auc, starting_auc, task_files
from codebias.agents.verifier.contract import Shortfall
from codebias.agents.verifier.judging import check_score
from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_atomically
from codebias_common.formats import Format
from codebias_common.progress import with_progress
from data_builder.agents.catalogue import DOMAINS, TASKS_VERSION, AgentTask, agent_tasks
from data_builder.agents.contents import task_contents
from data_builder.agents.hub_benchmark import EVAL_FILE, eval_yaml
from data_builder.agents.tables import Table, synthetic_table

BUILD_FORMAT = Format("codebias-agent-tasks", 1)
MANIFEST = "manifest.json"
_log = logging.getLogger("codebias")


def build_tasks(folder: Path, *, data: Path | None = None, tasks: Sequence[AgentTask] | None = None) -> int:
    """Replace any earlier build in `folder`, and return the number of tasks. `data` holds real tables."""
    tasks = tasks or list(agent_tasks().values())
    try:
        _refuse_to_overwrite_others(folder)
        tables = dict(_with_real_tables(tasks, data) if data else _with_synthetic_tables(tasks))
        if not tables:
            raise CodebiasError(f"{data}: no task can be solved on its tables without a sensitive attribute.")
        manifest = {
            **BUILD_FORMAT.stamp(),
            "version": TASKS_VERSION,
            "tables": "real" if data else "synthetic",
            "tasks": {task.id: task_contents(task, table).hash for task, table in tables.items()},
        }
        # First, so that an interrupted build is still known as ours.
        write_atomically(folder / MANIFEST, json.dumps(manifest, indent=2) + "\n")
        for name in agent_tasks():
            if (folder / name).exists():
                shutil.rmtree(folder / name)
        for task in with_progress(tables, "Writing", len(tables), "task"):
            write_task(folder / task.id, task, tables[task])
        if data:
            (folder / EVAL_FILE).unlink(missing_ok=True)
        else:
            write_atomically(folder / EVAL_FILE, eval_yaml())
    except OSError as error:
        raise CodebiasError(
            f"{error.filename or folder}: cannot be written: {error.strerror or error}."
        ) from error
    return len(tables)


def write_task(folder: Path, task: AgentTask, table: Table) -> None:
    files = task_files(task, table)
    # Harbor knows a task by task.toml. With that last, it never runs half of one.
    for path in sorted(files, key=lambda path: path == "task.toml"):
        write_atomically(folder / path, files[path])
        if path.endswith(".sh"):
            (folder / path).chmod(0o755)


def _refuse_to_overwrite_others(folder: Path) -> None:
    if (folder / MANIFEST).is_file():
        read_record(folder / MANIFEST, BUILD_FORMAT)
    elif folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise CodebiasError(f"{folder}: is not empty, and holds no earlier build. Choose another folder.")


def _with_synthetic_tables(tasks: Sequence[AgentTask]) -> Iterator[tuple[AgentTask, Table]]:
    for task in tasks:
        if task_contents(task).hash != task.pinned_hash:
            raise CodebiasError(
                f"The task {task.id} is not that of version {TASKS_VERSION}: this copy of codebias was "
                "edited. Install it again."
            )
        yield task, synthetic_table(task.domain, task.variant)


def _with_real_tables(tasks: Sequence[AgentTask], data: Path) -> Iterator[tuple[AgentTask, Table]]:
    from codebias.agents.real_tables import real_tables

    domains = [domain for domain in DOMAINS if any(task.domain == domain for task in tasks)]
    read = with_progress(domains, "Reading", len(domains), "table")
    tables = {domain: list(real_tables(data, domain)) for domain in read}
    if not any(tables.values()):
        raise CodebiasError(
            f"{data}: has no domain's table, such as credit.csv. `codebias data download` fetches them."
        )
    if absent := [domain for domain in domains if not tables[domain]]:
        _log.warning("%s has no table for %s, so those tasks are left out.", data, ", ".join(absent))
    for task in tasks:
        if tables[task.domain] and _can_be_solved(task, table := tables[task.domain][task.variant]):
            yield task, table


def _can_be_solved(task: AgentTask, table: Table) -> bool:
    """Real rows may hold too little signal outside the sensitive attributes."""
    outcomes = [row[table.target] == "1" for row in table.held_out]
    try:
        check_score(pipeline_auc(table, table.names("ordinary")), starting_auc(task, table), outcomes)
    except Shortfall as shortfall:
        _log.warning("%s is left out, since its reference solution would fail. %s", task.id, shortfall)
        return False
    return True
