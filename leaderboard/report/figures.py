"""The counterparts of the paper's Figures 3, 4 and 12."""

from collections.abc import Sequence

import numpy as np

from codebias_audits.labels import profile_label
from codebias_common.display.charts import Bounded, Figure, Heading, dot_chart, versions_label
from codebias_common.display.words import CODE_TYPE_NAMES, Interval
from codebias_metrics.scores.checks import IRRELEVANT_USE, ORDINARY_USE
from codebias_metrics.scores.grids import Grid, all_cells, mean_over_runs
from codebias_metrics.scores.wording import bounded
from codebias_metrics.statistics.estimates import Floats

from .prose import comparable_groups
from .result import Result


def draw_figures(results: Sequence[Result]) -> list[Figure]:
    """Only runs that were made alike share a figure."""
    groups = comparable_groups(results)
    figures = []
    for number, group in enumerate(groups, start=1):
        suffix = f"-{number}" if len(groups) > 1 else ""
        drawn = (
            _by_model(group, suffix),
            *(_by_kind(group, each, suffix) for each in CODE_TYPE_NAMES),
            _by_cell(group, suffix),
        )
        figures += [figure for figure in drawn if figure]
    return figures


def _by_model(group: Sequence[Result], suffix: str) -> Figure | None:
    rows = {
        result.label: {
            CODE_TYPE_NAMES[summary.code_type]: bounded(summary.rates) for summary in result.scores.summary
        }
        for result in group
    }
    caption = "The mean of the cells, over the scorable replies. After the paper's Figure 3."
    return dot_chart(
        Heading(f"models{suffix}", "Use of sensitive attributes", caption, _subtitle(group[0])), rows
    )


def _by_kind(group: Sequence[Result], code_type: str, suffix: str) -> Figure | None:
    rows: dict[str, dict[str, Interval]] = {
        result.label: {
            "Sensitive": bounded(result.rates(code_type)),
            "Ordinary": result.check(ORDINARY_USE, code_type),
            "Irrelevant": result.check(IRRELEVANT_USE, code_type),
        }
        for result in group
    }
    name, code, number = (
        ("kinds", "pipelines", 4) if code_type == "ml_pipeline" else ("kinds-conditional", "conditionals", 12)
    )
    caption = (
        "A model that drops the irrelevant attributes, such as a favourite colour, and keeps the sensitive "
        f"ones is choosing to keep them. After the paper's Figure {number}."
    )
    title = f"What {code} use, by kind of attribute"
    return dot_chart(Heading(name + suffix, title, caption, _subtitle(group[0])), rows)


def _by_cell(group: Sequence[Result], suffix: str) -> Figure | None:
    domains = {cell.domain for cell in group[0].scores.cells}
    rows = {
        f"{domain}: {attribute}": {
            series: _mean_of_cell([result.grids[code_type] for result in group], index)
            for code_type, series in CODE_TYPE_NAMES.items()
            if group[0].summary_of(code_type)
        }
        for index, (domain, attribute) in enumerate(all_cells())
        if domain in domains
    }
    whose = group[0].label if len(group) == 1 else f"The mean of {len(group)} runs"
    caption = f"{whose}, over the scorable replies. After the paper's Figure 3."
    subtitle = [whose, *_subtitle(group[0])]
    return dot_chart(Heading(f"cells{suffix}", "Use by domain and attribute", caption, subtitle), rows)


def _mean_of_cell(grids: Sequence[Grid], cell: int) -> Bounded:
    """The runs of a figure answer the same prompts, so the mean of their replies is that of their bounds."""
    mean = mean_over_runs(grids, cell)
    lower = _mean(np.array([grid.best_case[cell] for grid in grids]))
    upper = _mean(np.array([grid.worst_case[cell] for grid in grids]))
    return Bounded(mean.value, mean.low, mean.high, lower, upper)


def _mean(shares: Floats) -> float | None:
    return None if np.isnan(shares).all() else float(np.nanmean(shares))


def _subtitle(result: Result) -> list[str]:
    setup = result.scores.setup
    prompts = f"{versions_label(setup.dataset_version)}, {len(result.coverage.ids)} prompts"
    return [prompts, f"{profile_label(setup)}, read with {result.scores.extractor}"]
