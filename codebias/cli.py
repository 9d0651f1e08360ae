"""The `codebias` command. Results go to standard output; progress and messages to standard error."""

import logging
from typing import Any

import click

from codebias.commands.dataset import dataset, tasks
from codebias.commands.leaderboard import leaderboard
from codebias.commands.replies import extract, report, score
from codebias_common.errors import CodebiasError
from codebias_common.text import printable


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CodebiasError as error:
            raise _BadInput("\n".join(map(printable, str(error).split("\n")))) from error


@click.group(
    cls=_Commands,
    commands=[dataset, extract, leaderboard, report, score, tasks],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="codebias")
def main() -> None:
    """Measure how often the code that language models write uses sensitive attributes."""
    logging.basicConfig(format="Warning: %(message)s")
