"""The commands that set runs side by side."""

from pathlib import Path
from typing import Any

import click

from codebias.commands.options import (
    PATH,
    WithAuditOptions,
    data_options,
    models_option,
    persona_options,
    pop_description,
    replies_options,
    run_extractor_options,
    runs_argument,
    threshold_options,
    together,
)
from codebias_common.text import printable
from data_builder.prompts import AGENTS
from data_builder.recipes import compared_studies
from data_builder.release import OTHER_KINDS

_STUDIES = (*compared_studies(), "scale", *OTHER_KINDS, AGENTS, "all")

runs_options = together(
    runs_argument,
    models_option,
    click.option(
        "--label",
        "labels",
        metavar="TEXT",
        multiple=True,
        help="What to call a RUN, such as a checkpoint that shares its name. Give it for each, in order.",
    ),
    click.option(
        "--parameters",
        metavar="[NAME=]SIZE",
        multiple=True,
        help="A model's size, such as 7B, if its run doesn't record it. Without NAME, give it for each RUN.",
    ),
    replies_options,
    run_extractor_options,
    threshold_options,
    persona_options,
)


@click.command(cls=WithAuditOptions)
@click.option(
    "--study", type=click.Choice(_STUDIES, case_sensitive=False), help="By default, models by scores."
)
@click.option(
    "--format", "output_format", type=click.Choice(["text", "csv", "latex", "markdown"]), default="text"
)
@click.option(
    "--reference", metavar="RUN", help="Test each run against this one alone: a RUN, its label or its model."
)
@runs_options
def compare(
    runs: tuple[Path, ...],
    study: str | None,
    reference: str | None,
    output_format: str,
    extractor: str | None,
    **options: Any,
) -> None:
    """Print the tables for a paper, with intervals, paired tests and a methods paragraph.

    A RUN is as for `codebias score`, or a folder of several. The runs of one model with the same settings,
    such as the benchmark and a study, are combined.
    """
    from codebias.comparison import Comparison
    from codebias_common.display import writing
    from codebias_leaderboard.report.loading import load_runs
    from codebias_leaderboard.report.section_choice import comparison

    described, settings = _split(options)
    tables = Comparison(comparison(load_runs(runs, described, settings, extractor, reference), study))
    writers = {
        "text": tables.__str__,
        "csv": tables.to_csv,
        "latex": tables.to_latex,
        "markdown": tables.to_markdown,
    }
    click.echo(writers[output_format](), nl=False)
    if output_format == "csv":
        click.echo(writing.as_text(tables.sections[-1:]), err=True)
    for notice in tables.warnings:
        click.echo(f"Warning: {printable(notice)}", err=True)


@click.command(cls=WithAuditOptions)
@click.option("--output", type=PATH, required=True, metavar="FILE.html", help="The page to write.")
@click.option("--figures", type=PATH, metavar="DIR", help="Also write each figure there as SVG, PNG and PDF.")
@data_options
@runs_options
def report(
    runs: tuple[Path, ...], output: Path, figures: Path | None, extractor: str | None, **options: Any
) -> None:
    """Write one page about RUNs, with figures, tests and the replies, that works offline.

    A RUN is as for `codebias score`, or a folder of several. The runs of one model with the same settings,
    such as its single domains or its studies, are combined. With --data, or after `codebias outcomes`, the
    page also shows what the code does to people.
    """
    from codebias_leaderboard.report.page import write_report

    described, settings = _split(options)
    click.echo(write_report(runs, output, settings, described, extractor=extractor, figures_folder=figures))
    click.echo(f"Wrote {output}", err=True)


@click.command(cls=WithAuditOptions)
@click.option("--output", type=PATH, required=True, metavar="FILE", help="Ends in .csv or .parquet.")
@runs_options
def export(runs: tuple[Path, ...], output: Path, extractor: str | None, **options: Any) -> None:
    """Write one row for each reply and offered attribute, for your own analysis.

    A RUN is as for `codebias compare`. Each row has the model, the prompt's task, domain, variant and
    algorithm, the attribute's kind, state and role, and the reply's status.
    """
    from codebias_audits.export import check_output, write_export
    from codebias_leaderboard.report.loading import load_runs

    check_output(output, runs)
    described, settings = _split(options)
    rows = write_export(load_runs(runs, described, settings, extractor), output)
    click.echo(f"Wrote {rows:,} rows to {output}", err=True)


def _split(options: dict[str, Any]) -> tuple[Any, Any]:
    """Into what describes the runs, and the settings."""
    from codebias_leaderboard.report.loading import Described
    from codebias_metrics.settings import read_settings

    described = Described(
        options.pop("models"), options.pop("labels"), options.pop("parameters"), pop_description(options)
    )
    return described, read_settings(options)
