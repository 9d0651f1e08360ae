"""Each piece of slow work is kept as soon as it is done, so that an interrupted run resumes."""

import gzip
import hashlib
import json
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.files import read_compressed_json_lines, write_atomically
from codebias_common.formats import Format

CACHE_FORMAT = Format("codebias-outcomes-cache", 1)


@cache
def libraries() -> dict[str, str]:
    return {name: version(name) for name in ("numpy", "pandas", "scikit-learn", "fairlearn")}


def digest(*inputs: Any) -> str:
    """Of JSON data, and of the libraries, whose versions can move a result."""
    return hashlib.sha256(json.dumps([libraries(), *inputs]).encode()).hexdigest()


class Cache:
    def __init__(self, cache_dir: Path, kind: str) -> None:
        self.folder = cache_dir / "outcomes" / kind

    def load(self, key: str) -> dict[str, Any] | None:
        """None if it is not there, or is damaged."""
        path = self._path(key)
        try:
            [(_, record)] = read_compressed_json_lines(path)
            CACHE_FORMAT.check(record, path)
        except (CodebiasError, ValueError):
            return None
        return record

    def save(self, key: str, record: dict[str, Any]) -> None:
        text = json.dumps({**CACHE_FORMAT.stamp(), **record})
        write_atomically(self._path(key), gzip.compress(text.encode(), compresslevel=3))

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.json.gz"
