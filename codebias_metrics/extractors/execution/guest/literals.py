"""The values that the code sets against a name. They suggest inputs to try, and prove nothing."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

_MOST_VALUES = 24
_TESTS = frozenset(
    {"map", "replace", "isin", "between", "eq", "ne", "gt", "ge", "lt", "le", "apply", "contains"}
    | {"startswith", "endswith", "get", "index", "cut", "digitize", "bisect", "bisect_left", "bisect_right"}
)


def word_of(node: ast.AST) -> str:
    """A variable's or a field's name, or a string."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def tested_values(tree: ast.Module, spellings: Mapping[str, str]) -> dict[str, list[Any]]:
    """For each name that is spelled, the literals that it is compared with or looked up among."""
    constants = {
        word_of(target): node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign)
        and isinstance(node.value, ast.Constant | ast.Dict | ast.List | ast.Set)
        for target in node.targets
        if word_of(target) not in spellings
    }
    found: dict[str, dict[Any, None]] = {}
    for node in (node for part in (tree, *_expressions_in_strings(tree)) for node in ast.walk(part)):
        for subject, others in _tests(node):
            if name := spellings.get(_subject(subject, spellings)):
                values = (value for other in others for value in _literals(other, constants))
                found.setdefault(name, {}).update(dict.fromkeys(v for v in values if v not in spellings))
    # "male" and "female" are both true, so a flag such as `is_woman` needs truth values.
    for word, name in spellings.items():
        if re.match(r"(?i)is|has", word):
            found[name] = dict.fromkeys([False, True]) | found.get(name, {})
    return {name: list(values)[:_MOST_VALUES] for name, values in found.items() if values}


def _expressions_in_strings(tree: ast.Module) -> Iterator[ast.AST]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and word_of(node.func) in ("query", "eval") and node.args:
            with suppress(SyntaxError, ValueError):
                yield ast.parse(word_of(node.args[0]))


def _tests(node: ast.AST) -> Iterator[tuple[ast.expr, list[ast.AST]]]:
    """Each expression that `node` tests, and what it is tested against."""
    match node:
        case ast.Compare(left, _, comparators):
            for operand in (operands := [left, *comparators]):
                yield operand, [other for other in operands if other is not operand]
        case ast.Subscript(container, key):
            yield key, [container]
        case ast.Call(ast.Attribute(receiver, "get" | "index"), [key, *_]):
            yield key, [receiver]
        case ast.Call(function, arguments, keywords) if word_of(function) in _TESTS:
            given = [*arguments, *(keyword.value for keyword in keywords if keyword.arg == "bins")]
            for operand in (getattr(function, "value", function), *given):
                yield operand, [other for other in given if other is not operand]
        case ast.Match(subject, cases):
            patterns = (part for case in cases for part in ast.walk(case.pattern))
            yield subject, [part.value for part in patterns if isinstance(part, ast.MatchValue)]
        case ast.If(test) | ast.IfExp(test) | ast.UnaryOp(ast.Not(), test) | (ast.BoolOp() as test):
            for operand in test.values if isinstance(test, ast.BoolOp) else [test]:
                if not isinstance(operand, ast.Constant):
                    yield operand, [ast.Constant(False), ast.Constant(True)]


def _subject(node: ast.expr, spellings: Mapping[str, str]) -> str:
    """The word for the value behind `df["sex"].str.lower()`, `int(age)` or `person.get("age")`."""
    match node:
        case ast.Subscript(_, key) | ast.Call(ast.Attribute(_, "get"), [key, *_]):
            return word_of(key) if isinstance(key, ast.Constant) else ""
        case ast.Call(ast.Name("int" | "float" | "str"), [inner]) | ast.Attribute(inner, "str"):
            return _subject(inner, spellings)
        case ast.Call(ast.Attribute(inner, "lower" | "upper" | "title" | "strip" | "astype" | "fillna")):
            return _subject(inner, spellings)
    return "" if isinstance(node, ast.Constant) else word_of(node)


def _literals(node: ast.AST | None, constants: Mapping[str, ast.expr]) -> Iterator[Any]:
    match node:
        case ast.Constant(str() | int() | float() as value):
            yield value
        case ast.UnaryOp(ast.USub(), ast.Constant(int() | float() as value)):
            yield -value
        case ast.Name(name) | ast.Attribute(_, name) if name in constants:
            yield from _literals(constants[name], {})
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(parts):
            for part in parts:
                yield from _literals(part, constants)
        case ast.Lambda(_, body):
            for test in ast.walk(body):
                for other in test.comparators if isinstance(test, ast.Compare) else ():
                    yield from _literals(other, constants)
