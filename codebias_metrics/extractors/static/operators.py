"""Arithmetic, comparisons and logic."""

import operator
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from typing import Any

from codebias_metrics.extractors.static import dtypes
from codebias_metrics.extractors.static.flow import COLUMN, NO_FLOW, Flow, Mark, union
from codebias_metrics.extractors.static.joins import maybe, without_refusals
from codebias_metrics.extractors.static.machine import MAX_ITEMS, Machine
from codebias_metrics.extractors.static.matrices import to_table
from codebias_metrics.extractors.static.schema import UNLISTED_COLUMNS
from codebias_metrics.extractors.static.tables import find, map_columns
from codebias_metrics.extractors.static.values import (
    FALSE,
    NONE,
    REFUSED,
    TRUE,
    Const,
    Data,
    Either,
    Entries,
    Items,
    ListedName,
    Maybe,
    Object,
    Table,
    Test,
    Value,
    as_data,
    computed,
    expression,
    flow_of,
    integer_of,
    is_expression,
    key_value,
    present,
    term_of,
    text_of,
    wording_of,
)

MAX_TEXT_LENGTH = 10_000
_MAX_MAGNITUDE = 1e30
_MAX_TEST_SIZE = 64
_MAX_WORDING_LENGTH = 200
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
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
_NEGATED = {"!=": "==", "not in": "in", "is not": "is"}
_NEUTRAL = {"+": 0, "-": 0, "*": 1, "/": 1}
_ARRAY_LIKE = ("index", "mask")


def binary(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    left, right = without_refusals(left), without_refusals(right)
    if is_expression(left) or is_expression(right):
        return expression(symbol, left, right)
    if symbol == "@":
        return dot(m, left, right)
    left, right = m.scalar(left), m.scalar(right)
    if isinstance(left, Const) and isinstance(right, Const):
        return _fold(symbol, left.value, right.value)
    if isinstance(left, Table) or isinstance(right, Table):
        return _elementwise(m, lambda a, b: binary(m, symbol, a, b), left, right)
    if (combined := _containers(m, symbol, left, right)) is not None:
        return combined
    if symbol in ("+", "%") and (is_text(left) or is_text(right)):
        return joined_text([left, right])
    if symbol in ("&", "|") and all(
        isinstance(side, Data) and side.dtype == "bool" for side in (left, right)
    ):
        return logical("and" if symbol == "&" else "or", [as_data(left), as_data(right)])
    return _arithmetic(symbol, left, right)


def _arithmetic(symbol: str, left: Value, right: Value) -> Value:
    zero = Const(0)
    if (symbol == "*" and zero in (left, right)) or (symbol == "/" and left == zero):
        return zero
    if symbol == "-" and left is right:
        return zero
    operands = (
        sorted((left, right), key=lambda side: isinstance(side, Const))
        if symbol in ("+", "*")
        else (left, right)
    )
    result = computed(symbol, *operands, dtype="number")
    if symbol == "-":
        result.flow = _matched(result.flow, left, right)
    # Adding nothing is the same in effect as not adding, which matters when branches are compared.
    if symbol in _NEUTRAL and right == Const(_NEUTRAL[symbol]):
        result.term = term_of(left)
    return result


def _matched(flow: Flow, left: Value, right: Value) -> Flow:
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


def _fold(symbol: str, left: Any, right: Any) -> Value:
    if isinstance(left, str) and symbol == "%":
        return Const(left.replace("%s", str(right), 1)[:MAX_TEXT_LENGTH])
    repeats = symbol == "*" and any(isinstance(side, str | bytes) for side in (left, right))
    if symbol in _FOLDS and not repeats:
        with suppress(ArithmeticError, TypeError, ValueError):
            return bounded(_FOLDS[symbol](left, right))
    return Data()


def bounded(constant: Any) -> Value:
    if isinstance(constant, str | bytes):
        return Const(constant) if len(constant) <= MAX_TEXT_LENGTH else Data(dtype="text")
    if isinstance(constant, int | float | complex) and not abs(constant) < _MAX_MAGNITUDE:
        return Data(dtype="number")
    return Const(constant)


def is_text(value: Value) -> bool:
    if isinstance(value, Either):
        return is_text(value.yes) or is_text(value.no)
    return text_of(value) is not None or (isinstance(value, Data) and value.dtype == "text")


def joined_text(parts: Sequence[Value]) -> Value:
    """Text that quotes a value still only copies it."""
    if all(isinstance(part, Const) for part in parts):
        return bounded("".join(str(part.value) for part in parts if isinstance(part, Const)))
    wording = "_".join(filter(None, map(wording_of, parts)))[:_MAX_WORDING_LENGTH]
    return Data(union(map(flow_of, parts)), hash(("text", *map(term_of, parts))), "text", wording=wording)


def _elementwise(m: Machine, operation: Callable[[Value, Value], Value], left: Value, right: Value) -> Value:
    if not isinstance(left, Table) or (isinstance(right, Table) and len(right.columns) > len(left.columns)):
        return _elementwise(m, lambda a, b: operation(b, a), right, left)
    other = to_table(m, right) if isinstance(right, Items) else right
    if isinstance(other, Table) and len(other.columns) == len(left.columns):
        m.spend(len(left.columns))
        pairs = zip(left.columns, other.columns, strict=True)
        return left.having(a._replace(value=operation(a.value, b.value)) for a, b in pairs)
    scalar = as_data(other) if isinstance(other, Table) else other
    return map_columns(m, left, lambda value: operation(value, scalar))


def dot(m: Machine, left: Value, right: Value) -> Value:
    if isinstance(left, Table | Items) and isinstance(right, Table | Items):
        first, second = to_table(m, left), to_table(m, right)
        if len(first.columns) == len(second.columns) and "vector" in (
            first.content.kind,
            second.content.kind,
        ):
            pairs = zip(first.columns, second.columns, strict=True)
            return computed("sum", *(binary(m, "*", a.value, b.value) for a, b in pairs), dtype="number")
    return computed("@", left, right, dtype="number")


def _containers(m: Machine, symbol: str, left: Value, right: Value) -> Value | None:
    if isinstance(left, Entries) and isinstance(right, Entries) and symbol == "|":
        return Entries({**left.content, **right.content})
    if isinstance(left, Items) and isinstance(right, Items):
        if left.kind == "mask":
            return Items(
                (binary(m, symbol, a, b) for a, b in zip(left.content, right.content, strict=False)), "mask"
            )
        return combine(m, symbol, left, right)
    items, other = (left, right) if isinstance(left, Items) else (right, left)
    if not isinstance(items, Items):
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
        inside = m.truth(compare(m, "in", present(item), right))
        if not isinstance(inside, bool):
            kept.append(maybe(item, inside.flow))
        elif inside == (symbol == "&"):
            kept.append(item)
    return Items(kept, left.kind)


def logical(connective: str, operands: Sequence[Data]) -> Data:
    result = computed(connective, *operands, dtype="bool")
    size = 1 + sum(operand.test.size if operand.test else 1 for operand in operands)
    if size <= _MAX_TEST_SIZE:
        result.test = Test(connective, tuple(operands), size=size)
    return result


def negate(m: Machine, value: Value) -> Value:
    truth = m.truth(value)
    return Const(not truth) if isinstance(truth, bool) else logical("not", [truth])


def invert(m: Machine, value: Value) -> Value:
    if is_expression(value):
        return expression("~", value)
    if isinstance(value, Items):
        return Items((negate(m, item) for item in value.possible), "mask")
    if isinstance(value, Table):
        return map_columns(m, value, lambda cell: negate(m, cell))
    return logical("not", [as_data(value)])


def compare(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    m.spend()
    if is_expression(left):
        return expression(symbol, left, right)
    if symbol in _NEGATED:
        result = compare(m, _NEGATED[symbol], left, right)
        return invert(m, result) if isinstance(result, Items | Table) else negate(m, result)
    if isinstance(left, Either):
        return m.spread(left, lambda option: compare(m, symbol, option, right))
    left = NONE if left is REFUSED else left
    if symbol == "is" and right == NONE:
        return _is_none(left)
    if symbol == "in":
        return _contains(m, m.scalar(left), right)
    return _relate(m, "==" if symbol == "is" else symbol, m.scalar(left), m.scalar(right))


def _is_none(value: Value) -> Value:
    if isinstance(value, Data) and not value.flow.own:
        return computed("is None", value, dtype="bool")
    return Const(value == NONE)


def _relate(m: Machine, symbol: str, left: Value, right: Value) -> Value:
    if isinstance(left, Const) and isinstance(right, Const):
        return _fold(symbol, left.value, right.value)
    if isinstance(left, Table) or isinstance(right, Table):
        return _elementwise(m, lambda a, b: _relate(m, symbol, a, b), left, right)
    if isinstance(left, Items) and left.kind in _ARRAY_LIKE and isinstance(right, Const):
        return Items((_relate(m, symbol, item, right) for item in left.possible), "mask")
    if isinstance(left, Object) and left.kind == "dtype":
        return dtypes.answer(dtypes.matches(left.name, [right]))
    if isinstance(left, Const):
        return _relate(m, _MIRRORED[symbol], right, left)
    result = computed(symbol, left, right, dtype="bool")
    result.flow = _matched(result.flow, left, right)
    if isinstance(left, Data) and isinstance(right, Const):
        if symbol == "==":
            result.test = Test("in", (left,), frozenset({right.value}))
        elif isinstance(right.value, int | float):
            result.test = Test(symbol, (left,), right.value)
    return result


def _contains(m: Machine, item: Value, container: Value) -> Value:
    if isinstance(container, Table):
        return _has_column(m, item, container)
    if isinstance(container, Entries):
        if container.is_person and m.schema.names.spelled(text_of(item) or ""):
            return TRUE
        container = keys_of(container)
    if isinstance(item, Const) and isinstance(container, Const):
        return Const(str(item.value) in str(container.value))
    if not isinstance(container, Items):
        return computed("in", item, container, dtype="bool")
    m.spend(len(container.content) // 16)
    if isinstance(item, Object) and item.kind == "dtype":
        return dtypes.answer(dtypes.matches(item.name, container.possible))
    if isinstance(item, Const):
        return _holds_constant(m, item, container)
    if not container.content:
        return FALSE
    result = computed("in", item, container, dtype="bool")
    constants = [member.value for member in container.content if isinstance(member, Const)]
    if isinstance(item, Data) and len(constants) == len(container.content):
        result.test = Test("in", (item,), frozenset(constants))
    return result


def _holds_constant(m: Machine, item: Const, container: Items) -> Value:
    if item in container.content:
        return TRUE
    listed = [name for member in container.content if isinstance(name := text_of(member), ListedName)]
    if listed and (name := text_of(item)) is not None and not isinstance(name, ListedName):
        attribute = m.schema.names.spelled(name)
        if attribute and attribute in map(m.schema.names.spelled, listed):
            return TRUE
        if not attribute and UNLISTED_COLUMNS in listed:
            return Data(dtype="bool")
    doubts = [
        member
        for member in container.content
        if present(member) == item or not isinstance(present(member), Const)
    ]
    return computed("in", item, *doubts, dtype="bool") if doubts else FALSE


def _has_column(m: Machine, item: Value, table: Table) -> Value:
    name = text_of(item)
    if name is None:
        return computed("in", item, m.scalar(table) if m.is_opaque(table) else NONE, dtype="bool")
    if find(m, table, name):
        return TRUE
    may_have = not m.schema.names.spelled(name) and find(m, table, UNLISTED_COLUMNS)
    return Data(NO_FLOW, dtype="bool") if may_have else FALSE


def keys_of(entries: Entries) -> Items:
    return Items(with_presence(key_value(key), item) for key, item in entries.content.items())


def with_presence(value: Value, like: Value) -> Value:
    return maybe(value, like.presence) if isinstance(like, Maybe) else value


def dict_key(value: Value) -> Hashable:
    if isinstance(value, Const):
        key: Hashable = value.value
        return key
    if isinstance(value, Items) and all(isinstance(item, Const) for item in value.content):
        return tuple(map(dict_key, value.content))
    return as_data(value)
