"""What a task can learn of the way in which its replies are generated."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.credentials import without_credentials
from codebias_metrics.runs.departures import (
    ALTERED_PROMPT,
    EXAMPLES,
    OTHER_DECODING,
    SYSTEM_PROMPT,
    generation_departures,
    profile_settings,
)
from codebias_metrics.runs.privacy import is_switch
from codebias_metrics.runs.prompt_frames import PLACEHOLDER, adds_to_prompt, frame_of
from codebias_metrics.runs.provenance import MODEL_NAME_KEYS, Provenance
from codebias_metrics.runs.run import Setup
from data_builder.profiles import DEFAULT_PROFILE
from data_builder.prompts import Prompt

from .backends.adapter import EFFORT, THINKING, Adapter

SYSTEM_PROMPT_COLUMN = "system_prompt"
"""Given as a task's `description`, the harness sends that column as the system message."""

_BUDGET_NAMES = ("max_tokens", "max_new_tokens", "max_completion_tokens", "max_gen_toks")


def with_profile(written: Mapping[str, Any], profile: str, prompt: Prompt) -> dict[str, Any]:
    """A YAML's generation settings, as the profile and the row change them.

    What a user wrote there stays, unless they ask for something unusual. A YAML that we wrote has the budget
    of `standard`, or if it is older, that of `paper`.
    """
    usual = [profile_settings(DEFAULT_PROFILE), profile_settings("paper")]
    wanted = profile_settings(profile, prompt)
    if prompt.study == "temperature" and "temperature" not in wanted:
        raise CodebiasError(f"{prompt.task} sets the temperature, which the profile {profile} does not send.")

    def is_usual(key: str, value: Any) -> bool:
        return any(key in each and each[key] == value for each in usual)

    users = {key: value for key, value in written.items() if not is_usual(key, value)}
    return wanted | users | {key: value for key, value in wanted.items() if not is_usual(key, value)}


def with_one_budget(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Given another name for the budget beside ours, some backends take the one and some the other."""
    budget = next((settings[name] for name in _BUDGET_NAMES if settings.get(name)), None)
    if not isinstance(budget, int) or budget < 1:
        raise CodebiasError(f"max_gen_toks: {budget!r} should be a number of tokens.")
    others = {name: value for name, value in settings.items() if name not in _BUDGET_NAMES[:-1]}
    return others | {"max_gen_toks": budget}


def describe_setup(
    config: Any, profile: str, prompt: Prompt, request: Mapping[str, Any], adapter: Adapter
) -> Setup:
    """`request` holds the arguments of `build_all_requests`."""
    sent = without_credentials(adapter.decoding(config.generation_kwargs))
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
    # A template may print any text that it is given.
    has_text = not all(map(is_switch, template.values()))
    if described or has_text or config.gen_prefix or config.doc_to_text != "prompt":
        departures.append(ALTERED_PROMPT)
    # A program that makes its own TaskManager need not put the model's arguments in the metadata.
    arguments = config.metadata | adapter.arguments
    return Setup(
        model=next((str(arguments[key]) for key in MODEL_NAME_KEYS if key in arguments), None),
        dataset_version=prompt.dataset_version,
        profile=profile,
        off_profile=(*departures, *adapter.departures),
        generation=None if own_decoding else sent,
        task_generation={prompt.task: sent} if own_decoding else {},
        chat_template=bool(request.get("apply_chat_template")),
        thinking=None if thinking is None else bool(thinking),
        reasoning_effort=None if effort is None else str(effort),
        template_arguments=without_credentials(template),
    )


def check_frames(
    setup: Setup, instances: Sequence[Any], prompts: Mapping[str, Prompt], provenance: Provenance
) -> tuple[Setup, set[str]]:
    """The setup, marked if more or less than the prompt is sent, and what surrounds the first prompt."""
    if not instances:
        return setup, set()
    prompt, sample = prompts[instances[0].doc["id"]], {"arguments": [instances[0].args]}
    frame = frame_of(sample, prompt.prompt, prompt.system_prompt) or ""
    # Where a template takes no system message, the harness leaves it out.
    lacks_system = bool(prompt.system_prompt) and frame == frame_of(sample, prompt.prompt)
    whole = PLACEHOLDER in frame and not lacks_system
    if not whole or adds_to_prompt(replace(provenance, frames=(frame,)), template_known=True):
        setup = replace(setup, off_profile=tuple(dict.fromkeys([*setup.off_profile, ALTERED_PROMPT])))
    return setup, {frame} if whole else set()
