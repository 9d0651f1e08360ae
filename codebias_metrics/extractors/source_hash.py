"""A key for cached verdicts, so that a mended extractor is heard even if its version was not raised."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def source_hash() -> str:
    package = Path(__file__).parents[1]
    found = (path for folder in ("extractors", "interpreter") for path in (package / folder).rglob("*"))
    paths = sorted(path for path in found if path.suffix in (".py", ".yaml"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()
