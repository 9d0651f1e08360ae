"""Which values of a column are groups, and which say that the group is not known."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from codebias_audits.logs import bands
from codebias_audits.logs.options import Options
from codebias_audits.logs.spellings import UNKNOWN, label_key, quoted, relabelled, spellings
from codebias_common.errors import CodebiasError
from codebias_common.tables import cell_error, folded
from codebias_common.tables.missing import mortgage_codes, says_unknown, unknown_codes

_WOMEN = frozenset({"f", "female", "females", "woman", "women"})
_MEN = frozenset({"m", "male", "males", "man", "men"})
# These are answers under religion or region, but not beside the sexes or races.
_NO_SEX_OR_RACE = frozenset({"none", "(none)", "<none>", "nil", "pending", "u", "nd", "nr", "ns"})
_MANY_GROUPS = 25


@dataclass(frozen=True)
class Grouping:
    labels: pd.Series
    """For each row, its group or UNKNOWN."""
    values: dict[str, list[str]]
    """For each group, the values that were taken as it."""
    unknown: list[str]
    warnings: list[str]


def read_groups(column: pd.Series, options: Options, *, is_mortgage_data: bool) -> Grouping:
    texts = spellings(column)
    unknown = _unknown_values(column, texts, options, is_mortgage_data)
    told = [text for text in texts if text not in unknown]
    cuts = _cuts(column, options)
    if cuts or (cuts is None and bands.holds_ages(column, told)):
        label_of = _banded(column, told, cuts)
    else:
        if cuts is None:
            _refuse_measurements(column, told)
        label_of = _commonest_spellings(told)
    label_of |= dict.fromkeys(unknown, UNKNOWN)
    values: dict[str, list[str]] = {}
    for text in sorted(label_of):
        values.setdefault(label_of[text], []).append(text)
    unknown_values = values.pop(UNKNOWN, [])
    if not values:
        raise CodebiasError(f"{column.attrs['path']}: no row has a known value in {column.name!r}.")
    warnings = _doubts(column, list(values), unknown_values)
    return Grouping(relabelled(column, label_of), values, unknown_values, warnings)


def _for_column(given: Sequence[str], column: pd.Series, options: Options) -> list[str]:
    """Of an option's values, those for all columns and those written `COLUMN=VALUE` for this one."""
    values = []
    for each in given:
        name, sign, value = each.partition("=")
        if not sign or folded(name) not in map(folded, options.groups):
            values.append(each)
        elif folded(name) == folded(str(column.name)):
            values.append(value)
    return values


def _unknown_values(
    column: pd.Series, texts: list[str], options: Options, is_mortgage_data: bool
) -> set[str]:
    keys = {text: label_key(text) for text in texts}
    unknown = {key for text, key in keys.items() if says_unknown(text)}
    unknown |= set(map(label_key, _for_column(options.unknown, column, options)))
    rest = set(keys.values()) - unknown
    if bands.is_age(column.name):
        unknown |= bands.impossible_ages(list(rest))
    elif not _cuts(column, options):
        unknown |= unknown_codes(rest)
    if is_mortgage_data:
        unknown |= mortgage_codes(str(column.name))
    if _are_sexes(rest) or "white" in rest or bands.is_age(column.name):
        unknown |= _NO_SEX_OR_RACE
    unknown -= set(map(label_key, _for_column(options.known, column, options))) - {""}
    return {text for text, key in keys.items() if key in unknown}


def _are_sexes(keys: set[str]) -> bool:
    return bool(keys & _WOMEN and keys & _MEN)


def _cuts(column: pd.Series, options: Options) -> list[float] | None:
    """None if --bands says nothing. Where it names no column, it is for the ages or the only column."""
    takes_unnamed = bands.is_age(column.name) or len(options.groups) == 1
    given = _for_column([each for each in options.bands if takes_unnamed or "=" in each], column, options)
    parts = [part.strip() for each in given if each for part in each.split(",")]
    if faults := [part for part in parts if not re.fullmatch(r"-?\d+(\.\d+)?", part)]:
        raise CodebiasError(
            f"--bands has {faults[0]!r}. Give numbers, as in --bands 30,40,50 or --bands COLUMN=30,40,50, "
            "where COLUMN is also given as --group."
        )
    return sorted(set(map(float, parts))) if given else None


def _refuse_measurements(column: pd.Series, texts: list[str]) -> None:
    """With a group for each number, some would always differ. Five digits are a ZIP code."""
    if sum(bool(re.match(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{2}", text)) for text in texts) > _MANY_GROUPS:
        raise CodebiasError(
            f"{column.attrs['path']}: {column.name!r} holds dates. If they are dates of birth, add a column "
            "with each person's age at the decision, and give that as --group."
        )
    numbers = [
        text for text in texts if re.fullmatch(r"\W?[\d.,]+", text) and not re.fullmatch(r"\d{5}", text)
    ]
    if len(numbers) > max(_MANY_GROUPS, len(texts) / 2):
        raise CodebiasError(
            f"{column.attrs['path']}: {column.name!r} holds {len(numbers):,} different numbers. Say where "
            f"each band starts, as in --bands '{column.name}=30,40,50', or give --bands '{column.name}=' "
            "if each is a group."
        )


def _banded(column: pd.Series, texts: list[str], cuts: list[float] | None) -> dict[str, str]:
    label_of = bands.band_labels(column, texts, cuts or bands.AGE_CUTS)
    if cuts and (across := [text for text, label in label_of.items() if label == UNKNOWN]):
        cause = "which lies in two bands. Choose --bands that fit the ranges, or name it with --unknown."
        raise cell_error(column, (column == across[0]).idxmax(), cause)
    return label_of


def _commonest_spellings(texts: list[str]) -> dict[str, str]:
    """`texts` has the commonest first. Among the sexes, `F`, `Female` and `Woman` are one group."""
    keys = {text: label_key(text) for text in texts}
    if _are_sexes(set(keys.values())):
        same = dict.fromkeys(_WOMEN, "f") | dict.fromkeys(_MEN, "m")
        keys = {text: same.get(key, key) for text, key in keys.items()}
    commonest: dict[str, str] = {}
    return {text: commonest.setdefault(key, text) for text, key in keys.items()}


def _doubts(column: pd.Series, groups: list[str], unknown: list[str]) -> list[str]:
    """What a reader should check in how a column of groups was read."""
    found = []
    if spelt := [text for text in unknown if text]:
        found.append(f"In {column.name!r}, these values count as unknown: {quoted(spelt)}.")
    names = {label_key(name): name for name in groups}
    for letter in (key for key in names if len(key) == 1 and key.isalpha()):
        if longer := [name for key, name in names.items() if key != letter and key.startswith(letter)]:
            found.append(
                f"In {column.name!r}, {names[letter]!r} and {longer[0]!r} count as two groups. "
                "If they are one, spell them alike."
            )
    return found
