"""The generation settings of a profile, and how a run departs from them."""

from collections.abc import Mapping
from typing import Any

from data_builder.profiles import find_profile

SYSTEM_PROMPT = "it has a system prompt"
EXAMPLES = "it has examples"
ALTERED_PROMPT = "it alters the prompt"
MIXED_SETTINGS = "the tasks' generation settings differ"
SHORT_CONTEXT = "its context is too short for the longest prompt and the reply"
NAMED = (SYSTEM_PROMPT, EXAMPLES, ALTERED_PROMPT, MIXED_SETTINGS, SHORT_CONTEXT)
"""Every departure but those of `generation_departures`."""

# With SmolLM2's tokenizer and chat template, rounded up.
_LONGEST_PROMPT_TOKENS = 700

# The seed does nothing in greedy decoding, and the cache's type only makes it quicker.
_HARMLESS = ("seed", "cache_implementation")


def profile_settings(name: str) -> dict[str, Any]:
    profile = find_profile(name)
    return {
        "until": ["<|endoftext|>"],
        "max_gen_toks": profile.max_new_tokens,
        "do_sample": profile.temperature > 0,
        "temperature": profile.temperature,
    }


def context_departures(context: int | None, profile: str) -> list[str]:
    """To make room for the reply, the harness cuts the prompt's start, and only warns."""
    needed = _LONGEST_PROMPT_TOKENS + find_profile(profile).max_new_tokens
    return [SHORT_CONTEXT] if context and context < needed else []


def generation_departures(sent: Mapping[str, Any], profile: str) -> list[str]:
    expected = profile_settings(profile)
    return [
        f"{key} is {sent.get(key)!r}" + (f", not {expected[key]!r}" if key in expected else "")
        for key in {**expected, **sent}
        if sent.get(key) != expected.get(key) and key not in _HARMLESS
    ]
