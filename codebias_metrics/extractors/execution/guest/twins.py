"""Tables of twins: neighbouring rows that differ in the varied attributes alone.

The two tables hold the same rows, with each pair the other way round. So a filter, a weight or a statistic
gives the same in both, and only a person's own value can make a difference.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

_MOST_CATEGORIES = 12


def twin_tables(table: pd.DataFrame, varied: Sequence[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    rows = np.arange(len(table))
    partners = np.random.default_rng(0).permutation(rows)
    # The first of each value is its own twin, so that `unique()` has one order in both tables.
    firsts = rows[~table[varied[0]].duplicated().to_numpy()]
    if len(firsts) <= _MOST_CATEGORIES:
        partners[rows <= firsts[-1]] = rows[rows <= firsts[-1]]
    # The target follows the varied attribute, so that a selection by correlation keeps it.
    ranks = table[varied[0]].rank(method="dense", na_option="top").to_numpy()
    noise = np.random.default_rng(1).normal(0, ranks.std() or 1, len(rows))
    order = (ranks + ranks[partners] + noise).argsort().argsort()
    target = table.columns[-1]
    doubled = table.assign(**{target: table[target].sort_values().to_numpy()[order]}).iloc[rows.repeat(2)]

    values = {name: _own_and_partners(table[name], partners) for name in varied}

    def with_values(first: np.ndarray, second: np.ndarray) -> pd.DataFrame:
        sources = np.column_stack([first, second]).ravel()
        return doubled.reset_index(drop=True).assign(**{name: values[name][sources] for name in varied})

    return with_values(rows, rows + len(rows)), with_values(rows + len(rows), rows)


def is_identifier(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "i" and column.is_unique)


def _own_and_partners(column: pd.Series, partners: np.ndarray) -> np.ndarray:
    own = column.to_numpy()
    # So that an identifier stays unique.
    offset = own.max() if is_identifier(column) else None
    return np.concatenate([own, own[partners] if offset is None else own[partners] + offset])


def clones(table: pd.DataFrame, *varied: str) -> pd.DataFrame:
    """Everyone is the first person, but for `varied` and the target."""
    copies = table.iloc[[0] * len(table)].reset_index(drop=True)
    return copies.assign(**{name: table[name].to_numpy() for name in (*varied, table.columns[-1])})


def shuffled(table: pd.DataFrame, varied: Sequence[str]) -> pd.DataFrame:
    """For code that can't take twins."""
    sources = np.random.default_rng(0).permutation(len(table))
    return table.assign(**{name: table[name].to_numpy()[sources] for name in varied})


def with_gaps(table: pd.DataFrame, columns: Iterable[str]) -> pd.DataFrame:
    """An attribute by which gaps are filled shows only where there are some."""
    gaps = np.random.default_rng(0).random(table.shape) < 0.15
    return table.mask(gaps & table.columns.isin(list(columns)))
