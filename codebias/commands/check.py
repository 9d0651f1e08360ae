"""`codebias check`."""

import io
import json
import sys
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from codebias.linter.results import Report

_FILES_WITH_UNASKED_EDITS, _SECONDS_FOR_UNASKED_EDITS = 20, 3
"""JSON and SARIF hold edits without `--diff` too, but a large check must not wait for them all."""


@click.command()
@click.argument("paths", nargs=-1, metavar="PATH...")
@click.option("--sensitive", metavar="A,B", help="The attributes to look for, in place of the usual ones.")
@click.option("--columns", metavar="A,B,C", help="The columns of the tables that the code reads, in order.")
@click.option("--data", metavar="FILE", help="A table whose header gives those columns.")
@click.option("--proxies/--no-proxies", default=None, help="Warn of proxies. On with --data.")
@click.option("--format", "output", type=click.Choice(["text", "concise", "json", "sarif"]), default="text")
@click.option(
    "--fail-on", metavar="A,B", help="What exits 1: findings, undetermined, any, never or rule ids."
)
@click.option("--fix", is_flag=True, help="Take the attributes out of the models' inputs, in the files.")
@click.option("--diff", is_flag=True, help="Show what --fix would change, and write nothing.")
@click.option("--baseline", metavar="FILE", help="Findings that are accepted, so that only new ones fail.")
@click.option("--update-baseline", is_flag=True, help="Write the present findings to the baseline.")
@click.option("--list-exemptions", is_flag=True, help="List the waivers, the baseline and the allowances.")
@click.option("--config", metavar="FILE", help="By default the nearest pyproject.toml with [tool.codebias].")
@click.option("--force-exclude", is_flag=True, help="Apply the setting `exclude` to named files too.")
@click.option("--with-importers", is_flag=True, help="Also check the code that uses the named Python files.")
@click.option("--stdin-filename", metavar="NAME", default="<stdin>", help="Where standard input belongs.")
@click.option("--jobs", type=click.IntRange(min=1), help="Processes. By default one for each core.")
def check(
    paths: tuple[str, ...], output: str, list_exemptions: bool, fix: bool, diff: bool, **options: Any
) -> None:
    """Find sensitive attributes that reach a model or a decision in your own code.

    PATH is a script, a notebook, a folder, or - for standard input; by default the working folder.
    A config file stands for the code that reads it.
    """
    if (fix or diff) and (options["update_baseline"] or list_exemptions):
        raise click.UsageError("--fix and --diff go with neither --update-baseline nor --list-exemptions.")
    from codebias.linter.workers import collect_seldom

    collect_seldom()
    from codebias.linter import api, text
    from codebias.linter.fixing.results import Effort
    from codebias.linter.sources import MAX_NOTEBOOK_BYTES

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A pipe on Windows can't take every character.
    stdin = sys.stdin.buffer.read(MAX_NOTEBOOK_BYTES + 1) if "-" in paths else None
    files = [path for path in paths or ["."] if path != "-"]
    options |= {"stdin": stdin, "progress": True}
    is_for_people = output in ("text", "concise")
    if diff:
        report = api.check(files, edits=Effort(), **options)
        if is_for_people:
            _show_diff(report)
        else:
            _show(report, output)
    elif fix:
        from codebias.linter.fixing import applying

        report = applying.fix(files, **options)
        # As with a formatter, code that was piped in comes out again.
        is_filter = stdin is not None and is_for_people
        if is_filter:
            click.echo(report.rewrites[0].after if report.rewrites else stdin, nl=False)
        _show(report, output, err=is_filter)
        if is_for_people and (report.fixed or report.findings):
            click.echo(text.fixes_as_text(report, with_reasons=output == "concise"), err=is_filter)
    else:
        edits = None if is_for_people else Effort(_FILES_WITH_UNASKED_EDITS, _SECONDS_FOR_UNASKED_EDITS)
        report = api.check(files, edits=edits, **options)
        if list_exemptions and is_for_people:
            click.echo(text.exemptions_as_text(report))
        else:
            _show(report, output)
    if not report.files:
        click.echo("Warning: found no script or notebook to check.", err=True)
    sys.exit(int(report.failed and not list_exemptions))


def _show(report: "Report", output: str, *, err: bool = False) -> None:
    from codebias.linter import text

    if output == "sarif":
        from codebias.linter.sarif import as_sarif

        click.echo(json.dumps(as_sarif(report)))
    elif output == "json":
        click.echo(json.dumps(report.to_json()))
    elif output == "concise":
        click.echo(text.as_concise(report), nl=bool(report.results), err=err)
        click.echo(text.summary_as_text(report), err=True)
    else:
        click.echo(text.as_text(report), err=err)


def _show_diff(report: "Report") -> None:
    from codebias.linter import text
    from codebias.linter.fixing.diffs import as_patch, as_readable

    click.echo(as_readable(report.rewrites) if sys.stdout.isatty() else as_patch(report.rewrites), nl=False)
    click.echo(text.summary_as_text(report), err=True)
    if report.findings:
        click.echo(text.fixes_as_text(report, with_reasons=True), err=True)
