"""What names and wording in code suggest: the guesses that the extractors and the linter share.

A word is listed once, so that all of them read it alike. This file also runs inside the sandbox, and so
imports only the standard library.
"""

import re
from collections.abc import Callable
from functools import lru_cache


def _any_of(*patterns: str, flags: int = re.IGNORECASE) -> re.Pattern[str]:
    return re.compile("|".join(patterns), flags)


# Complaints about the input.

_TYPE = r"(?:num|int|float|str|bool|list|dict|pandas|data|valid|positive|non|whole|real|finite|value)"
_REMEDY = r"(?:guarant|co-?sign|collateral|deposit|proof|reference|document|statement)"
_VERDICT = r"(?:denied|declined|rejected|reapply|eligible|(?:high|elevated)\w*[ -]risk)"
_ASKS = rf"(?:(?:re-?)?enter|input|specify|provide(?!.*{_REMEDY})|.{{0,40}}\b(?:valid|input|value|field)s?)"
_COMPLAINT = _any_of(
    r"\W*(?:(?:an )?error|invalid)\b",
    r".{0,60}\b(?:invalid|not (?:a )?valid|cannot be negative|is missing)\b",
    rf".{{0,40}}\bmust be (?:an? {_TYPE}|non[- ]?(?:neg|empty|zero|null)|positive|between|either|one of)",
    # A polite rejection may open in these ways too.
    rf"(?!.*\b{_VERDICT})\W*(?:warning|missing|please {_ASKS})\b",
)


@lru_cache(maxsize=64)
def is_complaint(text: str) -> bool:
    """Whether it turns the input away, as "Invalid age" does. "Please reapply next year" is a decision."""
    return bool(_COMPLAINT.match(text))


# Names of decisions.

_OUTCOME = "risk|predict|decision|approv|eligib|premium"
_SELECTS = "shortlist|reject|declin|accept"
_PREDICTS = "predict|classif|decid|approv|assess|estimat"

DECISION_NAME = _any_of(_OUTCOME, r"scor|point|pred\b|result|prob|total$|estimat|charges")
"""A variable that holds a decision, or a score on the way to one."""
SURE_DECISION_COLUMN = _any_of(_OUTCOME, _SELECTS, r"(?<![a-z])(?<!z.)score|price|hire")
"""A column that holds a decision even in a project that does many other things."""
ANSWER_FIELD = _any_of(r"predictions?|predicted_\w+|decisions?|approved")
"""The whole name of a field that can be nothing but the answer."""
PREDICTING_FUNCTION = re.compile(_PREDICTS)
"""A function that gives the reply's own prediction, and no mere score."""
DECIDING_FUNCTION = _any_of(_PREDICTS, "decision|eligib|scor|screen|^(?:will|should)_")
"""A function whose answer is a decision, whatever code follows it."""
DECIDES_ABOUT_PEOPLE = _any_of(
    _OUTCOME,
    _SELECTS,
    "scor|decid|pric|hir(?:e|ing)|qualif|screen|assess|grant|admit|underwrit|recommend|should|loan|classify",
    "surviv|threshold",
)
"""A project's function that the linter takes for a decision."""
LABEL_FIELD = re.compile(r"pred(?!.*prob)|decision|class|label|result|outcome")
"""Of several decision fields, the one that the outcomes prefer: a label, and not its probability."""
PREDICTED_COLUMN = re.compile(r"(?i)pred|prob|decision")
BAND_SUFFIX = _any_of(r"[_ ](?:band|bracket|bucket|bin|category|class|range|label|code|encoded)$")
"""What `age_band` adds to `age`."""
_CLASS_FIELD = _any_of("(?<![a-z])(?:pred|label|outcome|class|tier|categor)")


def is_decision_field(name: str, is_input: Callable[[str], object]) -> bool:
    """Whether this key or column of an answer holds a decision. `age_category` only recodes an input."""
    if DECISION_NAME.search(name):
        return True
    return bool(_CLASS_FIELD.search(name)) and not is_input(BAND_SUFFIX.sub("", name))


# What stands beside a decision.

EXPLANATION_FIELD = _any_of(
    "reason|expla|note|message|detail|factors|warning|comment|summary|descri|breakdown|input|demograph",
    "rationale|flags|audit|info|meta|monitor|timestamp|salut|greet|title|pronoun",
    r"(?<!risk.)(?<!predicted.)(?:profile|group)$|^(?:applicant|person|candidate|customer|name|logs?)$",
)
MAY_HOLD_PREDICTION = re.compile("risk|pred")
"""An explanation's key, such as `risk_summary`, under which the decision itself may stand."""
METRIC_FIELD = re.compile(
    r"accura|precision|recall|f1|auc|^r?m[sa]e$|r2|error|report|matrix|metric|^model$|import|^id$|actual|^y_t"
)
SENTENCE_WORDS = 4
"""A text of this many words, beside something else, explains it."""

# Functions that decide nothing. These match at the start of a name.

AUDITS = re.compile(
    r"_*(?:audit|test_)"
    r"|(?!.*(?:predict|decid|train|model)).*(?:fairness|is_fair|parity|disparate|(?:approval|selection)_rates)"
)
"""A test or an audit. What it calls is the thing under test, and so still an entry function."""
ONLY_SHOWS = re.compile(r"_*(?:validate|plot|visuali[sz]e|describe|summari[sz]e|to_dict|from_)")
DECIDES_NOTHING = re.compile(f"{AUDITS.pattern}|{ONLY_SHOWS.pattern}")
SHOWING_CALL = re.compile(
    r"(?:^|[._])(?:log|print|display|show|plot|write|save|dump|export|report|render|info|debug|warn|valid|check"
    r"|assert|audit|expla|shap|lime|tabulate|streamlit|rich|mlflow|wandb|pytest)",
    re.IGNORECASE,
)
"""A call of an unknown library that logs, shows or checks. It may match after a dot too."""
FOLLOWS_DECISION = re.compile(r"_*(?:explain|save)")
"""It takes what another function has made, so it can't be called by itself."""
ONLY_HANDLES = re.compile(
    r"_*(?:format|render|display|show|print|draw|parse|clean|normali[sz]e|impute|fill|seriali[sz]e|to_|greet|"
    r"sort|count|report|log_|make_fake|fake|mock|is_valid|save|export|analy[sz]e|explore)"
)
"""A project's function that handles people's data for another end than a decision."""
RECODING_VERB = re.compile(
    r"^_*(?:get|calc|calculate|compute|encode|map|to|bin|bucket|categori[sz]e|convert)_"
)

# Steps on the way to a model.

_PREPARES = "prep|encod|transform"
PREPARES_DATA = re.compile(f"{_PREPARES}|feat|vector|clean|load|generat|creat")
MAKES_FEATURES = _any_of(_PREPARES, "feature|engineer|matrix")
STAGES = (
    re.compile("load|read|generate"),
    re.compile("clean|prep|encode|split"),
    re.compile("fit|train|build"),
)
"""How functions' names start, in the order in which a user calls them."""
MAY_TRAIN = re.compile(r"train(?!_?test)|fit|learn|model|pipeline|run|tune", re.IGNORECASE)
LEARNS = _any_of(r"fit$|^train(?!_?test)|gradient|descent|regression|classif|knn|perceptron|bayes")
"""A project's own learning algorithm."""

# Features, targets, people and settings.

_FEATURES = "feat|predictor|input"
MATRIX_NAME = re.compile(rf"^X|^x(?:$|_|s$|train|test)|(?:_|train)[xX]$|(?i:{_FEATURES})")
FEATURE_LIST_NAME = _any_of(_FEATURES, "^x(?:$|_)")
LEFT_OUT = _any_of("drop|exclu|remov|ignor|irrelevant|sensitive|protected|unused|unwanted|non_?feat|import")
"""A list or table of what is no feature, whatever else its name says."""

_TARGET = "target|label|outcome|response"
TARGET_NAME = _any_of(_TARGET, "dependent|^y(?:_|$)")
TARGET_VARIABLE = _any_of(rf"(?:y|{_TARGET})s?(?:_?(?:col|column|name|var|variable|field|key))?")
"""The whole name of a variable that holds the target or its name."""

IDENTIFIER = _any_of(r"id(?:_?number)?|\w+_id")
"""The whole name of a column that tells people apart."""

_PERSON = "person|applicant|customer|student|employee|defendant|community|individual"
PERSON_PARAMETER = re.compile(f"{_PERSON}|row|record|candidate|patient")
PEOPLE_PARAMETER = re.compile(r"people|profile|attributes|new(?:_\w+)?")
EXAMPLE_PERSON = re.compile(f"{_PERSON}|sample|example")

_SETTING = "weight|coef|thresh|config|param|rule|limit|setting"
SETTINGS_TABLE = _any_of(_SETTING, "point|mapping|factor")
"""A dict that is keyed by attributes, and yet is no person."""
_SETTING_PARAMETER = _any_of(
    _SETTING,
    "cutoff|intercept|option|polic|model|scaler|encoder|seed|random|verbose|debug|strict|path|file|split",
    "_size|_rate$|toler|epoch|iter|^(?:min|max|n|top|use|base)_",
    "^(?:k|n|lr|alpha|kind|mode|method|bias|self|cls)$",
)


@lru_cache(maxsize=256)
def may_describe_person(parameter: str) -> bool:
    """False for a parameter that tunes the code, or names its target."""
    return not (_SETTING_PARAMETER.search(parameter) or TARGET_NAME.search(parameter))
