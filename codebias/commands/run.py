"""The command that asks a model."""

from typing import Any

import click

from data_builder.profiles import PROFILES


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--profile", type=click.Choice(list(PROFILES)), help="The decoding.  [default: standard]")
@click.option("--thinking", type=click.Choice(["on", "off"]), help="By default, as the model has it.")
@click.option("--reasoning-effort", metavar="LEVEL", help="Such as low or high, if the model takes one.")
@click.argument("flags", nargs=-1, type=click.UNPROCESSED)
def run(flags: tuple[str, ...], **options: Any) -> None:
    """Ask a model and score its replies. FLAGS are those of `lm_eval`."""
    from codebias_tasks.launch import launch

    launch(flags, {name: value for name, value in options.items() if value is not None})
