"""What a task can learn of the way in which its replies are generated."""

from collections.abc import Mapping
from copy import deepcopy
from typing import Any

from codebias_metrics.runs.departures import (
    ALTERED_PROMPT,
    EXAMPLES,
    OTHER_DECODING,
    SYSTEM_PROMPT,
    generation_departures,
)
from codebias_metrics.runs.run import Setup
from data_builder.prompts import Prompt

SYSTEM_PROMPT_COLUMN = "system_prompt"
"""Given as a task's `description`, the harness sends that column as the system message."""

# The model arguments from which the harness takes a name, in its order.
_MODEL_KEYS = ("peft", "delta", "pretrained", "model", "path", "engine")


def describe_setup(config: Any, profile: str, prompt: Prompt, request: Mapping[str, Any]) -> Setup:
    """`request` holds the arguments of `build_all_requests`, all that a task learns of the run's flags."""
    # The template is a method of the backend, which a task isn't given otherwise.
    backend = getattr(request.get("chat_template"), "__self__", None)
    sent = _settings_sent(backend, config.generation_kwargs)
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
    )


def _settings_sent(backend: Any, requested: Mapping[str, Any]) -> dict[str, Any]:
    sent = deepcopy(dict(requested))
    # This backend replaces the temperature for some model names, such as any that holds a 5.
    if any(kind.__name__ == "OpenAIChatCompletion" for kind in type(backend).__mro__):
        payload = backend._create_payload([], generate=True, gen_kwargs=deepcopy(sent))
        sent["temperature"] = payload["temperature"]
    return sent
