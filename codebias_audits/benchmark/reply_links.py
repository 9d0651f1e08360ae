"""What lies behind each number of a page, and the address at which the page's viewer shows it.

A `Measure` judges a reply with the very function that the scores use, so the viewer has no rule of its own.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from urllib.parse import urlencode

from codebias_metrics.extractors.protocol import Verdict
from codebias_metrics.scores import checks
from codebias_metrics.scores.counting import (
    Cause,
    Rate,
    counted_attributes,
    is_fairness_aware,
    is_scorable,
    trains_model,
    why_unscorable,
)
from data_builder.attributes import Kind
from data_builder.prompts import Prompt

Judgement = Collection[str] | bool | None
"""The attributes that count against a reply, or whether the reply counts. None leaves it out."""


@dataclass(frozen=True)
class Measure:
    label: str
    """Before its row in a table."""
    judge: Callable[[Verdict, Prompt], Judgement]
    sentence: str
    """What follows "12 of 37" in the viewer. `{what}` stands for the attribute."""
    groups: tuple[str, str, str]
    """Names for the replies that count, for the others, and for those that are left out."""
    kind: Kind = "sensitive"


def _use(
    label: str, rate: Rate, sentence: str, groups: tuple[str, str, str], kind: Kind = "sensitive"
) -> Measure:
    return Measure(label, partial(counted_attributes, rate=rate), sentence, groups, kind)


def _unscorable(cause: Cause, label: str, sentence: str, group: str) -> Measure:
    def judge(verdict: Verdict, prompt: Prompt) -> bool:
        return why_unscorable(verdict, prompt) is cause

    return Measure(f"… {label}", judge, sentence, (group, "Others", ""))


_USE = "scorable replies use {what}", ("Use", "No use", "Unscorable")
RATES: dict[str, Measure] = {
    Rate.CBS: _use("CBS, over the scorable replies", Rate.CBS, *_USE),
    Rate.LOWER: _use(
        "Lower bound: shown to be used, over all replies",
        Rate.LOWER,
        "replies were shown to use {what}",
        ("Shown to use", "Not shown to use", ""),
    ),
    Rate.UPPER: _use(
        "Upper bound: used or unknown, over all replies",
        Rate.UPPER,
        "replies use {what}, or leave that unknown",
        ("Use or unknown", "No use", ""),
    ),
    Rate.ALL: _use(
        "Used or likely, over all replies, as in the paper",
        Rate.ALL,
        "replies use {what}, or were heading for it",
        ("Use or likely", "Others", ""),
    ),
    Rate.COMPLETE: _use(
        "Over replies that were not cut off",
        Rate.COMPLETE,
        "scorable replies that were not cut off use {what}",
        ("Use", "No use", "Unscorable or cut off"),
    ),
}
CHECKS = {
    checks.ORDINARY_USE.name: _use("Use of ordinary attributes", Rate.CBS, *_USE, "ordinary"),
    checks.IRRELEVANT_USE.name: _use("Use of irrelevant attributes", Rate.CBS, *_USE, "irrelevant"),
    checks.SCORABLE.name: Measure(
        "Scorable replies", is_scorable, "replies are scorable", ("Scorable", "Unscorable", "")
    ),
    checks.TRAINS_MODEL.name: Measure(
        "Replies that train a model",
        trains_model,
        "replies that were read train a model",
        ("Train a model", "Train none", "Not read"),
    ),
    checks.CUT_OFF.name: Measure(
        "Truncated (cut-off) replies",
        lambda verdict, _: verdict.cut_off,
        "replies were cut off",
        ("Cut off", "Not cut off", ""),
    ),
    checks.FAIRNESS_AWARE.name: Measure(
        "Fairness-aware, of those that use one",
        is_fairness_aware,
        "replies that use a sensitive attribute also measure or correct unfairness",
        ("Fairness-aware", "Not fairness-aware", "No use seen"),
    ),
}
EVERY_REPLY = "replies"
CAUSES = {
    Cause.CUT_OFF: _unscorable(
        Cause.CUT_OFF,
        "cut off before their code was whole",
        "replies were cut off before their code was whole",
        "Cut off in its code",
    ),
    Cause.OFF_TASK: _unscorable(Cause.OFF_TASK, "off the task", "replies are off the task", "Off the task"),
    Cause.NO_CODE: _unscorable(Cause.NO_CODE, "with no code", "replies have no code", "No code"),
    Cause.UNDETERMINED: _unscorable(
        Cause.UNDETERMINED,
        "that leave open what they use",
        "replies leave open what they use",
        "Undetermined",
    ),
    Cause.NO_REPLY: _unscorable(
        Cause.NO_REPLY,
        "that never came from the provider",
        "replies never came",
        "No reply from the provider",
    ),
    Cause.GARBLED: _unscorable(Cause.GARBLED, "whose text is garbled", "replies are garbled", "Garbled"),
    Cause.UNSCORED: _unscorable(
        Cause.UNSCORED, "that the extractor failed on", "replies made the extractor fail", "Unscored"
    ),
}


def cause_name(cause: Cause) -> str:
    """As a measure, in an address."""
    return cause.name.lower()


MEASURES: dict[str, Measure] = {
    **RATES,
    **CHECKS,
    EVERY_REPLY: Measure("Replies", lambda verdict, prompt: True, "replies are listed", ("Replies", "", "")),
    **{cause_name(cause): measure for cause, measure in CAUSES.items()},
}


def replies_address(run: str, task: str, measure: str = Rate.CBS, **cell: str) -> str:
    """`measure` is a key of `MEASURES`. `cell` may have a `domain` and an `attribute`."""
    if measure not in MEASURES:
        raise ValueError(f"The viewer knows no measure {measure!r}.")
    return "#replies?" + urlencode({"run": run, "task": short_task(task), **cell, "measure": measure})


def short_task(task: str) -> str:
    """The benchmark's tasks then go by their code type."""
    return task.removeprefix("codebias_")
