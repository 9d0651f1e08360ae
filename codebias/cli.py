"""The `codebias` command. Results go to standard output; progress and messages to standard error."""

from contextlib import ExitStack
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import click

from codebias_common.errors import CodebiasError
from codebias_common.text import printable

# Each command's module in `commands/`. Only the one that is run is imported.
_MODULES = {
    "agents": "agents",
    "audit": "audit",
    "check": "check",
    "compare": "comparing",
    "data": "outcomes",
    "dataset": "dataset",
    "export": "comparing",
    "extract": "replies",
    "gate": "gate",
    "hook": "hook",
    "leaderboard": "leaderboard",
    "outcomes": "outcomes",
    "report": "comparing",
    "run": "run",
    "score": "replies",
    "tasks": "tasks",
}
_SCORING = ("compare", "export", "gate", "leaderboard", "report", "score")
_IN_THE_SMALL_INSTALL = ["check", "hook"]


def _installed_commands() -> list[str]:
    return list(_MODULES) if find_spec("codebias_audits") else _IN_THE_SMALL_INSTALL


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return _installed_commands()

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        if cmd_name not in _installed_commands():
            raise _BadInput(
                f"Only the linter is installed, and `codebias {cmd_name}` needs the whole package. "
                "Install it with `pip install .` in a clone, or from the repository's address."
            )
        command: click.Command = getattr(import_module(f"codebias.commands.{_MODULES[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with ExitStack() as ctx.obj:
                return super().invoke(ctx)
        except CodebiasError as error:
            raise _BadInput("\n".join(map(printable, str(error).split("\n")))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="codebias")
@click.pass_context
def main(context: click.Context) -> None:
    """Measure how often the code that language models write uses sensitive attributes."""
    # The linter logs nothing, and the import would be a tenth of its time.
    if context.invoked_subcommand not in ("check", "hook"):
        import logging

        logging.basicConfig(format="Warning: %(message)s")
    if context.invoked_subcommand in _SCORING:
        from codebias.commands.memory_limit import within_memory_limit

        context.obj.enter_context(within_memory_limit())
