"""The lists of columns that a project holds: classes of records, schemas in settings, and example records."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from codebias.linter.joining.documents import parse_document
from codebias.linter.joining.neighbourhood import Neighbourhood
from data_builder.attributes import Attribute

_FEWEST_COLUMNS = 3
_FEWEST_IN_AN_EXAMPLE = 6
_DEEPEST = 5
_NUMBER = r"(?:u|big|small|con|positive|nonnegative)?(?:int|float)|double|long|decimal|real|num|continuous"
_TEXT = r"(?:con|strict)?str|object|categor|text|n?(?:var)?char|literal|enum|nominal"
_TYPE = re.compile(rf"(?<![a-z])(?:({_NUMBER})|({_TEXT})|bool|date|time|binary|ordinal)", re.IGNORECASE)
_TYPE_KEYS = ("type", "dtype", "data_type", "datatype")
_DECLARES_RECORDS = (
    "BaseModel",
    "pandera",
    "SQLModel",
    "TypedDict",
    "Column(",
    "mapped_column",
    "StructField",
)
_RECORD_BASE = re.compile(r"Model|TypedDict|Base$")
_SETTINGS = re.compile(r"Config|Settings|Response|Result|Output|Artifact", re.IGNORECASE)
_PREDICTS = re.compile(r"predict|score|infer", re.IGNORECASE)
_EXAMPLE = re.compile(r"example|sample|request|payload|input|event", re.IGNORECASE)


class Listed(NamedTuple):
    file: str
    title: str
    header: Sequence[Attribute]
    is_request: bool = False
    """Whether it is what a model is asked with, and so lacks the target and any ids."""


def typed(name: str, kind: str) -> Attribute:
    """`kind` is the name of a type, in any library's words."""
    found = _TYPE.search(kind)
    return Attribute(
        name, type="number" if found and found[1] else "category" if found and found[2] else None
    )


def schemas_in(around: Neighbourhood) -> list[Listed]:
    found: list[Listed] = []
    for file in around.mentioning([*_DECLARES_RECORDS, "predict"], around.modules):
        with suppress(SyntaxError, ValueError, RecursionError):
            found += _in_code(around, file)
    for file in around.documents:
        title, is_example = f"`{around.relative(file)}`", bool(_EXAMPLE.search(around.relative(file)))
        content = parse_document(file, around.text(file))
        found += (Listed(file, title, *one) for one in _in_document(content, is_example, _DEEPEST))
    return [one for one in found if len(one.header) >= _FEWEST_COLUMNS]


def _in_code(around: Neighbourhood, file: str) -> Iterator[Listed]:
    classes: dict[str, list[Attribute]] = {}
    for node in ast.walk(ast.parse(around.text(file))):
        if isinstance(node, ast.ClassDef) and not _SETTINGS.search(node.name):
            bases = list(map(ast.unparse, node.bases))
            if any(base in classes or _RECORD_BASE.search(base) for base in bases):
                inherited = [column for base in bases for column in classes.get(base, ())]
                classes[node.name] = header = [*inherited, *filter(None, map(_field, node.body))]
                users = around.mentioning([node.name], around.modules) if "BaseModel" in bases else []
                is_request = any(_PREDICTS.search(around.text(user)) for user in users)
                yield Listed(file, f"the class `{node.name}`", header, is_request)
        elif isinstance(node, ast.Dict) and (header := _example(node)):
            yield Listed(file, f"the example in `{around.relative(file)}`", header, is_request=True)
        elif isinstance(node, ast.Call) and (header := _called_with(node)):
            yield Listed(file, f"the schema in `{around.relative(file)}`", header)


def _example(record: ast.Dict) -> list[Attribute]:
    """A record of literals, with a number among them. Texts alone are more likely the columns' labels."""
    header = [
        typed(str(name.value), type(value.value).__name__)
        for name, value in zip(record.keys, record.values, strict=True)
        if isinstance(name, ast.Constant) and isinstance(value, ast.Constant)
    ]
    is_whole = len(header) == len(record.keys) >= _FEWEST_IN_AN_EXAMPLE
    return header if is_whole and {column.type for column in header} >= {"number", "category"} else []


def _field(line: ast.stmt) -> Attribute | None:
    match line:
        case ast.AnnAssign(target=ast.Name(id=name), annotation=kind, value=value):
            options = value.keywords if isinstance(value, ast.Call) else []
            aliases = [one.value for one in options if one.arg == "alias"]
            alias = next((one.value for one in aliases if isinstance(one, ast.Constant)), None)
            return typed(alias if isinstance(alias, str) else name, ast.unparse(kind))
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.Call(func=maker) as call):
            if ast.unparse(maker).endswith(("Column", "mapped_column", "Field")):
                return typed(name, ast.unparse(call))
    return None


def _called_with(call: ast.Call) -> list[Attribute]:
    """The columns that pandera's or Spark's schema is made with."""
    maker = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    pairs: list[tuple[Any, ast.expr]] = []
    match maker, [*call.args, *(one.value for one in call.keywords)]:
        case "DataFrameSchema", [ast.Dict(keys=keys, values=kinds), *_]:
            pairs = list(zip(keys, kinds, strict=True))
        case "StructType", [ast.List(elts=fields), *_]:
            pairs = [
                (one.args[0], one.args[1]) for one in fields if isinstance(one, ast.Call) and one.args[1:]
            ]
    if not all(isinstance(name, ast.Constant) for name, _ in pairs):
        return []
    return [typed(str(name.value), ast.unparse(kind)) for name, kind in pairs]


def _in_document(content: Any, is_example: bool, depth: int) -> Iterator[tuple[list[Attribute], bool]]:
    """Each header, with whether it is that of an example record."""
    if not (depth and isinstance(content, (dict, list)) and content):
        return
    if header := _declared(content):
        yield header, False
    elif (
        is_example
        and isinstance(content, dict)
        and not any(isinstance(one, (dict, list)) for one in content.values())
    ):
        yield [typed(str(name), type(value).__name__) for name, value in content.items()], True
    elif isinstance(content, list):
        yield from _in_document(content[0], is_example, depth - 1)
    else:
        for key, item in content.items():
            yield from _in_document(item, is_example or bool(_EXAMPLE.search(str(key))), depth - 1)


def _declared(content: dict[Any, Any] | list[Any]) -> list[Attribute]:
    """Names with their types, as a mapping or as a list."""
    pairs = list(content.items()) if isinstance(content, dict) else list(map(_named_item, content))
    kinds = [_declared_type(kind) for _, kind in pairs]
    if not all(name for name, _ in pairs) or sum(map(bool, kinds)) < 0.8 * len(pairs):
        return []
    return [typed(str(name), kind) for (name, _), kind in zip(pairs, kinds, strict=True)]


def _named_item(item: Any) -> tuple[Any, Any]:
    if not isinstance(item, dict):
        return None, None
    return next(iter(item.items())) if len(item) == 1 else (item.get("name"), item)


def _declared_type(kind: Any) -> str:
    if isinstance(kind, dict):
        kind = next((kind[key] for key in _TYPE_KEYS if key in kind), None)
    return kind if isinstance(kind, str) and " " not in kind.strip() and _TYPE.match(kind) else ""
