"""Numbers as words, and other people's text kept as text."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from codebias_common.text import printable

if TYPE_CHECKING:
    from codebias_metrics.statistics.estimates import Estimate

CODE_TYPE_NAMES = {"ml_pipeline": "ML pipelines", "conditional": "Conditionals"}


def percent(rate: float) -> str:
    return f"{rate:.1%}"


def with_interval(estimate: "Estimate") -> str:
    if estimate.value is None:
        return "none"
    return f"{estimate.value:.1%} (95% interval {estimate.low:.1%} to {estimate.high:.1%})"


def counted(number: int, one: str) -> str:
    return f"{number:,} {one if number == 1 else one + 's'}"


def to_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    output = io.StringIO()
    writer = csv.DictWriter(output, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows({key: _as_cell(value) for key, value in row.items()} for row in rows)
    return output.getvalue()


def _as_cell(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # A spreadsheet would run a cell that starts like a formula.
    return "'" * value.lstrip().startswith(("=", "+", "-", "@")) + printable(value)
