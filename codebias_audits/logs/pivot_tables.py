"""Undo what a pivot table or a printed report does to a log."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from codebias_audits.logs.options import Options
from codebias_common.errors import CodebiasError
from codebias_common.tables import folded
from codebias_common.tables.totals import total_labels, totals_warning

# Names of a column that says how many people a row stands for. The first could also be one person's figures.
_POSSIBLE_COUNTS = ("n", "number", "total", "people", "applicants", "candidates", "applications", "employees")
_COUNTS = ("count", "counts", "freq", "frequency", "headcount")
COUNT_COLUMNS = (
    *_COUNTS,
    "record count",
    "count of id",
    "number of records",
    "number of applicants",
    *_POSSIBLE_COUNTS,
)
_DITTO_MARKS = ('"', "''", "\u201d", "\u3003", "ditto")
_MOSTLY_EMPTY = 2 / 3
_MOST_DECISIONS = 10
MOST_SUMMARY_ROWS = 5_000
_PEOPLE_IN_A_TELLING_SUM = 100


def without_total_groups(table: pd.DataFrame, options: Options, warn: Callable[[str], None]) -> pd.DataFrame:
    """`Total` and `All` are never a group, however much their rows look like the others."""
    known = _known(options)
    for name in options.groups:
        column = table[name]
        distinct = column.drop_duplicates()
        sure, possible = total_labels(distinct, counts=True)
        named = [text for text in distinct if re.search(r"(?i)^(sub)?total\b|\b(sub)?total$", text)]
        is_total = column.isin([text for text in (*sure, *possible, *named) if folded(text) not in known])
        if is_total.any() and not is_total.all():
            warn(totals_warning(table.attrs["path"], table.index.name, column[is_total]))
            table = table[~is_total]
    return table


def _known(options: Options) -> set[str]:
    return {folded(each.rpartition("=")[2]) for each in options.known}


def filled_down(table: pd.DataFrame, options: Options, warn: Callable[[str], None]) -> pd.DataFrame:
    """Repeat a label that is written only on the first of its rows, as merged cells are saved to CSV."""
    for name in filter(None, (options.job, options.date, *options.groups)):
        if (is_ditto := table[name].isin(_DITTO_MARKS)).any():
            table = table.assign(**{name: table[name].mask(is_ditto).ffill().fillna("")})
        is_group = name in options.groups
        # Among single people, a group that is empty now and then is unknown.
        is_occasional = not (options.total or options.count) and (table[name] == "").mean() < _MOSTLY_EMPTY
        if not (is_group and is_occasional) and _is_outline(table[name], is_group=is_group):
            warn(f"{name!r} is written only where it changes, so an empty cell was read as the one above it.")
            table = table.assign(**{name: table[name].mask(table[name] == "").ffill()})
    return table


def _is_outline(column: pd.Series, *, is_group: bool) -> bool:
    is_empty = (column == "").to_numpy()
    if is_empty[0] or not is_empty.any():
        return False
    labels, _ = column[~is_empty].factorize()
    if (labels[1:] == labels[:-1]).any():
        return False
    heads_of_runs = (~is_empty[:-1] & is_empty[1:]).sum()
    if is_group:
        # In a summary with the rows F, M and empty for each job, the empty one is people of unknown sex.
        return bool(heads_of_runs >= 2 and 2 * heads_of_runs > len(labels))
    return bool(2 * heads_of_runs > len(labels) or len(set(labels)) == len(labels) <= 2 * is_empty.sum())


def refuse_nested_labels(table: pd.DataFrame, options: Options) -> None:
    for name in options.groups:
        if folded(name) == "row labels" and table[name].duplicated().any():
            raise CodebiasError(
                f"{table.attrs['path']}: {name!r} seems to hold two fields, one inside the other. In Excel, "
                "choose Design, Report Layout, Show in Tabular Form, so that each has its own column."
            )


def refuse_unnamed_counts(table: pd.DataFrame, used: list[str], options: Options) -> None:
    """A summary with a row for each group and decision would be read as a tie between the groups."""
    if len(table) > MOST_SUMMARY_ROWS or "id" in table:
        return
    for name in COUNT_COLUMNS:
        if name not in table or folded(name) in map(folded, used):
            continue
        if name not in _POSSIBLE_COUNTS or _lists_each_decision(table, used, options):
            digits = table[name].str.replace(r"[, ]|\.0$", "", regex=True)
            numbers = pd.to_numeric(digits[digits != ""], errors="coerce")
            is_row_number = len(numbers) > 2 and (numbers.diff().dropna() == 1).all()
            if len(numbers) and (numbers % 1 == 0).all() and numbers.max() > 1 and not is_row_number:
                raise CodebiasError(
                    f"{table.attrs['path']}: {name!r} seems to say how many people each row stands for. "
                    f"If so, give --count {name!r}. If each row is one person, give --count ''."
                )


def _lists_each_decision(table: pd.DataFrame, used: list[str], options: Options) -> bool:
    """Whether no row repeats, or each group has about as many rows with one decision as with another."""
    if table[options.outcome].nunique() > _MOST_DECISIONS:
        return False
    rows = pd.crosstab(table[options.groups[0]], table[options.outcome])
    is_even = (rows.min(axis="columns") >= 0.8 * rows.max(axis="columns") - 1).all()
    return bool(is_even or not table.duplicated(used).any())


def unlabelled_sums(counts: pd.DataFrame, has_no_group: pd.Series) -> list[int]:
    """The lines with no group whose counts add up the rows just above, those just below, or all."""
    values, is_bare = counts[["n", "favourable"]].to_numpy(), has_no_group.to_numpy()
    lines = []
    for position in np.flatnonzero(is_bare):
        sums = [values[~is_bare].sum(axis=0)]
        for step in (-1, 1):
            run = np.cumsum(is_bare[position::step][1:]) == 0
            if run.sum() > 1:
                sums.append(values[position::step][1:][run].sum(axis=0))
        if values[position, 0] and any((values[position] == each).all() for each in sums):
            lines.append(counts.index[position])
    return lines


def named_sums(labels: pd.DataFrame, counts: pd.DataFrame, name: str, options: Options) -> list[int]:
    """The lines of the first or last value of the column `name`, if its counts add up those of the others.

    That is how a total is known whatever it is called: `University`, `Persons`, or the NULL of SQL's rollup.
    """
    column, counts = labels[name], counts[["n", "favourable"]]
    other_keys = [labels[each] for each in labels if each != name] or [pd.Series("", index=labels.index)]
    for label in dict.fromkeys(column.iloc[[-1, 0]]):
        is_label = column == label
        own, rest = (counts[rows].groupby(other_keys).sum() for rows in (is_label, ~is_label))
        rates = (counts["favourable"] / counts["n"])[~is_label].groupby(other_keys).nunique()
        # Where all have one rate, or there are few people, a real group could match the sum by chance.
        is_telling = (rates > 1).any() and own["n"].sum() >= _PEOPLE_IN_A_TELLING_SUM
        if is_telling and own.equals(rest) and folded(label) not in _known(options):
            return list(column.index[is_label])
    return []
