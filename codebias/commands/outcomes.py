"""The commands about real rows."""

import json
from pathlib import Path
from typing import Any

import click

from codebias.commands.options import (
    PATH,
    data_options,
    details_option,
    pop_description,
    replies_options,
    run_extractor_options,
    runs_argument,
)
from codebias_common.errors import CodebiasError
from codebias_common.text import printable


@click.command()
@runs_argument
@data_options
@details_option
@click.option("--format", "output_format", type=click.Choice(["text", "json", "csv"]), default="text")
@click.option(
    "--save", type=PATH, metavar="DIR", help="Also write the result there, for the model's page on a board."
)
@click.option("--model", metavar="NAME", help="The model that wrote a file of replies.")
@replies_options
@run_extractor_options
def outcomes(
    runs: tuple[Path, ...],
    details: bool,
    output_format: str,
    save: Path | None,
    model: str | None,
    extractor: str | None,
    **options: Any,
) -> None:
    """Run RUN's code in a sandbox, and measure what it does to people.

    On held-out rows: accuracy, flips, group disparities, what the sensitive attributes bought, and proxies.
    Without --data the rows are synthetic, and give only flips. RUN is as for `codebias score`. An interrupted
    run resumes.
    """
    from codebias_audits.outcomes import saved
    from codebias_audits.outcomes.audit import find_cohorts, measure_outcomes
    from codebias_audits.outcomes.brief import finding, in_brief
    from codebias_audits.outcomes.sections import reply_records, section
    from codebias_common.display import writing
    from codebias_common.display.sections import Section
    from codebias_metrics.runs.jobs.trials import is_job
    from codebias_metrics.runs.privacy import public_name
    from codebias_metrics.runs.reading import read_run
    from codebias_metrics.scores.scoring import score_run
    from codebias_metrics.settings import read_settings

    described = pop_description(options)
    settings = read_settings(options)
    code = read_run(runs, model=model, **described).of_kind("code")
    if is_job(code):
        raise CodebiasError(
            f"{runs[0]}: is a Harbor job, whose verifier has run the code already. `codebias export` gives "
            "each trial's accuracy, and the share of people whom each attribute moves or flips."
        )
    if save and any(not reply.prompt.in_benchmark for reply in code.replies):
        raise CodebiasError(
            f"{runs[0]}: has more than the benchmark. --save takes an entry of the leaderboard."
        )
    cohorts = find_cohorts(code, settings.data_dir)
    result = measure_outcomes(code, score_run(code, settings, extractor), cohorts, settings)
    saved.remember(result, settings.cache_dir)
    label = printable(public_name(result.model or "the model"))
    shown = section(result, label)
    if output_format == "json":
        click.echo(json.dumps({**result.to_json(), "warnings": shown.notices}, allow_nan=False))
    elif output_format == "csv":
        click.echo(writing.as_csv([shown, Section("", tables=[reply_records(result, label)])]), nl=False)
    else:
        lead = Section("", [finding(result, label)])
        click.echo(writing.as_text([lead, shown] if details else [in_brief(result, label)]), nl=False)
    for notice in shown.notices:
        click.echo(f"Warning: {printable(notice)}", err=True)
    if save:
        click.echo(f"Wrote {saved.save_for_board(result, code, save)}", err=True)


@click.group()
def data() -> None:
    """Get the domains' real tables."""


@data.command()
@click.argument("domains", metavar="[DOMAIN]...", nargs=-1)
@click.option(
    "--output", type=PATH, default="data", show_default=True, metavar="DIR", help="Where to put them."
)
@click.option("--mirror", metavar="URL", help="A folder on a server that has the publishers' files, by name.")
def download(domains: tuple[str, ...], output: Path, mirror: str | None) -> None:
    """Download the tables that need no log-in from their publishers, for --data.

    Columns and row counts are checked. A table that is already there is kept. For the others, it says where
    to get them.
    """
    from codebias_audits.outcomes.download import download_all

    failed = False
    for report in download_all(domains, output, mirror):
        click.echo(printable(report.message), err=report.failed)
        failed |= report.failed
    if failed:
        raise CodebiasError("Not every table could be downloaded. The others are kept.")
