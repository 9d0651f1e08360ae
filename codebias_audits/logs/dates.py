"""The calendar window of each decision. Whether the day or the month comes first is never guessed."""

import re
import unicodedata
from contextlib import suppress
from datetime import date, datetime

import pandas as pd

from codebias_audits.logs.labels import UNKNOWN
from codebias_common.tables import cell_error
from codebias_common.tables_values import NO_VALUE

# A decision belongs to the day that is written, whatever its time zone.
_TIME = r"[T ,]+(?:at )?\d{1,2}:\d{2}.*$"
_PLAIN = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y")
_MONTHS = ("%Y %m", "%m %Y", "%b %Y", "%B %Y")
_WEEKDAY = r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]* "
_ORDERED = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",)}
_MAX_DAYS = 50_000


def windows(column: pd.Series, window: str, order: str | None) -> pd.Series:
    """Names that sort by time, such as 2024-03 or 2024-Q1, and UNKNOWN where there is no date."""
    days = column.str.replace(_TIME, "", regex=True)
    distinct = days.drop_duplicates()
    texts = distinct[~distinct.str.lower().isin(NO_VALUE)]
    if len(texts) > _MAX_DAYS:
        raise cell_error(
            column, texts.index[0], f"one of over {_MAX_DAYS:,} days. Write dates like 2024-01-31."
        )
    months = {line: day for line, text in texts.items() if (day := _month(text))}
    if months and window in ("day", "week"):
        raise cell_error(column, min(months), "which has no day. Give --window month, quarter or year.")
    dates = months | _dates(dict(texts.drop(list(months)).items()), column, order)
    names = {
        text: _window(dates[line], window) if line in dates else UNKNOWN for line, text in distinct.items()
    }
    return days.astype("category").map(names).astype("category")


def _dates(texts: dict[int, str], column: pd.Series, order: str | None) -> dict[int, date]:
    plain = {line: day for line, text in texts.items() if (day := _parse(text, _PLAIN))}
    readings = {
        name: {line: _parse(text, formats) for line, text in texts.items() if line not in plain}
        for name, formats in _ORDERED.items()
        if order in (None, name)
    }
    whole = {name: reading for name, reading in readings.items() if all(reading.values())}
    if not whole:
        raise _unreadable(readings, column, order)
    (name, first), *others = whole.items()
    for other_name, other in others:
        if line := next((line for line in first if first[line] != other[line]), None):
            fix = f"Give --date-order {name} or --date-order {other_name}."
            raise cell_error(column, line, f"which is ambiguous: {first[line]} or {other[line]}. {fix}")
    return plain | {line: day for line, day in first.items() if day}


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


def _month(text: str) -> date | None:
    # A spreadsheet would have cut 2024.10, for October, to 2024.1.
    return None if re.fullmatch(r"\d+\.\d+", text) else _parse(text, _MONTHS)


def _parse(text: str, formats: tuple[str, ...]) -> date | None:
    spaced = re.sub(r"[-/., ]+", " ", unicodedata.normalize("NFKC", text))
    spaced = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", re.sub(_WEEKDAY, "", spaced))
    for pattern in formats:
        with suppress(ValueError):
            return datetime.strptime(spaced, pattern).date()
    return None


def _window(day: date, window: str) -> str:
    if window == "quarter":
        return f"{day.year}-Q{(day.month + 2) // 3}"
    return day.strftime({"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m", "year": "%Y"}[window])
