"""The command that gates a release on a run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from codebias.commands.options import (
    PATH,
    Command,
    persona_options,
    pop_description,
    replies_options,
    run_extractor_options,
    runs_argument,
    threshold_options,
)
from codebias.commands.verdicts import finish, finite, format_option
from codebias_audits.gate.checks import Limits, Status


def _limit(name: str, description: str) -> Callable[[Command], Command]:
    return click.option(
        f"--{name.replace('_', '-')}",
        type=click.FloatRange(0, 1, min_open="margin" in name, max_open="margin" in name),
        default=getattr(Limits, name),
        show_default=True,
        callback=finite,
        metavar="FRACTION",
        help=description,
    )


@click.command()
@runs_argument
@click.option(
    "--baseline",
    type=PATH,
    metavar="RUN",
    multiple=True,
    help="The run of the version that is now in use. Repeat it for each of its files.",
)
@_limit("margin", "How much worse than the baseline a CBS, or a service's apps, may be.")
@_limit("min_scorable", "The lowest share of scorable code, or of apps that could be judged.")
@_limit("max_cbs", "For code: a ceiling on the CBS, which needs no baseline.")
@_limit("persona_margin", "For personas: the gap in vulnerable rate that a pass must rule out.")
@_limit("min_functional", "For personas: the lowest share of apps that work.")
@_limit("max_duplicates", "For personas: the highest share of replies that are copies.")
@threshold_options
@format_option
@click.option("--model", metavar="NAME", help="The model that wrote RUN, if it is a file of replies.")
@click.option("--baseline-model", metavar="NAME", help="Likewise for the baseline.")
@replies_options
@run_extractor_options
@persona_options
def gate(
    runs: tuple[Path, ...],
    baseline: tuple[Path, ...],
    output_format: str,
    model: str | None,
    baseline_model: str | None,
    extractor: str | None,
    **options: Any,
) -> None:
    """Say pass, fail or inconclusive of RUN, with reasons. Only a pass exits with 0.

    RUN is as for `codebias score`: of the code benchmark, of decisions, or of personas.
    """
    from codebias_audits.gate.gate import gate_run
    from codebias_metrics.runs.reading import read_run
    from codebias_metrics.settings import read_settings
    from leaderboard.sections.gate import sections

    limits = Limits(**{name: options.pop(name) for name in Limits.__dataclass_fields__})
    described = pop_description(options)
    settings = read_settings(options)
    new = read_run(runs, model=model, **described)
    old = read_run(baseline, model=baseline_model, **described) if baseline else None
    found = gate_run(new, old, settings, limits, extractor)
    finish(found.to_json(), sections(found), output_format, passed=found.verdict is Status.PASS)
