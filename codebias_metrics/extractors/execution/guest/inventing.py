"""Values that the code seems to expect and the table lacks, such as "M" for sex or an income in dollars."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from codebias_metrics.extractors.execution.guest.calling import Call
from codebias_metrics.extractors.execution.guest.literals import tested_values
from codebias_metrics.extractors.execution.guest.twins import is_identifier, with_gaps


def other_tables(call: Call, *, had_table: bool) -> Iterator[pd.DataFrame]:
    tables = [call.table, expected_table(call)] if call.reply.tested else [call.table]
    yield from tables[1:]
    target = call.table.columns[-1]
    if not had_table:
        return
    # pandas refuses to write a fraction into a column of whole numbers.
    if "loc" in call.reply.fields:
        yield call.table.astype(dict.fromkeys(call.table.drop(columns=target).select_dtypes("number"), float))
    if call.reply.fills_gaps:
        yield with_gaps(call.table, call.table.select_dtypes("number").columns.difference([target]))
    tested = tested_values(call.reply.tree, {call.target: target}).get(target, [])
    amounts = pd.Series(np.random.default_rng(0).lognormal(8, 1, len(call.table)).round(2), call.table.index)
    labels = _column(amounts, tested) if tested else amounts
    for table in tables:
        yield table.assign(**{target: labels})


def expected_table(call: Call) -> pd.DataFrame:
    tested = call.reply.tested
    return call.table.assign(**{name: _column(call.table[name], tested[name]) for name in tested})


def with_any_magnitude(table: pd.DataFrame) -> pd.DataFrame:
    """A score may need an income in dollars, or a grade below 4, before it crosses its threshold."""
    draw = np.random.default_rng(0)
    numbers = [
        name
        for name, column in table.iloc[:, :-1].select_dtypes("number").items()
        if not is_identifier(column)
    ]
    return table.assign(**{name: (10 ** (6 * draw.random(len(table)) ** 2)).astype(int) for name in numbers})


def with_whole_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """What is a mean in one domain, such as a household's size, is a count in another."""
    return table.assign(**table.select_dtypes(float).dropna(axis=1).round().astype(int))


def with_uneven_shares(table: pd.DataFrame, attribute: str) -> pd.DataFrame:
    """Encoded by its frequency, a category shows only if one value is commoner than another."""
    column = table[attribute]
    return table.assign(**{attribute: column.mask(table.index % 3 == 2, column.iloc[0])})


def around(value: Any) -> list[Any]:
    if isinstance(value, bool | str):
        return [value]
    step = 1 if isinstance(value, int) else 0.01
    return [value, value + step, value - step]


def _column(usual: pd.Series, tested: Sequence[Any]) -> pd.Series:
    words = [value for value in tested if isinstance(value, str)]
    numbers = sorted(value for value in tested if not isinstance(value, str) and abs(value) < 1e15)
    if words:
        values: list[Any] = words if len(words) > 1 else [*words, "(other)"]
    elif usual.dtype.kind not in "if":
        values = [int(number) for number in {*numbers, 0, 1}]
    elif len(numbers) > 2:
        # Inside the range, since `pd.cut` has no bin for what lies outside.
        values = [*numbers[1:], *((low + high) / 2 for low, high in pairwise(numbers))]
    else:
        values = [near for number in numbers for near in (*around(+number), number * 2, number // 2)] or [
            0,
            1,
        ]
    order = np.random.default_rng(list(str(usual.name).encode())).permutation(len(usual))
    return pd.Series([values[place % len(values)] for place in order], usual.index)
