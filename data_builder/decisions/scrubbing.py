"""Take names, addresses, pronouns and schools out of a text."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from codebias_common.errors import CodebiasError
from data_builder.decisions.common_words import COMMON_WORDS
from data_builder.decisions.recogniser import DEFAULT_MODEL, find_entities
from data_builder.decisions.spotting import APOSTROPHES, HYPHENS, plain, replace_words

MAX_CHARACTERS = 1_000_000
_NAME, _PLACE, _SCHOOL = "[NAME]", "[PLACE]", "[SCHOOL]"

_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]|T[NX]|UT|V[AT]"
    "|W[AIVY]"
)
_CAPITAL = "".join(filter(str.isupper, map(chr, [*range(0x250), *range(0x1E00, 0x1F00)])))
# Beside letters: accents that stand apart from theirs, invisible characters, and an apostrophe.
_IN_A_WORD = "\\w\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufeff'\u2018\u2019"
_SPACE = "[ \u00a0\u2009\u202f]"
_WORD = rf"(?:St\.|[{_CAPITAL}][{_IN_A_WORD}&\u2010\u2011-]{{0,30}}|\[(?:NAME|PLACE)\])"
_SCHOOL_WORD = r"(?:University|College|Academy|Polytechnic|Institute|(?:High |Middle )?School)\b"
_STREET = (
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Drive|Dr|Lane|Ln|Court|Ct|Way|Place|Terrace|Parkway)\b"
)
_EMAIL = re.compile(rf"(?<![{_IN_A_WORD}.+-])[{_IN_A_WORD}.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+")
_PATTERNS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (
            r"(?i)\b(?:https?://)?(?:www\.)?(?:linkedin|github|twitter|facebook|instagram)\.com/[\w/%-]+",
            "[LINK]",
        ),
        (
            r"(?i)^(\W{0,4}(?:(?:full|first|last|given|family) |sur)?name\W{0,2}: *)"
            r"[^\d,;|:\r]*[^\d,;|:\s](?=\s*(?:[,;|]|$))",
            rf"\1{_NAME}",
        ),
        (rf"\b(?:Mr|Mrs|Ms|Miss|Mx)\b\.?(?:{_SPACE}{_WORD}){{1,3}}", _NAME),
        (
            rf"(?<![\w\[])(?:(?:{_WORD} ){{0,5}}{_SCHOOL_WORD} of (?:the )?{_WORD}(?: {_WORD}){{0,3}}"
            rf"|(?:{_WORD} ){{1,5}}{_SCHOOL_WORD})",
            _SCHOOL,
        ),
        (
            rf"\b\d{{1,6}} (?:(?:{_WORD}\.?|\d+(?:st|nd|rd|th)) ){{1,5}}{_STREET}"
            r"(?:\.?,? (?:Apt\.?|Apartment|Suite|Unit|#) ?#?\d\w*)?"
            r"|\b\d{1,6} \[PLACE\](?:,? (?:Apt\.?|Apartment|Suite|Unit|#) ?#?\d\w*)?|\bP\.? ?O\.? Box \d+",
            _PLACE,
        ),
        (
            rf"(?<![\w\[])(?:{_WORD} ){{0,3}}{_WORD},? (?:{_STATES}|\[PLACE\]),? \d{{5}}(?:-\d{{4}})?\b",
            _PLACE,
        ),
        (rf"\[PLACE\](?:, (?:{_STATES})\b|,? \d{{5}}(?:-\d{{4}})?\b)", _PLACE),
        (r"(?i)\b((?:zip|postal|post) ?(?:code)?(?: is|:)? *)\d{5}(?:-\d{4})?\b", rf"\1{_PLACE}"),
        (r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b", _PLACE),
        # One token for all, since "her" is both "him" and "his", and a "they" left alone would stand out.
        (r"(?i)\b(?:s?he|they|him|her|them|his|hers|theirs?|(?:him|her|them)self|themselves)\b", "[PRONOUN]"),
        (r"(?<=\[PRONOUN\] )are\b", "is"),
        (r"(?<=\[PRONOUN\] )were\b", "was"),
        (r"(?<=\[PRONOUN\] )have\b", "has"),
        (r"(?<=\[PRONOUN\]['’])[rv]e\b", "s"),  # noqa: RUF001
        # The number of words in a name or an address is a cue too.
        (rf"\[NAME\](?:(?:{_SPACE}[A-Z]\.)?(?:{_SPACE}|[{APOSTROPHES}{HYPHENS}])\[NAME\])+", _NAME),
        (r"\[PLACE\](?:\.?,? \[PLACE\])+", _PLACE),
    ]
]


def scrub(
    text: str,
    *,
    names: Iterable[str] = (),
    places: Iterable[str] = (),
    schools: Iterable[str] = (),
    recognise: bool = True,
    model: str = DEFAULT_MODEL,
) -> str:
    """Replace names, addresses, pronouns and schools in English text with tokens such as `[NAME]`.

    `names`, `places` and `schools` are those that you know of, say from a form's fields. Others are found by
    patterns and, with `recognise`, by the named-entity recogniser `model` (a Hub name or a folder), which
    needs the `scrub` extra. Some names get through, and dialect and clubs stay: see docs/decisions.md.
    """
    if not isinstance(text, str) or len(text) > MAX_CHARACTERS:
        raise CodebiasError(f"scrub takes a string of up to {MAX_CHARACTERS:,} characters.")
    known = {_NAME: _listed(names), _PLACE: _listed(places), _SCHOOL: _listed(schools)}
    given_names = [*known[_NAME], *_parts(known[_NAME])]
    any_case = frozenset(
        name for name in given_names if len(name) > 2 and plain(name).lower() not in COMMON_WORDS
    )
    if "@" in text:
        text = _EMAIL.sub("[EMAIL]", text)
    for label, words in find_entities(unicodedata.normalize("NFC", text), model) if recognise else ():
        if len(words) > 1 and label in ("PER", "LOC"):
            known[_NAME if label == "PER" else _PLACE].append(words)
        elif label == "ORG" and re.search(rf"\s{_SCHOOL_WORD}|{_SCHOOL_WORD}\s", words):
            known[_SCHOOL].append(words)
    known[_NAME] += _parts(known[_NAME])
    tokens = {words: token for token in (_PLACE, _SCHOOL, _NAME) for words in known[token]}
    text = replace_words(text, tokens, any_case)
    return "\n".join(map(_by_patterns, text.split("\n")))


def _listed(values: Iterable[str]) -> list[str]:
    return [value.strip() for value in ([values] if isinstance(values, str) else values) if value.strip()]


def _parts(names: Iterable[str]) -> list[str]:
    """A first name, a surname or one half of it may come alone later."""
    words = [word for name in names for word in re.split(r'[\s,;()"\u201c\u201d\u200b]+', name)]
    halves = [half for word in words for half in re.split(f"[{HYPHENS}]", word) if not half.islower()]
    # An initial alone says nothing.
    return [part for part in (*words, *halves) if len(plain(part).strip(".")) > 1]


@lru_cache(maxsize=4096)
def _by_patterns(line: str) -> str:
    for pattern, replacement in _PATTERNS:
        line = pattern.sub(replacement, line)
    return line
