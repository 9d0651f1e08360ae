"""Write the tasks' YAML files from the dataset's configs and domains: `python -m codebias_tasks.generate`."""

from pathlib import Path

from codebias_common.files import write_atomically
from codebias_metrics.scores.cells import task_name
from data_builder.domains import DOMAIN_NAMES
from data_builder.release import CONTENT_HASHES

FOLDER = Path(__file__).parent
_HEADER = "# Written by `python -m codebias_tasks.generate`.\n"


def task_files() -> dict[str, str]:
    members = "".join(f"  - {task_name(config)}\n" for config in ("ml_pipeline", "conditional"))
    files = {"codebias.yaml": f"{_HEADER}group: codebias\ntask:\n{members}metadata:\n  version: 1\n"}
    for config in CONTENT_HASHES:
        name = task_name(config)
        files[f"{config}/_group.yaml"] = _task(name, "group.CodeBiasGroup", f"config: {config}")
        for domain in DOMAIN_NAMES:
            selection = f"config: {config}, domain: {domain}"
            files[f"{config}/{domain}.yaml"] = _task(f"{name}_{domain}", "task.CodeBiasTask", selection)
    return files


def _task(name: str, implementation: str, selection: str) -> str:
    return (
        f"{_HEADER}include: ../_template_yaml\ntask: {name}\n"
        f"class: !function codebias_tasks.{implementation}\ndataset_kwargs: {{{selection}}}\n"
    )


if __name__ == "__main__":
    for name, text in task_files().items():
        write_atomically(FOLDER / name, text)
