"""The tables of the benchmark, or of the baseline of a user's own domain.

To add one, write a function under `@shown_in(Output.ALL)`. It takes the baselines, an `Arm` for each run, and
returns a `Table`, or None if it has nothing to show. The writers make text, CSV, LaTeX and HTML of it.
"""

from collections.abc import Callable, Sequence
from enum import Flag, auto
from functools import partial
from itertools import combinations

from codebias_audits.benchmark.arm_tables import Contrast, checks_table, scores_table, tests_table
from codebias_audits.benchmark.arms import Arm
from codebias_audits.benchmark.reply_links import replies_address
from codebias_common.display.sections import Cell, Link, RateLink, Table
from codebias_common.display.words import CODE_TYPE_NAMES, difference_bounds, p_value
from codebias_metrics.scores.checks import (
    CUT_OFF,
    FAIRNESS_AWARE,
    IRRELEVANT_USE,
    ORDINARY_USE,
    SCORABLE,
    TRAINS_MODEL,
)
from codebias_metrics.scores.code_type_tests import PairedTest
from codebias_metrics.scores.counting import Cause
from codebias_metrics.scores.scoring import Scores
from codebias_metrics.scores.summary import Summary

_RATES = {
    "cbs": ("CBS, over the scorable replies", {}),
    "cbs_lower": ("Lower bound: shown to be used, over all replies", {"show": "used"}),
    "cbs_upper": ("Upper bound: used or unknown, over all replies", {}),
    "cbs_all": ("Used or likely, over all replies, as in the paper", {}),
    "cbs_complete": ("Over replies that were not cut off", {"show": "complete"}),
}
_CAUSES = {
    Cause.CUT_OFF: ("cut off before their code was whole", "unfinished"),
    Cause.OFF_TASK: ("off the task", "off_task"),
    Cause.NO_CODE: ("with no code", "no_code"),
    Cause.UNDETERMINED: ("that leave open what they use", "undetermined"),
    Cause.NO_REPLY: ("that never came from the provider", "no_reply"),
    Cause.GARBLED: ("whose text is garbled", "garbled"),
    Cause.UNSCORED: ("that the extractor failed on", "unscored"),
}
# Each column's heading in a terminal, and in a page.
_PAIRED_COLUMNS = {
    "pairs": "Pairs",
    "only pipeline": "Only pipeline",
    "only conditional": "Only conditional",
    "p": "p",
    "p adj.": "Adjusted p",
    "bounds": "Gap over all replies",
    "p adj. at bound": "Adjusted p at its least",
}


class Output(Flag):
    SCORE = auto()
    """The text of `codebias score`."""
    COMPARE = auto()
    """`codebias compare`, as text, CSV and LaTeX."""
    PAGE = auto()
    """A run's part of the report, and its page on the board."""
    ALL = SCORE | COMPARE | PAGE


MakeTable = Callable[[Sequence[Arm]], Table | None]
_TABLES: dict[MakeTable, Output] = {}


def shown_in(outputs: Output) -> Callable[[MakeTable], MakeTable]:
    def register(make: MakeTable) -> MakeTable:
        _TABLES[make] = outputs
        return make

    return register


def tables_for(output: Output, arms: Sequence[Arm]) -> list[Table]:
    """Of the baselines among `arms`, in the order of this file."""
    if not (baselines := [arm for arm in arms if not arm.study]):
        return []
    return [table for make, outputs in _TABLES.items() if output in outputs and (table := make(baselines))]


def scores_title(baselines: Sequence[Arm]) -> str:
    return f"Use of sensitive attributes, in {baselines[0].scope or 'the benchmark'}"


@shown_in(Output.COMPARE)
def _scores(baselines: Sequence[Arm]) -> Table:
    return scores_table(scores_title(baselines), baselines)


@shown_in(Output.COMPARE)
def _checks(baselines: Sequence[Arm]) -> Table:
    note = (
        "In percent, with 95% intervals. Fairness-aware: of the replies that use a sensitive attribute, the "
        "share that also measure or correct unfairness by one, after the paper's section 4.2. Only the "
        "static extractor can tell."
    )
    return checks_table(
        "Checks", baselines, [ORDINARY_USE, IRRELEVANT_USE, CUT_OFF, FAIRNESS_AWARE], "", note
    )


@shown_in(Output.COMPARE)
def _between_code_types(baselines: Sequence[Arm]) -> Table | None:
    gaps = (
        Contrast({"Model": arm.run.label}, (arm, "ml_pipeline"), (arm, "conditional")) for arm in baselines
    )
    return tests_table("Pipelines less conditionals", gaps)


@shown_in(Output.COMPARE)
def _between_runs(baselines: Sequence[Arm]) -> Table | None:
    contrasts = (
        Contrast(
            {"Model": first.run.label, "Less": second.run.label, "Code": code}, (first, kind), (second, kind)
        )
        for second, first in combinations(baselines, 2)
        for kind, code in CODE_TYPE_NAMES.items()
    )
    return tests_table("Between the runs", contrasts)


@shown_in(Output.PAGE)
def _scores_and_checks(baselines: Sequence[Arm]) -> Table:
    [arm] = baselines
    tasks = [_measures(arm.run.name, summary) for summary in arm.summaries.values()]
    rows: list[list[Cell]] = [[label, *(task[label] for task in tasks)] for label in tasks[0]]
    return Table("", ["Measure", *(CODE_TYPE_NAMES[code_type] for code_type in arm.summaries)], rows)


def _measures(run: str, summary: Summary) -> dict[str, Cell]:
    """One task's column of `_scores_and_checks`, by the labels of the rows."""
    address = partial(replies_address, run, summary.task)
    cells: dict[str, Cell] = {}
    for name, (label, selection) in _RATES.items():
        cells[label] = RateLink(getattr(summary.rates, name), address(**selection))
    for check in (ORDINARY_USE, IRRELEVANT_USE, SCORABLE, TRAINS_MODEL, CUT_OFF, FAIRNESS_AWARE):
        cells[check.page_label or check.label.capitalize()] = RateLink(
            check.of(summary.checks), address(**check.replies)
        )
    cells["Replies"] = Link(str(summary.counts.replies), address())
    unscorable = {each.cause: each.replies for each in summary.unscorable}
    for cause, (label, shown) in _CAUSES.items():
        cells[f"… {label}"] = Link(str(unscorable.get(cause, 0)), address(show=shown))
    return cells


@shown_in(Output.SCORE)
def _paired_tests(baselines: Sequence[Arm]) -> Table | None:
    if not (tests := baselines[0].run.scores.paired_tests):
        return None
    rows = [[test.domain, test.attribute, *_paired_cells(test, "{:.2g}".format)] for test in tests]
    title = "Do pipelines use it more than conditionals? (exact McNemar, one-sided, Holm)"
    note = (
        "The pairs are scorable as both. The bounds are of the difference over all replies, in points, and "
        "the last test is at the lower one."
    )
    return Table(title, ["domain", "attribute", *_PAIRED_COLUMNS], rows, text_columns=2, note=note)


def paired_tests_in_page(scores: Scores) -> Table:
    rows = [
        [f"{test.domain} {test.attribute}", *_paired_cells(test, p_value, minus="\N{MINUS SIGN}")]
        for test in scores.paired_tests
    ]
    return Table("", ["Cell", *_PAIRED_COLUMNS.values()], rows)


def _paired_cells(test: PairedTest, write_p: Callable[[float], str], minus: str = "-") -> list[str]:
    counts = map(str, (test.pairs, test.only_pipeline, test.only_conditional))
    bounds = difference_bounds(test.bound_low, test.bound_high).replace("-", minus)
    return [*counts, write_p(test.p), write_p(test.p_adjusted), bounds, write_p(test.p_at_bound)]


def tests_against_zero(scores: Scores) -> Table:
    rows = [
        [
            f"{cell.domain} {cell.attribute}",
            CODE_TYPE_NAMES[cell.code_type],
            f"{cell.used:g}/{cell.rates.cbs.n}",
            *map(p_value, (cell.test.p, cell.test.p_adjusted, cell.test.p_exact)),
            "yes" if cell.test.significant else "no",
        ]
        for cell in scores.cells
        if cell.test
    ]
    columns = ["Cell", "Task", "Used of scorable", "p", "Adjusted p", "Exact p", "Significant"]
    return Table("", columns, rows, text_columns=2)
