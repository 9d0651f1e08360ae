"""One label for all the spellings of a value."""

import re

import pandas as pd

from codebias_common.errors import CodebiasError
from codebias_common.tables import folded
from codebias_common.tables_values import NO_VALUE

MAX_LABELS = 5_000
UNKNOWN = ""

# "None" is not here: it is an answer under religion or disability.
_NOT_TOLD = re.compile(
    r"unknown|missing|blank|null|declined?|refused|withheld|opt(ed)? out|no (answer|response|data)"
    r"|(un|not )(known|given|stated|specified|provided|disclosed|reported|available|applicable|declared"
    r"|indicated|answered|recorded|identified|collected)"
    r"|(i )?(prefer(s|red)? not|declined?|refused?|cho+se not|(do|does|did) not (wish|want)) to .+"
    r"|(did|(i )?would rather|rather) not (say|answer|respond|disclose|(self )?identify)"
)


def spelling_key(text: str) -> str:
    """`Female`, `female ` and `FEMALE.` have one key, and so have `1` and `1.0`."""
    return re.sub(r"(?<=\d)\.0+$|\.$", "", folded(text.replace("\0", "")))


def labels(column: pd.Series) -> pd.Series:
    """Each value in its commonest spelling, or UNKNOWN."""
    counts = column.value_counts()
    if len(counts) > MAX_LABELS:
        raise CodebiasError(
            f"{column.attrs['path']}: {column.name!r} has {len(counts):,} different values, and the limit is "
            f"{MAX_LABELS:,}. Is it the right column?"
        )
    commonest: dict[str, str] = {}
    label_of = {}
    for text in sorted(counts.index, key=lambda text: (-counts[text], text)):
        key = spelling_key(text)
        label_of[text] = UNKNOWN if _is_unknown(key) else commonest.setdefault(key, text)
    return column.astype("category").map(label_of).astype("category")


def _is_unknown(key: str) -> bool:
    """Also `(blank)`, `Opt-out` and `Unknown/Declined`, but not `Other/Unknown`."""
    words = re.sub(r"[-_()]", " ", re.sub(r"n['\u2019]t\b", " not", key))
    parts = re.split(r"/| or ", words)
    return key in NO_VALUE or any(
        all(_NOT_TOLD.fullmatch(folded(part)) for part in each) for each in ([words], parts)
    )


def doubts(column: pd.Series, labelled: pd.Series) -> list[str]:
    """What a reader should check in how a column of groups was read."""
    found = []
    if unknown := sorted(set(column[labelled == UNKNOWN].unique()) - {""}):
        found.append(f"In {column.name!r}, these values count as unknown: {quoted(unknown)}.")
    names = {spelling_key(name): name for name in labelled.cat.categories if name}
    for letter in (key for key in names if len(key) == 1 and key.isalpha()):
        if longer := [name for key, name in names.items() if key != letter and key.startswith(letter)]:
            found.append(
                f"In {column.name!r}, {names[letter]!r} and {longer[0]!r} count as two groups. "
                "If they are one, spell them alike."
            )
    return found


def quoted(texts: list[str]) -> str:
    return ", ".join(repr(text[:40]) for text in texts[:10]) + ", ..." * (len(texts) > 10)
