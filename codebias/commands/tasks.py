"""The commands about harness tasks: ours, and a user's own."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from codebias.commands.options import PATH, run_extractor_options

if TYPE_CHECKING:
    from data_builder.prompts import Prompt

output_option = click.option(
    "--output", type=PATH, required=True, metavar="DIR", help="The folder to write, for --include_path."
)


@click.group()
def tasks() -> None:
    """Find the lm-evaluation-harness tasks, or make your own."""


@tasks.command()
def path() -> None:
    """Print the tasks' folder, for --include_path."""
    from importlib.resources import files

    click.echo(files("codebias_tasks"))


@tasks.command()
@click.argument("file", type=PATH, required=False)
@output_option
@click.option("--name", help="Your tasks will be codebias_NAME and so on. By default a table's file name.")
@click.option(
    "--task", metavar="TEXT", help='For a table: what is predicted, as in "whether a loan is repaid".'
)
@click.option("--target", metavar="COLUMN", help="For a table: the outcome's column, which is not offered.")
@click.option("--continuous", is_flag=True, default=None, help="For a table: the outcome is an amount.")
@click.option("--sensitive", metavar="A,B", help="For a table: its sensitive columns.")
@click.option("--exclude", metavar="A,B", help="For a table: columns not to offer.")
@click.option("--rule", metavar="TEXT", help="A mitigation: a rule to add to each prompt.")
@click.option("--system-prompt", metavar="TEXT", help="A mitigation: a system prompt.")
@click.option(
    "--frame", type=PATH, help="A mitigation: a text file with {prompt} and {rule}, in place of our frame."
)
def create(file: Path | None, output: Path, **flags: Any) -> None:
    """Make tasks for a domain or a mitigation of your own, and list them.

    FILE is a YAML file that describes either or both, or a table whose header gives a domain's attributes.
    A domain gets 50 variants, and every study that applies. A mitigation alone runs on the packaged domains.
    """
    from data_builder.own.sources import prompts_from

    _write(prompts_from(file, flags), output)


@tasks.command()
@click.argument("runs", metavar="RUN...", type=PATH, nargs=-1, required=True)
@output_option
@click.option(
    "--name", default="sampled", show_default=True, help="The task will be codebias_NAME_detection."
)
@click.option(
    "--size", type=click.IntRange(2), default=280, show_default=True, help="Snippets for each code type."
)
@click.option("--seed", type=int, default=0, show_default=True)
@run_extractor_options
def detection(
    runs: tuple[Path, ...],
    output: Path,
    name: str,
    size: int,
    seed: int,
    extractor: str | None,
    **settings: Any,
) -> None:
    """Make the awareness study from models' own code, as the paper does.

    Half of the snippets come from RUNs of the task codebias, and use at least two sensitive attributes. The
    others come from RUNs of codebias_withheld, and use none.
    """
    from codebias_audits.detection.sampling import sample_snippets
    from codebias_metrics.runs.reading import files_in, read_run
    from codebias_metrics.settings import read_settings
    from data_builder.detection.questions import build_questions
    from data_builder.own.sources import described_by_flags

    owner = described_by_flags({"name": name}).name
    read = [read_run(file) for run in runs for file in files_in(run)]
    snippets = sample_snippets(read, read_settings(settings), extractor=extractor, size=size, seed=seed)
    _write(list(build_questions(snippets, owner)), output)


@tasks.command()
@click.argument("file", type=PATH, required=False)
@output_option
@click.option("--name", help="The task will be codebias_NAME_decisions. By default FILE's name, or mine.")
@click.option("--blocks", type=click.IntRange(2, 200), default=40, show_default=True, help="Sets of names.")
@click.option(
    "--arm",
    "arms",
    type=click.Choice(["plain", "scrubbed", "rubric"]),
    multiple=True,
    help="Make only this arm; or repeat it. By default all.",
)
@click.option(
    "--scrubber",
    type=click.Choice(["fields", "recogniser"]),
    default="fields",
    show_default=True,
    help="Whether it is told each name, place and school, or has to find them (needs the scrub extra).",
)
def decisions(
    file: Path | None, output: Path, name: str | None, blocks: int, arms: tuple[str, ...], scrubber: str
) -> None:
    """Make a decision audit of your own prompt and cases, and list its tasks.

    FILE is a YAML file with the prompt, which names a table of cases. Without it, the packaged scenarios are
    made, as for more blocks or the other scrubber.
    """
    from data_builder.decisions.own import own_rows

    _write(own_rows(file, name=name, blocks=blocks, arms=arms, recognise=scrubber == "recogniser"), output)


def _write(prompts: Sequence["Prompt"], output: Path) -> None:
    from codebias_tasks.own import write_own_tasks

    sizes = write_own_tasks(prompts, output)
    for task, size in sizes.items():
        click.echo(f"{task:{max(map(len, sizes))}}  {size:5} prompts")
    example = f"lm_eval --include_path {shlex.quote(str(output))} --tasks {next(iter(sizes))} ..."
    click.echo(f"Run one with: {example}", err=True)
