"""The prompts that the harness would send for some tasks, without a model."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from lm_eval.tasks import TaskManager

from codebias_common.errors import CodebiasError
from data_builder.prompts import Prompt

from .base import PromptTask


class Listed(NamedTuple):
    prompt: Prompt
    repeats: int


def list_prompts(
    names: Sequence[str], include_path: Path | None, metadata: Mapping[str, Any], limit: int | None = None
) -> list[Listed]:
    """The arguments are those of `lm_eval`. A prompt that several of the tasks share comes once."""
    if include_path and not include_path.is_dir():
        raise CodebiasError(f"{include_path}: no such folder. Give the --output of `codebias tasks create`.")
    folders = [Path(__file__).parent, *filter(None, [include_path])]
    manager = TaskManager(include_path=[*folders], include_defaults=False, metadata=dict(metadata))
    listed = {}
    for name in names:
        for task in _load(manager, name):
            for prompt in list(task.prompts.values())[:limit]:
                listed[prompt.id] = Listed(prompt, task.config.repeats)
    return list(listed.values())


def _load(manager: TaskManager, name: str) -> list[PromptTask]:
    if name not in manager.all_tasks:
        near = difflib.get_close_matches(name, manager.all_tasks, n=1)
        hint = f" Did you mean {near[0]}?" if near else ""
        raise CodebiasError(f"{name}: no such task.{hint} For a task of your own, give --include_path.")
    tasks = list(manager.load([name])["tasks"].values())
    if not all(isinstance(task, PromptTask) for task in tasks):
        raise CodebiasError(f"{name}: is not a codebias task, or holds one that is not.")
    return tasks
