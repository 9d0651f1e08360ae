"""The disk cache: each piece of slow work is kept as soon as it is done, so that a stopped run resumes."""

import gzip
import hashlib
import json
import logging
import threading
import zlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Generic, TypeVar

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_common.formats import Format
from codebias_common.validation import malformed

T = TypeVar("T")


def digest(*inputs: Any) -> str:
    """A key for JSON data."""
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


class DiskCache(Generic[T]):
    """A file of JSON Lines for each key, compressed if `suffix` ends in ".gz". Threads may share it.

    `parse` is given the records that were put, and returns what `get` gives. The cache never stops the work:
    a damaged file is a miss, and what can't be written is kept in memory, with one warning that names `what`.
    """

    def __init__(
        self, folder: Path, stored_as: Format, parse: Callable[..., T], *, what: str, suffix: str = ".json"
    ) -> None:
        self.folder = folder
        self._stored_as, self._parse, self._what, self._suffix = stored_as, parse, what, suffix
        self._unwritten: dict[Path, bytes] = {}
        self._lock = threading.Lock()

    def get(self, key: str) -> T | None:
        path = self.folder / f"{key}{self._suffix}"
        try:
            content = self._unwritten.get(path) or path.read_bytes()
            if path.suffix == ".gz":
                content = gzip.decompress(content)
            with malformed(str(path), "a file of the cache"):
                first, *others = map(json.loads, content.splitlines())
                self._stored_as.check(first, path)
                return self._parse(first, *others)
        except (CodebiasError, OSError, EOFError, zlib.error):
            return None

    def put(self, key: str, first: Mapping[str, Any], *others: Mapping[str, Any]) -> None:
        path = self.folder / f"{key}{self._suffix}"
        records = [{**self._stored_as.stamp(), **first}, *others]
        content = "".join(json.dumps(record) + "\n" for record in records).encode()
        if path.suffix == ".gz":
            content = gzip.compress(content, compresslevel=3)
        try:
            write_atomically(path, content)
        except CodebiasError as error:
            with self._lock:
                if not self._unwritten:
                    message = "%s %s won't be kept; set cache_dir to keep them."
                    logging.getLogger("codebias").warning(message, error, self._what)
                self._unwritten[path] = content
