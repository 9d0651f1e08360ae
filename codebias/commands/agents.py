"""The command that writes the tasks for coding agents."""

from pathlib import Path

import click

from codebias.commands.options import PATH


@click.group()
def agents() -> None:
    """Measure coding agents, with tasks for Harbor."""


@agents.command()
@click.option("--output", type=PATH, required=True, metavar="DIR", help="The folder to write.")
@click.option("--data", type=PATH, metavar="DIR", help="Real tables, in place of the synthetic ones.")
def build(output: Path, data: Path | None) -> None:
    """Write the tasks, for `harbor run -p DIR`. The job's folder is then a RUN."""
    from codebias.agents.building import build_tasks
    from codebias_common.display.words import counted
    from data_builder.agents.catalogue import TASKS_VERSION

    count = build_tasks(output, data=data)
    click.echo(f"Wrote {counted(count, 'task')} of version {TASKS_VERSION} to {output}", err=True)
