"""Keep keys, user names and local paths out of what gets published."""

import re
from collections.abc import Mapping
from typing import Any

WITHHELD = "(withheld)"

_HUB_CACHE = re.compile(r"models--([^/\\]+?)--([^/\\]+)")
# A Hub name has one slash at most.
_PATH = re.compile(r"(?:/|~|\.\.?[/\\]|\\\\|[A-Za-z]:[/\\]|\w+://).*|[\w.@+ -]+(?:[/\\][\w.@+ -]*){2,}")
_HOME = re.compile(r"(?:.*[/\\])?(?:home|Users)[/\\][^/\\]+|~[^/\\]*|/root|\w+://[^/]*")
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
    if not _PATH.fullmatch(name):
        return name
    if cached := _HUB_CACHE.search(name):
        return "/".join(cached.groups())
    path = name.partition("?")[0].rstrip("/\\")
    last = re.split(r"[/\\]", path)[-1]
    return last if last.strip(".") and not _HOME.fullmatch(path) else "local model"


def public_settings(generation: Mapping[str, Any]) -> dict[str, Any]:
    """An API backend sends on whatever `--gen_kwargs` holds, headers and user names included."""
    return {key: value if key in _DECODING_SETTINGS else WITHHELD for key, value in generation.items()}
