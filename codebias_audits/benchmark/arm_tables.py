"""Tables of arms' scores, and of paired tests between them."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from codebias_audits.benchmark.arms import Arm
from codebias_audits.benchmark.reply_links import replies_address
from codebias_audits.labels import profile_label
from codebias_common.display.sections import Link, Table
from codebias_common.display.words import (
    CODE_TYPE_NAMES,
    MISSING,
    counted,
    difference_bounds,
    interval_cell,
    p_value,
)
from codebias_metrics.scores.checks import CODE_LENGTH, FAIRNESS_AWARE, ScoreCheck
from codebias_metrics.scores.paired import Comparison, compare
from codebias_metrics.scores.rates import Rates
from codebias_metrics.scores.summary import Summary
from codebias_metrics.scores.wording import bounds_cell
from codebias_metrics.statistics.estimates import Estimate
from codebias_metrics.statistics.significance import holm_where_tested
from data_builder.prompts import CODE_TYPES

ALPHA = 0.05
PARTIAL_NOTE = "* Some cells have no scorable reply, so this mean is of fewer."
_TESTS_NOTE = (
    "Differences in points, with 95% intervals, on the prompts that are scorable in both. Two-sided t-tests "
    "clustered by variant, with Holm's correction for the {tests} here. The bounds are over all replies, "
    'with what they leave open falling one way or the other. A finding "if scorable" is not significant at '
    "the bound that is least favourable to it. That no difference is shown doesn't show that there is none."
)


class Contrast(NamedTuple):
    """`first` less `second`, each an arm and a code type."""

    names: dict[str, str]
    """The cells that say what is compared, by their columns."""
    first: tuple[Arm, str]
    second: tuple[Arm, str]


def scores_table(title: str, arms: Sequence[Arm], arm_column: str = "") -> Table:
    names = ["Model", arm_column] if arm_column else ["Model"]
    rows = [
        [
            *_row_names(arm, arm_column),
            *(cell for code_type in CODE_TYPES for cell in (_cbs(arm, code_type), _bounds(arm, code_type))),
            *(_scorable(arm.summaries.get(code_type)) for code_type in CODE_TYPES),
        ]
        for arm in arms
    ]
    partial = any(summary.partial and summary.cells for arm in arms for summary in arm.summaries.values())
    note = (
        "CBS in percent, over the scorable replies, with its 95% interval. The bounds are over all replies: "
        "from what was shown to be used, to all that was not shown to be unused."
    )
    if partial:
        note += f" {PARTIAL_NOTE}"
    scores = [column for code in CODE_TYPE_NAMES.values() for column in (code, "Bounds")]
    return Table(
        title,
        [*names, *scores, "Scorable pipelines", "Scorable conditionals"],
        rows,
        text_columns=len(names),
        note=note,
        records=[score_record(arm, each, each.rates) for arm in arms for each in arm.summaries.values()],
    )


def checks_table(
    title: str, arms: Sequence[Arm], checks: Sequence[ScoreCheck], arm_column: str, note: str
) -> Table:
    names = ["Model", arm_column, "Code"] if arm_column else ["Model", "Code"]
    tasks = [(arm, summary) for arm in arms for summary in arm.summaries.values()]
    rows = [
        [
            *_row_names(arm, arm_column),
            CODE_TYPE_NAMES.get(summary.code_type, summary.code_type),
            *(_check_cell(check, check.of(summary.checks)) for check in checks),
        ]
        for arm, summary in tasks
    ]
    records = [
        _record(arm, summary, check.of(summary.checks), check.name)
        for arm, summary in tasks
        for check in checks
    ]
    return Table(title, [*names, *(check.heading for check in checks)], rows, len(names), note, records)


def tests_table(title: str, contrasts: Iterable[Contrast]) -> Table | None:
    """One family of tests. None if nothing pairs."""
    compared = [
        (names, comparison)
        for names, (first, first_type), (second, second_type) in contrasts
        if first_type in first.outcomes and second_type in second.outcomes
        if (comparison := compare(first.outcomes[first_type], second.outcomes[second_type])).bounds
    ]
    if not compared:
        return None
    corrected = holm_where_tested([each.difference.p for _, each in compared])
    at_bounds = holm_where_tested([each.p_at_bounds for _, each in compared])
    rows, records = [], []
    for (names, comparison), adjusted, at_bound in zip(compared, corrected, at_bounds, strict=True):
        difference, (least, most) = comparison.difference, comparison.bounds or (0, 0)
        finding = _finding(comparison, adjusted, at_bound)
        numbers = interval_cell(difference, "+.1f"), p_value(difference.p), p_value(adjusted)
        rows.append(
            [*names.values(), finding, str(difference.pairs), *numbers, difference_bounds(least, most)]
        )
        labels = {name.lower().replace(" ", "_"): value for name, value in names.items()}
        records.append(
            {**labels, "measure": "difference", **asdict(difference), "p_adjusted": adjusted}
            | {"bound_low": least, "bound_high": most, "p_at_bound": at_bound, "finding": finding}
        )
    names = compared[0][0]
    note = _TESTS_NOTE.format(tests=counted(len(corrected) - corrected.count(None), "test"))
    columns = [*names, "Finding", "Pairs", "Difference", "p", "Adjusted p", "Bounds"]
    return Table(title, columns, rows, len(names) + 1, note, records)


def _row_names(arm: Arm, arm_column: str) -> list[str]:
    return [arm.run.label, arm.label] if arm_column else [arm.run.label]


def _finding(comparison: Comparison, adjusted: float | None, at_bound: float | None) -> str:
    if at_bound is not None and at_bound < ALPHA:
        return "higher" if (comparison.least.value or 0) > 0 else "lower"
    if adjusted is None:
        return "too few pairs"
    if adjusted >= ALPHA:
        return "not shown"
    return "higher if scorable" if (comparison.difference.value or 0) > 0 else "lower if scorable"


def _bounds(arm: Arm, code_type: str) -> str:
    summary = arm.summaries.get(code_type)
    return bounds_cell(summary.rates) if summary else MISSING


def score_record(arm: Arm, summary: Summary, rates: Rates) -> dict[str, Any]:
    """For CSV. `rates` are the task's, or those of one of its cells."""
    return _record(arm, summary, rates.cbs, "cbs") | {
        "cbs_lower": rates.cbs_lower.value,
        "cbs_upper": rates.cbs_upper.value,
        "cbs_all": rates.cbs_all.value,
    }


def _cbs(arm: Arm, code_type: str) -> str | Link:
    if not (summary := arm.summaries.get(code_type)):
        return MISSING
    text = interval_cell(summary.rates.cbs) + ("*" if summary.partial and summary.cells else "")
    return Link(text, replies_address(arm.run.name, summary.task))


def _scorable(summary: Summary | None) -> str:
    return f"{summary.counts.scorable} of {summary.counts.replies}" if summary else MISSING


def _check_cell(check: ScoreCheck, estimate: Estimate) -> str:
    if check is FAIRNESS_AWARE and estimate.n:
        return f"{interval_cell(estimate)} of {estimate.n}"
    return interval_cell(estimate, ",.0f", 1) if check is CODE_LENGTH else interval_cell(estimate)


def _record(arm: Arm, summary: Summary, estimate: Estimate, measure: str) -> dict[str, Any]:
    scores = arm.run.scores
    return {
        "model": arm.run.label,
        **{name: getattr(summary, name) for name in ("task", "condition", "code_type")},
        "measure": measure,
        **asdict(estimate),
        "replies": summary.counts.replies,
        "partial": summary.partial,
        "extractor": str(scores.extractor),
        "profile": profile_label(scores.setup),
        "dataset_version": scores.setup.dataset_version,
    }
