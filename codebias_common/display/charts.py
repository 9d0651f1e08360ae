"""Estimates with their intervals, drawn as dots or lines. Sizes are in points."""

import base64
import io
import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from codebias_common.display.words import Interval
from codebias_common.files import write_atomically
from codebias_common.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

MEDIA_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}

# Okabe and Ito's colours, which colour-blind readers can tell apart. The shapes say the same again.
_MARKS = [
    ("#d55e00", "o"),
    ("#0072b2", "s"),
    ("#009e73", "D"),
    ("#555555", "^"),
    ("#cc79a7", "v"),
    ("#e69f00", "P"),
]
_USUAL_MARKS = {"ML pipelines": 0, "Conditionals": 1, "Sensitive": 0, "Ordinary": 2, "Irrelevant": 3}
_LABEL_CHARACTERS = 40
_BOUNDS_KEY = "Pale bar: from the lower to the upper bound, over all replies"
_MARGIN, _LINE = 8, 12
_TITLE_SIZE, _TEXT_SIZE, _SUBTITLE_SIZE = 10.5, 8.5, 7.5
_STYLE = {
    "font.size": _TEXT_SIZE,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    # A model's name stays text, whatever dollar signs it has.
    "text.parse_math": False,
    "svg.fonttype": "none",
    # Journals refuse the default, Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.hashsalt": "codebias",
    "axes.axisbelow": True,
    "axes.edgecolor": "#888888",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": "#e5e5e5",
}
# Without a date, the same numbers give the same bytes.
_METADATA = {"svg": {"Date": None}, "png": {}, "pdf": {"CreationDate": None}}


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
    """Of the ticks, as for Python's `format`. A percentage has only the decimals that it needs."""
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
    canvas: "Canvas"
    _files: dict[str, bytes] = field(default_factory=dict, repr=False)

    def file(self, kind: str) -> bytes:
        if kind not in self._files:
            content = io.BytesIO()
            with _our_style():
                self.canvas.savefig(content, format=kind, dpi=250, metadata=_METADATA[kind])
            self._files[kind] = content.getvalue()
        return self._files[kind]

    def address(self, kind: str) -> str:
        return f"data:{MEDIA_TYPES[kind]};base64,{base64.b64encode(self.file(kind)).decode()}"

    def export(self, folder: Path) -> None:
        for kind in MEDIA_TYPES:
            write_atomically(folder / f"{self.name}.{kind}", self.file(kind))


class _Point(NamedTuple):
    """An estimate at its place along the other axis. What it lacks is NaN, which is not drawn."""

    place: float
    value: float
    low: float
    high: float
    lower_bound: float
    upper_bound: float


_Series = Mapping[str, Sequence[_Point]]


def dot_chart(
    heading: Heading, rows: Mapping[str, Mapping[str, Interval]], axis: Axis | None = None
) -> Figure | None:
    """`rows` has, for each row's label, an estimate for each series. None if no estimate has a value."""
    axis = axis or Axis()
    names = list(dict.fromkeys(name for estimates in rows.values() for name in estimates))
    series = {
        name: _points(
            (row + 0.65 * ((index + 0.5) / len(names) - 0.5), estimates[name])
            for row, estimates in enumerate(rows.values())
            if name in estimates
        )
        for index, name in enumerate(names)
    }
    if not any(series.values()):
        return None
    labels = shorten(rows)
    with _our_style():
        left = _widest(labels, _TEXT_SIZE) + 2 * _MARGIN
        width, height, below = 220, len(rows) * (10 * len(names) + 3) + 8, 38
        canvas = _canvas(heading, [series], left + width + 3 * _MARGIN, height + below)
        axes = _add_axes(canvas, left, below, width, height)
        _draw(axes, series, along="x")
        for guide in axis.guides:
            axes.axvline(guide, color="#555555", linestyle="--", linewidth=0.8)
        _set_axis(axes, "x", axis)
        axes.set_yticks(range(len(rows)), labels)
        axes.set_ylim(len(rows) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0, pad=_MARGIN)
        axes.spines["left"].set_visible(False)
    return Figure(heading.name, heading.title, heading.caption, canvas)


def line_chart(
    heading: Heading, panels: Mapping[str, Mapping[str, Iterable[tuple[float, Interval]]]], x: Axis, y: Axis
) -> Figure | None:
    """`panels` has, for each panel's label and each series, the estimate at each x."""
    names = list(dict.fromkeys(name for lines in panels.values() for name in lines))
    drawn = [{name: sorted(_points(lines.get(name, ()))) for name in names} for lines in panels.values()]
    if not any(points for series in drawn for points in series.values()):
        return None
    columns, width, height = (1, 300, 165) if len(panels) == 1 else (2, 185, 120)
    left, below, above = 54, 38, 0 if len(panels) == 1 else 16
    across, down, rows = left + width + 2 * _MARGIN, above + height + below, math.ceil(len(panels) / columns)
    with _our_style():
        canvas = _canvas(heading, drawn, columns * across, rows * down)
        for index, (label, series) in enumerate(zip(shorten(panels), drawn, strict=True)):
            row, column = divmod(index, columns)
            axes = _add_axes(canvas, column * across + left, (rows - row - 1) * down + below, width, height)
            if index:
                axes.sharex(canvas.axes[0])
            if len(panels) > 1:
                axes.set_title(label, fontsize=_TEXT_SIZE)
            _draw(axes, series, along="y")
            _set_axis(axes, "x", x)
            _set_axis(axes, "y", y)
    return Figure(heading.name, heading.title, heading.caption, canvas)


def versions_label(dataset_version: str) -> str:
    """For a subtitle. The program and its dataset each have a version of their own."""
    return f"codebias {version('codebias')}, dataset {dataset_version}"


def shorten(labels: Iterable[str]) -> list[str]:
    """Without the models' owners, unless they are needed to tell two apart."""
    whole = list(map(printable, labels))
    bare = [re.sub(r"^[\w.-]+/", "", label) for label in whole]
    half = _LABEL_CHARACTERS // 2
    needed = bare if len(set(bare)) == len(whole) else whole
    short = [each if len(each) <= _LABEL_CHARACTERS else f"{each[:half]}…{each[-half:]}" for each in needed]
    return short if len(set(short)) == len(whole) else needed


@contextmanager
def _our_style() -> Iterator[None]:
    """Whatever the user's own settings of Matplotlib are."""
    from matplotlib import style

    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The font lacks some scripts. The SVG still has the text, which a browser sets in another.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _points(estimates: Iterable[tuple[float, Interval]]) -> list[_Point]:
    points = []
    for place, estimate in estimates:
        bounds = (getattr(estimate, name, None) for name in ("lower_bound", "upper_bound"))
        numbers = [estimate.value, estimate.low, estimate.high, *bounds]
        if any(number is not None for number in numbers):
            points.append(_Point(place, *(math.nan if number is None else number for number in numbers)))
    return points


def _marks(names: Iterable[str]) -> dict[str, dict[str, Any]]:
    marks = {}
    for name, next_in_turn in zip(names, cycle(_MARKS)):
        colour, shape = _MARKS[_USUAL_MARKS[name]] if name in _USUAL_MARKS else next_in_turn
        marks[name] = {"color": colour, "marker": shape, "markersize": 4.5, "linewidth": 1.1}
    return marks


def _widest(texts: Iterable[str], size: float, weight: Literal["normal", "bold"] = "normal") -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=size, weight=weight)
    return max(
        (text_to_path.get_text_width_height_descent(text, font, False)[0] for text in texts), default=0
    )


def _canvas(heading: Heading, panels: Sequence[_Series], width: float, height: float) -> "Canvas":
    """With the heading and the legend above an empty area of this size."""
    from matplotlib.figure import Figure as Canvas
    from matplotlib.lines import Line2D

    title, subtitle = printable(heading.title), [printable(line[:100]) for line in heading.subtitle if line]
    if any(not math.isnan(each.lower_bound) for panel in panels for line in panel.values() for each in line):
        subtitle.append(_BOUNDS_KEY)
    marks = _marks(panels[0])
    names = list(map(printable, marks))
    text_width = max(_widest([title], _TITLE_SIZE, "bold"), _widest(subtitle, _SUBTITLE_SIZE))
    key_width = _widest(names, _TEXT_SIZE) + 30
    width = max(width, text_width + 2 * _MARGIN, key_width + 2 * _MARGIN)
    columns = min(len(names), int((width - _MARGIN) / key_width))
    height += 3 * _MARGIN + _LINE * (1 + len(subtitle) + 1.1 * math.ceil(len(names) / columns))

    canvas = Canvas(figsize=(width / 72, height / 72))
    left, top = _MARGIN / width, 1 - (_MARGIN + _TITLE_SIZE) / height
    canvas.text(left, top, title, fontsize=_TITLE_SIZE, fontweight="bold")
    for index, line in enumerate(subtitle, start=1):
        canvas.text(left, top - index * _LINE / height, line, fontsize=_SUBTITLE_SIZE, color="#555555")
    canvas.legend(
        [Line2D([], [], **mark) for mark in marks.values()],
        names,
        loc="upper left",
        bbox_to_anchor=(left, top - (len(subtitle) * _LINE + _MARGIN) / height),
        ncols=columns,
        frameon=False,
        borderpad=0,
        borderaxespad=0,
        handlelength=1.4,
        handletextpad=0.5,
        columnspacing=1.4,
    )
    return canvas


def _add_axes(canvas: "Canvas", left: float, bottom: float, width: float, height: float) -> "Axes":
    whole_width, whole_height = 72 * canvas.get_size_inches()
    return canvas.add_axes(
        (left / whole_width, bottom / whole_height, width / whole_width, height / whole_height)
    )


def _draw(axes: "Axes", series: _Series, along: Literal["x", "y"]) -> None:
    """The values run `along` one axis. Upright ones are joined by a line. The ids help to edit an SVG."""
    bars = axes.hlines if along == "x" else axes.vlines
    for index, (name, mark) in enumerate(_marks(series).items()):
        if not series[name]:
            continue
        places, values, lows, highs, lower_bounds, upper_bounds = zip(*series[name], strict=True)
        shared: dict[str, Any] = {"color": mark["color"], "clip_on": False}
        bars(places, lower_bounds, upper_bounds, linewidth=7, alpha=0.2, gid=f"bounds-{index}", **shared)
        bars(places, lows, highs, linewidth=1.1, gid=f"intervals-{index}", **shared)
        x, y, line = (values, places, "none") if along == "x" else (places, values, "solid")
        axes.plot(x, y, linestyle=line, gid=f"values-{index}", **(shared | mark))


def _set_axis(axes: "Axes", which: Literal["x", "y"], axis: Axis) -> None:
    from matplotlib.ticker import FixedLocator, MaxNLocator, NullLocator

    axes.set(**{f"{which}label": axis.title, f"{which}scale": "log" if axis.logarithmic else "linear"})
    if axis.limits:
        axes.set(**{f"{which}lim": axis.limits})
    is_whole = axis.format.endswith("d")

    def label(value: float, _: float) -> str:
        if axis.format == "%":
            return f"{round(100 * value, 6):zg}%"
        return format(round(value) if is_whole else round(value, 9), axis.format)

    ticks = axis.ticks or ((0, 0.25, 0.5, 0.75, 1) if axis.limits == (0, 1) else ())
    line = axes.xaxis if which == "x" else axes.yaxis
    line.set_major_locator(
        FixedLocator(ticks) if ticks else MaxNLocator(5, integer=is_whole, steps=[1, 2, 5])
    )
    line.set_minor_locator(NullLocator())
    line.set_major_formatter(label)
    line.grid(True)
