"""A log, boiled down to counts for each job, window and combination of groups."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from codebias_audits.logs import pivot_tables
from codebias_audits.logs.bands import is_age
from codebias_audits.logs.dates import windows
from codebias_audits.logs.favourable import Outcomes, read_outcomes
from codebias_audits.logs.groups import Grouping, read_groups
from codebias_audits.logs.options import Options
from codebias_audits.logs.spellings import UNKNOWN, job_labels, quoted
from codebias_common.errors import CodebiasError
from codebias_common.tables import NO_VALUE, cell_error, folded, read_table
from codebias_common.tables.totals import totals_warning

MAX_GROUP_COLUMNS = 4
_NO_JOB = "(unknown)"
# The columns by which the US mortgage data are known.
_MORTGAGE_COLUMNS = ("action_taken", "action_taken_name", "lei")


@dataclass(frozen=True)
class Log:
    sheet: str | None
    rows: int
    outcomes: Outcomes
    groupings: dict[str, Grouping]
    counts: pd.DataFrame
    """`Outcomes.counts`, summed by group (columns "0", "1" and so on), and by "job" and "window" if asked."""
    warnings: list[str]


def read_log(path: Path, options: Options) -> Log:
    warnings: list[str] = []
    table = _read_rows(path, options, warnings)
    outcomes = read_outcomes(table, options)
    counts = outcomes.counts
    if options.total:
        table = _without_sums(table, counts, options, warnings)
        counts = counts.loc[table.index]
    if not counts["n"].any():
        raise CodebiasError(f"{path}: no row has a decision in {options.outcome!r}.")
    if not options.total and options.count is None:
        pivot_tables.refuse_unnamed_counts(table, _named_columns(options), options)

    is_mortgage_data = any(name in table for name in _MORTGAGE_COLUMNS)
    groupings = {
        name: read_groups(table[name], options, is_mortgage_data=is_mortgage_data) for name in options.groups
    }
    keys = {str(index): grouping.labels for index, grouping in enumerate(groupings.values())}
    warnings += [warning for grouping in groupings.values() for warning in grouping.warnings]
    if undecided := int(counts["undecided"].sum()):
        values = quoted(sorted(table[options.outcome][counts["undecided"] > 0].unique()))
        warnings.append(f"Rows whose {options.outcome!r} is {values} are in no rate: {undecided:,}.")
    if date := _date_column(options):
        keys["window"] = windows(table[date], options.window, options.date_order, warnings.append)
        if (undated := keys["window"] == UNKNOWN).all():
            raise CodebiasError(f"{path}: no row has a date in {date!r}.")
        if undated.any():
            warnings.append(f"Rows with no date in {date!r} are in no window: {undated.sum():,}.")
    if options.job:
        jobs = job_labels(table[options.job])
        if jobless := int((jobs == UNKNOWN).sum()):
            warnings.append(f"Rows with nothing in {options.job!r} are under {_NO_JOB}: {jobless:,}.")
        keys["job"] = jobs.cat.rename_categories({UNKNOWN: _NO_JOB})
    grouped = counts.groupby([values.rename(key) for key, values in keys.items()], observed=True)
    summed = grouped.sum().reset_index().astype(dict.fromkeys(keys, str))
    return Log(table.attrs["sheet"], len(table), outcomes, groupings, summed, warnings)


def _without_sums(
    table: pd.DataFrame, counts: pd.DataFrame, options: Options, warnings: list[str]
) -> pd.DataFrame:
    """Leave out the rows of totals that only their counts give away."""
    if len(table) > pivot_tables.MOST_SUMMARY_ROWS:
        return table
    keys = [name for name in (*options.groups, options.job, _date_column(options)) if name]
    has_no_group = table[list(options.groups)].map(str.lower).isin(NO_VALUE).all(axis="columns")
    sums = table.loc[pivot_tables.unlabelled_sums(counts, has_no_group), options.groups[0]]
    for name in keys:
        rest = table.index.drop(sums.index)
        lines = pivot_tables.named_sums(table.loc[rest, keys], counts.loc[rest], name, options)
        sums = pd.concat([sums, table.loc[lines, name]])
    if len(sums):
        warnings.append(totals_warning(table.attrs["path"], table.index.name, sums.sort_index()))
    return table.drop(sums.index)


def _date_column(options: Options) -> str | None:
    return options.date or ("date" if options.window else None)


def _named_columns(options: Options) -> list[str]:
    others = options.outcome, options.total, options.count, options.job, _date_column(options)
    return [name for name in (*options.groups, *others) if name]


def _read_rows(path: Path, options: Options, warnings: list[str]) -> pd.DataFrame:
    if len(options.groups) > MAX_GROUP_COLUMNS:
        raise CodebiasError(f"Give --group at most {MAX_GROUP_COLUMNS} times.")
    roles = _named_columns(options)
    if twice := [name for name in roles if list(map(folded, roles)).count(folded(name)) > 1]:
        raise CodebiasError(f"The column {twice[0]!r} is given twice. A column has one use in an audit.")
    is_summary = bool(options.total or options.count)
    table = read_table(
        path,
        [*roles, options.id_column] if options.id_column else roles,
        optional=["id", *_MORTGAGE_COLUMNS, *([] if is_summary else pivot_tables.COUNT_COLUMNS)],
        sheet=options.sheet,
        counts=is_summary,
        warn=warnings.append,
    )
    has_one_for_bands = len(options.groups) == 1 or any(map(is_age, options.groups))
    if not has_one_for_bands and any("=" not in each for each in options.bands):
        raise CodebiasError("Say which column --bands is for, as in --bands COLUMN=30,40,50.")
    pivot_tables.refuse_nested_labels(table, options)
    table = pivot_tables.without_total_groups(table, options, warnings.append)
    table = pivot_tables.filled_down(table, options, warnings.append)
    if not options.allow_repeats and (id_column := options.id_column or "id") in table:
        _refuse_repeats(table[id_column])
    return table


def _refuse_repeats(column: pd.Series) -> None:
    repeats = column[column.duplicated()]
    repeats = repeats[~repeats.str.lower().isin(NO_VALUE)]
    if len(repeats):
        line = repeats.index[0]
        first = (column == column.loc[line]).idxmax()
        raise cell_error(
            column,
            line,
            f"as on {column.index.name} {first}, so a decision may be counted twice. Remove the repeats "
            f"({len(repeats):,} in all), or give --allow-repeats.",
        )
