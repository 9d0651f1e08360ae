"""Find the files of one `lm_eval` run. They share a folder and a timestamp, and nothing else."""

import contextlib
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json
from codebias_metrics.runs.journal import holds_a_reply, is_journal

_STAMP = r"(?P<stamp>\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?)"
# With `--output_path name.json`, the results file is name_<stamp>.json.
_RESULTS = re.compile(rf".*_{_STAMP}\.json")
_SAMPLES = re.compile(rf"samples_(?P<task>.+)_{_STAMP}\.jsonl")
TASK_PREFIX = "codebias_"
# Sorts after every timestamp.
_LATEST = "unfinished"


@dataclass(frozen=True)
class HarnessFiles:
    folder: Path
    stamp: str
    results: Path | None
    journal: Path | None = None
    """In place of all other files, for a run that did not get to write them."""

    def samples(self, task: str) -> Path:
        return self.folder / f"samples_{task}_{self.stamp}.jsonl"

    def logged_tasks(self) -> list[str]:
        matches = (_SAMPLES.fullmatch(path.name) for path in self.folder.glob(f"*_{self.stamp}.jsonl"))
        return sorted(match["task"] for match in matches if match and match["task"].startswith(TASK_PREFIX))


def files_of(path: Path) -> HarnessFiles | None:
    """The run to which this file belongs, if the harness named it."""
    if match := _RESULTS.fullmatch(path.name):
        return HarnessFiles(path.parent, match["stamp"], path)
    if match := _SAMPLES.fullmatch(path.name):
        results = min(path.parent.glob(f"*_{match['stamp']}.json"), default=None)
        return HarnessFiles(path.parent, match["stamp"], results)
    return HarnessFiles(path.parent, _LATEST, None, path) if is_journal(path) else None


def runs_in(folder: Path) -> list[Path]:
    """The results file of each run, oldest first. That of a half-written run doesn't exist."""
    runs = sorted(_find_runs(folder), key=lambda files: files.stamp)
    return [files.journal or files.results or files.folder / f"results_{files.stamp}.json" for files in runs]


def only_run_in(folder: Path) -> HarnessFiles:
    if not (runs := _find_runs(folder)):
        raise no_run_in(folder)
    if len(runs) > 1:
        choices = "".join(f"\n  {path}" for path in runs.values())
        raise CodebiasError(
            f"{folder}: holds {len(runs)} runs, which are never pooled. Give one of:{choices}"
        )
    [(files, path)] = runs.items()
    if files.results is None and files.journal is None:
        raise CodebiasError(
            f"{files.folder / f'results_{files.stamp}.json'}: missing, so the run may be half-written. To "
            f"score the samples that are there, give one of their files, such as {path}"
        )
    return files


def no_run_in(folder: Path) -> CodebiasError:
    return CodebiasError(
        f"{folder}: holds no codebias run. Give the --output_path of `lm_eval --log_samples`, or the path of "
        "a file of replies."
    )


def _find_runs(folder: Path) -> dict[HarnessFiles, Path]:
    # The harness writes into a subfolder for each model.
    paths = sorted([*folder.glob("*.json*"), *folder.glob("*/*.json*"), *folder.glob("*/*/*.json*")])
    found = {files: path for path in paths if path.is_file() and (files := files_of(path))}
    runs = {files: files.results or path for files, path in found.items() if _may_be_ours(files)}
    journals = {files: files.journal for files in runs if files.journal}
    sources = {files: source for files in runs if journals and (source := journal_of(files))}
    for journal, path in journals.items():
        written = {files: size for files, (name, size) in sources.items() if name == path.name}
        # A journal stands in for the runs that were written from it only if it has grown since.
        hidden = list(written) if path.stat().st_size > max(written.values(), default=0) else [journal]
        for files in hidden:
            runs.pop(files, None)
    # An attempt with a wrong key, name or address leaves a journal of nothing but failures.
    answered = {files: path for files, path in runs.items() if not files.journal or holds_a_reply(path)}
    return answered or runs


def journal_of(files: HarnessFiles) -> tuple[str, int] | None:
    """The name of the journal that the run was written from, and its size then."""
    with contextlib.suppress(CodebiasError, LookupError, TypeError, AttributeError):
        for config in our_configs(read_json(files.results)).values() if files.results else ():
            journal = config["metadata"]["codebias"]["journal"]
            return str(journal["name"]), int(journal["bytes"])
    return None


def our_configs(results: Mapping[str, Any]) -> dict[str, Any]:
    """Known by the record that our tasks leave, since a user's own YAML may give one any name."""
    return {task: each for task, each in results["configs"].items() if "codebias" in each.get("metadata", ())}


def _may_be_ours(files: HarnessFiles) -> bool:
    if files.journal or files.logged_tasks():
        return True
    if files.results is None:
        return False
    try:
        return bool(our_configs(read_json(files.results)))
    except (CodebiasError, LookupError, TypeError, AttributeError):
        # Damaged, so it can't be ruled out; reading the run will say what is wrong.
        return True
