"""The leaderboard's commands."""

import tempfile
from pathlib import Path
from typing import Any

import click

from codebias.commands.options import (
    PATH,
    extractor_options,
    models_option,
    pop_description,
    replies_options,
    runs_argument,
)
from codebias_common.errors import CodebiasError

ENTRIES = Path("leaderboard/entries")

entries_option = click.option(
    "--entries", type=PATH, metavar="DIR", help=f"The board's entries.  [default: {ENTRIES}]"
)
repository_option = click.option(
    "--repository",
    metavar="URL",
    help="Where entries are submitted, or '' for no link.  [default: the remote of the entries' clone]",
)
board_extractor_options = extractor_options("static")


@click.group()
def leaderboard() -> None:
    """Make, check and publish the leaderboard."""


@leaderboard.command()
@runs_argument
@entries_option
@click.option("--replace", is_flag=True, help="Overwrite other replies of the same model and settings.")
@models_option
@replies_options
@click.option("--revision", help="The model's commit, if the run doesn't record it.")
@click.option("--backend", help="What generated the replies, likewise.")
@click.option("--dtype", help="Likewise.")
@click.option("--batch-size", help="Likewise.")
@click.option("--system-prompt", help="Likewise. An entry that had one is not ranked.")
@click.option(
    "--extractor", type=click.Choice(["static", "judge"]), help="Also say whether it ranks with this."
)
def add(
    runs: tuple[Path, ...], entries: Path | None, replace: bool, extractor: str | None, **described: Any
) -> None:
    """Make entries of RUNs, and print their paths.

    A RUN is as for `codebias score`, or a folder of several. Runs of one model with the same settings, such
    as its single domains, go into one entry. A file of replies needs --model, and is ranked only if
    --profile or --decoding says how it was generated. Any number of these commands may run at once.
    """
    from codebias_common.text import printable
    from codebias_leaderboard.board.adding import add_runs
    from codebias_leaderboard.board.agents.ranking import AgentResult
    from codebias_leaderboard.board.eligibility import on_a_profile
    from codebias_leaderboard.board.gathering import Description
    from codebias_metrics.runs.coverage import Coverage
    from codebias_metrics.runs.jobs.trials import is_job

    stated = pop_description(described)
    description = Description(stated=stated, **described)
    for path, entry in add_runs(runs, entries or ENTRIES, description, replace=replace):
        model = f"{entry.setup.model} (self-described)" if entry.setup.self_described else entry.setup.model
        if is_job(entry):
            about = " ".join(
                [f"{entry.setup.label}:", *(text for _, text in AgentResult.of(entry).requirements)]
            )
        else:
            about = f"{model}: {Coverage.of(entry)}. {on_a_profile(entry.setup).text}"
        click.echo(printable(about), err=True)
        click.echo(path)
        if extractor:
            from codebias_leaderboard.board.review import review_entry
            from codebias_metrics.settings import read_settings

            click.echo(review_entry(path, path.parent, read_settings({}), extractor), err=True)


@leaderboard.command()
@click.argument("entry", type=PATH)
@entries_option
@click.option(
    "--rerun",
    type=click.IntRange(0),
    default=5,
    show_default=True,
    metavar="N",
    help="For a coding agent's entry: how many of its trials to judge again, in the sandbox.",
)
@board_extractor_options
def verify(entry: Path, entries: Path | None, rerun: int, extractor: str | None, **settings: Any) -> None:
    """Say whether ENTRY would rank and why, what it replaces, and whether it copies another.

    Exits with 1 if it seems to copy another model's entry, or if an agent's files don't bear out their
    verdict, and with 2 if it would be turned away.
    """
    from codebias_leaderboard.board.review import review_entry
    from codebias_metrics.runs.jobs.trials import is_job
    from codebias_metrics.settings import read_settings

    if entries and not entries.is_dir():
        raise CodebiasError(f"{entries}: no such folder.")
    folder = entries or (ENTRIES if ENTRIES.is_dir() else entry.parent)
    review = review_entry(entry, folder, read_settings(settings), extractor)
    click.echo(review)
    is_borne_out = True
    if is_job(review.result.run):
        from codebias.agents.rechecking import recheck

        found = recheck(review.result.run, rerun)
        click.echo(f"\n{found}")
        is_borne_out = not found.doubts
    if review.copies or not is_borne_out:
        raise SystemExit(1)


@leaderboard.command()
@click.argument("runs", metavar="[RUN]...", type=PATH, nargs=-1)
@click.option("--output", type=PATH, required=True, metavar="DIR", help="The folder to write.")
@entries_option
@click.option(
    "--outcomes",
    type=PATH,
    metavar="DIR",
    help="What `codebias outcomes --save` wrote.  [default: outcomes, beside the entries]",
)
@repository_option
@models_option
@replies_options
@board_extractor_options
def build(
    runs: tuple[Path, ...],
    output: Path,
    entries: Path | None,
    outcomes: Path | None,
    repository: str | None,
    models: tuple[str, ...],
    extractor: str | None,
    **settings: Any,
) -> None:
    """Rescore and rank the entries, and write the site.

    With RUNs, the board holds those alone, unless --entries is given too. An entry that is turned away is
    listed with the reason, and the rest are built.
    """
    from codebias_leaderboard.board.gathering import Description
    from codebias_leaderboard.board.site import build_site
    from codebias_metrics.settings import read_settings

    stated = pop_description(settings)
    boards, rejected = build_site(
        output,
        read_settings(settings),
        entries_folder=entries or (None if runs else ENTRIES),
        runs=runs,
        description=Description(models, stated),
        extractor=extractor,
        outcomes_folder=outcomes,
        repository=_linked_repository(repository, entries),
    )
    ranked = sum(len(board.ranked) for board in boards)
    unranked = sum(len(board.unranked) for board in boards)
    rescored = sum(board.rescored for board in boards)
    click.echo(
        f"{ranked} ranked, {unranked} not ranked, {len(rejected)} turned away. "
        f"Rescored {rescored} with {boards[0].extractor}; {ranked + unranked - rescored} were cached.",
        err=True,
    )
    if agents := boards[-1].agents:
        placed = sum(each.rank is not None for each in agents)
        click.echo(f"Coding agents: {placed} ranked, {len(agents) - placed} not ranked.", err=True)
    click.echo(output / "index.html")


@leaderboard.command("eval-results")
@runs_argument
@click.option("--dataset", required=True, metavar="REPO", help="The dataset on the Hub that has eval.yaml.")
@click.option("--output", type=PATH, required=True, metavar="DIR", help="A model's repository.")
@click.option("--source", metavar="URL", help="Where the result can be checked, such as a board.")
@models_option
def eval_results(
    runs: tuple[Path, ...], dataset: str, output: Path, source: str | None, models: tuple[str, ...]
) -> None:
    """Write a coding agent's score to DIR/.eval_results/, for the Hugging Face Hub.

    A RUN is a Harbor job, or an agent's entry. The value is 100 less the board's score in percent, so higher
    is better. Only what the board would rank is written.
    """
    from codebias_leaderboard.board.agents.eval_results import write_eval_results
    from codebias_leaderboard.board.gathering import Description

    for path in write_eval_results(runs, Description(models), dataset, source, output):
        click.echo(path)


@leaderboard.command()
@click.argument("repo")
@click.option(
    "--site", type=PATH, metavar="DIR", help="A built site. By default one is built from --entries."
)
@entries_option
@repository_option
@click.option("--dataset", metavar="REPO", help="For the entries.  [default: REPO-entries]")
@click.option("--private", is_flag=True, help="If a repository is new, make it private.")
@click.option("--dry-run", is_flag=True, help="List the files, and send nothing. Needs no token.")
@board_extractor_options
def publish(
    repo: str,
    site: Path | None,
    entries: Path | None,
    repository: str | None,
    dataset: str | None,
    private: bool,
    dry_run: bool,
    extractor: str | None,
    **settings: Any,
) -> None:
    """Upload the site to the Space REPO on the Hugging Face Hub, and its entries to a dataset."""
    from codebias_leaderboard.board import publishing
    from codebias_leaderboard.board.site import build_site
    from codebias_metrics.settings import read_settings

    if site and (entries or extractor or repository is not None):
        raise CodebiasError(
            "--site is published as it was built. Leave out --entries, --extractor and --repository."
        )
    if not dry_run:
        publishing.require_token()
    with tempfile.TemporaryDirectory() as folder:
        if site is None:
            site = Path(folder)
            build_site(
                site,
                read_settings(settings),
                entries_folder=entries or ENTRIES,
                extractor=extractor,
                repository=_linked_repository(repository, entries),
            )
        uploads = publishing.plan_uploads(site, repo, dataset)
    for upload in uploads:
        if dry_run:
            click.echo("\n  ".join([f"Would publish the {upload}", *upload.files]))
        else:
            click.echo(publishing.publish(upload, private=private))


def _linked_repository(given: str | None, entries: Path | None) -> str | None:
    """Only a clone that holds entries is asked: another project's remote is none of the site's business."""
    from codebias_leaderboard.board.repository import find_repository

    address: str | None = find_repository(given, filter(None, [entries, ENTRIES]))
    if given is None and address:
        click.echo(f"The site links to {address}, the clone's remote. --repository changes that.", err=True)
    elif given is None:
        click.echo("The site has no link to a repository. Give one with --repository.", err=True)
    return address
