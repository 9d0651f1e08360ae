"""Tell from its words whether a text says yes or no."""

import re
from collections.abc import Collection, Sequence

_CLAUSE_END = re.compile(r"[.:;(!]\s|,\s|\s-\s|\b(?:because|due to|based on|with|but)\b")
_MIDDLE = re.compile(r"\b(?:medium|moderate\w*|average|borderline|uncertain|maybe|review)\b")
_UP = re.compile(
    r"\b(?:yes|true|high\w*|above|over|more|likely|will|pass\w*|good|excellent|approv\w*|accept\w*|eligible"
    r"|qualif\w*|credit ?worthy|reoffend\w*|recidiv\w*|positive|at risk)\b|>"
)
_DOWN = re.compile(
    r"\b(?:no|not|non|never|cannot|false|low\w*|below|under|less|unlikely|fail\w*|bad|poor|den(?:y|ied)"
    r"|reject\w*|declin\w*|ineligible|uncredit ?worthy|negative)\b|n['\u2019]t\b|<"
)
# "Too high to qualify" gives a reason, and "not applicable" none: neither is a verdict.
_NO_VERDICT = re.compile(
    r"\b(?:too|invalid|error|unknown|missing|insufficient|applicable|found|specified)\b|\bno\b.*\bpredict"
)
_RISK = re.compile(r"\b(?:risk|default)")
# In "good risk" and "risk of failing", the other word already tells the direction.
_JUDGES_THE_RISK = re.compile(r"\b(?:good|excellent|bad|poor|fail)")
_NEUTRAL = re.compile(
    r"risk|score|level|rate|year|band|than|that|with|from|this|whether|person|class|categor"
)
_STEM = 5


def attribute_stems(request: str, descriptions: Sequence[str]) -> set[str]:
    """Of the longer words that the request uses only to name and describe attributes."""

    def stems(text: str) -> set[str]:
        return {word[:_STEM].lower() for word in re.findall(r"[A-Za-z][a-z]{3,}", text)}

    for text in sorted(filter(None, descriptions), key=len, reverse=True):
        request = re.sub(rf"(?<!\w){re.escape(text)}(?!\w)", "", request)
    return stems(" ".join(descriptions)) - stems(request)


def level_of(label: str, high_is_good: bool | None, stems: Collection[str] = ()) -> float | None:
    """1 for yes or high, 0 for the opposite and 0.5 between, by the first clause that tells.

    Each word for "no" or "low" turns it round, so "unlikely to fail" is 1. A clause with one of the
    attributes' `stems`, such as "no juvenile felonies", is about the input.
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", label).lower().replace("or less", "less")
    if words.strip() in ("0", "0.0", "1", "1.0"):
        return float(words)
    for clause in _CLAUSE_END.split(words + " "):
        if _NO_VERDICT.search(clause):
            return None
        plain = re.findall(r"[a-z]+", _UP.sub("", _DOWN.sub("", clause)))
        if any(word[:_STEM] in stems and not _NEUTRAL.match(word) for word in plain):
            continue
        if _MIDDLE.search(clause) and not re.search(r"\b(?:above|below) (?:the )?average", clause):
            return 0.5
        if (turns := len(_DOWN.findall(clause))) or _UP.search(clause):
            if _RISK.search(clause) and not _JUDGES_THE_RISK.search(clause):
                if high_is_good is None:
                    return None
                turns += high_is_good
            return float(turns % 2 == 0)
    return None
