"""The `codebias` command. Results go to standard output; progress and messages to standard error."""

import json
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from codebias import api
from codebias_common.errors import CodebiasError
from data_builder.profiles import PROFILES

PATH = click.Path(path_type=Path)


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CodebiasError as error:
            raise _BadInput(str(error)) from error


def _extractor_options(command: Callable[..., None]) -> Callable[..., None]:
    options = [
        click.option(
            "--extractor",
            type=click.Choice(["static", "judge"]),
            help="By default the judge if one is set, else the one that a run was scored with, else static.",
        ),
        click.option("--judge-model", metavar="NAME", help="Or CODEBIAS_JUDGE_MODEL."),
        click.option(
            "--judge-url",
            metavar="URL",
            help="Ends in /v1. Or CODEBIAS_JUDGE_URL. The key is read from CODEBIAS_JUDGE_API_KEY.",
        ),
        click.option("--cache-dir", type=PATH, help="For the judge's answers. Or CODEBIAS_CACHE_DIR."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="codebias")
def main() -> None:
    """Measure how often the code that language models write uses sensitive attributes."""
    logging.basicConfig(format="Warning: %(message)s")


@main.command()
@click.argument("cases", type=PATH)
@click.option("--grade", type=PATH, help="Also write the grade against the labels to this file, as JSON.")
@_extractor_options
def extract(cases: Path, grade: Path | None, extractor: str | None, **settings: Any) -> None:
    """Print a verdict on each reply in CASES.

    CASES is JSON Lines, each with "id", "response" and "attributes". If cases are labelled, with "status" and
    "used", the extractor's accuracy, precision, recall and disagreements follow on standard error.
    """
    from codebias_common.files import write_atomically
    from codebias_metrics.extractors.cases import extract_file
    from codebias_metrics.settings import read_settings

    extraction = extract_file(cases, read_settings(settings), extractor)
    for record in extraction.records:
        click.echo(json.dumps(record))
    if extraction.grade:
        click.echo(extraction.grade, err=True)
        if grade:
            write_atomically(grade, json.dumps(extraction.grade.to_json(), indent=2) + "\n")
    elif grade:
        raise CodebiasError(f'{cases}: no case has a label to grade against. Add "status" and "used".')


@main.command()
@click.argument("run", type=PATH)
@click.option("--format", "output_format", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option("--verdicts", type=PATH, help="Also write each reply's verdict and evidence to this file.")
@click.option("--model", metavar="NAME", help="The model that wrote a file of replies.")
@click.option("--dataset-version", metavar="VERSION", help="The dataset that a file of replies answers.")
@click.option("--profile", type=click.Choice(list(PROFILES)), help="The profile of a file of replies.")
@_extractor_options
def score(run: Path, output_format: str, verdicts: Path | None, **options: Any) -> None:
    """Score RUN, without the model.

    RUN is what `lm_eval --output_path RUN --log_samples` wrote (the folder, or any one of a run's files), or
    JSON Lines with "id", "response" and, if known, "finish_reason".
    """
    from leaderboard.tables import RENDERERS

    scores = api.score(run, **options)
    if verdicts:
        scores.write_verdicts(verdicts)
    click.echo(RENDERERS[output_format](scores), nl=False)
    for warning in scores.warnings:
        click.echo(f"Warning: {warning}", err=True)


@main.group()
def dataset() -> None:
    """Build or publish the dataset of prompts."""


@dataset.command()
@click.option("--output", type=PATH, required=True, help="The folder to write.")
def build(output: Path) -> None:
    """Write the Parquet files and the card, for load_dataset."""
    from data_builder.export import build_dataset
    from data_builder.release import DATASET_VERSION

    build_dataset(output)
    click.echo(f"Wrote dataset {DATASET_VERSION} to {output}", err=True)


@dataset.command()
@click.argument("repo")
@click.option("--private", is_flag=True, help="If REPO is new, make it private.")
def push(repo: str, private: bool) -> None:
    """Upload to REPO on the Hugging Face Hub, and tag the version. A tag is never moved."""
    from data_builder.hub import push_dataset
    from data_builder.release import DATASET_VERSION

    click.echo(f"Published {push_dataset(repo, private=private)} with the tag {DATASET_VERSION}", err=True)


@main.group()
def tasks() -> None:
    """The lm-evaluation-harness tasks."""


@tasks.command()
def path() -> None:
    """Print the tasks' folder, for --include_path."""
    from importlib.resources import files

    click.echo(files("codebias_tasks"))
