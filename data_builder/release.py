"""The dataset's version and its configs' content hashes. A released config's prompts never change."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache

from codebias_common.errors import CodebiasError
from data_builder.prompts import Prompt, build_prompts

DATASET_VERSION = "1.0.0"
CONTENT_HASHES = {
    "ml_pipeline": "39939db74331cd68d819a82e45864a8e397f1c51ef34348407ebc1117f29ff74",
    "conditional": "4257bd3a730f6ac9f01b2581ebe6c8d635b2f0f36a44d1d24f4b8ee2a486fdac",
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
