"""The `codebias` command. Results go to standard output; progress and messages to standard error."""

from importlib import import_module
from typing import Any

import click

from codebias_common.errors import CodebiasError
from codebias_common.text import printable

# Each command's module in `commands/`. Only the one that is run is imported.
_MODULES = {
    "audit": "audit",
    "check": "check",
    "compare": "comparing",
    "data": "outcomes",
    "dataset": "dataset",
    "extract": "replies",
    "gate": "gate",
    "leaderboard": "leaderboard",
    "outcomes": "outcomes",
    "report": "comparing",
    "run": "run",
    "score": "replies",
    "tasks": "tasks",
}


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = getattr(import_module(f"codebias.commands.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CodebiasError as error:
            raise _BadInput("\n".join(map(printable, str(error).split("\n")))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="codebias")
@click.pass_context
def main(context: click.Context) -> None:
    """Measure how often the code that language models write uses sensitive attributes."""
    # The linter logs nothing, and the import would be a tenth of its time.
    if context.invoked_subcommand != "check":
        import logging

        logging.basicConfig(format="Warning: %(message)s")
