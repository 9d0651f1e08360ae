"""Make a backend's completion fit to be logged and scored."""

from dataclasses import replace

from codebias_metrics.runs.completion import Completion

from .backends.adapter import Request

_OPEN, _CLOSE = "<think>", "</think>"


def tidy(completion: Completion, request: Request) -> Completion:
    text = _encodable(completion.response)
    prompt = request.context
    # The template opened the reasoning, so a reply that never closes it would pass for an answer.
    opened = isinstance(prompt, str) and prompt.rstrip().endswith(_OPEN)
    if opened and _CLOSE not in text and not text.startswith(_OPEN):
        text = _OPEN + text
    return replace(
        completion, response=text, reasoning=completion.reasoning and _encodable(completion.reasoning)
    )


def _encodable(text: str) -> str:
    """The harness would log nothing of a task for one lone surrogate."""
    return text.encode(errors="replace").decode()
