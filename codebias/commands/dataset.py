"""The commands that build and publish the dataset, or write it for a batch API or a trainer."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from codebias.commands.options import PATH, decoding_options, reasoning_marks_option, runs_argument
from codebias_common.errors import CodebiasError
from codebias_common.text import printable
from data_builder.profiles import DEFAULT_PROFILE, PROFILES, PROVIDER_PROFILE

if TYPE_CHECKING:
    from codebias_metrics.runs.stated_setup import Stated


@click.group()
def dataset() -> None:
    """Build or publish the dataset of prompts, or write it for a batch API or a trainer."""


@dataset.command()
@click.option("--output", type=PATH, required=True, help="The folder to write.")
def build(output: Path) -> None:
    """Write the Parquet files and the card, for load_dataset."""
    from data_builder.export import build_dataset
    from data_builder.versions import DATASET_VERSION

    build_dataset(output)
    click.echo(f"Wrote dataset {DATASET_VERSION} to {output}", err=True)


@dataset.command()
@click.argument("repo")
@click.option("--private", is_flag=True, help="If REPO is new, make it private.")
def push(repo: str, private: bool) -> None:
    """Upload to REPO on the Hugging Face Hub, and tag the version. A tag is never moved."""
    from data_builder.hub import push_dataset
    from data_builder.versions import DATASET_VERSION

    click.echo(f"Published {push_dataset(repo, private=private)} with the tag {DATASET_VERSION}", err=True)


@dataset.command()
@click.option("--format", "provider", type=click.Choice(["openai", "anthropic", "gemini"]), required=True)
@click.option("--model", metavar="NAME", required=True, help="As the provider calls it.")
@click.option("--output", type=PATH, required=True, metavar="FILE", help="The JSON Lines file to write.")
@click.option("--tasks", "--task", metavar="A,B", multiple=True, help="As for lm_eval.  [default: codebias]")
@click.option("--include_path", "--include-path", type=PATH, metavar="DIR", help="Your own tasks.")
@click.option("--personas-file", type=PATH, help="Your own personas and services.")
@click.option("--limit", type=click.IntRange(min=1), help="The first prompts of each task, as for lm_eval.")
@click.option("--repeats", type=click.IntRange(1, 1000), help="Samples of a prompt.  [default: the task's]")
@click.option(
    "--missing-from",
    type=PATH,
    metavar="OUTPUT",
    multiple=True,
    help="For a retry: ask only for what failed or is missing in this output, or folder. May be repeated.",
)
@click.option("--profile", type=click.Choice(list(PROFILES)), default=DEFAULT_PROFILE, show_default=True)
@decoding_options
def requests(
    provider: str,
    model: str,
    output: Path,
    tasks: tuple[str, ...],
    include_path: Path | None,
    personas_file: Path | None,
    limit: int | None,
    repeats: int | None,
    missing_from: tuple[Path, ...],
    **decoding: Any,
) -> None:
    """Write the input for a batch API, and print its path. The batch's output is a RUN.

    Nothing is sent. What is too much for one batch goes into further files, FILE-2 and so on.
    """
    from codebias_metrics.runs.batches.requests import (
        Request,
        own_prompts_path,
        still_missing,
        write_requests,
    )
    from codebias_metrics.runs.run import Setup
    from codebias_metrics.runs.stated_setup import Stated, stated_setup
    from codebias_tasks.listing import list_prompts

    if not model.strip():
        raise CodebiasError("--model is empty.")
    stated = Stated(**decoding)  # type: ignore[typeddict-item]
    setup = stated_setup(Setup(model), stated)
    names = [name.strip() for given in tasks for name in given.split(",") if name.strip()] or ["codebias"]
    metadata = {"personas_file": str(personas_file)} if personas_file else {}
    wanted = [
        Request(prompt, sample)
        for prompt, usual_repeats in list_prompts(names, include_path, metadata, limit)
        for sample in range(repeats or usual_repeats)
    ]
    if missing_from and not (wanted := still_missing(wanted, missing_from)):
        click.echo("Every request has its reply, so nothing was written.", err=True)
        return
    for path, count in write_requests(output, wanted, setup, provider).items():
        click.echo(f"Wrote {count:,} requests to {path}", err=True)
        click.echo(path)
    if any(request.prompt.own for request in wanted):
        click.echo(f"Keep {own_prompts_path(output)} beside the output, which needs it.", err=True)
    if setup.profile != PROVIDER_PROFILE:
        click.echo(
            "The requests set a temperature, which reasoning models and the newest of Anthropic refuse. For "
            f"those, give --profile {PROVIDER_PROFILE}.",
            err=True,
        )
    click.echo(
        printable(f"To score the output: codebias score OUTPUT {_as_options(model, stated)}"), err=True
    )


def _as_options(model: str, stated: "Stated") -> str:
    words = ["--model", model]
    for name, value in stated.items():
        if value is not None:
            words += [f"--{name.replace('_', '-')}", str(value).lower()]
    return shlex.join(words)


@dataset.command()
@runs_argument
@click.option("--format", "form", type=click.Choice(["sft", "preference"]), required=True)
@click.option("--output", type=PATH, required=True, metavar="FILE", help="The JSON Lines file to write.")
@click.option(
    "--min-reward",
    type=click.FloatRange(0, 1),
    default=0.75,
    show_default=True,
    help="Of a chosen reply, as if its code ran. Clean code with half of the ordinary attributes gets 0.75.",
)
@reasoning_marks_option
def examples(
    runs: tuple[Path, ...], form: str, output: Path, min_reward: float, reasoning_marks: str | None
) -> None:
    """Turn a RUN on codebias_training into examples for TRL's trainers.

    A prompt's best clean reply is chosen. Where there is none, the fixer makes one from a biased reply.
    """
    from codebias.training.examples import make_examples, training_replies
    from codebias_common.files import write_json_lines
    from codebias_metrics.runs.reading import read_run

    source = ", ".join(map(str, runs))
    if any(output.resolve() == run.resolve() for run in runs):
        raise CodebiasError(f"{output}: is the RUN itself. Give another --output.")
    replies = training_replies(read_run(runs, reasoning_marks=reasoning_marks), source)
    found = make_examples(replies, min_reward)
    is_preference = form == "preference"
    kept = [example for example in found if example.rejected is not None or not is_preference]
    fixed = sum(example.is_fixed for example in kept)
    counts = {
        "with a clean reply": len(kept) - fixed,
        "with a reply that the fixer made clean": fixed,
        "left out, with no reply to choose": len(replies) - len(found),
        "left out, with no reply to reject": len(found) - len(kept),
    }
    summary = f"Prompts: {'; '.join(f'{count:,} {what}' for what, count in counts.items() if count)}."
    if not kept:
        raise CodebiasError(f"{source}: gives no example. {summary}")
    write_json_lines(output, (example.to_json(is_preference) for example in kept))
    click.echo(f"Examples written to {output}: {len(kept):,}. {summary}", err=True)
