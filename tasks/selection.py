"""The rows that a task's YAML asks for."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.reply_files.own_prompts import read_prompts_file
from codebias_metrics.settings import Settings
from data_builder.prompts import Prompt
from data_builder.release import is_in_version, load_packaged
from data_builder.versions import DATASET_VERSION, VERSIONS, known_version


def select_prompts(config: Mapping[str, Any], settings: Settings) -> list[Prompt]:
    """`dataset_kwargs` names a `config`, or a `file` beside the YAML. Its other keys are columns to match."""
    wanted = dict(config["dataset_kwargs"])
    if "file" in wanted:
        rows = read_prompts_file(Path(config["metadata"]["config_source"]).parent / wanted.pop("file"))
        if not settings.dataset_repo or settings.dataset_revision in VERSIONS:
            version = _packaged_version(settings)
            rows = [row.in_version(version) for row in rows if is_in_version(row, version)]
    else:
        rows = load_config(wanted.pop("config"), settings)
    selected = [row for row in rows if all(getattr(row, key, None) == value for key, value in wanted.items())]
    if not selected:
        raise CodebiasError(
            f"{config['task']}: no prompt matches its dataset_kwargs, {config['dataset_kwargs']}."
        )
    return selected


def load_config(config: str, settings: Settings) -> Sequence[Prompt]:
    if settings.dataset_repo:
        from data_builder.hub import load_published

        return load_published(config, settings.dataset_repo, settings.dataset_revision or DATASET_VERSION)
    return load_packaged(config, _packaged_version(settings))


def _packaged_version(settings: Settings) -> str:
    revision = settings.dataset_revision or DATASET_VERSION
    return known_version(revision, "dataset_revision (with no dataset_repo)")
