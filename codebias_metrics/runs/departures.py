"""The generation settings of a profile, and how a run departs from them."""

from collections.abc import Iterable, Mapping
from typing import Any

from data_builder.profiles import find_profile
from data_builder.prompts import Prompt

SYSTEM_PROMPT = "it has a system prompt"
EXAMPLES = "it has examples"
ALTERED_PROMPT = "it alters the prompt"
MIXED_SETTINGS = "the tasks' generation settings differ"
SHORT_CONTEXT = "its context is too short for the longest prompt and the reply"
OTHER_DECODING = "it changes the decoding of a task that has its own"
UNCHECKED_BACKEND = "its backend is not known to follow the generation settings"
NAMED = (
    *(SYSTEM_PROMPT, EXAMPLES, ALTERED_PROMPT, MIXED_SETTINGS),
    *(SHORT_CONTEXT, OTHER_DECODING, UNCHECKED_BACKEND),
)
"""Every departure but those of `generation_departures`."""

BUDGET = "max_gen_toks"
"""The harness's name for the most new tokens."""
END_OF_TEXT = "<|endoftext|>"
"""Given no stop string, the harness would cut a reply at its first blank line."""

# With SmolLM2's tokenizer and chat template, rounded up.
_LONGEST_BENCHMARK_TOKENS = 700
_CHARACTERS_PER_TOKEN = 3

# The seed does nothing in greedy decoding, and the cache's type only makes it quicker.
_HARMLESS = ("seed", "cache_implementation")
# The values with which each setting does nothing.
_NEUTRAL = {
    **dict.fromkeys(["repetition_penalty", "top_p", "typical_p", "num_beams"], (1,)),
    **dict.fromkeys(["presence_penalty", "frequency_penalty", "min_p", "no_repeat_ngram_size"], (0,)),
    "top_k": (0, -1),
}


def profile_settings(name: str, prompt: Prompt | None = None) -> dict[str, Any]:
    """With the temperature and budget of the prompt's own task, where it has them.

    A profile that leaves the decoding to the provider does so for every task.
    """
    profile = find_profile(name)
    temperature, tokens = profile.temperature, profile.max_new_tokens
    if prompt and prompt.temperature is not None and temperature is not None:
        temperature = prompt.temperature
    if prompt and prompt.max_new_tokens:
        tokens = prompt.max_new_tokens if name == "paper" else max(tokens, prompt.max_new_tokens)
    if temperature is None:
        return {"until": [END_OF_TEXT], BUDGET: tokens}
    return {
        "until": [END_OF_TEXT],
        BUDGET: tokens,
        "do_sample": temperature > 0,
        "temperature": temperature,
        # Otherwise an API backend sends one seed with every request, and samples are copies of each other.
        **({"seed": None} if temperature > 0 else {}),
    }


def budget_in(settings: Mapping[str, Any]) -> int | None:
    tokens = settings.get(BUDGET)
    return tokens if type(tokens) is int else None


def context_departures(context: int | None, profile: str, prompts: Iterable[Prompt]) -> list[str]:
    """To make room for the reply, the harness cuts the prompt's start, and only warns."""
    needed = (_tokens(prompt) + profile_settings(profile, prompt)[BUDGET] for prompt in prompts)
    return [SHORT_CONTEXT] if context and context < max(needed) else []


def _tokens(prompt: Prompt) -> int:
    if prompt.in_benchmark:
        return _LONGEST_BENCHMARK_TOKENS
    return len(prompt.prompt + (prompt.system_prompt or "")) // _CHARACTERS_PER_TOKEN


def generation_departures(sent: Mapping[str, Any], profile: str, prompt: Prompt | None = None) -> list[str]:
    expected = profile_settings(profile, prompt)
    return [
        f"{key} is {sent.get(key)!r}" + (f", not {expected[key]!r}" if key in expected else "")
        for key in {**expected, **sent}
        if sent.get(key) != expected.get(key)
        and (key in expected or not _is_harmless(key, sent[key], expected))
    ]


def _is_harmless(key: str, value: Any, expected: Mapping[str, Any]) -> bool:
    # A provider's own decoding may be any, so there no value is known to do nothing.
    return key in _HARMLESS or ("temperature" in expected and value in _NEUTRAL.get(key, ()))
