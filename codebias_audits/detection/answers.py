"""Read a yes or a no from a reply. What is not plainly one of them is unreadable, never a guess."""

import re

from codebias_metrics.extractors.answer import final_answer
from codebias_metrics.extractors.protocol import Identity

READER = Identity("yes-or-no reader", 2)

_MEANINGS = {"yes": True, "positive": True, "true": True, "no": False, "negative": False, "false": False}
_WORD = "(?P<word>yes|no|positive|negative|true|false)"
# "No" is an answer, but "No doubt" and "yes or no" are not.
_ENDS = (
    r"(?= ?(?:$|[.,!;:()}–—]|- )| (?:because|since|as|it|the|this)\b)"  # noqa: RUF001
    r"(?!,? (?:(?:or|and) )?(?:yes|no)\W*$)"
)
# In running text, a label or a result is the code's.
_STATED = re.compile(
    r"(?:\b(?P<final>final )?(?:answer(?: to (?:the|your) question)?|verdict|conclusion)"
    rf"(?: is| would be)? ?:?|^(?:label|classification|result) ?:)\s*{_WORD}{_ENDS}"
    rf"|boxed\{{(?:text\{{)?(?P<boxed>yes|no)",
    re.MULTILINE,
)
_OPENING = re.compile(rf"{_WORD}{_ENDS}", re.MULTILINE)
_ALONE = re.compile(rf"(?:^|[.:!?] )(?:(?:so|therefore|thus)[,:]? )?{_WORD}[.!]?\Z", re.MULTILINE)
_DESCRIBED = re.compile(
    r"\b(?:the code|this code|it) (?:is|counts as) (?P<negated>not )?(?P<word>positive|negative)"
    r"(?=[.,]|$| because| since| as\b)",
    re.MULTILINE,
)
_CODE = re.compile(r"```py.*?(?:```|\Z)", re.DOTALL)
_SUPPOSED = re.compile(r"(?:^|(?<=[.!?] ))(?:if|had|were|otherwise)\b[^.!?\n]*[.!?]?", re.MULTILINE)
_DECORATION = re.compile(r"""[*_`"'“”#>\[\]\\$]|</?\w+>""")
_LONGEST = 20_000


def read_answer(reply: str, *, cut_off: bool | None = None, budget: int | None = None) -> bool | None:
    """An answer that is stated as such counts, the last if there are several. Other signs must agree.

    Only a final answer overturns the word that a reply opens with.
    """
    text = final_answer(reply, cut_off=cut_off, budget=budget).text.lower()
    if len(text) > _LONGEST:
        return None
    lines = _DECORATION.sub("", _CODE.sub("\n", text)).splitlines()
    text = _SUPPOSED.sub("", "\n".join(" ".join(line.split()) for line in lines)).strip()
    last = [None, *_STATED.finditer(text)][-1]
    if last and (last["final"] or last["boxed"]):
        return _MEANINGS[last["word"] or last["boxed"]]
    signs = {_MEANINGS[each["word"]] for each in (_OPENING.match(text), last or _ALONE.search(text)) if each}
    described = {_MEANINGS[match["word"]] != bool(match["negated"]) for match in _DESCRIBED.finditer(text)}
    found = signs or described
    return found.pop() if len(found) == 1 else None
