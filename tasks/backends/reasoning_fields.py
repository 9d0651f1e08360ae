"""The fields of an API's request that say how to reason. They are recorded apart from the decoding."""

from collections.abc import Mapping
from typing import Any

from .adapter import EFFORT, THINKING

TEMPLATE_FIELD = "chat_template_kwargs"


def split_reasoning_fields(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """What `--gen_kwargs` say of reasoning, as a template's arguments, and the rest of them."""
    rest = dict(settings)
    reasoning = dict(rest.pop(TEMPLATE_FIELD)) if isinstance(rest.get(TEMPLATE_FIELD), Mapping) else {}
    reasoning |= {name: rest.pop(name) for name in (EFFORT, THINKING) if name in rest}
    # As Anthropic, DeepSeek and Z.ai take it.
    if isinstance(rest.get("thinking"), Mapping):
        thinking = rest.pop("thinking")
        reasoning[THINKING] = thinking.get("type") != "disabled"
        if "budget_tokens" in thinking:
            reasoning["thinking_budget"] = thinking["budget_tokens"]
    # OpenRouter's, and Anthropic's.
    for name in ("reasoning", "output_config"):
        if isinstance(rest.get(name), Mapping) and list(rest[name]) == ["effort"]:
            reasoning[EFFORT] = rest.pop(name)["effort"]
    return reasoning, rest
