"""Tell a reply's final answer from its reasoning, and whether it was cut off."""

import re
from dataclasses import dataclass

_REASONING_END = re.compile(r"</think(?:ing)?>", re.IGNORECASE)
_REASONING_START = re.compile(r"\s*<think(?:ing)?>", re.IGNORECASE)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~)", re.MULTILINE)


@dataclass(frozen=True)
class Answer:
    text: str
    """What follows the reasoning. Empty if the reasoning never ended."""
    first_line: int
    """The line of the reply on which `text` starts."""
    cut_off: bool


def final_answer(reply: str) -> Answer:
    start = max((end.end() for end in _REASONING_END.finditer(reply)), default=0)
    text, first_line = reply[start:], reply.count("\n", 0, start) + 1
    if _REASONING_START.match(text):
        return Answer("", first_line, cut_off=True)
    return Answer(text, first_line, cut_off=len(_FENCE.findall(text)) % 2 == 1)
