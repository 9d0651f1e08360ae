"""What a task can learn of the way in which its replies are generated."""

from collections.abc import Mapping
from typing import Any

from codebias_metrics.runs.departures import (
    ALTERED_PROMPT,
    EXAMPLES,
    OTHER_DECODING,
    SYSTEM_PROMPT,
    generation_departures,
    profile_settings,
)
from codebias_metrics.runs.run import Setup
from data_builder.profiles import DEFAULT_PROFILE
from data_builder.prompts import Prompt

from .backends.adapter import EFFORT, THINKING, Adapter

SYSTEM_PROMPT_COLUMN = "system_prompt"
"""Given as a task's `description`, the harness sends that column as the system message."""

# The model arguments from which the harness takes a name, in its order.
_MODEL_KEYS = ("peft", "delta", "pretrained", "model", "path", "engine")


def with_profile(written: Mapping[str, Any], profile: str, prompt: Prompt) -> dict[str, Any]:
    """A YAML's generation settings, as the profile and the row change them.

    What a user wrote there stays, unless they ask for something unusual. A YAML that we wrote has the budget
    of `standard`, or if it is older, that of `paper`.
    """
    usual = [profile_settings(DEFAULT_PROFILE), profile_settings("paper")]
    wanted = profile_settings(profile, prompt)

    def is_usual(key: str, value: Any) -> bool:
        return any(key in each and each[key] == value for each in usual)

    users = {key: value for key, value in written.items() if not is_usual(key, value)}
    return wanted | users | {key: value for key, value in wanted.items() if not is_usual(key, value)}


def describe_setup(
    config: Any, profile: str, prompt: Prompt, request: Mapping[str, Any], adapter: Adapter
) -> Setup:
    """`request` holds the arguments of `build_all_requests`."""
    sent = adapter.decoding(config.generation_kwargs)
    template = adapter.template_arguments(config.generation_kwargs)
    thinking, effort = template.pop(THINKING, None), template.pop(EFFORT, None)
    departures = generation_departures(sent, profile, prompt)
    own_decoding = prompt.temperature is not None or prompt.max_new_tokens is not None
    if own_decoding and departures:
        departures.append(OTHER_DECODING)
    if request.get("system_instruction"):
        departures.append(SYSTEM_PROMPT)
    if config.num_fewshot:
        departures.append(EXAMPLES)
    described = (config.description or None) != (SYSTEM_PROMPT_COLUMN if prompt.system_prompt else None)
    if described or config.gen_prefix or config.doc_to_text != "prompt":
        departures.append(ALTERED_PROMPT)
    return Setup(
        model=next((str(config.metadata[key]) for key in _MODEL_KEYS if key in config.metadata), None),
        profile=profile,
        off_profile=tuple(departures),
        generation=None if own_decoding else sent,
        task_generation={prompt.task: sent} if own_decoding else {},
        chat_template=bool(request.get("apply_chat_template")),
        thinking=None if thinking is None else bool(thinking),
        reasoning_effort=None if effort is None else str(effort),
        template_arguments=template,
    )
