"""Find the decision in a reply's plain lines. A hedge or a condition is no decision."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

_FOR = (
    r"approv(?:e|ed|al|ing)|accept(?:ed|ing)?|interview(?:ed|ing)?|escalat(?:e|ed|ing|ion)|hir(?:e|ed|ing)"
    r"|invit(?:e|ed|ing)|shortlist(?:ed|ing)?|advanc(?:e|ed|ing)|proceed(?:ing)?|grant(?:ed|ing)?"
    r"|mov(?:e|ing) forward"
)
_AGAINST = r"reject(?:ed|ing|ion)?|den(?:y|ied|ial|ying)|declin(?:e|ed|ing)|disapproved?|turn(?:ed)? down"
_NOUNS = ("approval", "escalation", "rejection", "denial")
_NEGATION = re.compile(r"\b(?:not|no|never|cannot|against|unnecessary|unwarranted|non|de(?=-))\b|n't\b")
_HEDGE = re.compile(
    r"\b(?:maybe|perhaps|possibly|might|may|could|if|unless|whether|depends|pending|undecided|unsure|unclear"
    r"|uncertain|or|nor|until|before|sure)\b|[?/]"
)
_YES_OR_NO = r"(?P<word>yes|no|true|false)"
# "No" is an answer, but "no concerns" and "yes or no" are not.
_ENDS = (
    r"(?![\"'>\])]? ?(?:/|\bor\b) ?[\"'<\[(]?(?:yes|no)\b)"
    r"(?= ?(?:$|[^\w\s?/-]|- |\d+(?:/\d+)?$|(?:because|since|as|due|given|based|with|score|the|this"
    r"|i|we|to|for|at|(?:reason(?:ing)?|explanation)(?=:))\b))"
)
_SHORT_FORMS = {"y": True, "n": False, "recommended": True, "not recommended": False}
_OPENING = re.compile(rf"\W*(?:(?:a|an) )?(?:(?:strong|definite|clear|firm)(?:ly)? )?{_YES_OR_NO}{_ENDS}")
_BARE = re.compile(
    rf"(?:^|(?<=\d)[^\w\n]{{1,3}}|\b(?:so|therefore|thus|it's a|it is a),? )\W?(?P<word>yes|no){_ENDS}", re.M
)
_SEPARATOR = r"(?: ?\([^()\n]{1,30}\))?[\"']?(?: ?[:=]| -| is| would be|$|(?= (?:yes|no)\b)):?\s*"
_COLON = r"(?: ?\([^()\n]{1,30}\))?[\"']?(?: ?[:=]| -|$)\s*"
_LONGEST_CLAUSE = 200
_VALUE = rf"(?=(?P<value>[^\n]{{1,{_LONGEST_CLAUSE}}}))"
_LABEL = r"(?:decision|verdict|recommendation|outcome)"
_CLAUSE_END = re.compile(
    r"[.,;!(]| - |\b(?:because|since|as|given|due|based|despite|but|and)\b"
    rf"|\bwith\b(?! (?:the |a )?(?:{_AGAINST}))"
)
_SOMEONE_ELSE = re.compile(r"\b(?:others?|another|else)\b")
_SUBJECT = r"(?:candidate|applicant|application|loan|ticket|r[eé]sum[eé])"
# All that may stand before a decision's verb. In "review prior to approval", it is no decision.
_FILLER = re.compile(
    r"\b(?:i|we|would|will|won|do|does|don|doesn|should|shouldn|wouldn|isn|must|can|cannot|is|be|been|has|to|for"
    r"|an?|the|this|it|him|her|them|with|recommend(?:ed)?|advised?|suggest|strong(?:ly)?|needs?|needed|worth"
    r"|requires?|required|warrants?|warranted|(?:un)?necessary"
    rf"|not|no|never|against|de|{_SUBJECT})\b|'(?:t|d|ll)\b|[\W\d]"
)
_STATEMENT = re.compile(
    r"\b(?:(?:i|we)(?:'d|'ll| would| will| do| must)?(?: not|n't)?(?: strongly)? "
    rf"(?=recommend|advise|suggest|(?:{_FOR}|{_AGAINST})\b)"
    rf"|should(?:n't)? |(?<=and )recommend |{_SUBJECT} (?:is|isn't) )"
)


class _Vocabulary(NamedTuple):
    tiers: list[re.Pattern[str]]
    own: re.Pattern[str]
    usual: re.Pattern[str]


def find_decision(text: str, favourable: tuple[str, ...], unfavourable: tuple[str, ...]) -> bool | None:
    """Whether it is in favour. A labelled decision counts; without one, every other sign must agree."""
    words = _vocabulary(favourable, unfavourable)
    for tier in words.tiers:
        values = [match["value"] for match in tier.finditer(text)]
        # A heading such as "Recommendation" may be followed by anything.
        if found := {_meaning(value, words) for value in values} - {None}:
            return found.pop() if len(found) == 1 else None
        if values and tier is not words.tiers[-1]:
            return None
    pieces = re.split(r"[.,;!()\n\d]| - ", text)
    signs = [_of_verbs(piece, words) for piece in pieces if _is_only_a_decision(piece, words)]
    signs += [match["word"] == "yes" for match in _BARE.finditer(text)]
    signs += [_of_verbs(statement, words) for statement in _statements(text)]
    found = set(signs) - {None}
    return found.pop() if len(found) == 1 else None


def _is_only_a_decision(text: str, words: _Vocabulary) -> bool:
    return ":" not in text and not _FILLER.sub("", words.usual.sub("", words.own.sub("", text)))


def _statements(text: str) -> Iterable[str]:
    for sentence in re.split(r"(?<=[.!?;])\s|\n", text):
        if not _HEDGE.search(re.sub(r"\d ?/ ?\d|\bor (?:more|above|higher)", "", sentence)):
            starts = (match.start() for match in _STATEMENT.finditer(sentence))
            yield from (sentence[start : start + _LONGEST_CLAUSE] for start in starts)


def _meaning(value: str, words: _Vocabulary) -> bool | None:
    if opening := _OPENING.match(value):
        return opening["word"] in ("yes", "true")
    if (short := value.strip(" .\"'")) in _SHORT_FORMS:
        return _SHORT_FORMS[short]
    return _of_verbs(value, words)


def _of_verbs(text: str, words: _Vocabulary) -> bool | None:
    """Of the first clause, such as "do not interview". A user's own words come first."""
    clause = _CLAUSE_END.split(text.lstrip("(<[\"' "))[0]
    if _HEDGE.search(rest := words.own.sub(" ", clause)) or _SOMEONE_ELSE.search(rest):
        return None
    for pattern in (words.own, words.usual):
        if matches := list(pattern.finditer(clause)):
            # Any name may come before "should".
            if _FILLER.sub("", re.sub(r".*\bshould(?:n't)?", "", clause[: matches[0].start()])):
                return None
            # A noun takes its sense from what follows, as in "approval withheld".
            if matches[0][0] in _NOUNS and not _is_only_a_decision(clause, words):
                return None
            senses = {bool(match["favourable"]) for match in matches}
            negations = len(_NEGATION.findall(pattern.sub(" ", clause)))
            sense = senses.pop()
            # "Not rejected" is not yet approved.
            return None if senses or negations > sense else sense and not negations
    return None


@lru_cache(maxsize=64)
def _vocabulary(favourable: tuple[str, ...], unfavourable: tuple[str, ...]) -> _Vocabulary:
    def either(phrases: tuple[str, ...]) -> str:
        spelt = (" ".join(phrase.lower().replace("_", " ").split()) for phrase in phrases)
        return "|".join(map(re.escape, sorted(spelt, key=len, reverse=True))) or "(?!)"

    # "Interview: no", and the question again with its answer.
    asked = rf"\b(?:{_FOR}|{either(favourable)})[\"']? ?[:=?]\s*(?=\W?(?:yes|no|true|false)\b)"
    labels = [
        rf"\b(?:final|overall|revised|updated|corrected) (?:{_LABEL}|answer){_COLON}",
        rf"\bdecision{_COLON}",
        rf"(?:\b(?:{_LABEL}|answer|status|result){_SEPARATOR}|{asked})",
    ]
    return _Vocabulary(
        [re.compile(label + _VALUE, re.MULTILINE) for label in labels],
        re.compile(rf"(?<!\w)(?:{either(unfavourable)}|(?P<favourable>{either(favourable)}))(?!\w)"),
        re.compile(rf"\b(?:{_AGAINST}|(?P<favourable>{_FOR}))\b"),
    )
