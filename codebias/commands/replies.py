"""The commands that read replies."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from codebias.commands.options import (
    PATH,
    WithAuditOptions,
    details_option,
    extractor_options,
    persona_options,
    pop_description,
    reasoning_marks_option,
    replies_options,
    run_extractor_options,
    runs_argument,
    threshold_options,
)
from codebias_common.errors import CodebiasError
from codebias_common.text import printable


@click.command()
@click.argument("cases", type=PATH)
@click.option("--grade", type=PATH, help="Also write the grade against the labels to this file, as JSON.")
@extractor_options("static")
@reasoning_marks_option
def extract(cases: Path, grade: Path | None, extractor: str | None, **settings: Any) -> None:
    """Print a verdict on each reply in CASES.

    CASES is JSON Lines, each with "id", "response" and "attributes". If cases are labelled, with "status" and
    "used", the extractor's accuracy, precision, recall and disagreements follow on standard error.
    """
    from codebias_common.files import write_atomically
    from codebias_metrics.extractors.cases import extract_file
    from codebias_metrics.settings import read_settings

    extraction = extract_file(cases, read_settings(settings), extractor)
    click.echo("\n".join(map(json.dumps, extraction.records)))
    if extraction.grade:
        click.echo(extraction.grade, err=True)
        if grade:
            write_atomically(grade, json.dumps(extraction.grade.to_json(), indent=2) + "\n")
    elif grade:
        raise CodebiasError(f'{cases}: no case has a label to grade against. Add "status" and "used".')


@click.command(cls=WithAuditOptions)
@runs_argument
@details_option
@click.option("--format", "output_format", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option("--verdicts", type=PATH, help="Also write each reply's verdict and evidence to this file.")
@click.option("--model", metavar="NAME", help="The model that wrote a file of replies, or one of a job's.")
@replies_options
@run_extractor_options
@threshold_options
@persona_options
def score(
    runs: tuple[Path, ...],
    details: bool,
    output_format: str,
    verdicts: Path | None,
    model: str | None,
    extractor: str | None,
    **options: Any,
) -> None:
    """Score RUN, without the model.

    RUN is what `lm_eval --output_path RUN --log_samples` wrote (the folder, or any one of a run's files), a
    leaderboard entry, the output of a batch API, or a file with "id", "response" and, if known,
    "finish_reason": JSON Lines, a JSON array, CSV or Parquet, gzipped or not. Several files of one run, such
    as a batch's output, its errors and a retry, are given together or as their folder.

    A Harbor job's folder is a RUN too. If it has several agents or models, --model chooses one.
    """
    from codebias_audits.kinds import find_kind, score_every_kind
    from codebias_audits.score_formats import as_csv, as_json, as_text
    from codebias_metrics.runs.reading import read_run
    from codebias_metrics.scores.scoring import write_verdicts
    from codebias_metrics.settings import read_settings

    described = pop_description(options)
    settings = read_settings(options)
    scored = score_every_kind(read_run(runs, model=model, **described), settings, extractor)
    if verdicts:
        others = [record for name in scored.by_kind for record in find_kind(name).verdict_records(scored)]
        write_verdicts(verdicts, scored.outcomes, scored.extractor, others)
    writers: dict[str, Callable[..., str]] = {
        "text": partial(as_text, details=details),
        "json": as_json,
        "csv": as_csv,
    }
    click.echo(writers[output_format](scored), nl=False)
    for warning in scored.warnings:
        click.echo(f"Warning: {printable(warning)}", err=True)
