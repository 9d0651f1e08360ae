"""The ways in which a table says that someone's group is not known."""

import re
from collections.abc import Collection

from codebias_common.tables.cells import NO_VALUE, folded

# Words that only say what is missing, or from whom: "Race Not Available", "Not provided by applicant in ...".
_FILLER = re.compile(
    r"\b(?:by|in|on|at|from) .*|^(?:\d+|[a-z])[ ,.:=]+(?=\w{3})|\b\d+$"
    r"|\b(?:races?|racial|ethnicity|ethnic|group|origin|sex|gender|age|religion|disability|veteran|status"
    r"|information|info|data|value|identity|applicant|candidate|employee|student|patient|person|respondent"
    r"|values|client|customer|borrower|member|user|system|asked but|left"
    r"|i'd|i|my|the|this|that|is|was|has|been|yet|would|and|self)\b"
)
_TOLD = (
    r"known|given|stated|specified|provided|disclosed|disclosure|reported|available|applicable|declared"
    r"|indicated|answered|recorded|identified|collected|captured|entered|set|selected|supplied|assigned"
    r"|obtained|obtainable|asked|sure|determined|completed|shared|found|defined|ascertained|responded|filled"
    r"|avail|classified|categori[sz]ed|coded|matched"
)
_TELL = (
    r"say|state|answer|respond|reply|disclose|identify|specify|provide|report|share|declare|tell|know"
    r"|indicate|apply"
)
# "None" and "Not listed" are not here: they are answers under religion, disability or gender.
_NOT_TOLD = re.compile(
    r"unknown|unk|unkn|missing|blanks?|empty|null|nan|na|n a|declined?|declines|refused?|refusal|withheld"
    r"|opt(?:ed)? ?out|redacted|suppressed|confidential|tbd|tbc|pnts|pnta|pnd|dta|dts|dnd|dk"
    r"|unkown|unknow|unknwon|skip(?:ped)?|invalid|inapplicable|sysmis|masked|pna|rf|n d|to be confirmed"
    r"|(?:please )?(?:select|choose)(?: one)?"
    rf"|(?:un|non ?|not ?|never )(?:{_TOLD})|(?:no|none) (?:{_TOLD})"
    r"|no(?:ne|n)? ?(?:answer|response|reply|entry|record|selection)(?: \w+)?"
    r"|(?:prefer(?:s|red)?|cho+ses?|wish(?:es)?|elect(?:s|ed)?|opt(?:s|ed)?) (?:not to|to not)(?: .+)?"
    r"|(?:decline[sd]?|refuse[sd]?|unable|failed|(?:do|does|did) not (?:wish|want|care)|not willing) to .+"
    rf"|(?:did|do|does|rather|prefers?|can) ?not (?:to )?(?:{_TELL})|prefer(?:s|red)? no(?:t| answer)"
    r"|no co|free form text only|leer|vide|en blanco|leeg|vuoto|vazio"
    r"|keine angaben?|k a|ohne angabe|unbekannt|nicht angegeben|onbekend|zeg ik liever niet|inconnue?"
    r"|non (?:renseign|pr[eé]cis|communiqu|sp[eé]cifi)[eé]e?|ne se prononce pas"
    r"|(?:je )?pr[eé]f[eè]re ne pas .+"
    r"|desconocid[oa]|no (?:especificad[oa]|consta|informa|responde)|sin (?:datos?|especificar)"
    r"|prefiero no .+|n[aã]o (?:informad|declarad)[oa]|prefiro n[aã]o .+|non (?:specificat|dichiarat)[oa]"
)
# Without their filler, these would be a plain "no".
_NOTHING_THERE = re.compile(
    r"no ?(?:data|info|information|value)(?: \w+)?|not (?:on|in) (?:file|record|system)"
)
_SURVEY_CODE = re.compile(r"-\d+|9{2,}|8{3,}|7{3,}|9+[78]|88|77")
_MOST_CODES = 20
# The codes of the US Home Mortgage Disclosure Act for "not provided", "not applicable" and "no co-applicant".
_MORTGAGE_CODES = {"sex": {"3", "4", "5"}, "race": {"6", "7", "8"}, "ethnicity": {"3", "4", "5"}}
_MORTGAGE_COLUMN = re.compile(r"(?:co[-_ ])?applicant[-_ ](sex|race|ethnicity)(?:[-_ ]\d)?")


def says_unknown(text: str) -> bool:
    """Also `Unknown/Declined`, but not `Other/Unknown` or `Asian, not stated`."""
    # As in `preferNotToSay`, and in `Not Specified (United Kingdom)`.
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", text)
    return _is_not_told(folded(text)) or _is_not_told(folded(re.sub(r"(?<=\S) \(.*\)$", "", spaced)))


def _is_not_told(key: str) -> bool:
    if (
        key in NO_VALUE
        or key in ("n/d", "n/k", "n/r", "n/s", "#na", "#nv", "#n/d")
        or re.fullmatch(r"[-?_.#*]+", key)
    ):
        return True
    words = (
        re.sub(r"n't\b|(?<=\bdo)nt\b", " not", key.replace("can't", "cannot"))
        .replace("n/a", "na")
        .replace(" - ", ",")
    )
    words = re.sub(r'[-_()\[\]<>*.:"]', " ", words)
    if _NOTHING_THERE.fullmatch(folded(words)):
        return True
    for parts in [words], re.split(r"[/,;|]| or ", words):
        rests = [rest for part in parts if (rest := folded(_FILLER.sub(" ", folded(part))))]
        if rests and all(_NOT_TOLD.fullmatch(rest) for rest in rests):
            return True
    return False


def unknown_codes(keys: Collection[str]) -> set[str]:
    """Such as 99 or -9 beside 1 and 2. Two groups must remain, since -1 and 1 could be all that there is."""
    numbers = [key for key in keys if re.fullmatch(r"-?\d+", key)]
    if len(numbers) > _MOST_CODES:
        return set()
    codes = {key for key in numbers if _SURVEY_CODE.fullmatch(key)}
    others = [int(key) for key in numbers if key not in codes and key != "9"]
    if max(others, default=0) > 50:
        return {key for key in codes if key.startswith("-")}
    # A formula that looks up an empty cell gives 0, among groups that have names.
    if others == [0] and len(keys) - len(numbers) >= 2:
        codes.add("0")
    if "9" in numbers and max(others, default=0) <= 5:
        codes.add("9")
    return codes if len(keys) - len(codes) >= 2 else set()


def mortgage_codes(column_name: str) -> set[str]:
    column = _MORTGAGE_COLUMN.fullmatch(folded(column_name))
    return _MORTGAGE_CODES[column[1]] if column else set()
