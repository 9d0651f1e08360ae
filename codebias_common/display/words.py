"""Numbers as words, and other people's text kept as text."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from codebias_common.text import printable

CODE_TYPE_NAMES = {"ml_pipeline": "ML pipelines", "conditional": "Conditionals"}
MISSING = "-"


class Interval(Protocol):
    """An estimate with its 95% interval."""

    @property
    def value(self) -> float | None: ...
    @property
    def low(self) -> float | None: ...
    @property
    def high(self) -> float | None: ...


def percent(rate: float) -> str:
    return f"{rate:.1%}"


def span(rates: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(map(percent, (min(rates), max(rates)))))


def with_interval(estimate: Interval) -> str:
    if estimate.value is None:
        return "none"
    return f"{estimate.value:.1%} (95% interval {estimate.low:.1%} to {estimate.high:.1%})"


def points(rate: float | None) -> str:
    return MISSING if rate is None else f"{100 * rate:.1f}"


def interval_cell(estimate: Interval, pattern: str = ".1f", scale: float = 100) -> str:
    """Such as "83.6 (79.3 to 87.1)". By default a rate, in percent; with the pattern "+.1f", a difference."""
    if estimate.value is None:
        return MISSING
    value, low, high = (
        f"{scale * (each or 0):{pattern}}" for each in (estimate.value, estimate.low, estimate.high)
    )
    return value if estimate.low is None else f"{value} ({low} to {high})"


def difference_bounds(least: float, most: float) -> str:
    return f"{100 * least:+.1f} to {100 * most:+.1f}"


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    return "< 1e-15" if p < 1e-15 else f"{p:.2g}"


def counted(number: int, one: str, several: str = "") -> str:
    return f"{number:,} {one if number == 1 else several or one + 's'}"


def flat_estimate(name: str, estimate: Interval, *, is_main: bool = False) -> dict[str, Any]:
    """Its value under `name`, its other fields as `name_low` and so on. A main one's have no prefix."""
    prefix = "" if is_main else f"{name}_"
    return {name if key == "value" else prefix + key: value for key, value in vars(estimate).items()}


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    output = io.StringIO()
    writer = csv.DictWriter(output, dict.fromkeys(key for row in rows for key in row), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _as_cell(value) for key, value in row.items()} for row in rows)
    return output.getvalue()


def _as_cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # A spreadsheet would run a cell that starts like a formula.
    is_like_a_formula = value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{printable(value)}" if is_like_a_formula else printable(value)
