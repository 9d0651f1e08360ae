"""Publish the dataset on the Hugging Face Hub, and load a published revision."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from huggingface_hub import HfApi

from codebias_common.errors import CodebiasError
from data_builder.export import build_dataset
from data_builder.parquet import data_file, read_parquet
from data_builder.prompts import Prompt
from data_builder.release import row_type, verify
from data_builder.versions import DATASET_VERSION, VERSIONS


def push_dataset(repo: str, *, private: bool = False) -> str:
    """Upload the dataset and tag that commit with its version. Return the repository's full name."""
    api = HfApi()
    with hub_errors(repo, "Check the name, the network, and that `hf auth login` has a write token."):
        repo = api.create_repo(repo, repo_type="dataset", private=private, exist_ok=True).repo_id
        if DATASET_VERSION in {tag.name for tag in api.list_repo_refs(repo, repo_type="dataset").tags}:
            raise CodebiasError(
                f"{repo}: already has the tag {DATASET_VERSION}, and a tag is never moved. Nothing was "
                "uploaded. Changed prompts need a new dataset version."
            )
        with tempfile.TemporaryDirectory() as folder:
            build_dataset(Path(folder), repo=repo)
            commit = api.upload_folder(
                repo_id=repo,
                repo_type="dataset",
                folder_path=folder,
                commit_message=f"Release version {DATASET_VERSION}",
            )
        api.create_tag(repo, repo_type="dataset", tag=DATASET_VERSION, revision=commit.oid)
    return repo


@cache
def load_published(config: str, repo: str, revision: str) -> tuple[Prompt, ...]:
    """Download a config, and refuse it unless its content is what this release pins.

    A revision that is no version's tag, such as a branch or a commit, is taken for the latest version.
    """
    version = revision.removeprefix("v")
    if version not in VERSIONS:
        version = DATASET_VERSION
    source = f"{repo}@{revision}"
    with hub_errors(source, "Check dataset_repo and dataset_revision, or unset them for the packaged data."):
        path = HfApi().hf_hub_download(repo, data_file(config), repo_type="dataset", revision=revision)
    prompts = read_parquet(Path(path), source, row_type(config))
    verify(prompts, config, source, version)
    return tuple(prompt.in_version(version) for prompt in prompts)


@contextmanager
def hub_errors(source: str, advice: str) -> Iterator[None]:
    try:
        yield
    except CodebiasError:
        raise
    # The client's transport errors share no base class across its versions.
    except Exception as error:
        cause = " ".join(str(error).split())
        raise CodebiasError(f"{source}: the Hub request failed: {cause} {advice}") from error
