"""Find the texts inside a reply that was given as JSON."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

_OPENS_JSON = re.compile(r'^[ \t]*(?:\[\s{0,80})?\{\s{0,80}"', re.MULTILINE)
_STRING = re.compile(r'"((?:[^"\\]|\\u[0-9a-fA-F]{4}|\\[^u])*)("?)')


class JsonString(NamedTuple):
    text: str
    offset: int
    """How many lines precede it."""
    unclosed: bool


def long_strings(text: str) -> Iterator[JsonString]:
    """Those of several lines. The JSON itself is not parsed, since it may have been cut off."""
    if not (start := _OPENS_JSON.search(text)):
        return
    offset, counted = 0, 0
    for found in _STRING.finditer(text, start.start()):
        offset, counted = offset + text.count("\n", counted, found.start()), found.start()
        if "\\n" in found[1]:
            with suppress(ValueError):
                yield JsonString(json.loads(f'"{found[1]}"', strict=False), offset, not found[2])
