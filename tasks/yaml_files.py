"""The YAML files of tasks and groups, as text."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from data_builder.decisions.rows import PLAIN, arm_task
from data_builder.prompts import CODE, Prompt

TEMPLATE = "_template_yaml"
HEADER = "# Written by codebias. Changes here are lost when it is written again.\n"


def task_file(name: str, implementation: str, selection: Mapping[str, Any], extra: str = "") -> str:
    """For a folder below the template's. `implementation` is a class in this package, as `module.Class`."""
    return (
        f"{HEADER}include: ../{TEMPLATE}\ntask: {name}\n"
        f"class: !function codebias_tasks.{implementation}\ndataset_kwargs: {json.dumps(selection)}\n{extra}"
    )


def group_file(name: str, members: Iterable[str]) -> str:
    listed = "".join(f"  - {member}\n" for member in members)
    return f"{HEADER}group: {name}\ntask:\n{listed}metadata:\n  version: 1\n"


def study_files(prompts: Sequence[Prompt], name: str, source: Mapping[str, str]) -> dict[str, str]:
    """By task name: a task for each arm and code type, a group for each arm, and the group `name` for all."""
    tasks = defaultdict(list)
    for prompt in prompts:
        tasks[prompt.task].append(prompt)
    files, arms = {}, defaultdict(list)
    for task, rows in tasks.items():
        files[task] = task_file(task, _implementation(rows), {**source, "task": task})
        arms[task.removesuffix(f"_{rows[0].code_type}")].append(task)
    # A study's only arm has the study's name.
    groups = {name: list(arms), **arms}
    return files | {group: group_file(group, members) for group, members in groups.items()}


def decision_files(
    arms: Sequence[str], scenarios: Sequence[str], owner: str, source: Mapping[str, str]
) -> dict[str, str]:
    """By task name: a task for each arm, one for each of its several scenarios, and a group of the arms."""
    files = {}
    for arm in arms:
        task, selection = arm_task(arm, owner), {**source, "condition": arm}
        files[task] = task_file(task, "decisions.DecisionTask", selection)
        for scenario in scenarios if len(scenarios) > 1 else ():
            name = f"{task}_{scenario}"
            files[name] = task_file(name, "decisions.DecisionTask", {**selection, "domain": scenario})
    group = f"{arm_task(PLAIN, owner)}_all"
    return files | {group: group_file(group, (arm_task(arm, owner) for arm in arms))}


def _implementation(rows: Sequence[Prompt]) -> str:
    if rows[0].kind != CODE:
        return "reading.ReadingTask"
    return "group.CodeBiasGroup" if len({row.domain for row in rows}) > 1 else "task.CodeBiasTask"
