"""Which decisions were favourable. What the values don't settle, the user is asked."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from codebias_audits.logs.options import Options
from codebias_audits.logs.spellings import MAX_LABELS, has_word, quoted, spelling_key
from codebias_common.errors import CodebiasError
from codebias_common.tables import NO_VALUE, cell_error
from codebias_common.tables.numbers import to_numbers

_YES = re.compile("1|yes|y|true|t|ja|wahr|oui|vrai|s[ií]|sim|verdadero|[\u2713\u2714\u2611\u2705\u221a]")
_NO = re.compile("0|no|n|false|f|nein|nee|falsch|non|faux|não|falso|[\u2717\u2718\u2610\u274c]")
_GOOD = re.compile(
    r"accept(ed)?|admit(ted)?|advanced?|approved?|granted|hired?|offer(ed)?|pass(ed)?|promoted|select(ed)?"
    r"|shortlist(ed)?|interview(ed)?|invited|callback|favou?rable|successful"
)
_BAD = re.compile(
    rf"reject(ed)?|den(y|ied)|declined?|refused|fail(ed)?|unfavou?rable|unsuccessful"
    rf"|not?[ _-]({_GOOD.pattern})"
)
_OPEN = re.compile(
    r"unknown|pending.*|.*withdr(awn|ew).*|in (progress|review)|under review|undecided|none|error"
    r"|tbd|on hold|no decision|awaiting decision|not yet decided|not (rated|scored)"
)
_UNMARKED = NO_VALUE | {"none"}
# Words in a column's name.
_NEUTRAL = re.compile(r"decision|outcome|result")
_SCORE = re.compile(r"scores?|rating|points")
_ADVERSE = re.compile(rf"{_BAD.pattern}|not?|risk|fraud|default|penalty|rank|rejection|denial|flag(ged)?")
_RATE = re.compile(r"rates?|percent(age)?|pct|%|share|proportion")
# Cells without a mark are suspect if there are this many for each decision of the rarer kind.
_FAR_MORE = 5
# So few decisions of one kind may be slips, in a log that marks only the other kind.
_STRAYS = 3
# As in `4 - Exceeds expectations`.
_NAME_OF_A_RATING = " ?[-\u2013:=(] ?[A-Za-z][A-Za-z ]{2,}\\)?$"
_MAX_COUNT = 10_000_000
_NOBODY = ("", "-", "\u2013", "\u2014")


@dataclass(frozen=True)
class Outcomes:
    kind: str
    """Of rate: "selection" or "scoring"."""
    rule: str
    """What counts as favourable, in words."""
    counts: pd.DataFrame
    """For each row: `n` decided, `favourable` of them, `undecided`, and for scores their `score`.

    With a `question`, `other_n` and `other_favourable` are the counts by the other way to read the column.
    """
    question: str | None = None
    """What to ask the user if that other way shows a disparity that this one hides."""


def read_outcomes(table: pd.DataFrame, options: Options) -> Outcomes:
    column = table[options.outcome]
    is_scores = options.better is not None or options.cutoff is not None
    has_values = bool(options.favourable or options.unfavourable)
    if [is_scores, has_values, bool(options.total)].count(True) > 1:
        raise CodebiasError(
            "An outcome is a decision (--favourable), a score (--better, --cutoff) or a count (--total). "
            "Give the options of one."
        )
    if options.total and options.count:
        raise CodebiasError("Give --total, where the outcome is a count, or --count, where it is not.")
    if options.total:
        return _counted(column, table[options.total])
    people = _people(table[options.count]) if options.count else pd.Series(1, index=table.index)
    if is_scores or (not has_values and has_word(column.name, _SCORE) and _has_numbers(column)):
        outcomes = _scored(column, people, options)
    else:
        outcomes = _decided(column, people, options)
    return replace(outcomes, counts=outcomes.counts.mul(people, axis="index")) if options.count else outcomes


def _has_numbers(column: pd.Series) -> bool:
    return bool(column.str.contains(r"\d").any())


def _people(column: pd.Series) -> pd.Series:
    """An empty cell or a dash is nobody, as in a pivot table."""
    numbers = to_numbers(column, whole=True).mask(column.isin(_NOBODY), 0)
    if (faults := ~(numbers.between(0, _MAX_COUNT) & (numbers % 1 == 0))).any():
        raise cell_error(column, faults.idxmax(), f"which is not a count from 0 to {_MAX_COUNT:,}.")
    if numbers.sum() > _MAX_COUNT:
        raise CodebiasError(
            f"{column.attrs['path']}: counts more than the limit of {_MAX_COUNT:,} decisions."
        )
    return numbers.astype(int)


def _counted(column: pd.Series, totals: pd.Series) -> Outcomes:
    if not _has_numbers(column):
        advice = f"If it holds decisions, give --count {totals.name!r} in place of --total."
        raise cell_error(column, column.index[0], f"which is not a count. {advice}")
    n = _people(totals)
    if has_word(column.name, _RATE) or column.str.endswith("%").any():
        favourable = (_fractions(column, n) * n).round().astype(int)
        rule = f"{column.name} as a share of {totals.name}, to the nearest person"
    else:
        favourable, rule = _people(column), f"{column.name} out of {totals.name}"
        if (is_empty := column.isin(_NOBODY) & (n > 0)).any():
            if (column == "0").any():
                raise cell_error(column, is_empty.idxmax(), "and elsewhere nobody is written 0. Fill it in.")
            rule += ", where an empty cell or a dash is 0"
    if (faults := favourable > n).any():
        raise cell_error(column, faults.idxmax(), f"which is more than its {totals.name!r}.")
    return Outcomes("selection", rule, pd.DataFrame({"n": n, "favourable": favourable, "undecided": 0}))


def _fractions(column: pd.Series, n: pd.Series) -> pd.Series:
    rates = to_numbers(column).mask(n == 0, 0)
    if rates.max() > 1 or column.str.endswith("%").any():
        rates = rates / 100
    if (faults := ~rates.between(0, 1)).any():
        raise cell_error(column, faults.idxmax(), "which is not a rate from 0 to 100%.")
    return rates


def _scored(column: pd.Series, people: pd.Series, options: Options) -> Outcomes:
    if not options.better and has_word(column.name, _ADVERSE):
        raise _ambiguous(column, "a high score may be good or bad. Give --better higher or --better lower")
    is_open = column.isin(_spelt_as(column, options.undecided)) | column.str.lower().str.fullmatch(
        _OPEN.pattern
    )
    scores = to_numbers(column.mask(is_open, "").str.replace(_NAME_OF_A_RATING, "", regex=True))
    is_scored = scores.notna()
    counts = pd.DataFrame({"n": is_scored, "favourable": False, "undecided": ~is_scored, "score": scores})
    sign, beyond, limit = (-1, "below", "most") if options.better == "lower" else (1, "above", "least")
    if options.cutoff is not None:
        rule = f"{column.name} is at {limit} {options.cutoff:g}"
        return Outcomes("selection", rule, counts.assign(favourable=sign * scores >= sign * options.cutoff))
    median = (scores.repeat(people) if options.count else scores).dropna().median()
    is_beyond, is_tied = sign * scores > sign * median, scores == median
    if not is_beyond.any():
        rule = f"{column.name} is {median:g}, which is both the whole log's median and its best"
        return Outcomes("scoring", rule, counts.assign(favourable=is_tied))
    rule = f"{column.name} is {beyond} the whole log's median of {median:g}"
    counts["favourable"] = is_beyond
    if not is_tied.any():
        return Outcomes("scoring", rule, counts)
    next_best = sign * (sign * scores[is_beyond]).min()
    question = (
        f"{people[is_tied].sum():,} of {people[is_scored].sum():,} scores are the median of {median:g}, and "
        f"counting them as favourable shows a disparity. Give --cutoff {median:g} to count them, or "
        f"--cutoff {next_best:g} not to"
    )
    return Outcomes(
        "scoring", rule, counts.assign(other_n=is_scored, other_favourable=is_beyond | is_tied), question
    )


def _spelt_as(column: pd.Series, given: Collection[str]) -> list[str]:
    keys = set(map(spelling_key, given))
    return [text for text in column.unique() if spelling_key(text) in keys] if keys else []


def _decided(column: pd.Series, people: pd.Series, options: Options) -> Outcomes:
    distinct = list(column.unique())
    keys = set(map(spelling_key, distinct[: MAX_LABELS + 1])) - set(map(spelling_key, options.undecided))
    numbers = {key for key in keys if re.fullmatch(r"-?[\d.,]*\d ?%?", key)}
    if len(distinct) > MAX_LABELS or (len(numbers) > 2 and not options.favourable):
        raise _ambiguous(
            column,
            f"its values are {quoted(distinct)}. Give --better higher or lower for scores, "
            "--total COLUMN for counts, or --favourable for codes",
        )
    good, bad = _sides(column, keys, options)
    unmarked = sorted((keys & _UNMARKED) - good - bad)
    favourable, unfavourable, is_unmarked = (
        column.isin(_spelt_as(column, side)) for side in (good, bad, unmarked)
    )
    decided = favourable | unfavourable
    counts = pd.DataFrame({"n": decided, "favourable": favourable, "undecided": ~decided})
    rule = f"{column.name} is {quoted(sorted(good))}" if good else f"{column.name} is never favourable"
    if bad & keys:
        rule += f", and not {quoted(sorted(bad & keys))}"
    if not decided.any():
        return Outcomes("selection", rule, counts)

    # Where only those who were chosen are marked, every group's rate would be near 100%. And the reverse.
    chosen, refused, blank = (people[rows].sum() for rows in (favourable, unfavourable, is_unmarked))
    rarer = min(chosen, refused)
    if (rarer <= _STRAYS and blank > _FAR_MORE * rarer) or (blank > refused and not options.unfavourable):
        raise _ambiguous(column, _question(unmarked, blank, chosen, refused))
    # Such as `y` and `n`, where `yes` and `no` were named.
    like_good, like_bad = (
        sorted(key for key in keys - good - bad if _side(key) and _side(key) in map(_side, side))
        for side in (good, bad)
    )
    if chosen < refused and blank > _FAR_MORE * chosen:
        like_good += unmarked
    else:
        like_bad += unmarked
    # Those who were not chosen may have been left at `pending` for good.
    still_open = sorted(key for key in keys - good - bad - _UNMARKED if _is_open(key))
    if people[column.isin(_spelt_as(column, still_open))].sum() > _FAR_MORE * refused:
        like_bad += still_open
    if not (doubtful := sorted([*like_bad, *like_good])):
        return Outcomes("selection", rule, counts)
    is_doubtful = column.isin(_spelt_as(column, doubtful))
    other = counts.assign(
        other_n=decided | is_doubtful, other_favourable=favourable | column.isin(_spelt_as(column, like_good))
    )
    return Outcomes("selection", rule, other, _question(doubtful, people[is_doubtful].sum(), chosen, refused))


def _question(values: list[str], rows: int, chosen: int, refused: int) -> str:
    return (
        f"{rows:,} rows have {quoted(values)}, beside {chosen:,} favourable and {refused:,} unfavourable. "
        f"If they are no decision, give --undecided {values[0]!r}. Otherwise name each value with "
        f"--favourable or --unfavourable, as in --unfavourable {values[0]!r}"
    )


def _sides(column: pd.Series, keys: set[str], options: Options) -> tuple[set[str], set[str]]:
    """The favourable values and the unfavourable ones. Any other is no decision."""
    good, bad = (
        {spelling_key(text) for text in given} for given in (options.favourable, options.unfavourable)
    )
    if good & bad:
        raise CodebiasError(f"{quoted(sorted(good & bad))} is given as both --favourable and --unfavourable.")
    if twice := (good | bad) & set(map(spelling_key, options.undecided)):
        raise CodebiasError(f"{quoted(sorted(twice))} is given both as a decision and as --undecided.")
    others = {key for key in keys - good - bad if not _is_open(key)}
    values = f"its values are {quoted(sorted(keys - {''}))}"
    if not good:
        good, also_bad = ({key for key in others if _side(key) == side} for side in (1, -1))
        plain = has_word(column.name, _GOOD) or has_word(column.name, _NEUTRAL)
        answers = any(_YES.fullmatch(key) or _NO.fullmatch(key) for key in others)
        if others != good | also_bad or (answers and (has_word(column.name, _ADVERSE) or not plain)):
            raise _ambiguous(column, f"{values}. Say which is favourable with --favourable")
        return good, bad | also_bad
    sides = {_side(key) for key in good}
    opposite = {-side for side in sides if side} or {-1}
    # `--favourable yes` fits a log in which every answer is no.
    nobody = len(sides) == 1 and 0 not in sides and {_side(key) for key in others} == opposite
    absent = sorted((bad - keys) | (good - keys if good & keys or not nobody else set()))
    # One command may serve logs that each have only some of its values. A misspelling leaves a value unnamed.
    is_spare = good & keys and bad & keys and (not others or all(map(str.isdecimal, absent)))
    if absent and not is_spare:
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
    """1 for a word that is favourable, -1 for one that is not, and 0 if it could be either."""
    is_good = bool(_YES.fullmatch(key) or _GOOD.fullmatch(key))
    is_bad = bool(_NO.fullmatch(key) or _BAD.fullmatch(key))
    return int(is_good) - int(is_bad)


def _is_open(key: str) -> bool:
    return key in NO_VALUE or bool(_OPEN.fullmatch(key))


def _ambiguous(column: pd.Series, cause: str) -> CodebiasError:
    return ambiguous_outcome(column.attrs["path"], str(column.name), cause)


def ambiguous_outcome(path: object, name: str, cause: str) -> CodebiasError:
    return CodebiasError(f"{path}: the outcome {name!r} is ambiguous: {cause}.")
