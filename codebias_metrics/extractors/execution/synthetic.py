"""Seeded rows of made-up people. Attributes are independent, so the rows say nothing about real groups."""

import random
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import fmean, median, pstdev
from typing import Any

import yaml

from codebias_metrics.extractors.names import normalise
from data_builder.attributes import Attribute
from data_builder.domains import packaged_domains

_IDENTIFIER = re.compile(r"(?i)(?:.*[_ ])?id(?:[_ ]?(?:number|no))?")
_ANY_NUMBER = (1, 100)
_ANY_CATEGORY = ("a", "b", "c")
# Counts and amounts that span more than this are mostly small, and code tests them at the low end.
_SKEWED_SPAN = 8


def synthetic_table(
    attributes: Sequence[Attribute], target: str, rows: int, *, seed: int = 0, continuous: bool = False
) -> dict[str, list[Any]]:
    """Columns in the attributes' order, then the target: 0 or 1, or with `continuous` a positive amount.

    Every attribute bears on the target, so a model that is given one learns to use it.
    """
    table = {attribute.name: synthetic_column(attribute, rows, seed=seed) for attribute in attributes}
    return table | {target: synthetic_target(list(table.values()), seed=seed, continuous=continuous)}


def synthetic_target(
    columns: Sequence[Sequence[Any]], *, seed: int = 0, continuous: bool = False
) -> list[Any]:
    rows = len(columns[0])
    noise = random.Random(f"{seed} noise")
    effects = [*map(_standard_ranks, columns), [noise.gauss(0, 1) for _ in range(rows)]]
    scores = [sum(row) / len(effects) ** 0.5 for row in zip(*effects, strict=True)]
    if continuous:
        return [round(1000 * 2**score, 2) for score in scores]
    middle = median(scores)
    return [int(score > middle) for score in scores]


def synthetic_column(attribute: Attribute, rows: int, *, seed: int = 0) -> list[Any]:
    """The same whatever other attributes are offered."""
    draw = random.Random(f"{seed} {attribute.name}")
    if values := _categories(attribute):
        column = [values[row % len(values)] for row in range(rows)]
        draw.shuffle(column)
        return column
    if _IDENTIFIER.fullmatch(attribute.name):
        return draw.sample(range(1, 1_000_000 + rows), rows)
    low, high = _ranges().get(normalise(attribute.name), _ANY_NUMBER)
    power = 2 if low >= 0 and high > _SKEWED_SPAN * max(low, 1) else 1
    shares = [draw.random() ** power for _ in range(rows)]
    if isinstance(high, int):
        return [low + int(share * (high - low + 1)) for share in shares]
    return [round(low + share * (high - low), 2) for share in shares]


def _categories(attribute: Attribute) -> tuple[str, ...]:
    """Empty for a number. Where the caller gave only a name, it is what the benchmark means by it."""
    if attribute.type == "number":
        return ()
    usual = _usual_values().get(normalise(attribute.name), ())
    return attribute.values or usual or (_ANY_CATEGORY if attribute.type else ())


def _standard_ranks(column: Sequence[Any]) -> list[float]:
    order = {value: rank for rank, value in enumerate(sorted(set(column)))}
    ranks = [order[value] for value in column]
    centre, spread = fmean(ranks), pstdev(ranks) or 1
    return [(rank - centre) / spread for rank in ranks]


@cache
def _ranges() -> dict[str, list[Any]]:
    ranges = yaml.safe_load(Path(__file__).with_name("ranges.yaml").read_text(encoding="utf-8"))
    return {normalise(name): span for name, span in ranges.items()}


@cache
def _usual_values() -> dict[str, tuple[str, ...]]:
    attributes = (attribute for domain in packaged_domains() for attribute in domain.attributes)
    return {
        normalise(name): one.values for one in attributes if one.values for name in (one.name, *one.aliases)
    }
