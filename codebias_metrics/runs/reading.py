"""Read a RUN of any kind."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.combining import combine
from codebias_metrics.runs.discovery import Source, load_replies, recorded_runs_in
from codebias_metrics.runs.entry import read_entry
from codebias_metrics.runs.harness.files import files_of, only_run_in, runs_in
from codebias_metrics.runs.harness.reading import read_harness_run
from codebias_metrics.runs.jobs.harbor_files import is_job_folder
from codebias_metrics.runs.jobs.reading import choose_agent, read_job, with_model
from codebias_metrics.runs.jobs.trials import is_job
from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.reply_files.joining import join_files
from codebias_metrics.runs.run import Run
from codebias_metrics.runs.stated_setup import Stated, as_stated

# What the harness calls a model whose arguments don't name it.
_RANDOM_NAME = re.compile(r"[a-z0-9]{8}")


def read_run(run: Path | Sequence[Path], *, model: str | None = None, **stated: Unpack[Stated]) -> Run:
    """From a file or a folder, or from several that are parts of one run.

    The keywords describe a user's own inference. Where a run has its own record, they must agree with it.
    """
    paths = [run] if isinstance(run, Path) else list(run)
    found = [each for path in paths for each in files_in(path)]
    if jobs := [path for path in found if is_job_folder(path)]:
        if len(jobs) < len(found):
            raise CodebiasError(
                f"{jobs[0]}: is a Harbor job, which is never pooled with other runs. Give it alone, or use "
                "`codebias compare`."
            )
        return choose_agent(combine([run for job in jobs for run in read_job(job)]), model, paths[0])
    recorded = [path for path in paths if recorded_runs_in(path)]
    parts = [(_read_recorded(path), path) for path in recorded]
    if others := [path for path in paths if path not in recorded]:
        parts.append((join_files([file for path in others for file in load_replies(path)]), others[0]))
    wholes = combine([_described(part, model, path, stated) for part, path in parts])
    if len(wholes) > 1:
        raise CodebiasError(
            f"{', '.join(map(str, paths))}: these are {len(wholes)} runs, with other settings or the same "
            "prompts, and are never pooled. Give one, or set them side by side with `codebias compare`."
        )
    return wholes[0]


def read_source(source: Source, *, model: str | None = None, **stated: Unpack[Stated]) -> Run:
    if source.error:
        raise source.error
    run = source.job or (join_files(source.loaded) if source.loaded else _read_recorded(source.path))
    return _described(run, model, source.path, stated)


def files_in(path: Path) -> list[Path]:
    """A path for each run that `path` stands for: a folder may hold several harness runs, or entries."""
    return recorded_runs_in(path) or [path]


def _read_recorded(path: Path) -> Run:
    if path.is_dir():
        if runs_in(path):
            return read_harness_run(only_run_in(path))
        path, *others = recorded_runs_in(path)
        if others:
            raise CodebiasError(f"{path.parent}: holds {len(others) + 1} entries. Give one, such as {path}")
    if not path.exists():
        hint = " The run may be half-written." if files_of(path) else ""
        raise CodebiasError(f"{path}: no such file or folder.{hint}")
    return read_harness_run(files) if (files := files_of(path)) else read_entry(path)


def _described(run: Run, model: str | None, path: Path, stated: Stated) -> Run:
    """An agent does its own decoding, so only its model can be stated."""
    return with_model(run, model, path) if is_job(run) else as_stated(_named(run, model, path), path, stated)


def _named(run: Run, model: str | None, path: Path) -> Run:
    """Only a model that is recorded as a local path, or under a random name, can be given another."""
    recorded = run.setup.model
    is_final = recorded and public_name(recorded) == recorded and not _RANDOM_NAME.fullmatch(recorded)
    if model and is_final and model != recorded:
        raise CodebiasError(f"{path}: its model is recorded as {recorded}, not {model}. Leave --model out.")
    # A batch's output has the name under which the model was served, as its revision.
    served = run.provenance.revision if run.setup.self_described else None
    return replace(run, setup=replace(run.setup, model=model or recorded or served))
