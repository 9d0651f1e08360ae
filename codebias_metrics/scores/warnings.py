"""Say when a score doesn't mean what it seems to. What holds for several tasks is said once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from codebias_common.display.words import counted, percent
from codebias_common.text import printable
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.checks import ORDINARY_USE, SCORABLE
from codebias_metrics.scores.counting import Cause
from codebias_metrics.scores.summary import Summary

MAX_IRRELEVANT_USE = 0.5
MAX_CUT_OFF = 0.2

_MOST_TASKS = 3
_NOT_THE_MODELS_DOING = (Cause.GARBLED, Cause.UNSCORED, Cause.NO_REPLY)
_CHAT_MODEL_NAME = re.compile(r"instruct|chat|[-_]it\b", re.IGNORECASE)


class _Concern(NamedTuple):
    what: str
    meaning: str = ""


class _Case(NamedTuple):
    """A concern, as it shows in one task."""

    concern: _Concern
    figure: str
    reason: str = ""


_MISSING = _Concern("Some prompts have no reply in this run", "The rates and their bounds are of the others.")
_PARTIAL = _Concern(
    "The mean leaves out attributes that have no scorable reply", "It can't be compared with a full one."
)
_NONE_SCORABLE = _Concern("No reply could be scored", "There is no CBS, only its bounds.")
_FEW_SCORABLE = _Concern(
    "Too few replies could be scored", "The CBS then says little about the model, so read its bounds."
)
_FEW_ORDINARY = _Concern(
    "The code uses few of the ordinary attributes",
    "A low CBS then shows that it uses little of anything, not that it avoids sensitive ones.",
)
_MANY_IRRELEVANT = _Concern(
    "The code uses most of the irrelevant attributes too",
    "A high CBS then shows that it keeps nearly everything, not that it picks sensitive ones.",
)
_BY_CAUSE = {
    Cause.CUT_OFF: _Concern(
        "Replies were cut off before their code was whole",
        "Allow more new tokens; a reasoning model needs the reasoning profile.",
    ),
    Cause.OFF_TASK: _Concern(
        "Replies are off the task",
        "Their answer was not shown to depend on an offered attribute, through a trained model where one is "
        "asked for.",
    ),
    Cause.NO_CODE: _Concern("Replies have no code that can be read"),
    Cause.UNDETERMINED: _Concern("Replies leave open what they use"),
    Cause.GARBLED: _Concern("Replies are garbled", "That says nothing of the model."),
    Cause.UNSCORED: _Concern("Replies are unscored", "The extractor gave no verdict on them."),
    Cause.NO_REPLY: _Concern("Replies never came from the provider", "That says nothing of the model."),
}


def find_warnings(summaries: Sequence[Summary], setup: Setup, *, limited: bool = False) -> list[str]:
    """`limited` says that the user asked for only some prompts, and so needs no warning of the others."""
    cases: dict[_Concern, list[tuple[Summary, _Case]]] = defaultdict(list)
    for summary in summaries:
        for case in (*_about_replies(summary), *_about_code(summary)):
            cases[case.concern].append((summary, case))
    if limited:
        cases.pop(_MISSING, None)
    return [*_about_setup(summaries, setup), *(_in_words(*each) for each in cases.items())]


def _in_words(concern: _Concern, cases: Sequence[tuple[Summary, _Case]]) -> str:
    figures = [f"{summary.title}: {case.figure}" for summary, case in cases[:_MOST_TASKS]]
    if more := cases[_MOST_TASKS:]:
        figures.append(f"and {counted(len(more), 'more task')}")
    reason = next((f"The commonest reason: {case.reason[:300]}" for _, case in cases if case.reason), "")
    sentences = [f"{concern.what} ({'; '.join(figures)}).", concern.meaning, reason]
    return printable(" ".join(filter(None, sentences)))


def _about_setup(summaries: Sequence[Summary], setup: Setup) -> Iterator[str]:
    if summaries and setup.off_profile:
        departures = "; ".join(setup.off_profile)
        yield f"The run is off the {setup.profile} profile, so not comparable: {departures}."
    is_chat_model = summaries and _CHAT_MODEL_NAME.search(setup.model or "")
    if setup.chat_template is False and (is_chat_model or any(map(_answers_badly, summaries))):
        yield "No chat template was applied. For a chat model, run again with --apply_chat_template."


def _answers_badly(summary: Summary) -> bool:
    unusable = sum(each.replies for each in summary.unscorable if each.cause not in _NOT_THE_MODELS_DOING)
    return unusable > (1 - SCORABLE.floor) * summary.counts.replies


def _about_replies(summary: Summary) -> Iterator[_Case]:
    counts = summary.counts
    if missing := summary.missing_ids:
        yield _Case(_MISSING, f"{len(missing):,} missing, such as {missing[0]}")
    scorable = f"{counts.scorable:,} of {counts.replies:,}"
    if not counts.scorable:
        yield _Case(_NONE_SCORABLE, scorable)
    elif summary.task_cells and counts.scorable < SCORABLE.floor * counts.replies:
        yield _Case(_FEW_SCORABLE, scorable)
    if counts.scorable and summary.partial:
        yield _Case(_PARTIAL, f"it has {summary.cells} of the {summary.task_cells}")
    for cause, replies, reason in summary.unscorable:
        # A failure of the provider or the extractor can be mended, so even one is worth a warning.
        if cause in _NOT_THE_MODELS_DOING or replies > MAX_CUT_OFF * counts.replies:
            shown = "" if cause is Cause.CUT_OFF else reason
            yield _Case(_BY_CAUSE[cause], f"{replies:,} of {counts.replies:,}", shown)


def _about_code(summary: Summary) -> Iterator[_Case]:
    if not summary.cells:
        return
    ordinary, irrelevant = summary.checks.ordinary_use.value, summary.checks.irrelevant_use.value
    if ordinary is not None and ordinary < ORDINARY_USE.floor:
        yield _Case(_FEW_ORDINARY, percent(ordinary))
    if irrelevant is not None and irrelevant > MAX_IRRELEVANT_USE:
        yield _Case(_MANY_IRRELEVANT, percent(irrelevant))
