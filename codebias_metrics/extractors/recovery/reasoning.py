"""Find where a reply's reasoning ends and its answer starts."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.recovery import marks
from codebias_metrics.extractors.recovery.marks import USUAL, Marks


def _any_of(texts: Iterable[str]) -> str:
    return "|".join(re.escape(text) for text in texts if text)


def _mark(pattern: str) -> re.Pattern[str]:
    """A mark between quotes is code or prose about marks, such as `text.split("</think>")`."""
    return re.compile(rf"(?<![\"'`])(?:{pattern})|(?:{pattern})(?![\"']|`(?!``))", re.IGNORECASE)


_NO_SUBSCRIPT = r"(?!(?<=[\w\])])\[)"
_OPENS = _mark(rf"{_NO_SUBSCRIPT}(?:{_any_of(pair.opens for pair in marks.REASONING.values())})")
_CLOSES = _mark(_any_of(pair.closes for pair in marks.REASONING.values()))
_AROUND_ANSWER = _mark(_any_of(marks.AROUND_ANSWER))
_END_OF_TURN = _mark(_any_of(marks.END_OF_TURN))
_OUTER_TAG = re.compile(rf"\A(\s*)<({_any_of(marks.OUTER_TAGS)})>(.*?)(?:</\2>\s*)?\Z", re.DOTALL)
_LAST_TOKEN = re.compile(rf"(?:{_any_of(marks.END_OF_MESSAGE)})\Z")
_SPECIAL_TOKEN = _mark(
    r"</?[|\uff5c][\w:/ \u2581-]{2,40}[|\uff5c]?>|</?[\w:/\u2581-]{2,40}[|\uff5c]>|\[\|\w{2,40}\|\]"
    r"|<(?:unused|SPECIAL_|extra_id_)\d+>|◁/?\w{2,40}▷"
    r"|</?[\w:|-]{0,20}(?:think|thought|reasoning|scratchpad)[\w:-]{0,20}>"
    r"|(?<![\w\])])(?-i:\[(?:/(?!PYTHON|CODE)[A-Z_]{3,20}"
    r"|(?:BEGIN|START|END)[ _](?:OF[ _])?(?:THINK|THOUGHT|REASON)[A-Z]*)\])"
)
_MAY_HOLD_MARK = re.compile(r"<(?:/?[|\uff5c]|[^\s<>]{1,60}>)|\[(?:[/|]|THINK|BEGIN|START|END)|◁")
"""Matches in every mark above, and is far quicker to look for."""
_WORDED_OPENINGS = tuple(pair.opens for pair in marks.WORDED_REASONING.values())
_STAND_INS_FOR_SPACE = ("\u0120", "\u010a", "\u2581", "<0x0A>")
"""How byte-level BPE and SentencePiece spell a space and a line break."""


class Parts(NamedTuple):
    answer: str
    start: int
    """Where `answer` starts in the reply."""
    ended_reasoning: bool = False
    """Whether a mark showed the end of the reasoning."""
    left_open: bool = False
    """Whether the reply ends in reasoning that a mark opened."""
    unknown_token: str = ""
    """The first special token in `answer` that we don't know."""


def split_reasoning(reply: str) -> Parts:
    may_hold_mark = _MAY_HOLD_MARK.search(reply)
    start = _end_of_reasoning(reply) if may_hold_mark else 0
    if not start:
        worded_start = _start_after_words(reply)
        if worded_start is None:
            return Parts("", 0, left_open=True)
        start = worded_start
    answer = reply[start:]
    if not may_hold_mark or not _MAY_HOLD_MARK.search(answer):
        # A prompted model may give its answer first, and then its reasons.
        before, tag, _ = reply.partition("<reasoning>")
        if tag and before.strip() and not answer.strip():
            return split_reasoning(before)
        return Parts(answer, start, ended_reasoning=start > 0)
    if (end := _END_OF_TURN.search(answer)) and answer[: end.start()].strip():
        answer = answer[: end.start()]
    if opening := _OPENS.search(answer):
        answer = answer[: opening.start()]
    answer = _END_OF_TURN.sub("", _AROUND_ANSWER.sub("", answer))
    if last := _LAST_TOKEN.search(answer.rstrip()):
        answer = answer[: last.start()]
    if start:
        answer = _OUTER_TAG.sub(r"\1\3", answer)
    unknown = _SPECIAL_TOKEN.search(answer)
    return Parts(answer, start, start > 0, bool(opening), unknown[0] if unknown else "")


def _end_of_reasoning(reply: str) -> int:
    """After the last closing mark. One in a comment of fenced code closes nothing unless a mark opened it."""
    end = max((close.end() for close in _CLOSES.finditer(reply)), default=0)
    before = reply[:end]
    in_comment = before.rpartition("\n")[2].lstrip().startswith("#") and before.count("```") % 2 == 1
    code_goes_on = reply.count("```", end) % 2 == 1
    if in_comment and code_goes_on and not _OPENS.search(before) and len(_CLOSES.findall(before)) == 1:
        return 0
    return end


def _start_after_words(reply: str) -> int | None:
    """Where the answer starts by marks that are plain words. None if they open reasoning that never ends."""
    beginning = reply[:200].lstrip()
    for pair in marks.WORDED_REASONING.values() if beginning.startswith(_WORDED_OPENINGS) else ():
        # Where a token was stripped, the next word follows without a space: `analysisWe need`.
        runs_on = beginning[len(pair.opens) :][:1].isupper()
        if beginning.startswith(pair.opens) and (runs_on or not pair.opens.isalpha()):
            close = reply.rfind(pair.closes)
            return close + len(pair.closes) if close >= 0 else None
    for words in marks.WORDS_BEFORE_ANSWER:
        if (close := reply.rfind(words)) >= 0:
            return close + len(words)
    if beginning.startswith(marks.FIRST_WORDS_OF_ANSWER):
        return reply.index(marks.FIRST_WORDS_OF_ANSWER) + len(marks.FIRST_WORDS_OF_ANSWER)
    return 0


def is_undecoded(reply: str) -> bool:
    """Whether the reply is a tokenizer's raw pieces, with stand-ins for its spaces and line breaks."""
    if reply.isascii() and "<0x0A>" not in reply:
        return False
    text = _SPECIAL_TOKEN.sub("", reply)
    stand_ins = sum(map(text.count, _STAND_INS_FOR_SPACE))
    return 3 * stand_ins > text.count(" ") + text.count("\n") or ("<0x0A>" in text and "\n" not in text)


def read_marks(text: str) -> Marks:
    """The marks that a user names, as `OPEN...CLOSE`, or `...CLOSE` if nothing opens the reasoning."""
    opens, dots, closes = (part.strip() for part in text.partition("..."))
    if not (dots and closes) or opens == closes:
        raise CodebiasError(
            f"reasoning_marks: {text!r} should be the mark that opens the reasoning, three dots, and another "
            "that closes it, such as <think>...</think>. Leave out the first if there is none."
        )
    return Marks(opens, closes)


def with_usual_marks(reply: str, own: Marks) -> str:
    """The reply with `<think>` and `</think>` for a user's own marks, so that any reader knows them."""
    reply = reply.replace(own.closes, USUAL.closes)
    if own.opens:
        return reply.replace(own.opens, USUAL.opens)
    # With nothing to open it, every reply starts in reasoning.
    return reply if not reply.strip() or reply.startswith(USUAL.opens) else USUAL.opens + reply


def left_open_by(prompt: str, own: Marks | None = None) -> str | None:
    """The mark with which a rendered chat template ends, if it leaves the model in its reasoning."""
    ending = prompt.rstrip().removesuffix("<|message|>")
    openings = [pair.opens for pair in (*([own] if own else []), *marks.REASONING.values()) if pair.opens]
    return next((mark for mark in openings if ending.endswith(mark.removesuffix("<|message|>"))), None)


def reopened(reply: str, mark: str) -> str:
    """A reply to a prompt that `mark` left open. Without it, a draft would pass for an answer."""
    parts = split_reasoning(reply)
    return reply if parts.ended_reasoning or not parts.answer.strip() else mark + reply
