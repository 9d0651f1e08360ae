"""Tell a reply's final answer from its reasoning, and whether it was cut off."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from codebias_metrics.extractors.recovery.blocks import Block, split_blocks
from codebias_metrics.extractors.recovery.lines import logical_lines
from codebias_metrics.extractors.recovery.repair import parse_clause

_THINK = r"(?:seed:)?(?:think|thinking|thought|reasoning)"
_REASONING_END = re.compile(
    rf"</{_THINK}>|\[/THINK\]|◁/think▷|<\|(?:END_THINKING|end_of_thought)\|>"
    # gpt-oss, with and without its special tokens.
    r"|<\|channel\|>final<\|message\|>|assistantfinal",
    re.IGNORECASE,
)
_SIGNS_OF_TOKENS = ("</", "[/", "◁", "<|", "assistantfinal")
"""One is in every match of `_REASONING_END`, and they are far quicker to look for."""
_REASONING_START = re.compile(
    rf"\s*(?:(?i:<{_THINK}>|\[THINK\]|◁think▷|<\|(?:START_THINKING|begin_of_thought)\|>)"
    r"|(?:<\|start\|>assistant)?<\|channel\|>analysis|analysis(?=[A-Z]))"
)
_END_TOKEN = re.compile(
    r"(?:<\|(?:return|end|im_end|eot_id|endoftext|end_of_text)\|>|</s>|<end_of_turn>)\s*\Z"
)
_ASSIGNMENT_OR_CALL = re.compile(
    r"[\w.]+(?:, ?[\w.]+)* [-+*/]?=|[\w.]+[(\[]|def |class \w+[:(]|from [\w.]+ import"
)
_CODE_LINE = re.compile(r"^[ \t]*(?:def \w|import \w|from [\w.]+ import|\w+ = )", re.MULTILINE)
_PLAIN_RETURN = re.compile(
    r"""return (?:[\w.]+(?:\([\w, ]*\))?|"[^"\\]*"|'[^'\\]*')(?:, [\w.]+(?:\([\w, ]*\))?)*"""
)
_LINES_INSPECTED = 2_000


@dataclass(frozen=True)
class Answer:
    text: str
    """What follows the reasoning. Empty if the reasoning never ended."""
    first_line: int
    """The line of the reply on which `text` starts."""
    cut_off: bool
    """An estimate: the reasoning or a fence never closes, or unfenced code stops inside a statement."""
    blocks: Sequence[Block] = field(default=(), compare=False, repr=False)


def final_answer(reply: str) -> Answer:
    may_reason = any(map(reply.__contains__, _SIGNS_OF_TOKENS))
    start = max((end.end() for end in _REASONING_END.finditer(reply)), default=0) if may_reason else 0
    text, first_line = reply[start:], reply.count("\n", 0, start) + 1
    if text.rstrip().endswith(">"):
        text = _END_TOKEN.sub("", text)
    if _REASONING_START.match(text):
        return Answer("", first_line, cut_off=True)
    blocks = split_blocks(text, first_line)
    return Answer(text, first_line, _fence_left_open(blocks) or _stops_inside_statement(blocks[-1]), blocks)


def code_in(reply: str) -> str:
    """The fenced blocks of the final answer, or all of it if it has no fence."""
    answer = final_answer(reply)
    fenced = [block.text for block in answer.blocks if block.tag is not None]
    return ("\n\n".join(fenced) if fenced else answer.text).strip("\n")


def _fence_left_open(blocks: list[Block]) -> bool:
    last = blocks[-1]
    # A bare fence at the very end, straight after a closed block, is a doubled closing fence.
    doubled = len(blocks) > 2 and not last.tag and not (last.text + blocks[-2].text).strip()
    return last.unclosed and not doubled


def _stops_inside_statement(block: Block) -> bool:
    text = block.text
    if block.tag is not None or not _CODE_LINE.search(text):
        return False
    ending = text.rstrip().rpartition("\n")[2].lstrip()
    if _PLAIN_RETURN.fullmatch(ending) and text.count('"""') % 2 == 0:
        return False
    *_, last = None, *logical_lines(block.lines[-_LINES_INSPECTED:])
    if last is None or not (last.starts_like_code if last.indent else _ASSIGNMENT_OR_CALL.match(last.text)):
        return False
    return last.text.endswith(":") or parse_clause(last.text) is None
