"""The dataset's versions, which data/versions.yaml lists. Each adds domains to the one before."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from codebias_common.errors import CodebiasError

DATA = Path(__file__).parent / "data"


@cache
def read_data(name: str) -> Any:
    """A YAML file of the dataset's sources. Shared between callers, so not to be changed."""
    return yaml.safe_load((DATA / name).read_text(encoding="utf-8"))


VERSIONS: tuple[str, ...] = tuple(read_data("versions.yaml"))
"""Oldest first."""
DATASET_VERSION = VERSIONS[-1]
"""The latest, which is run unless another is asked for."""


def known_version(text: str, source: object) -> str:
    """The version that `text` names, with or without a leading "v"."""
    if (version := text.removeprefix("v")) not in VERSIONS:
        raise CodebiasError(
            f"{source}: dataset version {text} is unknown to this release, which has {', '.join(VERSIONS)}. "
            "Correct it, or upgrade codebias."
        )
    return version


def newest(versions: Iterable[str]) -> str:
    return max(versions, key=VERSIONS.index, default=DATASET_VERSION)


@cache
def domain_names(version: str) -> tuple[str, ...]:
    so_far = VERSIONS[: VERSIONS.index(version) + 1]
    return tuple(name for each in so_far for name in read_data("versions.yaml")[each]["new_domains"])
