"""Which decisions were favourable. What the values don't settle, the user is asked."""

import re
from dataclasses import dataclass

import pandas as pd

from codebias_audits.logs.labels import MAX_LABELS, quoted, spelling_key
from codebias_audits.logs.options import Options
from codebias_common.errors import CodebiasError
from codebias_common.tables import cell_error
from codebias_common.tables_values import NO_VALUE, to_numbers

_YES = re.compile(r"1|yes|y|true")
_NO = re.compile(r"0|no|n|false")
_GOOD = re.compile(
    r"accept(ed)?|admit(ted)?|advanced?|approved?|granted|hired?|offer(ed)?|pass(ed)?|promoted|select(ed)?"
    r"|shortlist(ed)?|interview(ed)?|invited|callback|favou?rable"
)
_BAD = re.compile(
    rf"reject(ed)?|den(y|ied)|declined?|refused|fail(ed)?|unfavou?rable|not?[ _-]({_GOOD.pattern})"
)
_OPEN = re.compile(
    r"unknown|pending|withdrawn|withdrew|in (progress|review)|under review|undecided|none|error"
)
_UNMARKED = NO_VALUE | {"none"}
# Words in a column's name.
_NEUTRAL = re.compile(r"decision|outcome|result")
_SCORE = re.compile(r"scores?|rating|points")
_ADVERSE = re.compile(rf"{_BAD.pattern}|not?|risk|fraud|default|penalty|rank|rejection|denial|flag(ged)?")
_MAX_COUNT = 10_000_000


@dataclass(frozen=True)
class Outcomes:
    kind: str
    """Of rate: "selection" or "scoring"."""
    rule: str
    """What counts as favourable, in words."""
    counts: pd.DataFrame
    """For each row: `n` decided, `favourable` of them, `undecided`, and for scores their `score`."""


def read_outcomes(table: pd.DataFrame, options: Options) -> Outcomes:
    column = table[options.outcome]
    is_scores = options.better is not None or options.cutoff is not None
    has_values = bool(options.favourable or options.unfavourable)
    if is_scores + has_values + bool(options.total) > 1:
        raise CodebiasError(
            "An outcome is a decision (--favourable), a score (--better, --cutoff) or a count (--total). "
            "Give the options of one."
        )
    if options.total:
        return _counted(column, table[options.total])
    if is_scores or (not has_values and _named(column, _SCORE)):
        return _scored(column, options)
    return _decided(column, options)


def _counted(column: pd.Series, totals: pd.Series) -> Outcomes:
    favourable, n = to_numbers(column), to_numbers(totals)
    for source, numbers in (column, favourable), (totals, n):
        if (faults := ~(numbers.between(0, _MAX_COUNT) & (numbers % 1 == 0))).any():
            raise cell_error(source, faults.idxmax(), f"which is not a count from 0 to {_MAX_COUNT:,}.")
    if n.sum() > _MAX_COUNT:
        raise CodebiasError(
            f"{totals.attrs['path']}: counts more than the limit of {_MAX_COUNT:,} decisions."
        )
    if (faults := favourable > n).any():
        raise cell_error(column, faults.idxmax(), f"which is more than its {totals.name!r}.")
    counts = pd.DataFrame({"n": n, "favourable": favourable, "undecided": 0}).astype(int)
    return Outcomes("selection", f"{column.name} out of {totals.name}", counts)


def _scored(column: pd.Series, options: Options) -> Outcomes:
    if not options.better and _named(column, _ADVERSE):
        raise _ambiguous(column, "a high score may be good or bad. Give --better higher or --better lower")
    scores = to_numbers(column)
    lower = options.better == "lower"
    if options.cutoff is None:
        median = scores.dropna().median()
        favourable = scores < median if lower else scores > median
        rule = f"{column.name} is {'below' if lower else 'above'} the whole log's median of {median:g}"
    else:
        favourable = scores <= options.cutoff if lower else scores >= options.cutoff
        rule = f"{column.name} is at {'most' if lower else 'least'} {options.cutoff:g}"
    counts = {"n": scores.notna(), "favourable": favourable, "undecided": scores.isna(), "score": scores}
    return Outcomes("scoring" if options.cutoff is None else "selection", rule, pd.DataFrame(counts))


def _decided(column: pd.Series, options: Options) -> Outcomes:
    distinct = list(column.unique())
    spellings = {text: spelling_key(text) for text in distinct[: MAX_LABELS + 1]}
    numbers = {key for key in spellings.values() if re.fullmatch(r"-?[\d.,]+", key)}
    if len(distinct) > MAX_LABELS or (len(numbers) > 2 and not options.favourable):
        raise _ambiguous(
            column,
            f"its values are {quoted(distinct)}. Give --better higher or lower for scores, "
            "--total COLUMN for counts, or --favourable for codes",
        )
    keys = set(spellings.values())
    good, bad = _sides(column, keys, options)
    favourable, unfavourable = (
        column.isin([t for t, key in spellings.items() if key in side]) for side in (good, bad)
    )
    # Where only those who were chosen are marked, every group's rate would be 100%.
    if favourable.any() and not unfavourable.any() and (unmarked := sorted(keys & _UNMARKED)):
        raise _ambiguous(
            column,
            f"no decision is unfavourable, unless {quoted(unmarked)} is. "
            f"If so, give --favourable and --unfavourable {unmarked[0]!r}. If not, remove those rows",
        )
    decided = favourable | unfavourable
    counts = pd.DataFrame({"n": decided, "favourable": favourable, "undecided": ~decided})
    rule = f"{column.name} is {quoted(sorted(good))}" if good else f"{column.name} is never favourable"
    rule += f", and not {quoted(sorted(bad & keys))}" * bool(bad & keys)
    return Outcomes("selection", rule, counts)


def _sides(column: pd.Series, keys: set[str], options: Options) -> tuple[set[str], set[str]]:
    """The favourable values and the unfavourable ones. Any other is no decision."""
    good, bad = (
        {spelling_key(text) for text in given} for given in (options.favourable, options.unfavourable)
    )
    if good & bad:
        raise CodebiasError(f"{quoted(sorted(good & bad))} is given as both --favourable and --unfavourable.")
    others = {key for key in keys - good - bad if not _is_open(key)}
    values = f"its values are {quoted(sorted(keys - {''}))}"
    if not good:
        if bad:
            raise CodebiasError("--unfavourable needs --favourable.")
        good, bad = ({key for key in others if _side(key) == side} for side in (1, -1))
        plain = _named(column, _GOOD) or _named(column, _NEUTRAL)
        answers = any(_YES.fullmatch(key) or _NO.fullmatch(key) for key in others)
        if others != good | bad or (answers and (_named(column, _ADVERSE) or not plain)):
            raise _ambiguous(column, f"{values}. Say which is favourable with --favourable")
        return good, bad
    sides = {_side(key) for key in good}
    opposite = {-side for side in sides if side} or {-1}
    # `--favourable yes` fits a log in which every answer is no.
    nobody = len(sides) == 1 and 0 not in sides and {_side(key) for key in others} == opposite
    if absent := sorted((bad - keys) | (good - keys if good & keys or not nobody else set())):
        raise CodebiasError(f"{column.attrs['path']}: {column.name!r} is never {quoted(absent)}; {values}.")
    if bad:
        return good, bad
    unclear = sorted(key for key in others if _side(key) not in opposite)
    if unclear and (len(others) > 1 or _side(unclear[0]) in sides - {0}):
        raise _ambiguous(
            column,
            f"{quoted(unclear)} may be favourable, unfavourable or no decision. Repeat --favourable and "
            "--unfavourable for each value that is a decision",
        )
    return good, others


def _side(key: str) -> int:
    return bool(_YES.fullmatch(key) or _GOOD.fullmatch(key)) - bool(_NO.fullmatch(key) or _BAD.fullmatch(key))


def _is_open(key: str) -> bool:
    return key in NO_VALUE or bool(_OPEN.fullmatch(key))


def _named(column: pd.Series, word: re.Pattern[str]) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", str(column.name))
    return any(word.fullmatch(each.lower()) for each in words)


def _ambiguous(column: pd.Series, cause: str) -> CodebiasError:
    return CodebiasError(f"{column.attrs['path']}: the outcome {column.name!r} is ambiguous: {cause}.")
