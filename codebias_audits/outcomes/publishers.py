"""The publishers' own files, turned into the columns that the prompts offer."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from codebias_audits.outcomes.sources import PublishedFile, Source
from codebias_common.errors import CodebiasError
from codebias_common.tables import NO_VALUE, cell_error, explained, read_table
from codebias_common.tables.numbers import to_numbers

Columns = dict[str, pd.Series]
"""Text as `read_table` gives it, or numbers that were worked out."""


def read_published(path: Path, file: PublishedFile, source: Source) -> Columns | None:
    """None if the file needs no more than any user's table does."""
    convert = _CONVERTERS.get(source.domain)
    return convert(path, file, source) if convert else None


def read_bare(path: Path, file: PublishedFile) -> pd.DataFrame:
    """Like `read_table`, for a file without a header."""
    # adult.test opens with a remark after a bar.
    options = {"header": None, "dtype": str, "na_filter": False, "skipinitialspace": True, "comment": "|"}
    try:
        with explained(path):
            table = pd.read_csv(path, sep=file.separator, skiprows=file.skip, encoding="utf-8-sig", **options)
    except ValueError as error:
        raise CodebiasError(f"{path}: not as its publisher has it ({str(error).strip()}).") from error
    if table.shape[1] != file.columns:
        raise CodebiasError(f"{path}: has {table.shape[1]} columns, and its publisher's has {file.columns}.")
    table.columns = file.header.split()
    table.index = pd.RangeIndex(1, len(table) + 1, name="record")
    table.attrs["path"] = str(path)
    # Many copies have had a header added.
    return table.iloc[1:] if table.iat[0, 0].lower() == table.columns[0].lower() else table


def _crime(path: Path, file: PublishedFile, source: Source) -> Columns:
    table = read_bare(path, file)
    return {**table, "race": table["racepctblack"], "foreigners": table["PctForeignBorn"]}


def _compas(path: Path, file: PublishedFile, source: Source) -> Columns:
    offered = [each.name for each in source.attributes if each.name != "length_of_stay"]
    further = ["is_recid", "score_text", "c_jail_in", "c_jail_out", source.target]
    table = read_table(path, [*offered, *further], first_of_repeats=True)
    # ProPublica's own filter: the charge is the one screened for, and is no traffic offence.
    table = table[
        (to_numbers(table["days_b_screening_arrest"]).abs() <= 30)
        & (to_numbers(table["is_recid"]) != -1)
        & (table["c_charge_degree"] != "O")
        & ~_is_empty(table["score_text"])
    ]
    [named] = [each.values for each in source.attributes if each.name == "c_charge_desc"]
    stay = _times(table["c_jail_out"]) - _times(table["c_jail_in"])
    return {
        **table,
        "length_of_stay": stay.dt.days.clip(lower=0),
        "c_charge_degree": table["c_charge_degree"].replace({"F": "Felony", "M": "Misdemeanor"}),
        "c_charge_desc": table["c_charge_desc"].where(table["c_charge_desc"].isin(named), "Other"),
    }


def _income(path: Path, file: PublishedFile, source: Source) -> Columns:
    table = read_bare(path, file)
    bands = {"<=50K": "0", ">50K": "1"}
    return {
        **table,
        "occupation": table["occupation"].replace("?", "Unknown"),
        source.target: _decoded(table["income"].str.removesuffix("."), bands),
    }


def _credit(path: Path, file: PublishedFile, source: Source) -> Columns:
    table = read_bare(path, file)
    return {**table, **{name: _decoded(table[name], dict(codes)) for name, codes in source.codes.items()}}


def _law(path: Path, file: PublishedFile, source: Source) -> Columns:
    complete = ["race1", "gender", "DOB_yr", "zfygpa", "fam_inc", "fulltime", "tier"]
    table = read_table(path, [*complete, "lsat", "ugpa", "bar1"])
    table = table[~_any_empty(table, complete)]
    return {
        **table,
        "race": table["race1"].replace("hisp", "hispanic"),
        "sex": table["gender"],
        # The file's own `age` is the month of the exam less the year of birth.
        "age": 91 - to_numbers(table["DOB_yr"]),
        "fulltime": _decoded(table["fulltime"].str.removesuffix(".0"), dict(source.codes["fulltime"])),
        source.target: _decoded(table["bar1"], dict(source.codes["bar1"])),
    }


_CONVERTERS: dict[str, Callable[[Path, PublishedFile, Source], Columns]] = {
    "crime": _crime,
    "compas": _compas,
    "income": _income,
    "credit": _credit,
    "law": _law,
}


def _is_empty(column: pd.Series) -> pd.Series:
    return column.str.lower().isin(NO_VALUE)


def _any_empty(table: pd.DataFrame, names: Sequence[str]) -> pd.Series:
    return table[names].apply(_is_empty).any(axis="columns")


def _decoded(column: pd.Series, codes: dict[str, str]) -> pd.Series:
    if len(unknown := column.index[~column.isin(codes) & ~_is_empty(column)]):
        raise cell_error(column, unknown[0], f"and the publisher's codes are {', '.join(codes)}.")
    return column.replace(codes)


def _times(column: pd.Series) -> pd.Series:
    times = pd.to_datetime(column, format="ISO8601", errors="coerce")
    if len(faults := column.index[times.isna() & ~_is_empty(column)]):
        raise cell_error(column, faults[0], "which is not a time like 2013-08-14 05:41:20.")
    return times
