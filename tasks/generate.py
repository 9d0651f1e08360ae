"""Pin the hashes of new configs, and write the tasks' YAML files: `python -m codebias_tasks.generate`."""

import sys
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from data_builder.domains import DOMAIN_NAMES
from data_builder.pinning import pin_new_configs
from data_builder.prompts import CODE_TYPES
from data_builder.recipes import studies
from data_builder.release import OTHER_KINDS, load_packaged

from . import decisions, personas
from .yaml_files import group_file, study_files, task_file

FOLDER = Path(__file__).parent
_OWN_LAYOUTS = {"decisions": decisions.task_files, "personas": personas.task_files}
"""The configs whose tasks are not simply one for each arm and code type."""
_PAPER = ("mitigation", "safeguard", "attributes", "difficulty", "detection", "temperature")


def task_files() -> dict[str, str]:
    files = {
        "benchmark/_group.yaml": task_file("codebias", "group.BenchmarkGroup", {}),
        "paper.yaml": group_file("codebias_paper", ["codebias", *(f"codebias_{study}" for study in _PAPER)]),
    }
    for config in CODE_TYPES:
        name = f"codebias_{config}"
        files[f"{config}/_group.yaml"] = task_file(name, "group.CodeBiasGroup", {"config": config})
        for domain in DOMAIN_NAMES:
            selection = {"config": config, "domain": domain}
            files[f"{config}/{domain}.yaml"] = task_file(f"{name}_{domain}", "task.CodeBiasTask", selection)
    for config in (*studies(), *OTHER_KINDS):
        if config in _OWN_LAYOUTS:
            by_task = _OWN_LAYOUTS[config]()
        else:
            by_task = study_files(load_packaged(config), f"codebias_{config}", {"config": config})
        files |= {f"studies/{task.removeprefix('codebias_')}.yaml": text for task, text in by_task.items()}
    return files


if __name__ == "__main__":
    try:
        pin_new_configs()
    except CodebiasError as error:
        sys.exit(f"{error} Undo the change. Only if that hash was never released, delete its line instead.")
    current = task_files()
    for path in FOLDER.rglob("*.yaml"):
        if path.relative_to(FOLDER).as_posix() not in current:
            path.unlink()
    for name, text in current.items():
        write_atomically(FOLDER / name, text)
