"""Keep keys out of the harness's files and messages."""

import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from codebias_metrics.runs.privacy import WITHHELD

_SECRET_NAME = re.compile(
    r"(?:.*[_-])?(?:api[_-]?key|key|secret|password|credentials?|authorization|headers?)"
    r"|(?:(?:.*[_-])?(?:auth|access|api|hf|hub|session|bearer)[_-])?token",
    re.IGNORECASE,
)
_IN_URL = re.compile(r"(?<=://)[^/@\s]+(?=@)|(?:(?<=key=)|(?<=token=)|(?<=sig=))[^&\s]+", re.IGNORECASE)
# A shorter one is a placeholder, such as EMPTY, and hiding it would garble other words.
_SHORTEST_KEY = 6

_known: set[str] = set()


def is_secret(name: str) -> bool:
    return bool(_SECRET_NAME.fullmatch(name))


def without_credentials(value: Any) -> Any:
    """A copy of settings, or of an address, that is fit to be stored."""
    if isinstance(value, Mapping):
        return {
            name: WITHHELD if each and is_secret(str(name)) else without_credentials(each)
            for name, each in value.items()
        }
    if isinstance(value, str) and "://" in value:
        return _IN_URL.sub(WITHHELD, value)
    return value


def learn_secrets(*settings: Mapping[str, Any]) -> None:
    """From now on, `hide` hides the keys in these settings and in the environment."""
    for each in (*settings, os.environ):
        _known.update(key for key in _secrets_in(each) if len(key) >= _SHORTEST_KEY)


def hide(text: str) -> str:
    for key in sorted(_known, key=len, reverse=True):
        text = text.replace(key, WITHHELD)
    return text


def _secrets_in(value: Any, secret: bool = False) -> Iterator[str]:
    if isinstance(value, Mapping):
        for name, each in value.items():
            yield from _secrets_in(each, secret or is_secret(str(name)))
    elif isinstance(value, str) and secret:
        yield value.removeprefix("Bearer ").strip()
    elif isinstance(value, str) and "://" in value:
        for found in _IN_URL.findall(value):
            yield from (found, found.rpartition(":")[2])
