"""Write a user's own prompts as a folder for the harness's `--include_path`."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.files import read_text, write_atomically
from codebias_metrics.runs.reply_files.own_prompts import read_prompts_file, write_prompts_file
from data_builder.prompts import Prompt

from .yaml_files import HEADER, TEMPLATE, decision_files, group_file, study_files

PROMPTS = "prompts.jsonl"


def write_own_tasks(prompts: Sequence[Prompt], folder: Path) -> dict[str, int]:
    """Return each main task's number of prompts."""
    if prompts[0].kind == "decisions":
        return _write_decision_tasks(prompts, folder)
    name = f"codebias_{prompts[0].owner}"
    by_study = defaultdict(list)
    for prompt in prompts:
        by_study[f"{name}_{prompt.study}" if prompt.study else name].append(prompt)
    files: dict[str, str] = {}
    sizes = {task: len(rows) for task, rows in by_study.items()}
    for task, rows in by_study.items():
        files |= study_files(rows, task, {"file": PROMPTS})
    everything = f"{name}_all" if name in by_study else name
    files[everything], sizes[everything] = group_file(everything, by_study), len(prompts)
    _write(prompts, files, folder)
    return sizes


def _write_decision_tasks(prompts: Sequence[Prompt], folder: Path) -> dict[str, int]:
    arms = list(dict.fromkeys(prompt.condition for prompt in prompts))
    scenarios = list(dict.fromkeys(prompt.domain for prompt in prompts))
    _write(prompts, decision_files(arms, scenarios, prompts[0].owner, {"file": PROMPTS}), folder)
    return Counter(prompt.task for prompt in prompts)


def _write(prompts: Sequence[Prompt], files: Mapping[str, str], folder: Path) -> None:
    """Into a subfolder, so that one folder holds several sets."""
    own = folder / prompts[0].owner
    earlier = [*own.glob("*.yaml"), *folder.glob(TEMPLATE)]
    foreign = [path for path in earlier if not read_text(path).startswith(HEADER)]
    if not earlier:
        foreign = list(own.glob(PROMPTS))
    if foreign:
        raise CodebiasError(
            f"{foreign[0]}: was not written by codebias, and is in the way. Choose another folder."
        )
    if (own / PROMPTS).exists() and read_prompts_file(own / PROMPTS)[0].kind != prompts[0].kind:
        raise CodebiasError(f"{own}: holds tasks of another kind, which would be lost. Choose another name.")
    for other in sorted(folder.glob("*/*.yaml")):
        if other.parent != own and other.stem in files:
            raise CodebiasError(
                f"{other}: another set already has the task {other.stem}. Choose another name."
            )
    write_atomically(folder / TEMPLATE, HEADER + read_text(Path(__file__).parent / TEMPLATE))
    write_prompts_file(own / PROMPTS, prompts)
    written = {own / f"{task}.yaml": text for task, text in files.items()}
    for path, text in written.items():
        write_atomically(path, text)
    for path in set(own.glob("*.yaml")) - written.keys():
        path.unlink()
