"""`codebias check`."""

import json
import sys
from typing import Any

import click


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option("--sensitive", metavar="A,B", help="The attributes to look for, in place of the usual ones.")
@click.option("--columns", metavar="A,B,C", help="The columns of the tables that the code reads, in order.")
@click.option("--data", metavar="FILE", help="A table whose header gives those columns.")
@click.option("--proxies/--no-proxies", default=None, help="Warn of proxies. On with --data.")
@click.option("--format", "output", type=click.Choice(["text", "json", "sarif"]), default="text")
@click.option(
    "--fail-on", metavar="A,B", help="What exits 1: findings, undetermined, any, never or rule ids."
)
@click.option("--baseline", metavar="FILE", help="Findings that are accepted, so that only new ones fail.")
@click.option("--update-baseline", is_flag=True, help="Write the present findings to the baseline.")
@click.option("--list-exemptions", is_flag=True, help="List the waivers, the baseline and the allowances.")
@click.option("--config", metavar="FILE", help="By default the nearest pyproject.toml with [tool.codebias].")
@click.option("--force-exclude", is_flag=True, help="Apply the setting `exclude` to named files too.")
@click.option("--stdin-filename", metavar="NAME", default="<stdin>", help="Where standard input belongs.")
@click.option("--jobs", type=click.IntRange(min=1), help="Processes. By default one for each core.")
def check(paths: tuple[str, ...], output: str, list_exemptions: bool, **options: Any) -> None:
    """Find sensitive attributes that reach a model or a decision in your own code.

    PATH is a .py, .ipynb or Markdown file, a folder, or - for standard input; by default the working folder.
    """
    from codebias.linter import text
    from codebias.linter.workers import collect_seldom

    collect_seldom()
    from codebias.linter import api
    from codebias.linter.sources import MAX_NOTEBOOK_BYTES

    stdin = sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES + 1) if "-" in paths else None
    report = api.check(
        [path for path in paths or ["."] if path != "-"], stdin=stdin, progress=True, **options
    )
    if output == "sarif":
        from codebias.linter.sarif import as_sarif

        click.echo(json.dumps(as_sarif(report)))
    elif output == "json":
        click.echo(json.dumps(report.to_json()))
    else:
        click.echo(text.exemptions_as_text(report) if list_exemptions else text.as_text(report))
    if not report.files:
        click.echo("Warning: found no .py, .ipynb or Markdown file to check.", err=True)
    sys.exit(int(report.failed and not list_exemptions))
