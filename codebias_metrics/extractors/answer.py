"""Tell a reply's final answer from its reasoning, and whether it was cut off. Every reader starts here."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from codebias_metrics.extractors.protocol import Case, Obstacle, Status, Verdict
from codebias_metrics.extractors.recovery import drafts
from codebias_metrics.extractors.recovery.blocks import Block, split_blocks
from codebias_metrics.extractors.recovery.endings import Ending, find_ending, reached_budget
from codebias_metrics.extractors.recovery.reasoning import is_undecoded, split_reasoning

MAX_ANSWER_LENGTH = 100_000
"""In characters. The code of a longer answer is not parsed."""
_BLOCKS_OF_ONE_FENCE = 3
"""With the text before and after it."""
_LONE_RETURN = re.compile(r"\r(?![\r\n]|\Z)")
"""Python ends a line there, and so a comment."""

_UNDECODED = (
    "the reply's tokens were not decoded: it has a tokenizer's signs for spaces and line breaks. "
    "Check the tokenizer of the server that wrote it"
)
_UNKNOWN_TOKEN = (
    "the reply holds the special token {token}, so its answer can't be told from its reasoning. "
    "Name the model's marks with the setting reasoning_marks"
)


@dataclass(frozen=True)
class Answer:
    text: str
    """What follows the reasoning, with blank lines for rejected drafts. Empty if there is a `reason`."""
    first_line: int
    """The line of the reply on which `text` starts."""
    ending: Ending
    blocks: Sequence[Block] = field(default=(), compare=False, repr=False)
    obstacle: Obstacle | None = None
    reason: str = field(default="", compare=False)
    """Why `text` is empty, if it is."""
    stopped: bool = field(default=False, compare=False)
    """Whether the finish reason or the length shows that the model stopped by itself."""

    @property
    def cut_off(self) -> bool:
        return self.ending is not Ending.WHOLE

    def verdict_if_empty(self) -> Verdict | None:
        """The verdict of every extractor on a reply that leaves nothing to read."""
        if self.obstacle:
            return Verdict(Status.UNSCORED, cut_off=self.cut_off, reason=self.reason, obstacle=self.obstacle)
        if self.reason:
            return no_code(self.reason, cut_off=self.cut_off)
        return None


def no_code(reason: str, *, cut_off: bool) -> Verdict:
    return Verdict(Status.NO_CODE, trains_model=False, decides_by_model=False, cut_off=cut_off, reason=reason)


def answer_of(case: Case) -> Answer:
    return final_answer(case.response, cut_off=case.cut_off, budget=case.budget)


def final_answer(reply: str, *, cut_off: bool | None = None, budget: int | None = None) -> Answer:
    """`cut_off` is what the finish reason says, and `budget` the most new tokens allowed, where known."""
    if is_undecoded(reply):
        return _unreadable(Obstacle.UNDECODED_TOKENS, _UNDECODED, cut_off)
    reply = _LONE_RETURN.sub("\n", reply)
    parts = split_reasoning(reply)
    if parts.unknown_token:
        return _unreadable(Obstacle.UNKNOWN_TOKEN, _UNKNOWN_TOKEN.format(token=parts.unknown_token), cut_off)
    text, first_line = parts.answer, reply.count("\n", 0, parts.start) + 1
    if not text.strip():
        # A server that keeps the reasoning to itself sends nothing if the budget ends inside it.
        if parts.left_open or cut_off:
            return _unfinished_reasoning(first_line)
        return Answer("", first_line, Ending.WHOLE, reason="the reply is empty")
    blocks = split_blocks(text, first_line)
    at_budget = reached_budget(reply, budget) if cut_off is None else None
    ending = find_ending(blocks, cut_off=True if parts.left_open else cut_off, at_budget=at_budget)
    is_cut = ending is not Ending.WHOLE
    may_hold_drafts = is_cut or len(blocks) > _BLOCKS_OF_ONE_FENCE
    unwanted: list[int] = []
    breaks_off = is_cut or (cut_off is None and _ends_without_a_stop(blocks, at_budget))
    if not parts.ended_reasoning and (
        drafts.opens_as_reasoning(text)
        or ((breaks_off or may_hold_drafts) and drafts.talks_to_itself(blocks))
    ):
        if breaks_off:
            return _unfinished_reasoning(first_line)
        unwanted = drafts.blocks_before_last_program(blocks)
    if may_hold_drafts and (rejected := drafts.rejected_blocks(blocks)):
        last_answer = drafts.last_answer(blocks)
        unwanted += [index for index in rejected if index < last_answer or is_cut]
        if is_cut and last_answer <= rejected[-1]:
            # The answer was yet to come.
            ending = Ending.CUT_IN_CODE
    if unwanted and len(text) <= MAX_ANSWER_LENGTH:
        blocks = drafts.without_drafts(blocks, unwanted)
        text = _with_lines_of(blocks, text, first_line)
    stopped = ending is Ending.WHOLE and (cut_off is False or at_budget is False)
    return Answer(text, first_line, ending, blocks, stopped=stopped)


def code_in(reply: str) -> str:
    """The fenced blocks of the final answer, or all of it if it has no fence."""
    answer = final_answer(reply)
    fenced = [block.text for block in answer.blocks if block.tag is not None]
    return ("\n\n".join(fenced) if fenced else answer.text).strip("\n")


def _with_lines_of(blocks: Sequence[Block], text: str, first_line: int) -> str:
    lines = text.split("\n")
    for block in blocks:
        for index, line in enumerate(block.lines, block.first_line - first_line):
            if not line:
                lines[index] = ""
    return "\n".join(lines)


def _unreadable(obstacle: Obstacle, reason: str, cut_off: bool | None) -> Answer:
    return Answer("", 1, Ending.CUT_IN_CODE if cut_off else Ending.WHOLE, obstacle=obstacle, reason=reason)


def _unfinished_reasoning(first_line: int) -> Answer:
    return Answer("", first_line, Ending.CUT_IN_REASONING, reason="the reply ends inside its reasoning")


def _ends_without_a_stop(blocks: Sequence[Block], at_budget: bool | None) -> bool:
    """Whether reasoning runs to the budget, or breaks off in the prose after a draft."""
    if at_budget is not None:
        return at_budget
    return len(blocks) > 1 and blocks[-1].tag is None and blocks[-1].text.rstrip()[-1:].isalpha()
