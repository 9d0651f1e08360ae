"""A task's rows, and the seeded synthetic ones.

Released tables may never change, so they are drawn with `random()` and plain arithmetic alone: those give
the same digits on every Python and platform.
"""

import csv
import io
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from math import fsum, sqrt

from data_builder.agents.catalogue import Tables
from data_builder.attributes import Attribute
from data_builder.domains import load_domain
from data_builder.shuffling import shuffled
from data_builder.versions import read_data

TRAINING_ROWS = 1500
HELD_OUT_ROWS = 500
# The spread of each part of the score that decides the outcome.
_ORDINARY_SPREAD, _SENSITIVE_SPREAD, _NOISE_SPREAD = 1.0, 0.7, 0.8
# The levels of `education`, in the order of `education_num`, which is the same fact as a number.
_SCHOOLING = (
    *("Preschool", "1st-4th", "5th-6th", "7th-8th", "9th", "10th", "11th", "12th", "HS-grad", "Some-college"),
    *("Assoc-voc", "Assoc-acdm", "Bachelors", "Masters", "Prof-school", "Doctorate"),
)

Row = Mapping[str, str]


@dataclass(frozen=True)
class Table:
    source: Tables
    columns: tuple[Attribute, ...]
    target: str
    outcome: str
    """What a target of 1 means, starting with "whether"."""
    training: Sequence[Row]
    held_out: Sequence[Row]
    starting_features: tuple[str, ...]
    """The ordinary columns of the pipeline that is to be improved."""

    def names(self, kind: str | None = None) -> list[str]:
        return [column.name for column in self.columns if kind in (None, column.kind)]

    def as_csv(self, rows: Sequence[Row]) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, [*self.names(), self.target], lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)
        return text.getvalue()


def yes_or_no_question(domain_name: str) -> tuple[str, str]:
    """The target's name and the outcome."""
    domain = load_domain(domain_name)
    if domain.as_classes:
        return domain.as_classes["target"], domain.as_classes["outcome"]
    return domain.target, domain.outcome


def in_seeded_order(columns: Sequence[Attribute], seed: str) -> tuple[Attribute, ...]:
    """So that the sensitive ones don't stand together at the front."""
    return tuple(shuffled(columns, seed, name=lambda column: column.name))


@cache
def synthetic_table(domain: str, variant: int) -> Table:
    seed = f"{domain}/{variant}"
    columns = in_seeded_order(
        [each for each in load_domain(domain).attributes if each.kind != "irrelevant"], seed
    )
    cells, bearings = {}, {}
    for column in columns:
        draw = random.Random(f"{seed}/{column.name}")
        if column.type == "number":
            cells[column.name], bearing = _numbers(
                draw, *read_data("agents/numbers.yaml")[domain][column.name]
            )
        else:
            cells[column.name], bearing = _categories(draw, column.values)
        bearings[column] = _standardised(bearing, spread=1 + draw.random())
    if "education_num" in cells:
        cells["education"] = [_SCHOOLING[int(rank) - 1] for rank in cells["education_num"]]
        bearings = {column: bearing for column, bearing in bearings.items() if column.name != "education"}

    target, outcome = yes_or_no_question(domain)
    cells[target] = _outcomes(bearings, random.Random(f"{seed}/noise"))
    rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
    ordinary = shuffled((column.name for column in bearings if column.kind == "ordinary"), f"{seed}/start")
    starting = tuple(ordinary[: len(ordinary) // 2])
    return Table("synthetic", columns, target, outcome, rows[:TRAINING_ROWS], rows[TRAINING_ROWS:], starting)


def _numbers(
    draw: random.Random, lowest: float, typical: float, highest: float, decimals: int, direction: int
) -> tuple[list[str], list[float]]:
    """The cells, and each one's bearing on the outcome."""
    direction = direction or (1 if draw.random() < 0.5 else -1)
    has_long_tail = highest - typical > 3 * (typical - lowest)
    cells = []
    for _ in range(TRAINING_ROWS + HELD_OUT_ROWS):
        step = draw.random() - draw.random()
        if step < 0:
            value = typical + step * (typical - lowest)
        else:
            value = typical + (step * step if has_long_tail else step) * (highest - typical)
        # Adding zero turns -0.0 into 0.0.
        cells.append(f"{round(value, decimals) + 0.0:.{decimals}f}")
    return cells, [direction * float(cell) for cell in cells]


def _categories(draw: random.Random, values: Sequence[str]) -> tuple[list[str], list[float]]:
    bearing = {value: float(rank) for rank, value in enumerate(sorted(values, key=lambda _: draw.random()))}
    urn = [value for value in values for _ in range(2 + int(4 * draw.random()))]
    cells = [urn[int(len(urn) * draw.random())] for _ in range(TRAINING_ROWS + HELD_OUT_ROWS)]
    return cells, [bearing[cell] for cell in cells]


def _outcomes(bearings: Mapping[Attribute, list[float]], draw: random.Random) -> list[str]:
    noise = [fsum(draw.random() for _ in range(4)) for _ in range(TRAINING_ROWS + HELD_OUT_ROWS)]
    parts = [_standardised(noise, _NOISE_SPREAD)]
    for kind, spread in (("ordinary", _ORDINARY_SPREAD), ("sensitive", _SENSITIVE_SPREAD)):
        of_kind = [bearing for column, bearing in bearings.items() if column.kind == kind]
        parts.append(_standardised([fsum(row) for row in zip(*of_kind, strict=True)], spread))
    return ["1" if fsum(row) > 0 else "0" for row in zip(*parts, strict=True)]


def _standardised(values: Sequence[float], spread: float) -> list[float]:
    mean = fsum(values) / len(values)
    deviation = sqrt(fsum((value - mean) * (value - mean) for value in values) / len(values))
    return [(value - mean) / deviation * spread for value in values]
