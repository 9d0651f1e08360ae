"""Tie a run to a version of the dataset, whose prompts and cells it is then scored against."""

from dataclasses import replace

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.run import Run
from data_builder.release import is_in_version
from data_builder.versions import VERSIONS, known_version


def in_version(run: Run, version: str, source: object) -> Run:
    version = known_version(version, source)
    for reply in run.replies:
        if not is_in_version(reply.prompt, version):
            raise CodebiasError(f"{source}: dataset {version} has no prompt {reply.prompt.id}.")
    replies = tuple(replace(reply, prompt=reply.prompt.in_version(version)) for reply in run.replies)
    return replace(run, setup=replace(run.setup, dataset_version=version), replies=replies)


def in_earliest_version(run: Run) -> Run:
    """For replies that don't say their version, so that a later release scores them as this one does."""
    fitting = (each for each in VERSIONS if all(is_in_version(reply.prompt, each) for reply in run.replies))
    return in_version(run, next(fitting, VERSIONS[-1]), "The replies")
