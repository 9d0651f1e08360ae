"""A cell as text, whatever kind of file it came from."""

import datetime
import json
import re
import reprlib
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from operator import attrgetter
from typing import TYPE_CHECKING, Any

from codebias_common.errors import CodebiasError

if TYPE_CHECKING:
    import pandas as pd

Row = tuple[int, Sequence[Any]]
"""A line's number, and its cells."""

# How exports, databases and spreadsheets write that there is no value, in lower case.
NO_VALUE = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "nan", "nat", "null", "<na>", "<null>", "(null)", "\\n", "undefined"}
    | {"(blank)", "(blanks)", "(empty)", "-", "--", "---", "\u2013", "\u2014", "?", ".", "..", "[]"}
    | {"#n/a", "#null!", "#value!", "#ref!", "#div/0!", "#num!", "#name?"}
)
_INVISIBLE = re.compile("[\0\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe0e\ufe0f\ufeff]")
_TYPEWRITTEN = str.maketrans("\u2018\u2019\u02bc\u2010\u2011\u2012\u2013\u2014\u2212", "'''------")


def folded(text: str) -> str:
    """What two spellings share if they differ only in letter case, spacing, typography or Unicode form."""
    plain = _INVISIBLE.sub("", unicodedata.normalize("NFKC", text)).translate(_TYPEWRITTEN)
    return " ".join(plain.casefold().split())


def cell_error(column: "pd.Series", line: int, cause: str) -> CodebiasError:
    """For a column of `read_table`: `log.csv, line 7: 'score' is 'high', ` and then the cause."""
    place = f"{column.attrs['path']}, {column.index.name} {line}"
    return CodebiasError(f"{place}: {column.name!r} is {reprlib.repr(column.loc[line])}, {cause}")


def as_text(cell: Any) -> str:
    if type(cell) is int:
        return str(cell)
    if cell is None or cell != cell:
        return ""
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, default=str, ensure_ascii=False)
    return str(cell)


def as_texts(cells: Sequence[Any]) -> list[str]:
    return [as_text(cell).strip() for cell in cells]


def as_text_array(cells: list[Any]) -> Any:
    """`as_text` of each cell, in an Arrow array."""
    import pyarrow as pa
    import pyarrow.compute as pc

    with suppress(pa.ArrowTypeError):
        return pa.array(cells, pa.string()).fill_null("")
    # Ids and times are what `as_text` is slowest at. Arrow refuses a batch that it would have to round.
    kinds = set(map(type, cells))
    with suppress(pa.ArrowInvalid, OverflowError):
        if kinds <= {int, float}:
            return pa.array(cells).cast(pa.int64()).cast(pa.string())
        if kinds == {datetime.datetime} and not any(map(attrgetter("tzinfo"), cells)):
            times = pa.array(cells, pa.timestamp("us")).cast(pa.timestamp("s"))
            return pc.replace_substring(times.cast(pa.string()), " ", "T")
    return pa.array([cell if type(cell) is str else as_text(cell) for cell in cells], pa.string())
