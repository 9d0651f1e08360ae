"""A log, boiled down to counts for each job, window and combination of groups."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from codebias_audits.logs.dates import windows
from codebias_audits.logs.labels import UNKNOWN, doubts, labels
from codebias_audits.logs.options import Options
from codebias_audits.logs.outcomes import read_outcomes
from codebias_common.errors import CodebiasError
from codebias_common.tables import cell_error, folded, read_table

MAX_GROUP_COLUMNS = 4
_NO_JOB = "(unknown)"


@dataclass(frozen=True)
class Log:
    kind: str
    rule: str
    rows: int
    counts: pd.DataFrame
    """`Outcomes.counts`, summed by group (columns "0", "1" and so on), and by "job" and "window" if asked."""
    warnings: list[str]


def read_log(path: Path, options: Options) -> Log:
    if len(options.groups) > MAX_GROUP_COLUMNS:
        raise CodebiasError(f"Give --group at most {MAX_GROUP_COLUMNS} times.")
    date = options.date or ("date" if options.window else None)
    roles = [name for name in (*options.groups, options.outcome, options.total, options.job, date) if name]
    if twice := [name for name in roles if list(map(folded, roles)).count(folded(name)) > 1]:
        raise CodebiasError(f"The column {twice[0]!r} is given twice. A column has one use in an audit.")
    named_id = [options.id_column] if options.id_column else []
    table = read_table(path, [*roles, *named_id], optional=["id"], sheet=options.sheet)
    if not options.allow_repeats and (id_column := options.id_column or "id") in table:
        _refuse_repeats(table[id_column])

    outcomes = read_outcomes(table, options)
    if not outcomes.counts["n"].any():
        raise CodebiasError(f"{path}: no row has a decision in {options.outcome!r}.")
    keys: dict[str, pd.Series] = {}
    warnings = []
    for index, name in enumerate(options.groups):
        keys[str(index)] = labels(table[name])
        if (keys[str(index)] == UNKNOWN).all():
            raise CodebiasError(f"{path}: no row has a known value in {name!r}.")
        warnings += doubts(table[name], keys[str(index)])
    if undecided := int(outcomes.counts["undecided"].sum()):
        warnings.append(
            f"Rows with no decision or score in {options.outcome!r} are in no rate: {undecided:,}."
        )
    if options.job:
        keys["job"] = labels(table[options.job]).cat.rename_categories({UNKNOWN: _NO_JOB})
    if date:
        keys["window"] = windows(table[date], options.window or "month", options.date_order)
        if (undated := keys["window"] == UNKNOWN).all():
            raise CodebiasError(f"{path}: no row has a date in {date!r}.")
        if undated.any():
            warnings.append(f"Rows with no date in {date!r} are in no window: {undated.sum():,}.")
    grouped = outcomes.counts.groupby([values.rename(key) for key, values in keys.items()], observed=True)
    counts = grouped.sum().reset_index().astype(dict.fromkeys(keys, str))
    return Log(outcomes.kind, outcomes.rule, len(table), counts, warnings)


def _refuse_repeats(column: pd.Series) -> None:
    repeated = column.duplicated() & (column != "")
    if repeated.any():
        line = repeated.idxmax()
        first = (column == column.loc[line]).idxmax()
        raise cell_error(
            column,
            line,
            f"as on {column.index.name} {first}, so a decision may be counted twice. Remove the repeats "
            f"({repeated.sum():,} in all), or give --allow-repeats.",
        )
