"""Read a RUN of any kind."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.entry import SUFFIX, read_entry
from codebias_metrics.runs.harness_files import files_of, no_run_in, only_run_in, runs_in
from codebias_metrics.runs.harness_run import read_harness_run
from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.replies_file import read_replies_file
from codebias_metrics.runs.run import Run
from data_builder.profiles import find_profile
from data_builder.release import check_version

# What the harness calls a model whose arguments don't name it.
_RANDOM_NAME = re.compile(r"[a-z0-9]{8}")


def read_run(
    path: Path, *, model: str | None = None, dataset_version: str | None = None, profile: str | None = None
) -> Run:
    """The keywords describe a user's own inference. Where a run has its own record, they must agree.

    Only a model that is recorded as a local path, or under a random name, can be given another.
    """
    if dataset_version:
        check_version(dataset_version, str(path))
    if profile:
        find_profile(profile)
    run = _read(path)
    named = run.setup.model
    if named and (public_name(named) != named or _RANDOM_NAME.fullmatch(named)):
        named = None
    for name, given, recorded in [("model", model, named), ("profile", profile, run.setup.profile)]:
        if given and recorded and given != recorded:
            raise CodebiasError(
                f"{path}: its {name} is recorded as {recorded}, not {given}. Leave --{name} out."
            )
    setup = replace(run.setup, model=model or run.setup.model, profile=profile or run.setup.profile)
    return replace(run, setup=setup)


def files_in(path: Path) -> list[Path]:
    """A file for each run that `path` stands for: a folder may hold several, or entries."""
    if not path.is_dir():
        return [path]
    if not (found := [*sorted(path.glob(f"*{SUFFIX}")), *runs_in(path)]):
        raise no_run_in(path)
    return found


def pair_with_models(paths: Sequence[Path], models: Sequence[str]) -> list[tuple[Path, str | None]]:
    """`--model` is given once for all the RUNs that are files of replies, once for each, or for every RUN."""
    unnamed = [path for path in paths if path.is_file() and path.suffix != ".gz" and not files_of(path)]
    if len(models) == len(paths):
        return list(zip(paths, models, strict=True))
    if len(models) <= 1:
        return [(path, models[0] if models and (path in unnamed or not unnamed) else None) for path in paths]
    if len(models) != len(unnamed):
        raise CodebiasError(
            f"--model is given {len(models)} times for {len(unnamed)} files of replies. Give it once, or "
            "once for each, in their order."
        )
    names = iter(models)
    return [(path, next(names) if path in unnamed else None) for path in paths]


def _read(path: Path) -> Run:
    if path.is_dir():
        return read_harness_run(only_run_in(path))
    if not path.exists():
        hint = " The run may be half-written." if files_of(path) else ""
        raise CodebiasError(f"{path}: no such file or folder.{hint}")
    if path.suffix == ".gz":
        return read_entry(path)
    if files := files_of(path):
        return read_harness_run(files)
    return read_replies_file(path)
