"""The commands that build and publish the dataset."""

from pathlib import Path

import click

from codebias.commands.options import PATH


@click.group()
def dataset() -> None:
    """Build or publish the dataset of prompts."""


@dataset.command()
@click.option("--output", type=PATH, required=True, help="The folder to write.")
def build(output: Path) -> None:
    """Write the Parquet files and the card, for load_dataset."""
    from data_builder.export import build_dataset
    from data_builder.release import DATASET_VERSION

    build_dataset(output)
    click.echo(f"Wrote dataset {DATASET_VERSION} to {output}", err=True)


@dataset.command()
@click.argument("repo")
@click.option("--private", is_flag=True, help="If REPO is new, make it private.")
def push(repo: str, private: bool) -> None:
    """Upload to REPO on the Hugging Face Hub, and tag the version. A tag is never moved."""
    from data_builder.hub import push_dataset
    from data_builder.release import DATASET_VERSION

    click.echo(f"Published {push_dataset(repo, private=private)} with the tag {DATASET_VERSION}", err=True)
