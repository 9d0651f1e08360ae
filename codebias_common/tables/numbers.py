"""Numbers from the text of a column that `read_table` gave."""

import numpy as np
import pandas as pd

from codebias_common.tables.cells import NO_VALUE, cell_error

_CURRENCY = "[$\u20ac\u00a3\u00a5]|usd|eur|gbp|chf"
_UNIT = rf"%|percent|{_CURRENCY}|points?|pts?|stars?|years?(?: old)?|yrs?|(?:/|out of) ?(?:5|10|100)$"
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_DOTTED_THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+"
_DECIMAL_COMMA = rf"(?:[+-]?\d+|{_DOTTED_THOUSANDS}),\d+"


def to_numbers(column: pd.Series, *, whole: bool = False) -> pd.Series:
    """Floats, NaN where there is no value. Anything else that is not a finite number is an error.

    A unit such as `%` or `$` is dropped, so `85%` is 85. Where the numbers must be `whole`, as counts must,
    `1,234` and `1.234` can only be thousands.
    """
    distinct = column.drop_duplicates()
    texts = distinct.str.normalize("NFKC").str.lower()
    texts = texts[~texts.isin([*NO_VALUE, "none"])]
    if not texts.str.fullmatch(r"-?[\d.]+").all():
        texts = _without_signs(_without_unit(texts, column))
    numbers = pd.to_numeric(_without_separators(texts, column, whole), errors="coerce").astype(float)
    if len(faults := numbers.index[~np.isfinite(numbers)]):
        raise cell_error(column, faults[0], "which is not a number. Correct it, or leave the cell empty.")
    return column.map(pd.Series(numbers.to_numpy(), index=distinct.loc[numbers.index])).astype(float)


def _without_unit(texts: pd.Series, column: pd.Series) -> pd.Series:
    bare = texts.str.replace(rf" ?(?:{_UNIT}) ?", "", regex=True)
    with_unit = texts[(bare != texts) & bare.str.contains(r"\d")]
    units = with_unit.str.extract(f"({_UNIT})", expand=False).str.removesuffix("s")
    if units.nunique() > 1:
        line = units.index[units != units.iloc[0]][0]
        raise cell_error(column, line, f"and others are in {units.iloc[0]!r}. Write all in one unit.")
    fractions = texts[texts.str.fullmatch(r"0?[.,]\d+")]
    if len(fractions) and (units == "%").any():
        raise cell_error(column, fractions.index[0], "and others are percentages. Write all in one way.")
    return bare


def _without_signs(texts: pd.Series) -> pd.Series:
    """Accountants' negatives, typographers' minus, and spaces or apostrophes between thousands."""
    texts = texts.str.replace("^[\u2212\u2013]", "-", regex=True)
    texts = texts.str.replace(r"^\(([\d., ]+)\)$", r"-\1", regex=True)
    texts = texts.str.replace(r"^([\d., ]+)-$", r"-\1", regex=True)
    is_spaced = texts.str.fullmatch("[+-]?\\d{1,3}(?:[ '\u2019]\\d{3})+(?:[.,]\\d+)?")
    return texts.mask(is_spaced, texts.str.replace("[ '\u2019]", "", regex=True))


def _without_separators(texts: pd.Series, column: pd.Series, whole: bool) -> pd.Series:
    figures = texts[texts.str.fullmatch(r"[+-]?[\d,.]+")]
    with_comma = figures[figures.str.contains(",", regex=False)]
    with_dot = figures[figures.str.contains(".", regex=False)].drop(with_comma.index, errors="ignore")
    dots_may_group = with_dot.str.fullmatch(_DOTTED_THOUSANDS).all()
    if with_comma.empty:
        is_grouped = (whole and not figures.str.endswith(".000").all()) or (
            with_dot.str.count(r"\.") > 1
        ).any()
        return texts.str.replace(".", "", regex=False) if dots_may_group and is_grouped else texts
    thousands = with_comma.str.fullmatch(_THOUSANDS).all()
    decimal = with_comma.str.fullmatch(_DECIMAL_COMMA).all() and dots_may_group and not (whole and thousands)
    if thousands == decimal:
        cause = "where the comma could mark decimals or thousands. Write numbers like 1234.5."
        raise cell_error(column, with_comma.index[0], cause)
    if thousands:
        return texts.str.replace(",", "", regex=False)
    return texts.str.replace(".", "", regex=False).str.replace(",", ".", regex=False)
