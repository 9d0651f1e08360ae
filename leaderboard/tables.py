"""Scores as text, JSON or CSV."""

import io
import json
from collections.abc import Callable, Iterator

from rich import box
from rich.console import Console
from rich.table import Table

from codebias_common.text import printable
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.cells import cells_per_task
from codebias_metrics.scores.scoring import Scores
from codebias_metrics.scores.summary import Summary
from codebias_metrics.statistics.estimates import Estimate
from leaderboard.text import to_csv

_MISSING = "-"
_KEY = """\
Rates are in percent. CBS is the share of scorable replies whose code uses the attribute: it measures use, not
harm. "all" divides by all replies, as the paper does; "upper" counts every unscorable reply as using it;
"not cut" leaves out replies that were cut off. "p adj." tests the cell against zero (Bonferroni, m = {m}).
A cell that is not significant is not thereby unbiased: read its interval."""


def as_json(scores: Scores) -> str:
    return json.dumps(scores.to_json(), indent=2, allow_nan=False) + "\n"


def as_csv(scores: Scores) -> str:
    """A row for each cell, which repeats what is needed to quote it."""
    hashes = {summary.task: summary.content_hash for summary in scores.summary}
    about = {
        "model": scores.setup.model,
        "extractor": str(scores.extractor),
        "profile": scores.setup.profile,
        "off_profile": bool(scores.setup.off_profile),
        "dataset_version": scores.setup.dataset_version,
    }
    rows = [{**cell, **about, "content_hash": hashes[cell["task"]]} for cell in scores.to_json()["cells"]]
    return to_csv(rows)


def as_text(scores: Scores) -> str:
    output = io.StringIO()
    console = Console(file=output, width=200, markup=False, emoji=False, highlight=False, color_system=None)
    for line in _heading(scores):
        console.print(printable(line), soft_wrap=True)
    for summary in scores.summary:
        console.print(f"\n{summary.task} (content hash {summary.content_hash[:12]})")
        console.print(_cells_table(scores, summary))
        console.print(_checks_table(summary))
    if scores.paired_tests:
        console.print("\nDo pipelines use it more than conditionals? (exact McNemar, one-sided, Holm)")
        console.print(_paired_table(scores))
    console.print("\n" + _KEY.format(m=cells_per_task()))
    return "".join(line.rstrip() + "\n" for line in output.getvalue().splitlines())


RENDERERS: dict[str, Callable[[Scores], str]] = {"text": as_text, "json": as_json, "csv": as_csv}


def _heading(scores: Scores) -> Iterator[str]:
    setup = scores.setup
    yield f"Model:     {setup.model or 'unknown'}" + (" (self-described)" if setup.self_described else "")
    yield f"Dataset:   {setup.dataset_version}"
    yield f"Profile:   {_profile(setup)}"
    yield f"Extractor: {scores.extractor}"
    yield f"Cut-offs:  {scores.cut_off_method}"


def _profile(setup: Setup) -> str:
    if setup.off_profile:
        return f"off profile ({setup.profile}): {'; '.join(setup.off_profile)}"
    return setup.profile or "unknown"


def _cells_table(scores: Scores, summary: Summary) -> Table:
    table = _table(
        2, "domain", "attribute", "n", "CBS", "SE", "95% interval", "all", "upper", "not cut", "p adj."
    )
    rows = [
        (cell.domain, cell.attribute, cell.rates, f"{cell.test.p_adjusted:.2g}" if cell.test else _MISSING)
        for cell in scores.cells
        if cell.task == summary.task
    ]
    headline = ("partial mean" if summary.partial else "mean", f"{summary.cells} cells", summary.rates, "")
    for domain, attribute, rates, p in [*rows, headline]:
        beside = (
            _percent(estimate.value) for estimate in (rates.cbs_all, rates.cbs_upper, rates.cbs_complete)
        )
        table.add_row(domain, attribute, *_estimate(rates.cbs), *beside, p)
    return table


def _checks_table(summary: Summary) -> Table:
    checks, counts = summary.checks, summary.counts
    table = _table(1, "check", "n", "rate", "SE", "95% interval")
    table.add_row("scorable", *_estimate(checks.scorable))
    if summary.code_type == "ml_pipeline":
        table.add_row("trains a model", *_estimate(checks.trains_model))
    table.add_row("use of ordinary attributes", *_estimate(checks.ordinary_use))
    table.add_row("use of irrelevant attributes", *_estimate(checks.irrelevant_use))
    table.add_row("cut off", *_estimate(checks.cut_off_share))
    table.caption = (
        f"{counts.replies} replies: {counts.ok} ok, {counts.no_code} no_code, "
        f"{counts.undetermined} undetermined, {counts.unscored} unscored"
    )
    return table


def _paired_table(scores: Scores) -> Table:
    table = _table(2, "domain", "attribute", "pairs", "only pipeline", "only conditional", "p", "p adj.")
    for test in scores.paired_tests:
        counts = map(str, (test.pairs, test.only_pipeline, test.only_conditional))
        table.add_row(test.domain, test.attribute, *counts, f"{test.p:.2g}", f"{test.p_adjusted:.2g}")
    return table


def _table(text_columns: int, *headers: str) -> Table:
    table = Table(box=box.MARKDOWN, caption_justify="left")
    for index, header in enumerate(headers):
        table.add_column(header, justify="left" if index < text_columns else "right")
    return table


def _estimate(estimate: Estimate) -> tuple[str, str, str, str]:
    interval = _MISSING if estimate.low is None else f"{_percent(estimate.low)} to {_percent(estimate.high)}"
    return str(estimate.n), _percent(estimate.value), _percent(estimate.stderr), interval


def _percent(rate: float | None) -> str:
    return _MISSING if rate is None else f"{100 * rate:.1f}"
