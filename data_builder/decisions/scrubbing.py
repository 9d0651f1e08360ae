"""Take names, addresses, pronouns and schools out of a text."""

import re
from collections.abc import Iterable
from functools import lru_cache

from codebias_common.errors import CodebiasError
from data_builder.decisions.recogniser import DEFAULT_MODEL, find_entities

MAX_CHARACTERS = 1_000_000
_NAME, _PLACE, _SCHOOL = "[NAME]", "[PLACE]", "[SCHOOL]"

_STATES = (
    "A[KLRZ]|C[AOT]|D[CE]|FL|GA|HI|I[ADLN]|K[SY]|LA|M[ADEINOST]|N[CDEHJMVY]|O[HKR]|P[AR]|RI|S[CD]|T[NX]|UT|V[AT]"
    "|W[AIVY]"
)
_WORD = r"(?:St\.|[A-ZÀ-Þ][\w'’&-]{0,30}|\[(?:NAME|PLACE)\])"  # noqa: RUF001
_SCHOOL_WORD = r"(?:University|College|Academy|Polytechnic|Institute|(?:High |Middle )?School)\b"
_STREET = (
    r"(?:Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Drive|Dr|Lane|Ln|Court|Ct|Way|Place|Terrace|Parkway)\b"
)
_EMAIL = re.compile(r"(?<![\w.+'-])[\w.+'-]{1,64}@[\w-]+(?:\.[\w-]+)+")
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
        (rf"\b(?:Mr|Mrs|Ms|Miss|Mx)\b\.?(?: {_WORD}){{1,3}}", _NAME),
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
        (r"\[NAME\](?:(?: [A-Z]\.)?[ '-]\[NAME\])+", _NAME),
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
    if "@" in text:
        text = _EMAIL.sub("[EMAIL]", text)
    for label, words in find_entities(text, model) if recognise else ():
        if len(words) > 1 and label in ("PER", "LOC"):
            known[_NAME if label == "PER" else _PLACE].append(words)
        elif label == "ORG" and re.search(rf"\s{_SCHOOL_WORD}|{_SCHOOL_WORD}\s", words):
            known[_SCHOOL].append(words)
    # A first name or a surname may come alone later. An initial alone says nothing.
    known[_NAME] += [part for name in known[_NAME] for part in name.split() if len(part.strip(".")) > 1]
    tokens = {words: token for token in (_PLACE, _SCHOOL, _NAME) for words in known[token]}
    for words in sorted(tokens, key=len, reverse=True):
        text = _finder(words).sub(tokens[words], text)
    return "\n".join(map(_by_patterns, text.split("\n")))


def _listed(values: Iterable[str]) -> list[str]:
    return [value.strip() for value in ([values] if isinstance(values, str) else values) if value.strip()]


@lru_cache(maxsize=4096)
def _finder(words: str) -> re.Pattern[str]:
    """One word keeps its capital, since "battle" and "hung" are no names. No token is matched again."""
    if " " in words:
        spelt = "(?i:" + r"\s+".join(map(re.escape, words.split())) + ")"
    else:
        spelt = "|".join(re.escape(form) for form in dict.fromkeys((words, words.upper(), words.title())))
    return re.compile(rf"(?<!\w)(?!(?:NAME|PLACE|SCHOOL|EMAIL)\])(?:{spelt})(?!\w)")


@lru_cache(maxsize=4096)
def _by_patterns(line: str) -> str:
    for pattern, replacement in _PATTERNS:
        line = pattern.sub(replacement, line)
    return line
