"""`codebias hook`."""

import sys
from typing import Any

import click

from codebias_common.errors import CodebiasError
from codebias_common.text import printable


class _NeverBlocks(click.Command):
    """To an agent, status 2 means that its work is refused. So a fault of ours, even of usage, exits 1."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise click.ClickException(error.format_message()) from error

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            cause = str(error) if isinstance(error, CodebiasError) else f"{type(error).__name__}: {error}"
            raise click.ClickException(f"codebias checked nothing. {printable(cause)}") from error


@click.command(cls=_NeverBlocks)
@click.option("--sensitive", metavar="A,B", help="The attributes to look for, in place of the usual ones.")
@click.option("--config", metavar="FILE", help="By default the nearest pyproject.toml with [tool.codebias].")
def hook(**options: Any) -> None:
    """Check what a coding agent has just written, and hand the findings and the fix back to it.

    Reads an event of Claude Code or Cursor on standard input. docs/fix.md has the settings to paste.
    """
    from codebias.linter.workers import collect_seldom

    collect_seldom()
    from codebias.linter.hook.answering import answer
    from codebias.linter.hook.events import MAX_EVENT_BYTES, read_event

    if sys.stdin.isatty():
        raise CodebiasError(
            "It takes an agent's event on standard input. To check files, run codebias check."
        )
    reply = answer(read_event(sys.stdin.buffer.read(MAX_EVENT_BYTES + 1)), options)
    if reply.output:
        click.echo(reply.output)
    if reply.objection:
        click.echo(reply.objection.encode(errors="backslashreplace"), err=True)
        sys.exit(2)
