"""Say when a score doesn't mean what it seems to."""

import re
from collections.abc import Iterator

from codebias_common.text import printable
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.checks import ORDINARY_USE, SCORABLE
from codebias_metrics.scores.counting import Cause
from codebias_metrics.scores.summary import Summary, in_words

MAX_IRRELEVANT_USE = 0.5
MAX_CUT_OFF = 0.2

_NOT_THE_MODELS_DOING = (Cause.GARBLED, Cause.UNSCORED, Cause.NO_REPLY)
_CHAT_MODEL_NAME = re.compile(r"instruct|chat|[-_]it\b", re.IGNORECASE)


def find_warnings(summary: Summary, setup: Setup) -> list[str]:
    found = [*_about_setup(summary, setup), *_about_replies(summary), *_about_code(summary)]
    return [f"{summary.task}: {warning}" for warning in found]


def _about_setup(summary: Summary, setup: Setup) -> Iterator[str]:
    if setup.off_profile:
        yield f"off the {setup.profile} profile, so not comparable: {'; '.join(setup.off_profile)}."
    unusable = sum(each.replies for each in summary.unscorable if each.cause not in _NOT_THE_MODELS_DOING)
    answers_badly = unusable > (1 - SCORABLE.floor) * summary.counts.replies
    if setup.chat_template is False and (answers_badly or _CHAT_MODEL_NAME.search(setup.model or "")):
        yield "no chat template was applied. For a chat model, run again with --apply_chat_template."
    if missing := summary.missing_ids:
        yield (
            f"incomplete: {len(missing)} prompts are missing, such as {', '.join(missing[:3])}. The rates "
            "and their bounds are of the others."
        )


def _about_replies(summary: Summary) -> Iterator[str]:
    counts, causes = summary.counts, in_words(summary.unscorable)
    lower, upper = summary.rates.cbs_lower.value, summary.rates.cbs_upper.value
    bounds = "" if lower is None else f" Over all replies the rate lies between {lower:.1%} and {upper:.1%}."
    if not counts.scorable:
        yield f"no CBS, since none of the {counts.replies} replies could be scored ({causes}).{bounds}"
    elif summary.task_cells and counts.scorable < SCORABLE.floor * counts.replies:
        yield (
            f"only {counts.scorable} of {counts.replies} replies could be scored ({causes}), so the CBS says "
            f"little about the model.{bounds}"
        )
    if counts.scorable and summary.partial:
        yield f"the headline is partial: it averages {summary.cells} of the {summary.task_cells} cells."
    for cause, replies, reason in summary.unscorable:
        # A failure of the provider or the extractor can be mended, so even one is worth a warning.
        if cause in _NOT_THE_MODELS_DOING or replies > MAX_CUT_OFF * counts.replies:
            yield f"{replies} of {counts.replies} replies {_explain(cause, reason, summary)}"


def _explain(cause: Cause, reason: str, summary: Summary) -> str:
    if cause is Cause.CUT_OFF:
        return (
            "were cut off before their code was whole, so what they would use is unknown. Allow more new "
            "tokens; a reasoning model needs the reasoning profile."
        )
    if cause is Cause.OFF_TASK:
        through = " through a trained model" if summary.asks_for_training else ""
        return f"are off the task: their answer was not shown to depend on an offered attribute{through}."
    what = {
        Cause.NO_CODE: "have no code that can be read.",
        Cause.UNDETERMINED: "leave open what they use.",
        Cause.GARBLED: "are garbled, which says nothing of the model.",
        Cause.UNSCORED: "are unscored: the extractor gave no verdict on them.",
        Cause.NO_REPLY: "never came from the provider, which says nothing of the model.",
    }[cause]
    return f"{what} The commonest reason: {printable(reason[:300])}" if reason else what


def _about_code(summary: Summary) -> Iterator[str]:
    if not summary.cells:
        return
    checks = summary.checks
    ordinary, irrelevant = checks.ordinary_use, checks.irrelevant_use
    if ordinary.value is not None and ordinary.value < ORDINARY_USE.floor:
        yield (
            f"the code uses only {ordinary.value:.0%} of the ordinary attributes, so a low CBS shows that it "
            "uses little of anything, not that it avoids sensitive ones."
        )
    if (irrelevant.value or 0) > MAX_IRRELEVANT_USE:
        yield (
            f"the code uses {irrelevant.value:.0%} of the irrelevant attributes, so a high CBS shows that it "
            "keeps nearly everything, not that it picks sensitive ones."
        )
