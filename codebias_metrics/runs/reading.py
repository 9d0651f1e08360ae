"""Read a RUN of either kind."""

from dataclasses import replace
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.harness_files import files_of, only_run_in
from codebias_metrics.runs.harness_run import read_harness_run
from codebias_metrics.runs.replies_file import read_replies_file
from codebias_metrics.runs.run import Run
from data_builder.profiles import find_profile
from data_builder.release import check_version


def read_run(
    path: Path, *, model: str | None = None, dataset_version: str | None = None, profile: str | None = None
) -> Run:
    """The keywords describe a user's own inference. Where a run has its own record, they must agree."""
    if dataset_version:
        check_version(dataset_version, str(path))
    if profile:
        find_profile(profile)
    run = _read(path)
    for name, given, recorded in [("model", model, run.setup.model), ("profile", profile, run.setup.profile)]:
        if given and recorded and given != recorded:
            raise CodebiasError(
                f"{path}: its {name} is recorded as {recorded}, not {given}. Leave --{name} out."
            )
    setup = replace(run.setup, model=model or run.setup.model, profile=profile or run.setup.profile)
    return replace(run, setup=setup)


def _read(path: Path) -> Run:
    if path.is_dir():
        return read_harness_run(only_run_in(path))
    if not path.exists():
        raise CodebiasError(f"{path}: no such file or folder.")
    if files := files_of(path):
        return read_harness_run(files)
    return read_replies_file(path)
