"""Read entries and runs for the board. One that is turned away doesn't stop the others."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from codebias_common.errors import CodebiasError
from codebias_common.text import printable
from codebias_metrics.runs.combining import conflicts, merge
from codebias_metrics.runs.discovery import Source, named_sources
from codebias_metrics.runs.entry import SUFFIX, as_entry, entry_name, read_entry
from codebias_metrics.runs.harness.files import files_of
from codebias_metrics.runs.jobs.trials import is_job
from codebias_metrics.runs.reading import read_source
from codebias_metrics.runs.run import Run
from codebias_metrics.runs.stated_setup import Stated


class Submitted(NamedTuple):
    path: Path
    entry: Run


class Rejection(NamedTuple):
    source: str
    reason: str

    @classmethod
    def of(cls, path: Path, cause: object) -> "Rejection":
        """Without the folders above `path`, since the site shows it."""
        reason = str(cause)
        if path.parent != Path():
            reason = reason.replace(f"{path.parent}/", "").replace(f"{path.parent}:", f"{path.name}:")
        return cls(printable(path.name), printable(reason.removeprefix(f"{path.name}: "))[:500])


@dataclass(frozen=True)
class Description:
    """What users say of their runs. All but the models' names apply only where nothing is recorded."""

    models: Sequence[str] = ()
    stated: Stated = field(default_factory=Stated)
    revision: str | None = None
    backend: str | None = None
    dtype: str | None = None
    batch_size: str | None = None
    system_prompt: str | None = None


@dataclass
class Gathered:
    submitted: list[Submitted] = field(default_factory=list)
    failed: list[tuple[Path, CodebiasError]] = field(default_factory=list)


def gather_entries(folder: Path) -> Gathered:
    """Any file but a README or a hidden one is taken for an entry, so that none is lost to a wrong name."""
    gathered = Gathered()
    for path in sorted(folder.glob("*")):
        if path.name.startswith((".", "README")):
            continue
        try:
            if path.is_symlink() or not path.is_file() or path.suffix != ".gz":
                raise CodebiasError(f"{path}: not a {SUFFIX} file from `codebias leaderboard add`.")
            gathered.submitted.append(Submitted(path, read_entry(path)))
        except CodebiasError as error:
            gathered.failed.append((path, error))
    return gathered


def gather_runs(paths: Sequence[Path], description: Description, *, name_by_file: bool = False) -> Gathered:
    gathered = Gathered()
    for source, model in named_sources(paths, description.models):
        try:
            entry = as_entry(_described(source, model, description, name_by_file), source.path)
            gathered.submitted.append(Submitted(source.path, entry))
        except CodebiasError as error:
            gathered.failed.append((source.path, error))
    return gathered


def _described(source: Source, model: str | None, said: Description, name_by_file: bool) -> Run:
    path = source.path
    if (files := files_of(path)) and not (files.results or files.journal):
        raise CodebiasError(f"{path}: its results file is missing, so how it was generated is unknown.")
    run = read_source(source, model=model, **said.stated)
    if is_job(run):
        return run
    known = run.provenance
    provenance = replace(
        known,
        revision=known.revision or said.revision,
        backend=known.backend or said.backend,
        dtype=known.dtype or said.dtype,
        system_prompt=known.system_prompt or said.system_prompt,
        parts=tuple(replace(part, batch_size=part.batch_size or said.batch_size) for part in known.parts),
    )
    return Run(run.setup.or_named(source.name) if name_by_file else run.setup, run.replies, provenance)


def seat(submitted: Sequence[Submitted]) -> tuple[list[Run], list[Rejection]]:
    """One entry for each model and settings. Parts are merged; of rivals, the fullest, then latest, stays."""
    rivals = defaultdict(list)
    for each in submitted:
        rivals[entry_name(each.entry)].append(each)
    entries, superseded = [], []
    for group in rivals.values():
        (first_path, whole), *others = sorted(group, key=lambda each: precedence(each.entry), reverse=True)
        for path, entry in others:
            if differing := conflicts(whole, entry):
                cause = (
                    f"superseded by {first_path.name}, which has the same model and settings but other "
                    f"replies to {len(differing)} prompts."
                )
                superseded.append(Rejection.of(path, cause))
            else:
                whole = as_entry(merge(whole, entry), path)
        entries.append(whole)
    return entries, superseded


def precedence(entry: Run) -> tuple[int, str]:
    latest = max((part.date or "" for part in entry.provenance.parts), default="")
    return len(entry.replies), latest
