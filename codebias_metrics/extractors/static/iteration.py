"""What a loop, an unpacking or a comprehension sees in a value."""

import ast
from collections.abc import Sequence

from codebias_metrics.extractors.static.flow import COLUMN, PREDICTION
from codebias_metrics.extractors.static.joins import any_of, without_refusals
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.operators import keys_of
from codebias_metrics.extractors.static.tables import column_value, names_of
from codebias_metrics.extractors.static.values import (
    Const,
    Data,
    Either,
    Entries,
    Instance,
    Items,
    Maybe,
    Object,
    Table,
    Value,
    alternatives,
    as_data,
    present,
)


def many(element: Value) -> list[Value]:
    """Any number of such elements. Two rounds let one round's results reach the next."""
    return [Maybe(element), Maybe(element)]


def elements(m: Machine, iterable: Value) -> Sequence[Value]:
    iterable = without_refusals(iterable)
    match iterable:
        case Items():
            return iterable.content
        case Entries():
            return keys_of(iterable).content
        case Table():
            if m.is_opaque(iterable) and iterable.content.kind == "frame":
                return many(m.unknown_argument("an element of an argument"))
            if iterable.content.kind == "array":
                return many(iterable.copy(kind="vector"))
            is_vector = iterable.content.kind == "vector"
            return [column.value for column in iterable.columns] if is_vector else names_of(iterable).content
        case Either():
            joined = m.spread(
                iterable, lambda option: Items(() if isinstance(option, Const) else elements(m, option))
            )
            return [
                item
                for option in alternatives(joined)
                if isinstance(option, Items)
                for item in option.content
            ]
        case Instance() if iterable.of.find("__getitem__"):
            return many(m.call_method(iterable, "__getitem__", [Data(dtype="number")]))
        case Instance():
            return list(iterable.scope.bound().values())
        case Object():
            found = m.call_method(iterable, "__iter__", [])
            return found.content if isinstance(found, Items) else many(found)
    data = as_data(iterable)
    if data.flow.own and not data.flow.marks & {COLUMN, PREDICTION}:
        return [Maybe(Data(data.flow.derive()), data.flow.derive())] * 2
    return many(data)


def spread_out(m: Machine, value: Value) -> Sequence[Value]:
    """`*value`, where an unknown argument is one person's values in the prompt's order."""
    if isinstance(value, Table) and m.is_opaque(value):
        return [column_value(m, value, Const(position)) for position in range(len(value.columns))]
    return m.elements(value)


def loop_elements(
    m: Machine, loop: ast.For | ast.AsyncFor | ast.comprehension, body: ast.AST
) -> Sequence[Value]:
    """A table from out of sight may be a dict or a list of records: the loop's body tells which."""
    iterable = m.evaluate(loop.iter)
    if not (
        isinstance(iterable, Table) and isinstance(loop.target, ast.Name) and iterable.content.kind == "frame"
    ):
        return m.elements(iterable)
    variable = loop.target.id
    nodes = list(ast.walk(body))
    m.spend(len(nodes) // 8)
    subscripts = [node for node in nodes if isinstance(node, ast.Subscript)]
    if any(
        _is_name(node.value, variable)
        and isinstance(node.slice, ast.Constant)
        and isinstance(node.slice.value, str)
        for node in subscripts
    ):
        return many(iterable.copy())
    if isinstance(loop.iter, ast.Name) and any(
        _is_name(node.value, loop.iter.id) and _is_name(node.slice, variable) for node in subscripts
    ):
        return names_of(iterable).content
    return m.elements(iterable)


def _is_name(node: ast.expr, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def unpack(m: Machine, value: Value, targets: Sequence[ast.expr]) -> list[Value]:
    value = without_refusals(value)
    if isinstance(value, Either):
        joined = m.spread(value, lambda option: Items(unpack(m, option, targets), "tuple"))
        return joined.possible if isinstance(joined, Items) else [joined] * len(targets)
    if isinstance(value, Table) and value.content.kind != "array":
        if named := _by_name(m, value, targets):
            return named
        if m.is_opaque(value):
            return [m.unknown_argument("a part of an argument") for _ in targets]
    if isinstance(value, Table):
        items: Sequence[Value] = [column.value for column in value.columns]
    else:
        items = m.elements(value)
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if any(isinstance(item, Maybe) for item in items) or len(items) < len(targets) - (star is not None):
        return [
            any_of(items) if len(items) != len(targets) else present(items[i]) for i in range(len(targets))
        ]
    if star is None:
        return list(items[: len(targets)])
    end = len(items) - (len(targets) - star - 1)
    return [*items[:star], Items(items[star:end]), *items[end:]]


def _by_name(m: Machine, record: Table, targets: Sequence[ast.expr]) -> list[Value] | None:
    """`age, sex = person` says in which order the caller passes them."""
    names = [target.id if isinstance(target, ast.Name) else "_" for target in targets]
    if record.content.built or record.content.selected or not any(map(m.schema.names.spelled, names)):
        return None
    return [column_value(m, record, Const(name)) for name in names]
