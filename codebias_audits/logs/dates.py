"""The calendar window of each decision. Whether the day or the month comes first is never guessed."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime

import pandas as pd

from codebias_audits.logs.spellings import UNKNOWN, relabelled
from codebias_common.tables import cell_error, folded
from codebias_common.tables.missing import says_unknown

_WINDOWS = ("day", "week", "month", "quarter", "year")
# A decision belongs to the day that is written, whatever its time zone.
_TIME = (
    r"(?i)[T ,_]+(?:(?:at|um|-|@) )?\d{1,2}(?:[:h]\d{2}|\.\d\d(?:\.\d\d| ?[ap]\.?m)| ?[ap]\.?m\b).*$"
    r"|T\d{6}.*$|:\d\d:\d\d:\d\d.*$|^\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?,? "
)
# As Unix and Java print it: `Tue Mar 5 10:00:00 UTC 2024`.
_TIME_BEFORE_YEAR = r"^(\w{3} \w{3} +\d\d?) \d\d:\d\d:\d\d (?:\S+ )?(\d{4})$"
_PLAIN = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_ORDERED = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
_SHORT_MONTH = "%b %y"
_MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%Y %b", "%Y m %m", _SHORT_MONTH)
# In English, German, French, Spanish, Italian, Portuguese and Dutch, without accents.
_MONTH_NAMES = {
    "jan": "jan(?:uary|uari?|v|vier|eiro|ner)?|ene(?:ro)?|gen(?:naio)?",
    "feb": "feb(?:r|ruary|ruari?|rero|braio)?|fev(?:r|rier|ereiro)?",
    "mar": "mar(?:ch|z|s|zo|co)?|mrz|mrt|maart",
    "apr": "apr(?:ile?)?|avr(?:il)?|abr(?:il)?",
    "may": "mayo?|maio?|mei|mag(?:gio)?",
    "jun": "jun(?:e|i|io|ho)?|juin|giu(?:gno)?",
    "jul": "jul(?:y|i|io|ho)?|juil(?:l|let)?|lug(?:lio)?",
    "aug": "aug(?:ust|ustus)?|aout|ago(?:sto)?",
    "sep": "sep(?:t|tember|tembre|tiembre)?|set(?:tembre|embro)?",
    "oct": "oct(?:ober|obre|ubre)?|okt(?:ober)?|ott(?:obre)?|out(?:ubro)?",
    "nov": "nov(?:ember|embre|iembre|embro)?",
    "dec": "dec(?:ember|embre)?|dez(?:ember|embro)?|dic(?:iembre|embre)?",
}
_PASSED_OVER = re.compile(r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|er|of|the|de|del")
_NO_DATE = re.compile(r"none|pending|0|0+[-/.]0+[-/.]0+|1899-12-3[01]|0001-01-01|9999-12-31")
# Numbers that can only be dates of 1968 to 2064: a spreadsheet's days, and Unix time.
_COUNTED = (
    (r"[2-5]\d{4}(?:\.\d+)?", "D", "1899-12-30", "days as a spreadsheet counts them"),
    (r"[12]\d{9}(?:\.\d+)?", "s", "unix", "Unix time, in UTC"),
    (r"[12]\d{12}", "ms", "unix", "Unix time in milliseconds, in UTC"),
)
_MAX_DAYS = 50_000
_DATES_OF_A_PATTERN = 4
_MOST_YEARS_IN_TWO_DIGITS = 10


def windows(
    column: pd.Series, window: str | None, order: str | None, warn: Callable[[str], None]
) -> pd.Series:
    """Names that sort by time, such as 2024-03 or 2024-Q1, and UNKNOWN where there is no date.

    By default a window is a month, or the quarter or year if that is all that the dates give.
    """
    days = _without_times(column, warn)
    distinct = days.drop_duplicates()
    if len(distinct) > _MAX_DAYS:
        cause = f"one of over {_MAX_DAYS:,} days. Write dates like 2024-01-31."
        raise cell_error(column, distinct.index[0], cause)
    texts = {line: text for line, text in distinct.items() if not _is_no_date(text)}
    periods = {line: period for line, text in texts.items() if (period := _period(text))}
    _refuse_days_without_years({line: texts[line] for line in periods}, column)
    window = window or max(["month", *(length for _, length in periods.values())], key=_WINDOWS.index)
    for line, (_, length) in periods.items():
        if _WINDOWS.index(window) < _WINDOWS.index(length):
            lacking = "day" if window == "week" else window
            raise cell_error(column, line, f"which has no {lacking}. Give --window {length}.")
    dates = {line: start for line, (start, _) in periods.items()}
    dates |= _dates({line: text for line, text in texts.items() if line not in periods}, column, order)
    names = {
        text: _window(dates[line], window) if line in dates else UNKNOWN for line, text in distinct.items()
    }
    return relabelled(days, names)


def _is_no_date(text: str) -> bool:
    return bool(_NO_DATE.fullmatch(text.lower())) or (not re.search(r"\d", text) and says_unknown(text))


def _without_times(column: pd.Series, warn: Callable[[str], None]) -> pd.Series:
    if column.str.match(r"\d{4}-\d\d-\d\d(?:[ TZ+-]|$)").all():
        return column.str.slice(0, len("2024-01-31"))
    days = column
    if column.str.match(r"\w{3} \w{3} ").any():
        days = column.str.replace(_TIME_BEFORE_YEAR, r"\1 \2", regex=True)
    days = days.str.replace(_TIME, "", regex=True)
    figures = days[days.str.fullmatch(r"\d{5,}(?:\.\d+)?")]
    for pattern, unit, origin, meaning in _COUNTED:
        if len(numbers := figures[figures.str.fullmatch(pattern)]):
            times = pd.to_datetime(numbers.astype(float), unit=unit, origin=origin)
            days = days.mask(days.index.isin(numbers.index), times.dt.floor("D").astype(str))
            example = f"{numbers.iloc[0]} is {times.iloc[0].date()}"
            warn(f"In {column.name!r}, numbers were read as {meaning}: {example}.")
    return days


def _refuse_days_without_years(periods: dict[int, str], column: pd.Series) -> None:
    """`Jan-24` is how a spreadsheet shows January 2024, but beside `Jan-03` it is more likely a day."""
    years = {
        line: day.year for line, text in periods.items() if (day := _parse(_words(text), (_SHORT_MONTH,)))
    }
    if years and max(years.values()) - min(years.values()) > _MOST_YEARS_IN_TWO_DIGITS:
        cause = "which could be a month and a year, or a day with no year. Write dates like 2024-01-31."
        raise cell_error(column, min(years), cause)


def _dates(texts: dict[int, str], column: pd.Series, order: str | None) -> dict[int, date]:
    words = {line: _words(text) for line, text in texts.items()}
    plain = {line: day for line, text in words.items() if (day := _parse(text, _PLAIN))}
    readings = {
        name: {line: _parse(text, formats) for line, text in words.items() if line not in plain}
        for name, formats in _ORDERED.items()
        if order in (None, name)
    }
    whole = {name: reading for name, reading in readings.items() if all(reading.values())}
    if not whole:
        raise _unreadable(readings, column, order)
    # With 15/01/24 and 16/01/24, the year is the number that stays the same.
    years = {name: len({day.year for day in reading.values() if day}) for name, reading in whole.items()}
    (name, first), *others = ((name, whole[name]) for name in whole if years[name] == min(years.values()))
    for other_name, other in others:
        if line := next((line for line in first if first[line] != other[line]), None):
            fix = f"Give --date-order {name} or --date-order {other_name}."
            raise cell_error(column, line, f"which is ambiguous: {first[line]} or {other[line]}. {fix}")
    ordered = {line: day for line, day in first.items() if day}
    _refuse_half_converted(plain, ordered, column)
    return plain | ordered


def _refuse_half_converted(plain: dict[int, date], ordered: dict[int, date], column: pd.Series) -> None:
    """A spreadsheet that expects the other order swaps day and month where it can, and leaves the rest."""
    if min(len(plain), len(ordered)) < _DATES_OF_A_PATTERN:
        return
    if max(day.day for day in plain.values()) <= 12 < min(day.day for day in ordered.values()):
        cause = (
            "and only days after the 12th are written so. A spreadsheet has probably swapped the day and the "
            "month of the others. Export the log again, with dates like 2024-01-31."
        )
        raise cell_error(column, min(ordered), cause)


def _unreadable(
    readings: dict[str, dict[int, date | None]], column: pd.Series, order: str | None
) -> Exception:
    failures = [[line for line, day in reading.items() if not day] for reading in readings.values()]
    if never := set(failures[0]).intersection(*failures):
        line = min(never)
        if column.loc[line].replace(".", "", 1).isdigit():
            return cell_error(column, line, "which is a number. Format the column as dates, like 2024-01-31.")
        expected = f" in the order {order}" if order else ""
        return cell_error(column, line, f"which is not a date{expected}. Write dates like 2024-01-31.")
    cause = "and other dates have the day and the month the other way round. Write dates like 2024-01-31."
    return cell_error(column, min(failures, key=len)[0], cause)


def _period(text: str) -> tuple[date, str] | None:
    """The first day and the length of a month, quarter or year that stands for a date."""
    # A spreadsheet would have cut 2024.10, for October, to 2024.1.
    if re.fullmatch(r"\d{4}\.\d+", text):
        return None
    words = re.sub(r"^((?:19|20)\d\d)(\d\d)$", r"\1 \2", _words(text))
    if re.fullmatch(r"(?:19|20)\d\d", words):
        return date(int(words), 1, 1), "year"
    words = re.sub(r"^([1-4]) q (\d+)$", r"q \1 \2", words)
    words = re.sub(r"^(q [1-4]) (\d\d)$", r"\1 20\2", words)
    quarter, year = re.search(r"\bq(?:tr|uarter)? ([1-4])\b", words), re.search(r"\b(?:19|20)\d\d\b", words)
    if quarter and year and len(words.split()) == 3:
        return date(int(year[0]), 3 * int(quarter[1]) - 2, 1), "quarter"
    month = _parse(words, _MONTHS)
    return (month, "month") if month else None


def _words(text: str) -> str:
    """`Tuesday, 5th of Sept. 2024` as `5 sep 2024`."""
    plain = "".join(
        each for each in unicodedata.normalize("NFKD", folded(text)) if not unicodedata.combining(each)
    )
    plain = re.sub(r"^(\d{4})(\d\d)(\d\d)(?:\d{6})?$", r"\1 \2 \3", plain)
    words = [word for word in re.findall(r"\d+|[a-z]+", plain) if not _PASSED_OVER.fullmatch(word)]
    return " ".join(word if word.isdigit() else _month_name(word) for word in words)


def _month_name(word: str) -> str:
    return next((month for month, names in _MONTH_NAMES.items() if re.fullmatch(names, word)), word)


def _parse(words: str, formats: tuple[str, ...]) -> date | None:
    for pattern in formats:
        with suppress(ValueError):
            return datetime.strptime(words, pattern).date()
    return None


def _window(day: date, window: str) -> str:
    if window == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    return day.strftime({"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}[window])
