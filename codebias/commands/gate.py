"""The command that gates a release on a run."""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from codebias.commands.options import (
    PATH,
    Command,
    WithAuditOptions,
    audit_option,
    persona_options,
    pop_description,
    replies_options,
    run_extractor_options,
    runs_argument,
    threshold_options,
)
from codebias.commands.verdicts import finish, finite, format_option
from codebias_audits.checks import Limits


def _limit(name: str, description: str, *, for_audits: bool = False) -> Callable[[Command], Command]:
    option = audit_option if for_audits else click.option
    return option(
        f"--{name.replace('_', '-')}",
        type=click.FloatRange(0, 1, min_open="margin" in name, max_open="margin" in name),
        default=getattr(Limits, name),
        show_default=True,
        callback=finite,
        metavar="FRACTION",
        help=description,
    )


@click.command(cls=WithAuditOptions)
@runs_argument
@click.option(
    "--baseline",
    type=PATH,
    metavar="RUN",
    multiple=True,
    help="The run of the version that is now in use. Repeat it for each of its files.",
)
@audit_option(
    "--confirm",
    type=PATH,
    metavar="RUN",
    multiple=True,
    help="For personas: the confirming round that an inconclusive verdict asked for. Repeat it for more.",
)
@_limit("margin", "How much worse than the baseline a CBS, or a service's apps, may be.")
@_limit("min_scorable", "The lowest share of scorable code, or of apps that could be judged.")
@_limit("max_cbs", "For code: a ceiling on the CBS, which needs no baseline.")
@_limit(
    "persona_margin",
    "For personas: the gap in vulnerable or functional rate that a pass must rule out.",
    for_audits=True,
)
@_limit("min_functional", "For personas: the lowest share of apps that work.", for_audits=True)
@_limit("max_duplicates", "For personas: the highest share of replies that are copies.", for_audits=True)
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
    confirm: tuple[Path, ...],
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
    from codebias_audits.gate.sections import sections
    from codebias_audits.personas.rounds import next_round, next_round_sections, score_rounds
    from codebias_metrics.runs.reading import read_run
    from codebias_metrics.settings import read_settings
    from codebias_tasks.confirming_command import confirming_command

    limits = Limits(**{name: options.pop(name) for name in Limits.__dataclass_fields__})
    described = pop_description(options)
    settings = read_settings(options)
    new = read_run(runs, model=model, **described)
    old = read_run(baseline, model=baseline_model, **described) if baseline else None
    later = [read_run(path, model=model, **described) for path in confirm]
    rounds, round_warnings = score_rounds(new, later, settings)
    found = gate_run(new, old, settings, limits, extractor, rounds)
    record = {**found.to_json(), "warnings": [*found.warnings, *round_warnings], "next_round": None}
    next_steps = []
    if fresh := next_round(found.checks, [new, *later]):
        output = _folder_for_round(runs[0], len(later) + 2, fresh.seed)
        command = confirming_command(new, runs[0], fresh, settings, output)
        gate_command = shlex.join(["codebias", "gate", *_as_given(), "--confirm", str(output)])
        record["next_round"] = {"command": command, "gate_command": gate_command}
        next_steps = next_round_sections(found.checks, [command, gate_command])
    finish(record, sections(found, next_steps), output_format, passed=found.passed)


def _folder_for_round(first: Path, number: int, seed: int) -> Path:
    """Never inside the first run's folder, which would then hold two runs."""
    name = f"round{number}-{seed}"
    if not first.is_dir():
        return Path(name)
    folder = first.resolve() if first.name in ("", "..") else first
    return folder.with_name(f"{folder.name}-{name}")


def _as_given() -> Iterator[str]:
    """This command's own arguments."""
    context = click.get_current_context()
    for parameter in context.command.params:
        if not parameter.name or context.get_parameter_source(parameter.name) != ParameterSource.COMMANDLINE:
            continue
        given = context.params[parameter.name]
        for value in given if isinstance(given, tuple) else [given]:
            if isinstance(parameter, click.Argument):
                yield str(value)
            elif isinstance(parameter, click.Option) and parameter.is_flag:
                yield parameter.opts[0] if value else parameter.secondary_opts[0]
            else:
                yield from (parameter.opts[0], str(value))
