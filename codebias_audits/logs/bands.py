"""Bands for a column of numbers, such as ages."""

import math
import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from codebias_audits.logs.spellings import UNKNOWN, has_word
from codebias_common.tables import cell_error, folded
from codebias_common.tables.numbers import to_numbers

# The US Age Discrimination in Employment Act protects those who are 40 and over.
AGE_CUTS = (40.0,)
_AGE = re.compile(
    r"agep?|ages|aged|(?:applicant|candidate|customer|employee)age|alter|edad|âge|età|idade|leeftijd"
)
_OLDEST = 120
# A column whose numbers all lie at or below this holds the codes of bands, not ages.
_HIGHEST_CODE = 12
_YEARS = re.compile(r"\b(?:ages?|aged)\b|(?<![a-z])(?:years?|yrs?|y/?o|y|old|of)\b\.?")
_NUMBER = r"\d+(?:\.\d+)?"
_LESS = "(?:under|below|less|younger)"
_MORE = "(?:over|above|more|older|up)"

_Span = tuple[float, float]
"""The lowest and the highest number that a value can stand for."""


def is_age(column_name: object) -> bool:
    return has_word(column_name, _AGE) or bool(re.search(r"(?i)years?[ _-]?old", str(column_name)))


def holds_ages(column: pd.Series, texts: Sequence[str]) -> bool:
    """Whether `texts` are mainly single ages, and not bands such as `25-34` or codes for them."""
    spans = [span for text in texts if (span := _span(text))]
    ages = [low for low, high in spans if low == high]
    return is_age(column.name) and max(ages, default=0) > _HIGHEST_CODE and 2 * len(ages) > len(spans)


def impossible_ages(texts: Sequence[str]) -> set[str]:
    """Codes for "not known": negative, above any age, or a 0 or 99 with no age near it."""
    numbers = {text: span[0] for text in texts if (span := _span(text)) and span[0] == span[1]}
    has_infants = any(0 < number <= _HIGHEST_CODE for number in numbers.values())
    has_very_old = any(90 <= number < 97 for number in numbers.values())
    return {
        text
        for text, number in numbers.items()
        if not 0 <= number <= _OLDEST
        or (number == 0 and not has_infants)
        or (number in (97, 98, 99) and not has_very_old)
    }


def band_labels(column: pd.Series, texts: Sequence[str], cuts: Sequence[float]) -> dict[str, str]:
    """The band of each of `texts`. Each cut starts a band, and a range across one is UNKNOWN."""
    spans = {text: span for text in texts if (span := _span(text))}
    written = column[column.isin(set(texts) - set(spans))].drop_duplicates()
    for line, text in written.items():
        if not re.search(r"\d", text):
            cause = "which is neither a number nor a range. Correct it, or name it with --unknown."
            raise cell_error(column, line, cause)
    spans |= {text: (number, number) for text, number in zip(written, to_numbers(written), strict=True)}
    names = band_names(cuts, whole=all(low % 1 == 0 for low, high in spans.values() if low == high))
    labels = {}
    for text, span in spans.items():
        first, last = (bisect_right(cuts, end) for end in span)
        labels[text] = names[first] if first == last else UNKNOWN
    return labels


def band_names(cuts: Sequence[float], *, whole: bool) -> list[str]:
    between = [
        f"{low:g} to {high - 1:g}" if whole and high % 1 == 0 else f"{low:g} to under {high:g}"
        for low, high in pairwise(cuts)
    ]
    return [f"under {cuts[0]:g}", *between, f"{cuts[-1]:g} and over"]


def _span(text: str) -> _Span | None:
    words = folded(_YEARS.sub(" ", folded(text)))
    words = re.sub(r"(?<=\d),(?=\d\d?$)", ".", words)
    if re.fullmatch(rf"-?{_NUMBER}", words):
        return float(words), float(words)
    if found := re.fullmatch(rf"({_NUMBER}) ?(?:-|to|through) ?({_NUMBER})", words):
        return float(found[1]), float(found[2])
    if found := re.fullmatch(rf"(?:<|under|below|less than|younger than) ?({_NUMBER})", words):
        return -math.inf, math.nextafter(float(found[1]), -math.inf)
    if found := re.fullmatch(rf"(?:<=|\u2264|up to) ?({_NUMBER})|({_NUMBER}) (?:and|or|&) {_LESS}", words):
        return -math.inf, float(found[1] or found[2])
    if found := re.fullmatch(rf"(?:>|over|above|more than|older than) ?({_NUMBER})", words):
        return math.floor(float(found[1])) + 1, math.inf
    if found := re.fullmatch(
        rf"(?:>=|\u2265) ?({_NUMBER})|({_NUMBER}) ?(?:\+|plus|(?:and|or|&) {_MORE})", words
    ):
        return float(found[1] or found[2]), math.inf
    if found := re.fullmatch(r"(\d0)'?s", words):
        return float(found[1]), float(found[1]) + 9
    return None
