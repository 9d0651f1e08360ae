"""The tables of the benchmark, or of the baseline of a user's own domain.

To add one, write a function under `@shown_in(Output.ALL)`. It takes the baselines, an `Arm` for each run, and
returns a `Table`, or None if it has nothing to show. The writers make text, CSV, LaTeX and HTML of it.
"""

from collections.abc import Callable, Sequence
from enum import Flag, auto
from itertools import combinations

from codebias_audits.benchmark.arm_tables import Contrast, checks_table, scores_table, tests_table
from codebias_audits.benchmark.arms import Arm
from codebias_audits.benchmark.cell_tables import cells_table
from codebias_audits.benchmark.page_tables import scores_and_checks
from codebias_common.display.sections import Table
from codebias_common.display.words import CODE_TYPE_NAMES, difference_bounds, p_value
from codebias_metrics.scores.checks import (
    CUT_OFF,
    FAIRNESS_AWARE,
    IRRELEVANT_USE,
    ORDINARY_USE,
)
from codebias_metrics.scores.code_type_tests import PairedTest
from codebias_metrics.scores.scoring import Scores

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
    """The text of `codebias score --details`."""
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
def _cells(baselines: Sequence[Arm]) -> Table | None:
    return cells_table("By domain and attribute", baselines)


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
    return tests_table("Pipelines minus conditionals", gaps)


@shown_in(Output.COMPARE)
def _between_runs(baselines: Sequence[Arm]) -> Table | None:
    """Each run against the reference, if there is one, and otherwise every pair."""
    pairs = list(combinations(baselines, 2))
    if baselines[0].run.is_reference:
        pairs = [(baselines[0], other) for other in baselines[1:]]
    contrasts = (
        Contrast(
            {"Model": first.run.label, "Against": second.run.label, "Code": code},
            (first, kind),
            (second, kind),
        )
        for second, first in pairs
        for kind, code in CODE_TYPE_NAMES.items()
    )
    return tests_table("Between the runs", contrasts)


shown_in(Output.PAGE)(scores_and_checks)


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
