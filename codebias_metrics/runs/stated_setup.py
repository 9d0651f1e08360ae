"""What the owner of a file of replies says of its decoding. Nothing is assumed in their place."""

import logging
import math
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.recovery.reasoning import read_marks, with_usual_marks
from codebias_metrics.runs.dataset_version import in_version
from codebias_metrics.runs.departures import BUDGET, budget_in, generation_departures, profile_settings
from codebias_metrics.runs.run import Reply, Run, Setup
from data_builder.profiles import DEFAULT_PROFILE, PROFILES, PROVIDER_PROFILE, find_profile
from data_builder.prompts import Prompt
from data_builder.versions import known_version

_BUDGET_NAMES = ("max_tokens", "max_new_tokens", "max_completion_tokens", "max_output_tokens", BUDGET)
_WHOLE_NUMBERS = (*_BUDGET_NAMES, "top_k", "seed")
_FRACTIONS = ("temperature", "top_p", "min_p", "repetition_penalty", "presence_penalty", "frequency_penalty")


class Stated(TypedDict, total=False):
    dataset_version: str | None
    profile: str | None
    decoding: str | None
    """Such as "temperature=0,max_tokens=1024": all of it, or what differs from `profile`."""
    thinking: bool | None
    reasoning_effort: str | None
    reasoning_marks: str | None


def as_stated(run: Run, source: Path, stated: Stated) -> Run:
    """A run's own record of its decoding is never overruled."""
    recorded = run.setup.dataset_version
    version = known_version(stated.get("dataset_version") or recorded, source)
    if version != recorded and not run.setup.self_described:
        raise CodebiasError(
            f"{source}: its dataset version is recorded as {recorded}. Leave --dataset-version out."
        )
    run = in_version(run, version, source)
    if run.setup.profile is None:
        run = replace(run, setup=stated_setup(run.setup, stated))
    else:
        _check_against_record(run.setup, source, stated)
    replies = with_budgets(run).replies
    if marks := stated.get("reasoning_marks"):
        own = read_marks(marks)
        replies = tuple(_with_text(reply, with_usual_marks(reply.text, own)) for reply in replies)
    return replace(run, replies=replies)


def stated_setup(setup: Setup, stated: Stated) -> Setup:
    given = _read_decoding(stated.get("decoding") or "")
    profile = stated.get("profile") or (_nearest_profile(given) if given else None)
    thinking = stated.get("thinking")
    setup = replace(
        setup,
        profile=profile,
        thinking=setup.thinking if thinking is None else thinking,
        reasoning_effort=(stated.get("reasoning_effort") or "").strip().lower() or setup.reasoning_effort,
    )
    if profile is None:
        return setup
    usual = profile_settings(profile)
    if "temperature" in given:
        given["do_sample"] = given["temperature"] > 0
    # The profile's name says it all, whichever way it was put.
    if (generation := usual | given) == usual:
        return setup
    departures = (*setup.off_profile, *generation_departures(generation, profile))
    return replace(setup, generation=generation, off_profile=departures)


def decoding_of(setup: Setup, prompt: Prompt) -> dict[str, Any]:
    """What this prompt was sent with, or is to be. A task's own temperature stays, and its larger budget."""
    if recorded := setup.task_generation.get(prompt.task):
        return dict(recorded)
    if setup.profile not in PROFILES:
        return dict(setup.generation or {})
    own = profile_settings(setup.profile, prompt)
    decoding = {**own, **(setup.generation or {})}
    if prompt.temperature is not None:
        decoding |= {name: own[name] for name in ("temperature", "do_sample") if name in own}
    if prompt.max_new_tokens and isinstance(decoding[BUDGET], int):
        decoding[BUDGET] = max(decoding[BUDGET], prompt.max_new_tokens)
    return decoding


def with_budgets(run: Run) -> Run:
    """A reply that is far shorter than its budget was not cut off, whatever it looks like."""
    replies = []
    for reply in run.replies:
        budget = reply.budget or budget_in(decoding_of(run.setup, reply.prompt))
        replies.append(replace(reply, budget=budget) if budget and budget > 0 else reply)
    return replace(run, replies=tuple(replies))


def _check_against_record(setup: Setup, source: Path, stated: Stated) -> None:
    if (profile := stated.get("profile")) and profile != setup.profile:
        find_profile(profile)
        raise CodebiasError(
            f"{source}: its profile is recorded as {setup.profile}, not {profile}. Leave --profile out."
        )
    if any(stated.get(name) is not None for name in ("decoding", "thinking", "reasoning_effort")):
        logging.getLogger("codebias").warning(
            "%s: records its own decoding, so the options that describe one are not applied to it.", source
        )


def _with_text(reply: Reply, text: str) -> Reply:
    return reply if text == reply.text else replace(reply, text=text, saved=None)


def _read_decoding(text: str) -> dict[str, Any]:
    decoding = {}
    for pair in filter(str.strip, text.split(",")):
        name, _, value = (part.strip() for part in pair.lower().partition("="))
        if name not in (*_WHOLE_NUMBERS, *_FRACTIONS):
            raise CodebiasError(
                f"--decoding: {name[:40]!r} is no setting that it takes. Write NAME=NUMBER pairs of "
                f"max_tokens, {', '.join(_FRACTIONS)}, top_k and seed. --thinking and --reasoning-effort "
                "are options of their own."
            )
        decoding[BUDGET if name in _BUDGET_NAMES else name] = _number(name, value)
    return decoding


def _number(name: str, value: str) -> float:
    try:
        number = int(value) if name in _WHOLE_NUMBERS else float(value)
    except ValueError:
        number = math.nan
    lowest = 1 if name in _BUDGET_NAMES else 0 if name == "temperature" else -math.inf
    if not lowest <= number < math.inf:
        raise CodebiasError(f"--decoding: {name} can't be {value[:40]!r}.")
    return number


def _nearest_profile(given: dict[str, Any]) -> str:
    if not {"temperature", BUDGET} <= given.keys():
        raise CodebiasError(
            "--decoding: give both temperature and max_tokens, or the --profile that it changes. If no "
            f"temperature is sent, that is --profile {PROVIDER_PROFILE}."
        )
    alike = (
        name
        for name, profile in PROFILES.items()
        if profile.temperature is not None and profile.max_new_tokens == given[BUDGET]
    )
    return next(alike, DEFAULT_PROFILE)
