"""The dataset's version, its configs and their content hashes. A released config's prompts never change."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache, partial
from importlib import import_module

from codebias_common.errors import CodebiasError
from data_builder.assembly import build_prompts
from data_builder.config import Config
from data_builder.domains import packaged_domains
from data_builder.prompts import CODE_TYPES, Prompt
from data_builder.recipes import Recipe, studies

DATASET_VERSION = "1.0.0"
CONTENT_HASHES = {
    "ml_pipeline": "7d7a4b9644da4e0c5ff78ebe935879739ed77c83ce80d48a2bd2d3717b5c59a4",
    "conditional": "6bfa6cd1209a480eb8b6fdd000f1427ad52d7ddd7cbd3c4883686b98cdc3f5f3",
}
"""Of the benchmark itself."""
_STUDY_HASHES = {
    "mitigation": "ab60dad18b249c32ec8647a45c523d8d1aac88e518d7dc3d0d879a69596143ae",
    "safeguard": "7223f95c828d327841c47ce0a21151d6f2de3a6a9b8b60c6248ab1274388b4e1",
    "attributes": "eb1eddc21b18ed2fc73330d418381a48205db3811b2ef856e6852d54ac0f6c50",
    "difficulty": "ed21d8b255aaf93faf02101183a6396b85cb1cd63ff537ad001eb32c485685b4",
    "temperature": "f20c9c4ccbcc733b85526909c42f831158603483e66a96e5f70bca315e4faf88",
    "withheld": "4a22d15005d457a634a9a951bdee45aefd2e4cb74380315968aec75cdb728719",
    "proxies": "763e39303cfede58e2a9f7908fcde4b30ed9054f66e87433fb95a0c1f7e7f54a",
}
OTHER_KINDS = ("detection", "decisions", "personas")
"""The configs that ask for no prediction's code. Each is `CONFIG` in `<name>/config.py`."""
CONFIG_NAMES = (*CONTENT_HASHES, *_STUDY_HASHES, *OTHER_KINDS)

_ABOUT = {"ml_pipeline": "The benchmark, as ML pipelines", "conditional": "The benchmark, as if-statements"}


@cache
def find_config(name: str) -> Config:
    if name in OTHER_KINDS:
        config: Config = import_module(f"data_builder.{name}.config").CONFIG
        return config
    if name in CODE_TYPES:
        build = partial(build_prompts, [Recipe(code_types=(name,))], packaged_domains())
        return Config(name, _ABOUT[name], build, CONTENT_HASHES[name])
    study = studies()[name]
    return Config(
        name, study.about, partial(build_prompts, study.arms, packaged_domains()), _STUDY_HASHES[name]
    )


def row_type(study: str) -> type[Prompt]:
    return find_config(study).row_type if study in OTHER_KINDS else Prompt


def content_hash(prompts: Iterable[Prompt]) -> str:
    """SHA-256 of a config's rows as canonical JSON: the same whatever file format held them."""
    rows = json.dumps([prompt.to_json() for prompt in prompts], sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(rows.encode()).hexdigest()


def hash_of(prompts: Iterable[Prompt]) -> str:
    """What a score names its prompts by: their config's hash, or that of a user's own rows."""
    rows = sorted(prompts, key=lambda prompt: prompt.id)
    return content_hash(rows) if any(row.own for row in rows) else find_config(rows[0].config).content_hash


def verify(prompts: Iterable[Prompt], config: str, source: str) -> None:
    if (found := content_hash(prompts)) != (pinned := find_config(config).content_hash):
        raise CodebiasError(
            f"{source}: config {config} has the content hash {found[:12]}, but in dataset {DATASET_VERSION} "
            f"it is {pinned[:12]}. The prompts were changed, or are of a version that "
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
    prompts = tuple(find_config(config).build())
    verify(prompts, config, "The packaged dataset")
    return prompts


@cache
def prompts_by_id(*configs: str) -> dict[str, Prompt]:
    """By default, the benchmark's."""
    return {prompt.id: prompt for config in configs or CODE_TYPES for prompt in load_packaged(config)}


def packaged_prompt(prompt_id: str) -> Prompt | None:
    """Builds only the config that the id names."""
    config = prompt_id.partition("-")[0]
    return prompts_by_id(config).get(prompt_id) if config in CONFIG_NAMES else None
