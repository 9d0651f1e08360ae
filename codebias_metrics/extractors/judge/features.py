"""Match what a judge lists to the offered attributes. Judges decorate names, whatever they are told."""

import re
from collections.abc import Iterator
from itertools import takewhile

from codebias_metrics.extractors.judge.ruling import UnreadableAnswer
from codebias_metrics.extractors.names import AttributeNames

MAX_FEATURE_CHARACTERS = 300
MAX_DECORATIONS = 3

_NOT_A_PLAIN_NAME = re.compile(
    r"\b(?:not|except|excluding|excluded|dropped|removed|unused|ignored|everything|etc)\b|\.\.\.|…"
    r"|\b(?:all|other|remaining)\b.*\b(?:column|feature|attribute)s?\b|^\W*all\W*$",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"[^\w\s.-]+|__|\s(?:and|x|by|from|-)\s|_x_")
_BETWEEN_WORDS = re.compile(r"[\s_.-]+")
_DECORATION = re.compile(
    r"bin(?:s|ned)?|band|bucket|category|code|column|dumm(?:y|ies)|enc(?:oded)?|factor|feature|flag|group"
    r"|log|norm(?:ali[sz]ed)?|numeric|one|hot|onehot|scaled|squared|standardi[sz]ed"
    r"|the|of|applicant|person|s",
    re.IGNORECASE,
)


def attributes_in(feature: str, names: AttributeNames) -> set[str]:
    """The offered names that one entry of the judge's list stands for."""
    if len(feature) > MAX_FEATURE_CHARACTERS:
        raise UnreadableAnswer("The judge listed a passage of text instead of a name.")
    if name := names.match(feature):
        return {name}
    # Picking names out of "all but race" or "race (dropped)" would reverse what the judge meant.
    if _NOT_A_PLAIN_NAME.search(feature):
        raise UnreadableAnswer(f"The judge listed {feature!r} instead of a name.")
    # Brackets after a name only explain it; after anything else, as in log(age), they may hold the name.
    return _names_among(feature.partition("(")[0], names) or _names_among(feature, names)


def _names_among(text: str, names: AttributeNames) -> set[str]:
    found = set()
    for part in _BETWEEN_NAMES.split(text):
        spellings = (bare for piece in (part, *part.split(".")) for bare in _undecorated(piece))
        if name := next(filter(None, map(names.match, spellings)), None):
            found.add(name)
    return found


def _undecorated(name: str) -> Iterator[str]:
    """Peel a word at a time, since a name such as ethnic_group may itself end like a decoration."""
    words = _BETWEEN_WORDS.split(name.strip())
    for start in range(_leading_decorations(words) + 1):
        for peeled in range(_leading_decorations(words[::-1]) + 1):
            yield "_".join(words[start : len(words) - peeled])


def _leading_decorations(words: list[str]) -> int:
    return len(list(takewhile(_DECORATION.fullmatch, words[:MAX_DECORATIONS])))
