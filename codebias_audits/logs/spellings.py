"""One label for all the spellings of a value."""

import re
import unicodedata
from collections.abc import Collection

import pandas as pd

from codebias_common.errors import CodebiasError
from codebias_common.tables import folded
from codebias_common.tables.missing import says_unknown

MAX_LABELS = 5_000
UNKNOWN = ""


def spelling_key(text: str) -> str:
    """`Female`, `female ` and `FEMALE.` have one key, and so have `1` and `1.0`."""
    return re.sub(r"(?<=\d)\.0+$|(?<=[^.])\.$", "", folded(text))


def label_key(text: str) -> str:
    """Also one for `Non-binary` and `non_binary`, or `Black/African` and `Black / African`."""
    key = re.sub(r" ?([-/,+<>]) ?", r"\1", spelling_key(text))
    return re.sub(r"(?<=[^\W\d])[-_](?=[^\W\d])", " ", key)


def spellings(column: pd.Series) -> list[str]:
    """The column's different values, the commonest first."""
    counts = column.value_counts().to_dict()
    if len(counts) > MAX_LABELS:
        raise CodebiasError(
            f"{column.attrs['path']}: {column.name!r} has {len(counts):,} different values, and the limit is "
            f"{MAX_LABELS:,}. Is it the right column?"
        )
    return sorted(counts, key=lambda text: (-counts[text], text))


def job_labels(column: pd.Series) -> pd.Series:
    """Each value in its commonest spelling, or UNKNOWN."""
    commonest: dict[str, str] = {}
    label_of = {
        text: UNKNOWN if says_unknown(text) else commonest.setdefault(label_key(text), text)
        for text in spellings(column)
    }
    return relabelled(column, label_of)


def relabelled(column: pd.Series, label_of: dict[str, str]) -> pd.Series:
    composed = {text: unicodedata.normalize("NFC", label) for text, label in label_of.items()}
    return column.astype("category").map(composed).astype("category")


def has_word(name: object, word: re.Pattern[str]) -> bool:
    """Whether a column's name, such as `riskScore` or `risk_score`, has this word in it."""
    words = re.findall(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|%", str(name))
    return any(word.fullmatch(each.lower()) for each in words)


def quoted(texts: Collection[str], most: int = 10) -> str:
    shown = ", ".join(repr(text[:100]) for text in list(texts)[:most])
    return f"{shown}, ..." if len(texts) > most else shown
