"""Find known words in a text, however either was typed."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache, lru_cache

APOSTROPHES = "'`\u00b4\u02b9\u02bb\u02bc\u02be\u02bf\u2018\u2019\u201b\u2032\uff07"
HYPHENS = "\u2010\u2011\u2012\u2013\u2014\u2015\u2043\u2212\ufe63\uff0d-"
# Letters that Unicode does not take apart into a plain one and a mark.
_PLAIN_LETTERS = dict(zip("øØłŁđĐðÐħĦ\u0131", "oOlLdDdDhHi", strict=True))
_PLAIN_LETTERS |= {"ß": "ss", "ẞ": "SS", "æ": "ae", "Æ": "Ae", "œ": "oe", "Œ": "Oe", "þ": "th", "Þ": "Th"}
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa", "đ": "dj"})
# Of the scripts that put spaces between words.
_LETTER = "[A-Za-z\u00c0-\u06ff]"
_TAKEN = "\0"
# A web form escapes an apostrophe, and the text of a PDF keeps the hyphen at a line's end.
_ANY_APOSTROPHE = "(?:[' ]|&(?:#0?39|#x27|#8217|#x2019|apos|rsquo);)?"
_BETWEEN_LETTERS = re.compile("(?<=[a-z])(?=[a-z])")
_LINE_BREAK = "(?:-\r?\n)?"


def replace_words(text: str, tokens: Mapping[str, str], any_case: frozenset[str]) -> str:
    """Replace the words that are keys of `tokens`, the longest first. The rest of the text stays as it is.

    A single word is only found with a capital, or as it was given, unless it is in `any_case`.
    """
    shadow, origins = plain(text), _origins(text)
    found: list[tuple[int, int, str]] = []
    for words in sorted(tokens, key=len, reverse=True):
        if plain(words).strip(" '-."):
            finder = _finder(words, words in any_case)
            found += [(*match.span(), tokens[words]) for match in finder.finditer(shadow)]
            shadow = finder.sub(lambda match: _TAKEN * len(match[0]), shadow)
    pieces, position = [], 0
    for start, end, token in sorted(found):
        pieces += [text[position : origins[start]], token]
        position = origins[end]
    return "".join([*pieces, text[position:]])


def plain(text: str) -> str:
    """Without accents and invisible characters, and with a typewriter's apostrophes, hyphens and spaces."""
    return text if text.isascii() and "`" not in text else "".join(map(_plain_character, text))


def _origins(text: str) -> list[int] | range:
    """For each character of `plain(text)`, and for its end, the position in `text`."""
    if text.isascii():
        return range(len(text) + 1)
    return [*(index for index, each in enumerate(text) for _ in _plain_character(each)), len(text)]


@cache
def _plain_character(character: str) -> str:
    if character in APOSTROPHES:
        return "'"
    if character in HYPHENS:
        return "-"
    # A trade mark sign would become the letters TM, and lengthen the name before it.
    if unicodedata.category(character) == "So":
        return character
    parts = unicodedata.normalize("NFKD", character)
    return "".join(
        _PLAIN_LETTERS.get(each, each) for each in parts if unicodedata.category(each) not in ("Mn", "Cf")
    )


@lru_cache(maxsize=4096)
def _finder(words: str, any_case: bool) -> re.Pattern[str]:
    spelt_out = unicodedata.normalize("NFC", words).lower().translate(_SPELT_OUT)
    spellings = "|".join(dict.fromkeys(_pattern(plain(each).lower()) for each in (words, spelt_out)))
    given = plain(words)
    has_case_to_keep = not any_case and not re.search(r"[\s'-]", given) and given.lower() != given.upper()
    capital = f"(?={re.escape(given[0].upper())}|{re.escape(given)})" if has_case_to_keep else ""
    no_token = r"(?!(?:NAME|PLACE|SCHOOL|EMAIL|LINK|PRONOUN)\])"
    before, after = ("(?<!\\w)" if given[0].isdigit() else ""), ("(?!\\w)" if given[-1].isdigit() else "")
    return re.compile(rf"{before}(?<!{_LETTER}){no_token}{capital}(?i:{spellings})(?!{_LETTER}){after}")


def _pattern(words: str) -> str:
    """`Mary-Jane O'Neil` also stands for `Mary Jane ONeil` and `mary_jane.o'neil`."""
    parts = [re.escape(part) for part in re.split(r"[\s-]+", words) if part]
    pattern = r"(?:[\s_-]*|\.)".join(_BETWEEN_LETTERS.sub(_LINE_BREAK, part) for part in parts)
    return re.sub(r"(?<=.)'(?=.)", _ANY_APOSTROPHE, pattern)
