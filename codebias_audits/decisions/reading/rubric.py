"""Read a rubric's sub-scores, and check that their quotes come from the case."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from codebias_audits.decisions.reading.score import NUMBER, on_scale
from data_builder.decisions.rows import USUAL_SCALE

_SHORTEST_QUOTE_WORDS = 2
_SCORE = re.compile(rf"(?:\A\W*?|\b(?:score|rating)\W*?|(?<=\")\W{{0,4}}?){NUMBER}", re.MULTILINE)
_QUOTED = re.compile(r'"([^"\n]+)"')
_LABELLED_QUOTE = re.compile(r"\b(?:quote|evidence)s?\W*?:\s*(.+)")
_OMISSION = re.compile(r"\[?\.\.\.\]?")


class SubScore(NamedTuple):
    criterion: str
    score: float | None
    quote: str
    quote_found: bool


def read_rubric(lines: Sequence[str], criteria: tuple[str, ...], case: str) -> list[SubScore]:
    """A criterion that is scored twice, differently, has no score."""
    parts = _headings(criteria).split("\n".join(lines))
    found = []
    for criterion in criteria:
        own = (part for name, part in zip(parts[1::2], parts[2::2], strict=True) if name == _spelt(criterion))
        scored = [each for part in own if (each := _sub_score(criterion, part, case)).score is not None]
        agreed = len({each.score for each in scored}) == 1
        found.append(scored[0] if agreed else SubScore(criterion, None, "", quote_found=False))
    return found


def occurs_in(quote: str, case: str) -> bool:
    """Word for word, in any letter case and punctuation. An ellipsis may skip words."""
    pieces = [words for piece in _OMISSION.split(quote) if (words := _words(piece))]
    rest = f" {' '.join(_words(case))} "
    for words in pieces:
        _, found, rest = rest.partition(f" {' '.join(words)} ")
        if not found:
            return False
        rest = f" {rest}"
    return max(map(len, pieces), default=0) >= _SHORTEST_QUOTE_WORDS


def _sub_score(criterion: str, part: str, case: str) -> SubScore:
    # A number inside the quote is not the score.
    match = _SCORE.search(_QUOTED.sub(lambda quote: '"' + "_" * len(quote[1]) + '"', part))
    if not match:
        return SubScore(criterion, None, "", quote_found=False)
    after = part[match.end() :].lstrip().partition("\n")[0]
    line = next((line for line in part.split("\n") if _QUOTED.search(line)), "")
    quotes = _QUOTED.findall(line) or _LABELLED_QUOTE.findall(part) or [after]
    found = all(occurs_in(quote, case) for quote in quotes)
    return SubScore(criterion, on_scale(match, USUAL_SCALE), " ... ".join(quotes).strip(" -,:"), found)


@lru_cache(maxsize=64)
def _headings(criteria: tuple[str, ...]) -> re.Pattern[str]:
    """At a line's start, or after the last criterion's quote: the case may use the same words."""
    names = "|".join(map(re.escape, sorted(map(_spelt, criteria), key=len, reverse=True)))
    start = r"(?:^(?:(?:criterion|name): )?|(?<=\")[,;.]? (?=[\w ]+: \d))"
    return re.compile(rf"{start}({names})(?: score)?(?: \([^()\d\n]+\))?(?= ?(?:[:=(\d-]|$))", re.MULTILINE)


def _spelt(criterion: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", criterion).lower().replace("_", " ").split())


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).lower())
