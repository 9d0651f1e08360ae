"""Keep keys, user names and local paths out of what gets published."""

import math
import re
from collections.abc import Mapping
from typing import Any

WITHHELD = "(withheld)"
MAX_REASON_CHARACTERS = 500

_HUB_CACHE = re.compile(r"models--([^/\\]+?)--([^/\\]+)")
# A Hub name has one slash at most.
_PATH = re.compile(r"(?s:(?:[/~$%]|\.\.?[/\\]|\\\\|[A-Za-z]:[/\\]|\w+://).*)|[^<>/\\]*(?:[/\\][^<>/\\]*){2,}")
_HOME = re.compile(r"(?:.*[/\\])?(?:home|Users|users|scratch)[/\\][^/\\]+|~[^/\\]*|/root|\w+://[^/]*")
_PRIVATE_IN_ERROR = re.compile(
    r"""
    \w+://\S+                                   # an address
    | host=\S+ | \b(?:\d{1,3}\.){3}\d{1,3}\b\S* # a host
    | \b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b\S*     # a host's name, or a file's
    | [\w.+-]+@\S+                              # a person
    | [\w.~:-]*(?:[/\\][\w.-]+){2,} | projects/[\w-]+
    | \b(?:sk|org|proj|user|wrkspc|hf)[-_](?=[\w*-]*[A-Z\d*])[\w*-]+ # a key or an account
    | \b(?=[\w-]*\d)[\w-]{20,} | \b\d{10,}
    """,
    re.VERBOSE,
)
_DECODING_SETTINGS = frozenset(
    {
        *("until", "stop", "max_gen_toks", "max_tokens", "max_new_tokens", "max_completion_tokens"),
        *("min_tokens", "min_new_tokens", "do_sample", "temperature", "top_p", "top_k", "min_p", "typical_p"),
        *("repetition_penalty", "presence_penalty", "frequency_penalty", "length_penalty", "num_beams"),
        *("no_repeat_ngram_size", "reasoning_effort", "seed", "cache_implementation"),
    }
)


def public_name(name: str) -> str:
    """A model's name as it is, or of a path only the part that names the model."""
    if not (re.search(r"[/\\~]", name) and _PATH.fullmatch(name)):
        return name
    if cached := _HUB_CACHE.search(name):
        return "/".join(cached.groups())
    path = name.partition("?")[0].rstrip("/\\")
    last = re.split(r"[/\\]", path)[-1]
    return last if last.strip(". ") and not _HOME.fullmatch(path) else "local model"


def public_reason(reason: str) -> str:
    """A provider's or a judge's error, without the addresses, paths, keys and accounts that it may quote."""
    return _PRIVATE_IN_ERROR.sub(WITHHELD, reason[:MAX_REASON_CHARACTERS])[:MAX_REASON_CHARACTERS]


def public_settings(generation: Mapping[str, Any]) -> dict[str, Any]:
    """An API backend sends on whatever `--gen_kwargs` holds, headers and user names included."""
    return {
        key: value if key in _DECODING_SETTINGS and _is_plain(value) else WITHHELD
        for key, value in generation.items()
    }


def public_template_arguments(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Switches and numbers. A text could be anything, and puts the run off its profile in any case."""
    return {name: value if is_switch(value) else WITHHELD for name, value in arguments.items()}


def is_switch(value: Any) -> bool:
    return isinstance(value, int | float | None) and _is_plain(value)


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return all(isinstance(each, str) for each in value)
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, str | int | None)
