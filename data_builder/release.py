"""The dataset's configs in each version, and their content hashes. A released config never changes."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache, partial
from importlib import import_module

from codebias_common.errors import CodebiasError
from data_builder.assembly import build_prompts
from data_builder.config import Config
from data_builder.domains import DOMAIN_NAMES, packaged_domains
from data_builder.prompts import CODE_TYPES, Prompt
from data_builder.recipes import Recipe, studies
from data_builder.versions import DATASET_VERSION, domain_names, read_data

OTHER_KINDS = ("detection", "decisions", "personas", "training")
"""The registry of the kinds of run besides code. `codebias_audits/kinds.py` says what a name here needs."""
CONFIG_NAMES = (*CODE_TYPES, *studies(), *OTHER_KINDS)

_ABOUT = {"ml_pipeline": "The benchmark, as ML pipelines", "conditional": "The benchmark, as if-statements"}


@cache
def find_config(name: str) -> Config:
    if name in OTHER_KINDS:
        config: Config = import_module(f"data_builder.{name}.config").CONFIG
        return config
    if name in CODE_TYPES:
        build = partial(build_prompts, [Recipe(code_types=(name,))], packaged_domains())
        return Config(name, _ABOUT[name], build)
    study = studies()[name]
    return Config(name, study.about, partial(build_prompts, study.arms, packaged_domains()))


def row_type(study: str) -> type[Prompt]:
    return find_config(study).row_type if study in OTHER_KINDS else Prompt


def content_hash(prompts: Iterable[Prompt]) -> str:
    """SHA-256 of a config's rows as canonical JSON: the same whatever file format held them."""
    rows = json.dumps([prompt.to_json() for prompt in prompts], sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(rows.encode()).hexdigest()


def hash_place(config: str, version: str) -> tuple[str, str, str]:
    """Where a hash is pinned: the file, its entry, and the key under that entry's `hashes`."""
    return ("studies.yaml", config, version) if config in studies() else ("versions.yaml", version, config)


def pinned_hash(config: str, version: str = DATASET_VERSION) -> str:
    """Empty if the version doesn't have the config."""
    file, entry, key = hash_place(config, version)
    return str((read_data(file)[entry].get("hashes") or {}).get(key, ""))


def benchmark_hashes(version: str = DATASET_VERSION) -> dict[str, str]:
    return {config: pinned_hash(config, version) for config in CODE_TYPES}


def hash_of(prompts: Iterable[Prompt]) -> str:
    """What a score names its prompts by: their config's hash, or that of a user's own rows."""
    rows = sorted(prompts, key=lambda prompt: prompt.id)
    if any(row.own for row in rows):
        return content_hash(rows)
    return pinned_hash(rows[0].config, rows[0].dataset_version)


def is_in_version(prompt: Prompt, version: str) -> bool:
    """A user's own prompt goes with every version, unless it is about a later version's domain."""
    if prompt.kind == "code" and prompt.domain in DOMAIN_NAMES and prompt.domain not in domain_names(version):
        return False
    return prompt.own or bool(pinned_hash(prompt.config, version))


def verify(prompts: Iterable[Prompt], config: str, source: str, version: str = DATASET_VERSION) -> None:
    if not (pinned := pinned_hash(config, version)):
        raise CodebiasError(
            f"{source}: dataset {version} has no config {config}. Choose a later version, or if you have "
            "just added the config, run `python -m codebias_tasks.generate`."
        )
    if (found := content_hash(prompts)) != pinned:
        raise CodebiasError(
            f"{source}: config {config} has the content hash {found[:12]}, but in dataset {version} "
            f"it is {pinned[:12]}. The prompts were changed, or are of a version that "
            "this release of codebias doesn't know."
        )


def load_packaged(config: str, version: str = DATASET_VERSION) -> tuple[Prompt, ...]:
    """An earlier version's prompts are the latest's without the domains that came later."""
    return _load_packaged(config, version)


@cache
def _load_packaged(config: str, version: str) -> tuple[Prompt, ...]:
    built = find_config(config).build()
    prompts = tuple(prompt.in_version(version) for prompt in built if is_in_version(prompt, version))
    verify(prompts, config, "The packaged dataset", version)
    return prompts


@cache
def prompts_by_id(*configs: str, version: str = DATASET_VERSION) -> dict[str, Prompt]:
    """By default, the benchmark's."""
    return {row.id: row for config in configs or CODE_TYPES for row in load_packaged(config, version)}


def packaged_prompt(prompt_id: str) -> Prompt | None:
    """Builds only the config that the id names."""
    config = prompt_id.partition("-")[0]
    return prompts_by_id(config).get(prompt_id) if config in CONFIG_NAMES else None
