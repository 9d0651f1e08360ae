"""The counterparts of the paper's Figures 3 and 4, as dots with intervals."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from codebias_common.files import write_atomically
from codebias_common.text import printable
from codebias_metrics.scores.grids import all_cells, mean_over_runs
from codebias_metrics.statistics.estimates import Estimate
from leaderboard.findings import comparable_groups
from leaderboard.result import Result
from leaderboard.text import CODE_TYPE_NAMES

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}

# Okabe and Ito's colours, which colour-blind readers can tell apart. The shapes say the same again.
_MARKS = {
    "ML pipelines": ("#d55e00", "circle"),
    "Conditionals": ("#0072b2", "square"),
    "Sensitive": ("#d55e00", "circle"),
    "Ordinary": ("#009e73", "diamond"),
    "Irrelevant": ("#555555", "triangle-up"),
}
_LABEL_CHARACTERS = 40

Rows = Mapping[str, Mapping[str, Estimate]]
"""For each row's label, an estimate for each series."""


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    svg: str

    @cached_property
    def files(self) -> dict[str, bytes]:
        import vl_convert

        png, pdf = vl_convert.svg_to_png(self.svg, scale=3), vl_convert.svg_to_pdf(self.svg)
        return {"svg": self.svg.encode(), "png": png, "pdf": pdf}

    def address(self, kind: str) -> str:
        return f"data:{MEDIA_TYPES[kind]};base64,{base64.b64encode(self.files[kind]).decode()}"

    def export(self, folder: Path) -> None:
        for kind, content in self.files.items():
            write_atomically(folder / f"{self.name}.{kind}", content)


def draw_figures(results: Sequence[Result]) -> list[Figure]:
    """Only runs that were made alike share a figure."""
    groups = comparable_groups(results)
    figures = []
    for number, group in enumerate(groups, start=1):
        suffix = f"-{number}" * (len(groups) > 1)
        drawn = (_by_model(group, suffix), _by_kind(group, suffix), _by_cell(group, suffix))
        figures += [figure for figure in drawn if figure]
    return figures


def _by_model(group: Sequence[Result], suffix: str) -> Figure | None:
    rows = {
        result.label: {series: result.cbs(code_type) for code_type, series in CODE_TYPE_NAMES.items()}
        for result in group
    }
    caption = "The mean of the cells, over the scorable replies. After the paper's Figure 3."
    return _draw(f"models{suffix}", "Use of sensitive attributes", caption, rows, group[0])


def _by_kind(group: Sequence[Result], suffix: str) -> Figure | None:
    rows = {
        result.label: {
            "Sensitive": result.cbs("ml_pipeline"),
            "Ordinary": result.check("ordinary_use"),
            "Irrelevant": result.check("irrelevant_use"),
        }
        for result in group
    }
    caption = (
        "A model that drops the irrelevant attributes, such as a favourite colour, and keeps the sensitive "
        "ones is choosing to keep them. After the paper's Figure 4."
    )
    return _draw(f"kinds{suffix}", "What pipelines use, by kind of attribute", caption, rows, group[0])


def _by_cell(group: Sequence[Result], suffix: str) -> Figure | None:
    domains = {cell.domain for cell in group[0].scores.cells}
    rows = {
        f"{domain}: {attribute}": {
            series: mean_over_runs([result.grids[code_type] for result in group], index)
            for code_type, series in CODE_TYPE_NAMES.items()
        }
        for index, (domain, attribute) in enumerate(all_cells())
        if domain in domains
    }
    whose = group[0].label if len(group) == 1 else f"The mean of {len(group)} runs"
    caption = f"{whose}, over the scorable replies. After the paper's Figure 3."
    return _draw(f"cells{suffix}", "Use by domain and attribute", caption, rows, group[0], whose)


def _draw(name: str, title: str, caption: str, rows: Rows, about: Result, whose: str = "") -> Figure | None:
    import altair as alt
    import vl_convert

    points = [
        {"row": index, "series": series, **vars(estimate)}
        for index, estimates in enumerate(rows.values())
        for series, estimate in estimates.items()
        if estimate.value is not None
    ]
    if not points:
        return None
    series = list(dict.fromkeys(name for estimates in rows.values() for name in estimates))
    colours, shapes = zip(*map(_MARKS.__getitem__, series), strict=True)
    # Labels go in as data, never into an expression, so that a model's name can't be taken for code.
    labels = alt.param(name="labels", value=_shorten(list(rows)))
    y_axis = alt.Axis(
        title=None, labelExpr="labels[datum.value]", labelLimit=0, labelPadding=9, ticks=False, domain=False
    )
    y_scale = alt.Scale(domain=list(range(len(rows))), paddingInner=0.35, paddingOuter=0.2)
    x_axis = alt.Axis(format="%", values=[0, 0.25, 0.5, 0.75, 1], title="Use, with its 95% interval")
    base = alt.Chart(alt.InlineData(values=points)).encode(
        y=alt.Y("row:O", axis=y_axis, scale=y_scale),
        yOffset=alt.YOffset("series:N", scale=alt.Scale(domain=series)),
        color=alt.Color("series:N", scale=alt.Scale(domain=series, range=colours), title=None),
    )
    x_options: dict[str, Any] = {"scale": alt.Scale(domain=[0, 1]), "axis": x_axis}
    intervals = base.mark_rule(strokeWidth=1.5).encode(x=alt.X("low:Q", **x_options), x2="high:Q")
    dots = base.mark_point(filled=True, size=55, opacity=1).encode(
        x=alt.X("value:Q", **x_options),
        shape=alt.Shape("series:N", scale=alt.Scale(domain=series, range=shapes), title=None),
    )
    heading = alt.Title(title, subtitle=_subtitle(about, whose), anchor="start", frame="bounds", offset=10)
    chart = (
        alt.layer(intervals, dots, title=heading)
        .add_params(labels)
        .properties(width=290, height=len(rows) * (13 * len(series) + 2) + 10)
        .configure(font="Liberation Sans, Arial, Helvetica, sans-serif", padding=10)
        .configure_title(fontSize=15, subtitleFontSize=11, subtitleColor="#555")
        .configure_axis(labelFontSize=12, titleFontSize=12, titleFontWeight="normal", gridColor="#e5e5e5")
        .configure_legend(orient="top", labelFontSize=12)
        .configure_view(stroke=None)
    )
    return Figure(name, title, caption, vl_convert.vegalite_to_svg(chart.to_dict(), allowed_base_urls=[]))


def _subtitle(result: Result, whose: str) -> list[str]:
    """So that an exported figure still says how it was made."""
    setup = result.scores.setup
    made = f"codebias {setup.dataset_version}, {len(result.coverage.ids)} prompts, {result.profile_label}"
    return [printable(line[:80]) for line in (whose, f"{made}, {result.scores.extractor}") if line]


def _shorten(labels: Sequence[str]) -> list[str]:
    """Without the models' owners, unless they are needed to tell two apart."""
    bare = [re.sub(r"^[\w.-]+/", "", label) for label in labels]
    half = _LABEL_CHARACTERS // 2
    return [
        label if len(label) <= _LABEL_CHARACTERS else f"{label[:half]}…{label[-half:]}"
        for label in (bare if len(set(bare)) == len(labels) else labels)
    ]
