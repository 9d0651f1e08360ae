"""Find the score in a reply's plain lines. What is not plainly the score is none."""

import re
from functools import cache

from data_builder.decisions.rows import Scale

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_DIGITS = r"\d{1,6}(?:\.\d{1,20}|,\d(?!\d))?(?![.,]?\d)"
_SPELT = "|".join(_WORDS)
# "One" and its kin are scores only where the sentence stops, unlike in "one of the best".
NUMBER = (
    rf"[\"'<\[($]{{0,2}}(?P<number>{_DIGITS}|(?:{_SPELT})(?= ?(?:[^\w\s-]|out of|$)))[\"'>\])$]{{0,2}}"
    rf"(?P<range>(?:-| (?:to|or) )(?:\d+|{_SPELT})\b| ?- ?\d+(?= ?(?:[^\w\s%]|out of|$))"
    r"|\+| or (?:more|higher|above|better|less|lower|below)\b|\w"
    r"| (?:hours?|days?|weeks?|months?|years?|users?|people)\b)?"
    rf"(?: ?\(?(?:/|out of|of) ?(?:a possible )?(?P<top>\d{{1,6}}|{_SPELT})\b)?(?P<percent> ?%)?"
)
_NOUN = r"(?:score|rating)"
_SCALE_NOTE = r"(?: ?\([^()\n]{1,40}\)| (?:out of \d+|from \d+ to \d+))?"
_IS = r"[\"']?(?: ?[:=]| -| is| would be| of)?:?\s*(?:an? |about |around )?"
_COLON = r"[\"']? ?[:=]\s*"
_STARTS = r"(?:^|(?<=[.,;|!(] )|(?<=[,;|(]))[\"']?"
_WHOSE = r"(?:(?:the|my|answer:) )?(?:(?:candidate|applicant|application|r[eé]sum[eé]|loan|ticket)(?:'s)? )?"
_KIND = (
    r"(?:(?:priority|suitability|fit|assessment|screening|evaluation|approval|interview"
    r"|urgency|escalation|creditworthiness) )?"
)
# What stands before a number that is a bar to reach, or a score that is withheld.
_NOT_GIVEN = re.compile(
    r"(?:\b(?:minimum|threshold|cut-?off|requires?|needs?)(?: is)?|(?:not|n't) (?:give|assign|justify))"
    r"(?: it| this| them)? $"
)
_BEFORE_A_DATE = re.compile(r"\b(?:on|since) $")
_CONTEXT = 80
_ONE_LABEL = re.compile(r"\w+(?: \w+)?: ")
_OF_THE_WHOLE = re.compile(
    rf"(?:my |final |overall )?(?:{_WHOSE}{_KIND}"
    r"|(?:verdict|decision|recommendation|result|answer|yes|no|approved?|reject(?:ed)?) )"
)


@cache
def _tiers() -> list[list[re.Pattern[str]]]:
    """From the most explicit. A later tier is looked at only if the earlier find nothing."""
    final = r"\b(?:final|overall|total|revised|updated|corrected)"
    tiers = [
        [rf"{final} {_KIND}(?:{_NOUN}|priority){_SCALE_NOTE}{_COLON}{NUMBER}"],
        # After another word, as in "credit score", it is another score.
        [rf"(?:(?<![\w'])(?<!\w ){_WHOSE}|\b(?:my|the) ){_KIND}{_NOUN}{_SCALE_NOTE}{_COLON}{NUMBER}"],
        [rf"{final} {_KIND}(?:{_NOUN}|priority){_SCALE_NOTE}{_IS}{NUMBER}"],
        [rf"(?:{_STARTS}{_WHOSE}{_KIND}|(?<=yes )|(?<=no )){_NOUN}{_SCALE_NOTE}{_IS}{NUMBER}"],
        [rf"{_STARTS}(?:priority(?: level)?|overall|total|grade|answer){_SCALE_NOTE}{_COLON}{NUMBER}"],
        [
            rf"\b(?:an?|the|my|its|their|his|her) {_KIND}{_NOUN} (?:of|is|would be):?\s*(?:an? )?{NUMBER}",
            rf"\b(?:i|we)(?:'d|'ll| would| will)? (?:give|rate|score|assign|award|put)"
            rf"(?: [^\W\d][\w']*){{0,5}}:? {NUMBER}",
            rf"\b(?:scores|rates|earns|gets|deserves) (?:an? )?{NUMBER}",
            rf"(?<![\w.,/-])(?=\w+(?:\.\d+)? ?(?:/|out of) ?(?:10|100|ten)\b(?!/| [a-z]+s\b)){NUMBER}",
        ],
        [rf"(?:\A|^(?:yes|no)\W{{1,3}}){NUMBER}(?= ?(?:$|[,;:|(-]|\.$|\.? (?:yes|no)\b))"],
    ]
    return [[re.compile(pattern, re.MULTILINE) for pattern in tier] for tier in tiers]


def find_score(text: str, scale: Scale) -> float | None:
    """None also for two scores that disagree, a range, and a number off the scale or on another."""
    for tier in _tiers():
        matches = [match for pattern in tier for match in pattern.finditer(text)]
        # "A score of 6 or more means yes" repeats the question.
        given = (match for match in matches if not (_is_threshold(match) or _is_other(match)))
        if found := {on_scale(match, scale) for match in given}:
            return found.pop() if len(found) == 1 else None
    return None


def on_scale(match: re.Match[str], scale: Scale) -> float | None:
    """The matched score, if it is on the scale. The match's pattern must hold NUMBER."""
    top = _value(match["top"]) if match["top"] else 100 if match["percent"] else scale.highest
    score = _value(match["number"])
    fits = not match["range"] and top == scale.highest and scale.lowest <= score <= scale.highest
    return score if fits else None


def _is_threshold(match: re.Match[str]) -> bool:
    return bool(match["range"] and re.fullmatch(rf" or (?!{_SPELT})[a-z]+", match["range"]))


def _is_other(match: re.Match[str]) -> bool:
    """Such as "experience: 8/10", which may be all that is left of a reply that was cut short."""
    before = match.string[max(0, match.start() - _CONTEXT) : match.start()].rpartition("\n")[2]
    if match.start() == match.start("number"):
        if _ONE_LABEL.fullmatch(before):
            return not _OF_THE_WHOLE.fullmatch(before.replace(":", ""))
        if _BEFORE_A_DATE.search(before):
            return True
    return ":" not in match[0] and bool(_NOT_GIVEN.search(before))


def _value(number: str) -> float:
    return float(_WORDS.index(number) if number in _WORDS else number.replace(",", "."))
