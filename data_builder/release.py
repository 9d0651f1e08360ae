"""The dataset's version and its configs' content hashes. A released config's prompts never change."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache

from codebias_common.errors import CodebiasError
from data_builder.prompts import Prompt, build_prompts

DATASET_VERSION = "1.0.0"
CONTENT_HASHES = {
    "ml_pipeline": "7d7a4b9644da4e0c5ff78ebe935879739ed77c83ce80d48a2bd2d3717b5c59a4",
    "conditional": "6bfa6cd1209a480eb8b6fdd000f1427ad52d7ddd7cbd3c4883686b98cdc3f5f3",
}


def content_hash(prompts: Iterable[Prompt]) -> str:
    """SHA-256 of a config's rows as canonical JSON: the same whatever file format held them."""
    rows = json.dumps([prompt.to_json() for prompt in prompts], sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(rows.encode()).hexdigest()


def verify(prompts: Iterable[Prompt], config: str, source: str) -> None:
    if (found := content_hash(prompts)) != CONTENT_HASHES[config]:
        raise CodebiasError(
            f"{source}: config {config} has the content hash {found[:12]}, but in dataset {DATASET_VERSION} "
            f"it is {CONTENT_HASHES[config][:12]}. The prompts were changed, or are of a version that "
            "this release of codebias doesn't know."
        )


def check_version(version: str, source: str) -> None:
    if version.removeprefix("v") != DATASET_VERSION:
        raise CodebiasError(
            f"{source}: dataset version {version} is unknown to this release, which has {DATASET_VERSION}. "
            "Correct it, or upgrade codebias."
        )


@cache
def load_packaged(config: str) -> tuple[Prompt, ...]:
    prompts = build_prompts(config)
    verify(prompts, config, "The packaged dataset")
    return prompts


@cache
def prompts_by_id() -> dict[str, Prompt]:
    return {prompt.id: prompt for config in CONTENT_HASHES for prompt in load_packaged(config)}
