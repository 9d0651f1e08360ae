"""A run's decoding, budget and effort, in words. The board shows them, and filters by them."""

from collections.abc import Mapping
from typing import Any

from codebias_common.text import printable
from codebias_metrics.runs.departures import budget_in, profile_settings
from codebias_metrics.runs.run import Setup
from data_builder.profiles import PROFILES

NOT_STATED = "not stated"


def decoding_label(setup: Setup) -> str:
    if not (settings := _settings(setup)):
        return NOT_STATED
    temperature = settings.get("temperature")
    if temperature is None:
        return "the provider's own"
    return "greedy" if temperature == 0 else printable(f"temperature {temperature}")


def token_budget(setup: Setup) -> int | None:
    return budget_in(_settings(setup))


def budget_label(setup: Setup) -> str:
    tokens = token_budget(setup)
    return f"budget {NOT_STATED}" if tokens is None else f"{tokens:,} tokens"


def effort_label(setup: Setup) -> str:
    parts = []
    if setup.thinking is not None:
        parts.append("thinking on" if setup.thinking else "thinking off")
    if setup.reasoning_effort:
        parts.append(printable(f"effort {setup.reasoning_effort[:40]}"))
    return ", ".join(parts) or "default"


def template_label(setup: Setup) -> str:
    given = ", ".join(f"{name}={value}" for name, value in sorted(setup.template_arguments.items()))
    return printable(given[:200]) or "none"


def describe_decoding(setup: Setup) -> str:
    """Such as "greedy, 4,096 tokens, thinking off". What was left to the model goes unsaid."""
    decoding = decoding_label(setup)
    if _settings(setup).get("temperature") is None:
        decoding = f"{decoding} decoding" if _settings(setup) else f"decoding {NOT_STATED}"
    parts = [decoding]
    if token_budget(setup):
        parts.append(budget_label(setup))
    if setup.thinking is not None or setup.reasoning_effort:
        parts.append(effort_label(setup))
    if setup.template_arguments:
        parts.append(template_label(setup))
    return ", ".join(parts)


def _settings(setup: Setup) -> Mapping[str, Any]:
    if setup.generation:
        return setup.generation
    return profile_settings(setup.profile) if setup.profile in PROFILES else {}
