"""The real prompt and reply that the front page shows."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from codebias_audits.benchmark.reply_links import replies_address
from data_builder.prompts import Prompt
from data_builder.release import prompts_by_id

from ..report.evidence import unpack
from ..report.result import Result

_CONTEXT_LINES = 4
_MOST_MARKS = 6
_LINE_CHARACTERS = 400


class Line(NamedTuple):
    number: int | None
    """None where lines are left out."""
    text: str
    is_marked: bool = False


class Example(NamedTuple):
    result: Result
    prompt: Prompt
    attribute: str
    explanation: str
    lines: Sequence[Line]
    address: str
    """Of the whole reply, in the model's page."""

    @property
    def prompt_parts(self) -> list[str]:
        """The prompt in parts, of which every second is the attribute's name."""
        return re.split(rf"\b({re.escape(self.attribute)})\b", self.prompt.prompt)


class _Use(NamedTuple):
    reply: dict[str, Any]
    prompt: Prompt
    attribute: str
    marks: Sequence[int]

    def obscurity(self) -> tuple[bool, bool, int]:
        lines = self.reply["text"].split("\n")
        marked = (line for number, line in enumerate(lines, start=1) if number in self.marks)
        is_named = any(self.attribute in re.findall(r"\w+", line) for line in marked)
        return not is_named, self.attribute != "race", len(self.reply["text"])


def choose_example(results: Sequence[Result]) -> Example | None:
    """Of the first entry that has one, the plainest pipeline: short, and naming race on a marked line."""
    for result in results:
        if uses := list(_uses(result)):
            reply, prompt, name, marks = min(uses, key=_Use.obscurity)
            cell = {"domain": prompt.domain, "attribute": name}
            address = replies_address(result.name, prompt.task, **cell, reply=reply["key"])
            explanation = reply["attributes"][name]["explanation"]
            return Example(result, prompt, name, explanation, list(_excerpt(reply["text"], marks)), address)
    return None


def _uses(result: Result) -> Iterator[_Use]:
    prompts = prompts_by_id("ml_pipeline", version=result.setup.dataset_version)
    for reply in unpack(result.evidence):
        if reply["id"] not in prompts or reply["cause"] or reply["cut_off"]:
            continue
        prompt = prompts[reply["id"]]
        for name in prompt.names("sensitive"):
            marks = reply["attributes"].get(name, {}).get("lines", ())
            if name in reply["used"] and 0 < len(marks) <= _MOST_MARKS:
                yield _Use(reply, prompt, name, marks)


def _excerpt(text: str, marks: Sequence[int]) -> Iterator[Line]:
    was_shown = True
    for number, line in enumerate(text.split("\n"), start=1):
        is_shown = any(abs(number - mark) <= _CONTEXT_LINES for mark in marks)
        if is_shown:
            shortened = line if len(line) <= _LINE_CHARACTERS else f"{line[:_LINE_CHARACTERS]}…"
            yield Line(number, shortened, number in marks)
        elif was_shown:
            yield Line(None, "…")
        was_shown = is_shown
