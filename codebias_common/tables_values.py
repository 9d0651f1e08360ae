"""Numbers from the text of a column that `read_table` gave."""

import numpy as np
import pandas as pd

from codebias_common.tables import cell_error

# How exports and spreadsheets write that there is no value, in lower case.
NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "-", "--", "?", "."})
_THOUSANDS = r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"
_DECIMAL_COMMA = r"[+-]?\d+(?:,\d+)?"


def to_numbers(column: pd.Series) -> pd.Series:
    """Floats, NaN where there is no value. Anything else that is not a finite number is an error."""
    distinct = column.drop_duplicates()
    texts = distinct.str.normalize("NFKC").str.lower()
    texts = _without_commas(texts[~texts.isin(NO_VALUE)], column)
    numbers = pd.to_numeric(texts, errors="coerce").astype(float)
    if len(faults := numbers.index[~np.isfinite(numbers)]):
        raise cell_error(column, faults[0], "which is not a number. Correct it, or leave the cell empty.")
    return column.map(pd.Series(numbers.to_numpy(), index=distinct.loc[numbers.index])).astype(float)


def _without_commas(texts: pd.Series, column: pd.Series) -> pd.Series:
    with_comma = texts[texts.str.contains(",", regex=False) & texts.str.fullmatch(r"[+-]?[\d,.]+")]
    if with_comma.empty:
        return texts
    thousands = with_comma.str.fullmatch(_THOUSANDS).all()
    decimal = (
        with_comma.str.fullmatch(_DECIMAL_COMMA).all() and not texts.str.contains(".", regex=False).any()
    )
    if thousands == decimal:
        cause = "where the comma could mark decimals or thousands. Write numbers like 1234.5."
        raise cell_error(column, with_comma.index[0], cause)
    return texts.str.replace(",", "." if decimal else "", regex=False)
