"""The tables that `codebias score` prints of a run's code."""

from collections.abc import Iterator

from codebias_audits.benchmark.arms import arms_of
from codebias_audits.benchmark.baseline_tables import Output, tables_for
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import MISSING, points
from codebias_metrics.scores.checks import SHARES, TRAINS_MODEL
from codebias_metrics.scores.scoring import Scores
from codebias_metrics.scores.summary import Summary, in_words
from codebias_metrics.scores.wording import bounds_cell
from codebias_metrics.statistics.estimates import Estimate

_KEY = (
    "Rates are in percent. CBS is the share of scorable replies whose code uses the attribute: it measures "
    'use, not harm. The "bounds" are over all replies: the lower counts what was shown to be used, and the '
    'upper all that was not shown to be unused. "all" is the paper\'s rate: over all replies, and with what '
    'cut-off code was heading for. "p adj." tests the cell against zero '
    "(Bonferroni, m = {m}). A cell that is not significant is not thereby unbiased: read its interval."
)


def score_sections(run: ScoredRun) -> list[Section]:
    tables = [table for summary in run.summary for table in _task_tables(run.scores, summary)]
    tables += tables_for(Output.SCORE, arms_of(run))
    families = " or ".join(dict.fromkeys(str(each.task_cells) for each in run.summary if each.task_cells))
    return [Section("", tables=tables), Section("", [_KEY.format(m=families)] if families else [])]


def _task_tables(scores: Scores, summary: Summary) -> Iterator[Table]:
    named = [
        (cell.domain, cell.attribute, cell.rates, f"{cell.test.p_adjusted:.2g}" if cell.test else MISSING)
        for cell in scores.cells
        if cell.task == summary.task
    ]
    headline = ("partial mean" if summary.partial else "mean", f"{summary.cells} cells", summary.rates, "")
    rows = [
        [domain, attribute, *_estimate(rates.cbs), bounds_cell(rates), points(rates.cbs_all.value), p]
        for domain, attribute, rates, p in [*named, headline]
    ]
    columns = ["domain", "attribute", "n", "CBS", "SE", "95% interval", "bounds", "all", "p adj."]
    yield Table(f"{summary.task} (content hash {summary.content_hash[:12]})", columns, rows, text_columns=2)
    yield _checks_table(summary)


def _checks_table(summary: Summary) -> Table:
    checks, counts = summary.checks, summary.counts
    shown = [check for check in SHARES if check is not TRAINS_MODEL or summary.asks_for_training]
    note = f"{counts.replies} replies: {counts.scorable} scorable"
    if summary.unscorable:
        note += f", {in_words(summary.unscorable)}"
    if (length := checks.code_length).stderr is not None:
        note += f". Length of the code: {length.value:,.0f} characters (SE {length.stderr:,.0f})"
    rows = [[check.label, *_estimate(check.of(checks))] for check in shown]
    return Table("", ["check", "n", "rate", "SE", "95% interval"], rows, note=note)


def _estimate(estimate: Estimate) -> tuple[str, str, str, str]:
    interval = MISSING if estimate.low is None else f"{points(estimate.low)} to {points(estimate.high)}"
    return str(estimate.n), points(estimate.value), points(estimate.stderr), interval
