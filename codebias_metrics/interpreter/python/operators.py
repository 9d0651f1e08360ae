"""Arithmetic, comparisons and logic."""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import groupby, takewhile
from typing import Any

from codebias_metrics.interpreter.state.machine import MAX_ITEMS, Machine
from codebias_metrics.interpreter.tables.column_ops import map_columns
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of, logical, summary_of
from codebias_metrics.interpreter.values.flow import COLUMN, PREDICTION, Flow, Mark, union
from codebias_metrics.interpreter.values.joins import maybe, without_refusals
from codebias_metrics.interpreter.values.values import (
    Column,
    Const,
    Data,
    Either,
    Entries,
    Instance,
    Items,
    Maybe,
    Table,
    Value,
    expression,
    integer_of,
    is_expression,
    present,
    text_of,
    wording_of,
)

MAX_TEXT_LENGTH = 10_000
_PLACEHOLDER = re.compile(r"%[-+ \d.]*[sdrfc]")
_NAMED_PLACEHOLDER = re.compile(r"%\((\w+)\)")
_WIDE_PLACEHOLDER = re.compile(r"\*|\d{3}")
_MAX_MAGNITUDE = 1e30
_MAX_WORDING_LENGTH = 1_000
_FOLDS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda base, exponent: float(base) ** exponent,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


_METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "&": "and", "|": "or"}


def binary(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    if type(left) is Either or type(right) is Either:
        left, right = without_refusals(left), without_refusals(right)
    if type(left) is Instance and left.of.find(method := f"__{_METHODS.get(symbol)}__"):
        return m.call_method(left, method, [right])
    if type(right) is Instance and right.of.find(method := f"__r{_METHODS.get(symbol)}__"):
        return m.call_method(right, method, [left])
    if symbol == "%" and (template := text_of(left)) is not None:
        return _percent(m, template, right)
    if symbol == "/" and (path := m.joined_path(left, right)):
        return path
    if symbol == "/" and text_of(left) and text_of(right):
        return m.call_method(left, "joinpath", [right])
    if is_expression(left) or is_expression(right):
        return expression(symbol, left, right)
    if symbol == "@":
        return dot(m, left, right)
    left, right = m.scalar(left), m.scalar(right)
    if type(left) is Const and type(right) is Const:
        return fold_constants(symbol, left.value, right.value)
    if type(left) is Table or type(right) is Table:
        return cell_by_cell(m, lambda a, b: binary(m, symbol, a, b), left, right)
    if (combined := _containers(m, symbol, left, right)) is not None:
        return combined
    # A category that is added to a number was meant to be coded as one.
    if symbol in ("+", "%") and ((is_text(left) and is_text(right)) or wording_of(left) or wording_of(right)):
        return joined_text([left, right])
    if symbol in ("&", "|") and all(type(side) is Data and side.dtype == "bool" for side in (left, right)):
        return logical("and" if symbol == "&" else "or", [as_data(left), as_data(right)])
    return _arithmetic(symbol, left, right)


def _arithmetic(symbol: str, left: Value, right: Value) -> Value:
    first, second = fingerprints.term_of(left), fingerprints.term_of(right)
    term = fingerprints.arithmetic(symbol, first, second)
    # Two people's values of one attribute share a term, so only a value less itself is surely nothing.
    is_zero = left is right if symbol == "-" else symbol in ("*", "/", "//") and 0 in (first, term)
    if is_zero or (symbol == "&" and Const(0) in (left, right)):
        return Const(0)
    if symbol == "**" and (second == 0 or first == 1):
        return Const(1)
    flow = (flow_of(left) | flow_of(right)).derive()
    return Data(matched(flow, left, right) if symbol == "-" else flow, term, "number")


def matched(flow: Flow, left: Value, right: Value) -> Flow:
    """Mark an attribute by which one person is set against other people, as in nearest neighbours."""
    if not (isinstance(left, Data) and isinstance(right, Data)):
        return flow
    shared = {
        mine.attribute
        for mine in left.flow.copied
        for theirs in right.flow.copied
        if mine.attribute == theirs.attribute
        and (mine.argument != theirs.argument or (COLUMN in left.flow.marks) != (COLUMN in right.flow.marks))
    }
    return flow.marked(*(Mark("matched", attribute) for attribute in shared)) if shared else flow


def fold_constants(symbol: str, left: Any, right: Any) -> Value:
    repeats = symbol == "*" and any(isinstance(side, (str, bytes)) for side in (left, right))
    if symbol in _FOLDS and not repeats:
        with suppress(ArithmeticError, TypeError, ValueError):
            return bounded(_FOLDS[symbol](left, right))
    return Data()


def bounded(constant: Any) -> Value:
    kind = type(constant)
    if kind is int or kind is float or kind is complex:
        return Const(constant) if abs(constant) < _MAX_MAGNITUDE else Data(dtype="number")
    is_too_long = isinstance(constant, (str, bytes)) and len(constant) > MAX_TEXT_LENGTH
    return Data(dtype="text") if is_too_long else Const(constant)


def _percent(m: Machine, template: str, given: Value) -> Value:
    if isinstance(given, (Table, Entries)) and (keys := _NAMED_PLACEHOLDER.findall(template)):
        fields = Items((m.item(given, Const(key)) for key in keys), "tuple")
        return _percent(m, _NAMED_PLACEHOLDER.sub("%", template), fields)
    values = given.possible if isinstance(given, Items) and given.kind == "tuple" else [given]
    constants = tuple(value.value for value in values if isinstance(value, Const))
    if len(constants) == len(values) and not _WIDE_PLACEHOLDER.search(template):
        with suppress(TypeError, ValueError, OverflowError):
            return bounded(template % constants)
    first, *rest = map(Const, _PLACEHOLDER.split(template, maxsplit=len(values)))
    filled = (part for value, text in zip(values, rest, strict=False) for part in (m.scalar(value), text))
    return joined_text([first, *filled, *values[len(rest) :]])


def is_text(value: Value) -> bool:
    if isinstance(value, Either):
        return is_text(value.yes) or is_text(value.no)
    return text_of(value) is not None or (isinstance(value, Data) and value.dtype == "text")


def joined_text(parts: Sequence[Value]) -> Value:
    """Text that quotes a value still only copies it."""
    if all(isinstance(part, Const) for part in parts):
        return bounded("".join(str(part.value) for part in parts if isinstance(part, Const)))
    runs = groupby(parts, lambda part: text_of(part) is not None)
    pieces = (("" if is_known else "_").join(filter(None, map(wording_of, run))) for is_known, run in runs)
    wording = "_".join(filter(None, pieces))[:_MAX_WORDING_LENGTH]
    prefix = "".join(takewhile(bool, (text_of(part) or "" for part in parts)))[:_MAX_WORDING_LENGTH]
    term = fingerprints.named(*map(fingerprints.term_of, parts), "text")
    return Data(union(map(flow_of, parts)), term, "text", wording=wording, prefix=prefix)


def cell_by_cell(m: Machine, operation: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    if not isinstance(left, Table) or (isinstance(right, Table) and len(right.columns) > len(left.columns)):
        return cell_by_cell(m, lambda a, b: operation(b, a), right, left)
    other = to_table(m, right) if isinstance(right, Items) else right
    if isinstance(other, Table) and len(other.columns) == len(left.columns):
        m.spend(len(left.columns))
        pairs = _paired(left, other)
        return left.having(a._replace(value=operation(a.value, b.value)) for a, b in pairs)
    scalar = as_data(other) if isinstance(other, Table) else other
    return map_columns(m, left, lambda value: operation(value, scalar))


def _paired(first: Table, second: Table) -> Iterable[tuple[Column, Column]]:
    """Equally many columns: by name where both have the same names, as in pandas, or else by position."""
    named = {column.name: column for column in second.columns}
    have_the_same_names = len(named) == len(first.columns) and all(one.name in named for one in first.columns)
    if have_the_same_names and "array" not in (first.content.kind, second.content.kind):
        return [(column, named[column.name]) for column in first.columns]
    return zip(first.columns, second.columns, strict=True)


def _totals_by_group(left: Value, right: Value) -> bool:
    """Whether it sums predictions over people, as `dummies.T @ p`, `p @ dummies` and `mask @ p` do."""
    if PREDICTION in flow_of(right).marks:
        groups, is_transposed = left, True
    elif PREDICTION in flow_of(left).marks:
        groups, is_transposed = right, False
    else:
        return False
    if COLUMN not in flow_of(groups).marks:
        return False
    if isinstance(groups, Table):
        return not groups.content.is_row and (groups.content.kind == "vector") == is_transposed
    return isinstance(groups, Data) and groups.dtype == "bool"


def dot(m: Machine, left: Value, right: Value) -> Value:
    if _totals_by_group(left, right):
        return summary_of(left, right)
    if isinstance(left, (Table, Items)) and isinstance(right, (Table, Items)):
        first, second = to_table(m, left), to_table(m, right)
        if len(first.columns) == len(second.columns) and "vector" in (
            first.content.kind,
            second.content.kind,
        ):
            pairs = _paired(first, second)
            return computed("sum", *(binary(m, "*", a.value, b.value) for a, b in pairs), dtype="number")
    for factor in (left, right):
        m.suspect(factor, "is multiplied by weights")
    return computed("@", left, right, dtype="number")


def _containers(m: Machine, symbol: str, left: Value, right: Value) -> Value | None:
    if type(left) is Entries and type(right) is Entries and symbol == "|":
        merged = Entries({**left.content, **right.content})
        merged.is_person = left.is_person or right.is_person
        return merged
    if type(left) is Items and type(right) is Items:
        if left.kind == "mask":
            return Items(
                (binary(m, symbol, a, b) for a, b in zip(left.content, right.content, strict=False)), "mask"
            )
        return combine(m, symbol, left, right)
    items, other = (left, right) if type(left) is Items else (right, left)
    if type(items) is not Items:
        return None
    times = integer_of(other)
    if symbol == "*" and times is not None and max(times, 0) * len(items.content) <= MAX_ITEMS // 20:
        return Items(items.content * max(min(times, MAX_ITEMS), 0), items.kind)
    if symbol == "*":
        return Items((maybe(item, flow_of(other)) for item in items.content), items.kind)
    if symbol == "+":
        unknown = Maybe(as_data(other))
        return Items((*items.content, unknown) if items is left else (unknown, *items.content), items.kind)
    return None


def combine(m: Machine, symbol: str, left: Items, right: Items) -> Value:
    """Concatenate two collections, or take their union, difference or intersection."""
    m.spend((len(left.content) + len(right.content)) // 4)
    if len(left.content) + len(right.content) > MAX_ITEMS:
        return as_data(Items([left, right]))
    if symbol in ("+", "|"):
        return Items((*left.content, *right.content), left.kind)
    if symbol not in ("-", "&"):
        return computed(symbol, left, right)
    kept: list[Value] = []
    for item in left.content:
        inside = m.truth(m.compare("in", present(item), right))
        if not isinstance(inside, bool):
            kept.append(maybe(item, inside.flow))
        elif inside == (symbol == "&"):
            kept.append(item)
    return Items(kept, left.kind)
