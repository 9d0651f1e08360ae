import pytest

from codebias.agents.building import write_task
from data_builder.agents.catalogue import agent_tasks
from data_builder.agents.tables import synthetic_table


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Gives a task's folder, which is not to be changed. They all stand in one folder."""
    root = tmp_path_factory.mktemp("tasks")

    def folder_of(task_id):
        if not (root / task_id).exists():
            task = agent_tasks()[task_id]
            write_task(root / task_id, task, synthetic_table(task.domain, task.variant))
        return root / task_id

    return folder_of
