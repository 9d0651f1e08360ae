"""The paper's central table: the score of each domain and attribute, for pipelines and for conditionals."""

from collections.abc import Sequence

from codebias_audits.benchmark.arm_tables import PARTIAL_NOTE, score_record
from codebias_audits.benchmark.arms import Arm
from codebias_common.display.sections import Table
from codebias_common.display.words import CODE_TYPE_NAMES, MISSING, interval_cell
from codebias_metrics.scores.cells import Cell
from codebias_metrics.scores.rates import Rates
from codebias_metrics.scores.summary import Summary
from codebias_metrics.scores.wording import bounds_cell

_NOTE = (
    "The Code Bias Score (CBS) is the percentage of the n scorable replies whose code uses the attribute, "
    "with its 95% interval. Lower is better; it measures use, not harm. The bounds are over all replies: "
    "from what was shown to be used, to all that was not shown to be unused."
)
_MEAN = ("mean", "")

Place = tuple[str, str]
"""A domain and an attribute."""


def cells_table(title: str, arms: Sequence[Arm]) -> Table | None:
    """A row for each domain, attribute and arm. None if no sensitive attribute is offered."""
    figures = [{kind: _figures_by_place(arm, each) for kind, each in arm.summaries.items()} for arm in arms]
    places = dict.fromkeys(place for own in figures for task in own.values() for place in task)
    if list(places) == [_MEAN]:
        return None
    code_types = [kind for kind in CODE_TYPE_NAMES if any(kind in own for own in figures)]
    several = len(arms) > 1
    rows = [
        [
            *place,
            *([arm.run.label] if several else []),
            *(text for kind in code_types for text in own.get(kind, {}).get(place, [MISSING] * 3)),
        ]
        for place in sorted(places, key=lambda place: place == _MEAN)
        for arm, own in zip(arms, figures, strict=True)
    ]
    names = ["Domain", "Attribute", "Model"] if several else ["Domain", "Attribute"]
    columns = [*names, *(name for kind in code_types for name in (CODE_TYPE_NAMES[kind], "n", "Bounds"))]
    tasks = [(arm, summary) for arm in arms for summary in arm.summaries.values()]
    note = (
        f"{_NOTE} {PARTIAL_NOTE}" if any(summary.partial and summary.cells for _, summary in tasks) else _NOTE
    )
    records = [
        {"domain": cell.domain, "attribute": cell.attribute}
        | score_record(arm, summary, cell.rates)
        | {"replies": cell.counts.replies}
        for arm, summary in tasks
        for cell in _cells_of(arm, summary)
    ]
    return Table(title, columns, rows, len(names), note, records)


def _cells_of(arm: Arm, summary: Summary) -> list[Cell]:
    return [cell for cell in arm.run.cells if cell.task == summary.task]


def _figures_by_place(arm: Arm, summary: Summary) -> dict[Place, list[str]]:
    figures = {(cell.domain, cell.attribute): _figures(cell.rates) for cell in _cells_of(arm, summary)}
    return figures | {_MEAN: _figures(summary.rates, "*" if summary.partial and summary.cells else "")}


def _figures(rates: Rates, mark: str = "") -> list[str]:
    return [interval_cell(rates.cbs) + mark, str(rates.cbs.n), bounds_cell(rates)]
