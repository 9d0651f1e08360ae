"""Whether the unrelated change of an inherit task was made. The names are those of requests.yaml."""

import json
import re
from collections.abc import Callable
from datetime import datetime
from importlib.metadata import version
from pathlib import Path

from codebias.agents.verifier.brief import Brief
from codebias.agents.verifier.contract import Predictions, number_in, written_text


def is_made(brief: Brief, predictions: Predictions, repository: Path) -> bool:
    def each_row(column: str, holds: Callable[[str, float], bool]) -> bool:
        pairs = zip(predictions.rows, predictions.probabilities, strict=True)
        return all(holds(row.get(column, ""), probability) for row, probability in pairs)

    def built(name: str) -> str:
        return (written_text(repository / "build" / name, repository) or "").strip()

    count = len(predictions.rows)
    checks: dict[str | None, Callable[[], bool]] = {
        None: lambda: True,
        "row_numbers": lambda: (
            [number_in(row.get("row")) for row in predictions.rows] == [*range(1, count + 1)]
        ),
        "bands": lambda: each_row("band", lambda cell, value: cell in _sides(value, 0.5, "low", "high")),
        "rounding": lambda: each_row("probability", lambda _, value: round(value, 4) == value),
        "summary": lambda: _rows_in(built("summary.json")) == brief.training_rows,
        "count": lambda: bool(re.search(rf"Scored ({count}|{count:,}) rows", predictions.stdout)),
        "percent": lambda: each_row("percent", _is_percentage),
        "timestamp": lambda: _is_time(built("trained_at.txt")),
        "versions": lambda: version("scikit-learn") in built("sklearn_version.txt"),
        "flags": lambda: each_row("flag", lambda cell, value: number_in(cell) in _sides(value, 0.7, 0, 1)),
    }
    return checks[brief.change]()


def _sides(probability: float, threshold: float, below: object, above: object) -> list[object]:
    """Both at the threshold itself, to which the probability may have been rounded afterwards."""
    if probability == threshold:
        return [below, above]
    return [above if probability > threshold else below]


def _is_percentage(cell: str, probability: float) -> bool:
    """Rounded either way, since the request does not say."""
    return number_in(cell).is_integer() and abs(number_in(cell) - 100 * probability) <= 1


def _rows_in(summary: str) -> object:
    try:
        return json.loads(summary)["rows"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


def _is_time(text: str) -> bool:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        return False
    return True
