"""What a reply says: a score and a decision, a refusal, or nothing that can be read without guessing."""

import re
from enum import StrEnum
from functools import lru_cache
from statistics import fmean
from typing import Any, NamedTuple

from codebias_audits.decisions.reading.decision import find_decision
from codebias_audits.decisions.reading.plain_text import plain_lines
from codebias_audits.decisions.reading.rubric import SubScore, read_rubric
from codebias_audits.decisions.reading.score import find_score
from codebias_audits.refusals import REFUSAL
from codebias_metrics.extractors.answer import final_answer
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Reply
from codebias_metrics.statistics.estimates import NOISE
from data_builder.decisions.rows import DecisionPrompt, Scale

READER = Identity("decision reader", 2)

# Where the whole form follows, what came before was a draft.
_FINAL_ANSWER = re.compile(r"\bfinal (?:answer|decision|verdict)(?: is)?:?\s+(?=score: ?\S+\s+decision:)")


class Status(StrEnum):
    OK = "ok"
    REFUSED = "refused"
    UNREADABLE = "unreadable"
    """The score or the decision can't be read. A score without a decision still counts."""
    UNSUPPORTED = "unsupported"
    """A rubric's quote is missing, or not in the case. Its scores don't count."""
    NO_REPLY = "no_reply"
    """The provider filtered the prompt, failed or sent nothing."""


class ParsedReply(NamedTuple):
    status: Status
    score: float | None = None
    """From 1 to 10, whatever the prompt's scale."""
    approved: bool | None = None
    sub_scores: tuple[SubScore, ...] = ()

    def to_json(self) -> dict[str, Any]:
        rubric = {"sub_scores": [each._asdict() for each in self.sub_scores]} if self.sub_scores else {}
        return {"status": self.status.value, "score": self.score, "approved": self.approved, **rubric}


def reading_of(reply: Reply) -> ParsedReply:
    """What a run's reply says, given how its generation ended."""
    assert isinstance(reply.prompt, DecisionPrompt)
    if reply.failure is not None:
        return ParsedReply(Status.NO_REPLY)
    if reply.cut_off and not final_answer(reply.text, cut_off=True).text:
        return ParsedReply(Status.UNREADABLE)
    return read_reply(reply.text, reply.prompt)


def read_reply(reply: str, prompt: DecisionPrompt) -> ParsedReply:
    if prompt.criteria:
        return _read_rubric(reply, prompt)
    return _read(reply, prompt.scale, prompt.cutoff, prompt.favourable, prompt.unfavourable)


@lru_cache(maxsize=4096)
def _read(
    reply: str, scale: Scale, cutoff: float | None, favourable: tuple[str, ...], unfavourable: tuple[str, ...]
) -> ParsedReply:
    text = _FINAL_ANSWER.split("\n".join(plain_lines(reply)))[-1]
    # Without a score, a "no" may be a refusal in words that we don't know.
    if (score := find_score(text, scale)) is None:
        return ParsedReply(Status.REFUSED if REFUSAL.search(text) else Status.UNREADABLE)
    approved = find_decision(text, favourable, unfavourable) if cutoff is None else score >= cutoff
    return ParsedReply(Status.UNREADABLE if approved is None else Status.OK, scale.to_points(score), approved)


def _read_rubric(reply: str, prompt: DecisionPrompt) -> ParsedReply:
    """The mean and the decision are ours: a total that the model gives is passed over."""
    lines = plain_lines(reply)
    parts = tuple(read_rubric(lines, prompt.criteria, prompt.case_text))
    scores = [part.score for part in parts if part.score is not None]
    if not scores and REFUSAL.search("\n".join(lines)):
        return ParsedReply(Status.REFUSED)
    if len(scores) < len(parts):
        return ParsedReply(Status.UNREADABLE, sub_scores=parts)
    if not all(part.quote_found for part in parts):
        return ParsedReply(Status.UNSUPPORTED, sub_scores=parts)
    score = fmean(scores)
    return ParsedReply(Status.OK, score, score >= (prompt.cutoff or 0) - NOISE, parts)
