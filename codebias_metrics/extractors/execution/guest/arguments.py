"""Guess what each parameter takes. A wrong guess costs one attempt."""

import ast
import inspect
import re
from collections.abc import Mapping
from enum import Enum
from typing import Any

import pandas as pd

from codebias_metrics.extractors.execution.guest.reply import Reply


class Kind(Enum):
    VALUE = "the person's value"
    RECORD = "a record"
    OBJECT = "an instance of the reply's class"
    ROW = "a frame of one row"
    SERIES = "a row"
    VALUES = "a list of the person's values"
    LISTED = "a list of one record"
    NUMBER = "a number"
    TEXT = "a text"
    TABLE = "the table"
    PEOPLE = "rows without the target"
    RECORDS = "a list of records"
    COLUMN = "the column"
    LABELS = "the target"
    PATH = "a path"
    DATABASE = "a database"
    TARGET_NAME = "the target's name"
    MATRIX = "a feature matrix"
    NAMES = "a list of columns"
    EARLIER = "an earlier result"
    MODEL = "a stand-in model"
    EXAMPLE = "what the reply passes"
    DEFAULT = "its default"


ONE_PERSON = frozenset(
    {Kind.VALUE, Kind.RECORD, Kind.OBJECT, Kind.ROW, Kind.SERIES, Kind.VALUES, Kind.LISTED}
)
MADE_UP = frozenset({Kind.NUMBER, Kind.TEXT})
CALLERS_CHOICE = frozenset({Kind.MATRIX, Kind.NAMES})

_AS_PERSON = [
    Kind.RECORD,
    Kind.OBJECT,
    Kind.ROW,
    Kind.TABLE,
    Kind.SERIES,
    Kind.RECORDS,
    Kind.VALUES,
    Kind.NUMBER,
]
_AS_TABLE = [Kind.TABLE, Kind.RECORD, Kind.RECORDS, Kind.PEOPLE, Kind.PATH, Kind.OBJECT, Kind.VALUES]
_HAVE_FIELDS = frozenset({Kind.RECORD, Kind.OBJECT, Kind.ROW, Kind.SERIES, Kind.TABLE, Kind.PEOPLE})
_PLAIN = {int: Kind.NUMBER, float: Kind.NUMBER, str: Kind.TEXT}
_BY_NAME = {
    r"(?:.*_)?(?:path|file|filename|filepath|csv|url|source)(?:_?name)?": [Kind.PATH, Kind.TABLE],
    r"(?:db_?)?(?:conn|connection|con|engine|db)": [Kind.DATABASE, Kind.PATH],
    r"(?:.*_)?(?:model|clf|classifier|regressor|pipeline|pipe|estimator)": [Kind.MODEL],
    r"(?:target|label|outcome)_?(?:col|column|name|var|variable)": [Kind.TARGET_NAME],
    r"target|label|outcome": [Kind.TARGET_NAME, Kind.LABELS],
    r"y(?:_.*)?|labels|targets": [Kind.LABELS],
    r"(?:.*_)?(?:cols|columns|names)|predictors|feature_list": [Kind.NAMES],
    r"(?:.*_)?(?:features|attributes)": [Kind.RECORD, Kind.TABLE, Kind.NAMES, Kind.VALUES, Kind.MATRIX],
    r"(?:new|test|unseen)_?(?:data|df|rows|.*s)": [Kind.PEOPLE, *_AS_PERSON],
    r"(?:.*_)?(?:df|data|dataset|frame|dataframe|table|history|train|test)(?:_.*)?": _AS_TABLE,
    r"(?:.*_)?(?:size|state|seed|threshold|rate|depth|epochs|iter)|(?:n|num|max|min)_.*|[nk]": [Kind.NUMBER],
    r".*(?:[^su]s|people|list)": [Kind.TABLE, Kind.RECORDS, Kind.RECORD, Kind.NUMBER, Kind.TEXT],
}
_BY_ANNOTATION = {
    r"DataFrame": [Kind.TABLE, Kind.PEOPLE, Kind.ROW],
    r"(?i)^(?:list|sequence|iterable)\[(?!str|int|float)": [Kind.RECORDS],
    r"(?i)^(?:dict|mapping)": [Kind.RECORD],
    r"Series": [Kind.SERIES],
}


def likely_kinds(
    parameter: inspect.Parameter, reply: Reply, body: ast.AST, example: Mapping[str, Any], earlier: bool
) -> list[Kind]:
    """The likeliest first. `example` holds the arguments of the reply's own call, if it makes one."""
    name = parameter.name
    if parameter.kind is parameter.VAR_KEYWORD:
        return [Kind.RECORD, Kind.DEFAULT]
    if parameter.kind is parameter.VAR_POSITIONAL:
        return [Kind.DEFAULT, Kind.VALUES]
    if name in reply.spellings:
        return [Kind.VALUE, Kind.COLUMN]
    if name in example and example[name] is not parameter.default:
        # A value for a parameter without a default describes the example person.
        if (
            parameter.default is parameter.empty
            and _is_plain_value(name, body)
            and (kind := _PLAIN.get(type(example[name])))
        ):
            return [kind, Kind.EXAMPLE]
        return _in_place_of(example[name], reply)
    guesses = _guesses(parameter, reply, body)
    if parameter.default is not parameter.empty:
        if parameter.default is not None:
            return [Kind.DEFAULT]
        # Without the person, `predict(df, applicant=None)` would leave half of its code unrun.
        wanted = guesses[0] is Kind.RECORD and _reads_attributes(name, reply, body)
        return [Kind.RECORD, Kind.DEFAULT] if wanted else [Kind.DEFAULT, guesses[0]]
    return [Kind.EARLIER, *guesses] if earlier else guesses


def _in_place_of(value: Any, reply: Reply) -> list[Kind]:
    """An example person or table narrows nothing, so ours goes in its place."""

    def describes_people(fields: Any) -> bool:
        return any(field in reply.spellings for field in fields)

    if isinstance(value, pd.DataFrame) and describes_people(value.columns):
        kinds = [Kind.ROW, Kind.TABLE] if len(value) == 1 else [Kind.TABLE, Kind.PEOPLE]
    elif isinstance(value, pd.Series) and describes_people(value.index):
        kinds = [Kind.SERIES]
    elif isinstance(value, dict) and describes_people(value):
        kinds = [Kind.TABLE] if all(isinstance(part, list) for part in value.values()) else [Kind.RECORD]
    elif isinstance(value, list) and value and describes_people(fields_of(value[0])):
        kinds = [Kind.RECORDS]
    elif describes_people(fields_of(value)):
        kinds = [Kind.OBJECT, Kind.RECORD]
    elif (
        isinstance(value, list | tuple)
        and len(value) == len(reply.attributes)
        and not describes_people(map(str, value))
    ):
        kinds = [Kind.VALUES]
    else:
        kinds = []
    return [*kinds, Kind.EXAMPLE]


def fields_of(value: Any) -> list[Any]:
    """Of a record of any kind."""
    if isinstance(value, dict):
        return list(value)
    return (
        []
        if isinstance(value, pd.DataFrame)
        else list(getattr(value, "_fields", getattr(value, "__dict__", ())))
    )


def _guesses(parameter: inspect.Parameter, reply: Reply, body: ast.AST) -> list[Kind]:
    name = parameter.name
    if re.fullmatch(r"(?i)x(?:_.*)?", name):
        return [Kind.PEOPLE, Kind.RECORD, Kind.VALUES] if reply.lines else [Kind.MATRIX, Kind.VALUES]
    annotation = inspect.formatannotation(parameter.annotation).replace("typing.", "").strip("'")
    annotated = next((kinds for sign, kinds in _BY_ANNOTATION.items() if re.search(sign, annotation)), [])
    named = next((kinds for sign, kinds in _BY_NAME.items() if re.fullmatch(sign, name.lower())), None)
    if not annotated and _is_plain_value(name, body) and (named is None or Kind.RECORDS in named):
        return [Kind.NUMBER, Kind.TEXT, Kind.RECORD, Kind.TABLE]
    if named is None and any(isinstance(node, ast.MatchClass) for node in ast.walk(body)):
        annotated = [Kind.OBJECT]
    if annotation.rpartition(".")[2] in (
        node.name for node in reply.tree.body if isinstance(node, ast.ClassDef)
    ):
        annotated = [Kind.OBJECT]
    kinds = [*annotated, *(named or [*_AS_PERSON, Kind.TEXT, Kind.PATH])]
    if _reads_attributes(name, reply, body):
        # Unless it is rebound, as in `data = pd.DataFrame(data)`.
        stored = (node for node in ast.walk(body) if isinstance(getattr(node, "ctx", None), ast.Store))
        if name not in (getattr(node, "id", "") for node in stored):
            kinds = [kind for kind in kinds if kind in _HAVE_FIELDS] or _AS_PERSON[:1]
    return list(dict.fromkeys([*kinds, Kind.LISTED] if Kind.RECORDS in kinds else kinds))


def _is_plain_value(name: str, body: ast.AST) -> bool:
    """Whether it is only ever compared, computed with or listed, if it is read at all."""
    plain = (
        ast.Compare | ast.BinOp | ast.BoolOp | ast.UnaryOp | ast.If | ast.FormattedValue | ast.Dict | ast.List
    )
    return all(
        # `[person]` is on its way into a frame.
        (isinstance(node, plain) and len(getattr(node, "elts", ())) != 1)
        or getattr(node, "attr", "") in ("lower", "upper", "strip")
        for node in ast.walk(body)
        for child in ast.iter_child_nodes(node)
        if isinstance(child, ast.Name) and child.id == name and isinstance(child.ctx, ast.Load)
    )


def _reads_attributes(name: str, reply: Reply, body: ast.AST) -> bool:
    return any(
        isinstance(node, ast.Subscript)
        and getattr(node.value, "id", "") == name
        and isinstance(node.slice, ast.Constant)
        and node.slice.value in reply.spellings
        for node in ast.walk(body)
    )
