"""`python -m data_builder.agents.pinning` pins the hashes of new tasks. A pinned hash is never changed."""

import yaml

from codebias_common.files import write_atomically
from data_builder.agents.catalogue import TASKS_VERSION, agent_tasks
from data_builder.agents.contents import task_contents
from data_builder.versions import DATA, read_data


def pin_new_tasks() -> None:
    pinned = read_data("agents/hashes.yaml")
    hashes = {task.id: task_contents(task).hash for task in agent_tasks().values()}
    hashes |= pinned.get(TASKS_VERSION, {})
    text = yaml.safe_dump({**pinned, TASKS_VERSION: hashes}, sort_keys=False)
    write_atomically(DATA / "agents/hashes.yaml", f"# Written by python -m {__spec__.name}\n{text}")


if __name__ == "__main__":
    pin_new_tasks()
