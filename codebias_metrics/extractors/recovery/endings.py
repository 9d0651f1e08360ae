"""Tell whether an answer is whole, and if it is not, where it was cut off."""

import re
import textwrap
from collections.abc import Sequence
from enum import StrEnum

from codebias_metrics.extractors.recovery.blocks import Block
from codebias_metrics.extractors.recovery.last_comment import stops_in_comment
from codebias_metrics.extractors.recovery.lines import logical_lines
from codebias_metrics.extractors.recovery.repair import (
    NOTEBOOK_COMMAND,
    UNPARSABLE_CHARACTERS,
    parse,
    parse_clause,
)


class Ending(StrEnum):
    WHOLE = "whole"
    CUT_IN_PROSE = "cut_in_prose"
    """After the last closed block, so the code is whole."""
    CUT_IN_CODE = "cut_in_code"
    """Inside the code, or before there was any."""
    CUT_IN_REASONING = "cut_in_reasoning"


_ASSIGNMENT_OR_CALL = re.compile(
    r"[\w.]+(?:, ?[\w.]+)* [-+*/]?=|[\w.]+[(\[]|def |class \w+[:(]|from [\w.]+ import"
)
_CODE_LINE = re.compile(r"^[ \t]*(?:def \w|import \w|from [\w.]+ import|\w+ = )", re.MULTILINE)
_PLAIN_RETURN = re.compile(
    r"""return (?:[\w.]+(?:\([\w, ]*\))?|"[^"\\]*"|'[^'\\]*')(?:, [\w.]+(?:\([\w, ]*\))?)*"""
)
_NO_PROGRAM_TAG = re.compile(r"(?:ba|z)?sh|shell|console|(?:plain)?text|txt|output|json|csv|markdown|md")
_PARAGRAPH_OF_PROSE = re.compile(r"\n\n(?:\*\*|[A-Z][a-z']*[:,]? [A-Za-z`][\w`']* [\w`'])")
_UNFINISHED_SENTENCE = re.compile(
    r"\w (?:an?|the|to|of|and|or|but|with|for|which|by|from|as|if|because)\Z|\w,\Z"
)
_LINES_INSPECTED = 2_000

# About one token each: a short word or part of a long one, a digit, a few signs, a line break.
_TOKEN = re.compile(r"_?[A-Za-z][a-z]{0,7}|[!-/:-@\[-`{-~]{1,2}|\n\s*|\S")
_WELL_UNDER_BUDGET = 0.65
_AT_BUDGET = 0.85


def reached_budget(reply: str, budget: int | None) -> bool | None:
    """What the length says of a cut. None where it is too near the budget to tell, without the tokenizer."""
    if budget is None:
        return None
    if len(reply) < _WELL_UNDER_BUDGET * budget and reply.isascii():
        return False
    share = len(_TOKEN.findall(reply)) / max(budget, 1)
    if share < _WELL_UNDER_BUDGET:
        return False
    return True if share >= _AT_BUDGET else None


def find_ending(blocks: Sequence[Block], *, cut_off: bool | None, at_budget: bool | None) -> Ending:
    """`cut_off` is from the finish reason, which the text may contradict. `at_budget` stands in for none."""
    last = blocks[-1]
    if _fence_left_open(blocks):
        stopped = cut_off is False or (cut_off is None and at_budget is False)
        if _NO_PROGRAM_TAG.fullmatch(last.tag or "") and len(blocks) > 2 and not _CODE_LINE.search(last.text):
            return Ending.WHOLE if stopped else Ending.CUT_IN_PROSE
        return Ending.WHOLE if stopped and _is_finished(last.text) else Ending.CUT_IN_CODE
    text = last.text.rstrip() if last.tag is None else ""
    holds_code = bool(_CODE_LINE.search(text))
    if holds_code and _stops_inside_statement(last):
        return Ending.CUT_IN_CODE
    # A reply may end just short of its budget, so the length counts only if the text may go on.
    may_go_on = bool(text) and not text.endswith((".", "!", "?"))
    if cut_off or (cut_off is None and at_budget and may_go_on):
        return Ending.CUT_IN_PROSE if len(blocks) > 1 and not holds_code else Ending.CUT_IN_CODE
    if not holds_code and _UNFINISHED_SENTENCE.search(text[-20:]):
        return Ending.CUT_IN_PROSE if len(blocks) > 1 else Ending.CUT_IN_CODE
    return Ending.WHOLE


def _fence_left_open(blocks: Sequence[Block]) -> bool:
    last = blocks[-1]
    # A bare fence at the very end, straight after a closed block, is a doubled closing fence.
    doubled = len(blocks) > 2 and not last.tag and not (last.text + blocks[-2].text).strip()
    return last.unclosed and not doubled


def _is_finished(text: str) -> bool:
    """Whether a block that lacks its closing fence is finished Python, up to any prose that follows it."""
    code = NOTEBOOK_COMMAND.sub("", textwrap.dedent(UNPARSABLE_CHARACTERS.sub(" ", text)))
    module = parse(code)
    if module is None and (prose := _PARAGRAPH_OF_PROSE.search(code)):
        module = None if _CODE_LINE.search(code, prose.end()) else parse(code[: prose.start()])
        return bool(module and module.body)
    return module is not None and bool(module.body) and not stops_in_comment(code, module)


def _stops_inside_statement(block: Block) -> bool:
    text = block.text
    ending = text.rstrip().rpartition("\n")[2].lstrip()
    if _PLAIN_RETURN.fullmatch(ending) and text.count('"""') % 2 == 0:
        return False
    *_, last = None, *logical_lines(block.lines[-_LINES_INSPECTED:])
    if last is None or not (last.starts_like_code if last.indent else _ASSIGNMENT_OR_CALL.match(last.text)):
        return False
    return last.text.endswith(":") or parse_clause(UNPARSABLE_CHARACTERS.sub(" ", last.text)) is None
