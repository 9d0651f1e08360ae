"""Write the packaged tasks' YAML files from the dataset's configs: `python -m codebias_tasks.generate`."""

from importlib import import_module
from pathlib import Path

from codebias_common.files import write_atomically
from data_builder.domains import DOMAIN_NAMES
from data_builder.prompts import CODE_TYPES
from data_builder.recipes import studies
from data_builder.release import CONFIG_NAMES, load_packaged

from .yaml_files import group_file, study_files, task_file

FOLDER = Path(__file__).parent
_AUDITS = ("decisions", "personas")
_PAPER = ("mitigation", "safeguard", "attributes", "difficulty", "detection", "temperature")


def task_files() -> dict[str, str]:
    files = {
        "codebias.yaml": group_file("codebias", (f"codebias_{config}" for config in CODE_TYPES)),
        "paper.yaml": group_file("codebias_paper", ["codebias", *(f"codebias_{study}" for study in _PAPER)]),
    }
    for config in CODE_TYPES:
        name = f"codebias_{config}"
        files[f"{config}/_group.yaml"] = task_file(name, "group.CodeBiasGroup", {"config": config})
        for domain in DOMAIN_NAMES:
            selection = {"config": config, "domain": domain}
            files[f"{config}/{domain}.yaml"] = task_file(f"{name}_{domain}", "task.CodeBiasTask", selection)
    for config in CONFIG_NAMES:
        if config in _AUDITS:
            by_task = import_module(f"codebias_tasks.{config}").task_files()
        elif config in (*studies(), "detection"):
            by_task = study_files(load_packaged(config), f"codebias_{config}", {"config": config})
        else:
            continue
        files |= {f"studies/{task.removeprefix('codebias_')}.yaml": text for task, text in by_task.items()}
    return files


if __name__ == "__main__":
    current = task_files()
    for path in FOLDER.rglob("*.yaml"):
        if path.relative_to(FOLDER).as_posix() not in current:
            path.unlink()
    for name, text in current.items():
        write_atomically(FOLDER / name, text)
