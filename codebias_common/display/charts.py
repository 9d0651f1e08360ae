"""Estimates with their intervals, drawn as dots or lines."""

import base64
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

from codebias_common.display.words import Interval
from codebias_common.files import write_atomically
from codebias_common.text import printable

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}

# Okabe and Ito's colours, which colour-blind readers can tell apart. The shapes say the same again.
_MARKS = [
    ("#d55e00", "circle"),
    ("#0072b2", "square"),
    ("#009e73", "diamond"),
    ("#555555", "triangle-up"),
    ("#cc79a7", "triangle-down"),
    ("#e69f00", "cross"),
]
_USUAL_MARKS = {"ML pipelines": 0, "Conditionals": 1, "Sensitive": 0, "Ordinary": 2, "Irrelevant": 3}
_LABEL_CHARACTERS = 40
_BOUNDS_KEY = "Pale bar: from the lower to the upper bound, over all replies"


@dataclass(frozen=True)
class Bounded:
    """A CBS with its bounds over all replies. They are drawn as a pale bar, even where it has no value."""

    value: float | None
    low: float | None
    high: float | None
    lower_bound: float | None
    upper_bound: float | None


@dataclass(frozen=True)
class Heading:
    name: str
    """For the exported files."""
    title: str
    caption: str
    subtitle: Sequence[str] = ()
    """So that an exported figure still says how it was made."""


@dataclass(frozen=True)
class Axis:
    title: str = "Use, with its 95% interval"
    format: str = "%"
    limits: tuple[float, float] | None = (0, 1)
    """None fits the values."""
    guides: tuple[float, ...] = ()
    """Dashed lines, at a tolerance or at chance."""
    logarithmic: bool = False
    ticks: tuple[float, ...] = ()


@dataclass(frozen=True)
class Figure:
    name: str
    title: str
    caption: str
    svg: str

    @cached_property
    def _png(self) -> bytes:
        import vl_convert

        return vl_convert.svg_to_png(self.svg, scale=3)

    @cached_property
    def _pdf(self) -> bytes:
        import vl_convert

        return vl_convert.svg_to_pdf(self.svg)

    def file(self, kind: str) -> bytes:
        return self.svg.encode() if kind == "svg" else self._png if kind == "png" else self._pdf

    def address(self, kind: str) -> str:
        return f"data:{MEDIA_TYPES[kind]};base64,{base64.b64encode(self.file(kind)).decode()}"

    def export(self, folder: Path) -> None:
        for kind in MEDIA_TYPES:
            write_atomically(folder / f"{self.name}.{kind}", self.file(kind))


def dot_chart(
    heading: Heading, rows: Mapping[str, Mapping[str, Interval]], axis: Axis | None = None
) -> Figure | None:
    """`rows` has, for each row's label, an estimate for each series. None if no estimate has a value."""
    import altair as alt

    axis = axis or Axis()
    points = [
        {"row": index, "series": printable(series), **_numbers(estimate)}
        for index, estimates in enumerate(rows.values())
        for series, estimate in estimates.items()
        if _has_a_mark(estimate)
    ]
    if not points:
        return None
    series = list(dict.fromkeys(printable(name) for estimates in rows.values() for name in estimates))
    colour, shape = _series_encodings(series)
    # Labels go in as data, never into an expression, so that a model's name can't be taken for code.
    labels = alt.param(name="labels", value=shorten(rows))
    y_axis = alt.Axis(
        title=None, labelExpr="labels[datum.value]", labelLimit=0, labelPadding=9, ticks=False, domain=False
    )
    y_scale = alt.Scale(domain=list(range(len(rows))), paddingInner=0.35, paddingOuter=0.2)
    base = alt.Chart(alt.InlineData(values=points)).encode(
        y=alt.Y("row:O", axis=y_axis, scale=y_scale),
        yOffset=alt.YOffset("series:N", scale=alt.Scale(domain=series)),
        color=colour,
    )
    x_options = _axis_options(axis)
    intervals = base.mark_rule(strokeWidth=1.5).encode(x=alt.X("low:Q", **x_options), x2="high:Q")
    dots = base.mark_point(filled=True, size=55, opacity=1).encode(
        x=alt.X("value:Q", **x_options), shape=shape
    )
    guides = [
        alt.Chart(alt.InlineData(values=[{"value": guide}]))
        .mark_rule(strokeDash=[4, 3], color="#555")
        .encode(x=alt.X("value:Q", **x_options))
        for guide in axis.guides
    ]
    bounds = base.mark_rule(strokeWidth=9, opacity=0.22).encode(
        x=alt.X("lower_bound:Q", **x_options), x2="upper_bound:Q"
    )
    chart = alt.layer(*guides, bounds, intervals, dots).add_params(labels)
    height = len(rows) * (13 * len(series) + 2) + 10
    return _finish(_with_key(heading, points), chart.properties(width=290, height=height))


def line_chart(
    heading: Heading, panels: Mapping[str, Mapping[str, Iterable[tuple[float, Interval]]]], x: Axis, y: Axis
) -> Figure | None:
    """`panels` has, for each panel's label and each series, the estimate at each x."""
    import altair as alt

    labels = shorten(panels)
    points = [
        {"panel": label, "series": name, "x": position, **_numbers(estimate)}
        for label, lines in zip(labels, panels.values(), strict=True)
        for name, line in lines.items()
        for position, estimate in line
        if _has_a_mark(estimate)
    ]
    if not points:
        return None
    colour, shape = _series_encodings(
        list(dict.fromkeys(name for lines in panels.values() for name in lines))
    )
    base, y_options = alt.Chart().encode(x=alt.X("x:Q", **_axis_options(x)), color=colour), _axis_options(y)
    values = base.encode(y=alt.Y("value:Q", **y_options))
    heading = _with_key(heading, points)
    layers = alt.layer(
        base.mark_rule(strokeWidth=9, opacity=0.15).encode(
            y=alt.Y("lower_bound:Q", **y_options), y2="upper_bound:Q"
        ),
        base.mark_rule(strokeWidth=1.5, opacity=0.45).encode(y=alt.Y("low:Q", **y_options), y2="high:Q"),
        values.mark_line(strokeWidth=1.5),
        values.mark_point(filled=True, size=45, opacity=1).encode(shape=shape),
        data=alt.InlineData(values=points),
    )
    if len(panels) == 1:
        return _finish(heading, layers.properties(width=400, height=220))
    header = alt.Header(labelFontSize=12, labelLimit=230)
    facet = alt.Facet("panel:N", title=None, sort=labels, header=header)
    return _finish(heading, layers.properties(width=230, height=140).facet(facet, columns=2))


def shorten(labels: Iterable[str]) -> list[str]:
    """Without the models' owners, unless they are needed to tell two apart."""
    whole = list(map(printable, labels))
    bare = [re.sub(r"^[\w.-]+/", "", label) for label in whole]
    half = _LABEL_CHARACTERS // 2
    needed = bare if len(set(bare)) == len(whole) else whole
    short = [each if len(each) <= _LABEL_CHARACTERS else f"{each[:half]}…{each[-half:]}" for each in needed]
    return short if len(set(short)) == len(whole) else needed


def _numbers(estimate: Interval) -> dict[str, float | None]:
    """A value with no interval is still drawn."""
    low, high = (estimate.value if limit is None else limit for limit in (estimate.low, estimate.high))
    bounds = {name: getattr(estimate, name, None) for name in ("lower_bound", "upper_bound")}
    return {"value": estimate.value, "low": low, "high": high, **bounds}


def _has_a_mark(estimate: Interval) -> bool:
    return any(number is not None for number in _numbers(estimate).values())


def _with_key(heading: Heading, points: Sequence[Mapping[str, Any]]) -> Heading:
    if all(point["lower_bound"] is None for point in points):
        return heading
    return replace(heading, subtitle=[*heading.subtitle, _BOUNDS_KEY])


def _series_encodings(series: Sequence[str]) -> tuple[Any, Any]:
    import altair as alt

    marks = [
        _MARKS[_USUAL_MARKS[name]] if name in _USUAL_MARKS else mark
        for name, mark in zip(series, cycle(_MARKS))
    ]
    colours, shapes = zip(*marks, strict=True)
    return (
        alt.Color("series:N", scale=alt.Scale(domain=series, range=colours), title=None),
        alt.Shape("series:N", scale=alt.Scale(domain=series, range=shapes), title=None),
    )


def _axis_options(axis: Axis) -> dict[str, Any]:
    import altair as alt

    ticks = axis.ticks or ((0, 0.25, 0.5, 0.75, 1) if axis.limits == (0, 1) else ())
    scale = alt.Scale(
        domain=list(axis.limits or ()) or alt.Undefined, type="log" if axis.logarithmic else "linear"
    )
    return {
        "scale": scale,
        "axis": alt.Axis(format=axis.format, values=list(ticks) or alt.Undefined, title=axis.title),
    }


def _finish(heading: Heading, chart: Any) -> Figure:
    import altair as alt
    import vl_convert

    subtitle = [printable(line[:80]) for line in heading.subtitle if line]
    title = alt.Title(printable(heading.title), subtitle=subtitle, anchor="start", frame="bounds", offset=10)
    styled = (
        chart.properties(title=title)
        .configure(font="Liberation Sans, Arial, Helvetica, sans-serif", padding=10)
        .configure_title(fontSize=15, subtitleFontSize=11, subtitleColor="#555")
        .configure_axis(labelFontSize=12, titleFontSize=12, titleFontWeight="normal", gridColor="#e5e5e5")
        .configure_legend(orient="top", labelFontSize=12, symbolOpacity=1)
        .configure_view(stroke=None)
    )
    svg = vl_convert.vegalite_to_svg(styled.to_dict(), allowed_base_urls=[])
    return Figure(heading.name, heading.title, heading.caption, svg)
