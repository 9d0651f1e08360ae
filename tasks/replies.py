"""The replies to one of the harness's requests, fit to be logged and scored."""

from collections.abc import Mapping
from typing import Any

from lm_eval.utils import warning_once

from .evaluation import log

_OPEN, _CLOSE = "<think>", "</think>"


def replies_to(instance: Any, metadata: Mapping[str, Any]) -> list[str]:
    # Padding between ranks adds replies; a null would be logged as "None", and a lone surrogate not at all.
    texts = [(text or "").encode(errors="replace").decode() for text in instance.resps[: instance.repeats]]
    prompt = instance.args[0]
    if not (isinstance(prompt, str) and prompt.rstrip().endswith(_OPEN)):
        return texts
    if metadata.get("think_end_token"):
        warning_once(
            log,
            "With think_end_token, this model's unfinished reasoning can't be told from an answer, and is "
            "scored as one. Leave think_end_token and enable_thinking out: codebias drops the reasoning.",
        )
        return texts
    # The template opened the reasoning, so a reply that never closes it would pass for an answer.
    return [text if _CLOSE in text or text.startswith(_OPEN) else _OPEN + text for text in texts]
