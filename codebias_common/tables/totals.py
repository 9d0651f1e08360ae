"""Rows of totals and subtotals, which would count everyone twice."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from codebias_common.tables.cells import folded

if TYPE_CHECKING:
    import pandas as pd

_TOTAL = r"totals?|totale|totaal|sum|summe|gesamt|insgesamt|ergebnis"
_SURELY_TOTAL = (
    rf"(?:grand|sub|sous|overall|company)[ -]?(?:{_TOTAL})|grand (?:count|average)|total g[eé]n[eé]ral"
    r"|gesamt(?:ergebnis|summe)|zwischensumme"
)
_EVERYONE = (
    r"(?:applica(?:nt|tion)|candidate|employee|student|borrower|respondent|record|row|hire|group|race|gender"
    r"|age|department|dept|job|role|position|major|program|programme|region|location|year|month)s?"
    r"|all|people|staff|sexes|ethnicities|categories|count|combined|overall"
)
_ALL = re.compile(
    rf"all|overall|everyone|combined|average|mean|median|(?:all|both) (?:{_EVERYONE})"
    r"|(?:company|firm|organi[sz]ation|agency|campus|university)[ -]?wide"
)
_BARE = re.compile(rf"(?:{_TOTAL})(?: (?:of |for )?(?:all )?(?:{_EVERYONE}))?")
# As spreadsheets label a subtotal: `Sales Total`, `Total for Sales`, `Female Count`.
_OF_A_PART = re.compile(
    rf"(?:{_SURELY_TOTAL}|{_TOTAL})[ :-]+(?:for |of )?(.+)"
    rf"|(.+?)[ :-]+(?:{_SURELY_TOTAL}|{_TOTAL}|count|average)"
)
# Only to pass quickly over the cells that are none of these.
_HINT = r"(?i)tota|sum|gesamt|ergebnis|count\b|average|all\b|both|everyone|combined|mean|median|wide"


def total_labels(column: "pd.Series", *, counts: bool) -> tuple[list[str], list[str]]:
    """The values that surely mark a total, and those, such as a bare `Total`, that could also be data.

    `Total Rewards` is a job, unless `Rewards` is in the column too. Among `counts`, `All` is a total as well.
    """
    hinted = [text for text in column[column.str.contains(_HINT)].unique() if len(text) < 200]
    if not hinted:
        return [], []
    values = {folded(text) for text in column.unique() if len(text) < 200}
    sure, possible = [], []
    for text in hinted:
        words = re.sub(r"(?<=\w) ?\(.*\)$|:? [\d,.]+$", "", folded(text)).strip(" :*()-=_.")
        part = _OF_A_PART.fullmatch(folded(text).strip(" :*"))
        if re.fullmatch(_SURELY_TOTAL, words) or (part and (part[1] or part[2]) in values):
            sure.append(text)
        elif (
            _BARE.fullmatch(words)
            or words.endswith((" total", " totals"))
            or (counts and _ALL.fullmatch(words))
        ):
            possible.append(text)
    return sure, possible


def find_totals(table: "pd.DataFrame", labelled: Sequence[int], *, counts: bool) -> "pd.Series":
    """The label of each row of totals, looked for in the columns `labelled`, in that order.

    With `counts`, each row counts people. Otherwise a row is one record, and a bare `Total` is taken for
    data if a full row above the last one has it.
    """
    import pandas as pd

    found = pd.Series(dtype=str)
    for position in labelled:
        column = table[position].drop(found.index) if len(found) else table[position]
        sure, possible = total_labels(column, counts=counts)
        for text in possible:
            rows = table.loc[column.index[column == text]]
            is_data = (rows.drop(table.index[-1], errors="ignore") != "").all(axis="columns").any()
            if len(rows) < len(column) and (counts or not is_data):
                sure.append(text)
        if sure:
            found = pd.concat([found, column[column.isin(sure)]])
    return found.sort_index()


def totals_warning(path: object, row_word: str, labels: "pd.Series") -> str:
    shown = ", ".join(f"{row_word} {line} ({label[:40]!r})" for line, label in labels.head(5).items())
    more = f" and {len(labels) - 5:,} more" if len(labels) > 5 else ""
    return f"{path}: rows of totals were left out: {shown}{more}."
