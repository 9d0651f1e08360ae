"""Where the measurements of outcomes are cached, and under which keys."""

from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from codebias_common.cache import DiskCache, T, digest
from codebias_common.formats import Format

CACHE_FORMAT = Format("codebias-outcomes-cache", 1)


@cache
def libraries() -> dict[str, str]:
    return {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "fairlearn")}


def cache_key(*inputs: Any) -> str:
    """Of JSON data, and of the libraries, whose versions can move a result."""
    return digest(libraries(), *inputs)


def outcomes_cache(cache_dir: Path, kind: str, parse: Callable[..., T]) -> DiskCache[T]:
    folder = cache_dir / "outcomes" / kind
    return DiskCache(folder, CACHE_FORMAT, parse, what=f"The measured {kind}", suffix=".json.gz")
