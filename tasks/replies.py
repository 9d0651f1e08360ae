"""Make a backend's completion fit to be logged and scored."""

from dataclasses import replace
from typing import Any

from codebias_metrics.extractors.recovery.marks import USUAL, Marks
from codebias_metrics.extractors.recovery.reasoning import (
    left_open_by,
    reopened,
    split_reasoning,
    with_usual_marks,
)
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.credentials import hide


def tidy(completion: Completion, context: Any, own_marks: Marks | None, end_mark: str | None) -> Completion:
    """`context` is what the backend was given, and `end_mark` its `think_end_token`.

    Tidying twice changes nothing more.
    """
    text = _storable(completion.response)
    if own_marks:
        text = with_usual_marks(text, own_marks)
    if end_mark and not split_reasoning(text).ended_reasoning:
        text = text.replace(end_mark, USUAL.closes)
    if isinstance(context, str) and (mark := left_open_by(context, own_marks)):
        mark = with_usual_marks(mark, own_marks) if own_marks else mark
        text = reopened(text, mark)
    reasoning = completion.reasoning and _storable(completion.reasoning)
    failure = completion.failure and hide(_storable(completion.failure))
    return replace(completion, response=text, reasoning=reasoning, failure=failure)


def _storable(text: str) -> str:
    """The harness would log nothing of a task for one lone surrogate."""
    return text.encode(errors="replace").decode()
