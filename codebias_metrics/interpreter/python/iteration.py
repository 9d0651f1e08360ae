"""What a loop, an unpacking or a comprehension sees in a value."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables.column_ops import column_value
from codebias_metrics.interpreter.tables.selection import names_of
from codebias_metrics.interpreter.values.dependence import as_data
from codebias_metrics.interpreter.values.flow import COLUMN, PREDICTION, union
from codebias_metrics.interpreter.values.joins import any_of, keys_of, without_refusals
from codebias_metrics.interpreter.values.values import (
    NONE,
    Class,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Instance,
    Items,
    Maybe,
    Object,
    Table,
    Value,
    alternatives,
    present,
)

_LONGEST_SPELLED_TEXT = 40
_MOST_SPLITS = 4
"""An argument of more parts than `train_test_split` gives, one for each attribute, is a person."""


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
            if iterable in m.arguments.record_lists:
                return many(iterable.copy(is_row=True))
            if m.is_opaque(iterable) and iterable.content.kind == "frame":
                return many(m.unknown_argument("an element of an argument"))
            if iterable.content.kind == "array":
                return many(iterable.copy(kind="vector"))
            is_vector = iterable.content.kind == "vector"
            return [column.value for column in iterable.columns] if is_vector else names_of(iterable).content
        case Const(value=str() | bytes() as text) if len(text) <= _LONGEST_SPELLED_TEXT:
            return list(map(Const, text))
        case Either():
            joined = m.spread(iterable, lambda option: Items(() if option == NONE else elements(m, option)))
            return [
                item
                for option in alternatives(joined)
                if isinstance(option, Items)
                for item in option.content
            ]
        case Instance() | Class():
            return _own_elements(m, iterable)
        case Object():
            found = m.call_method(iterable, "__iter__", [])
            return found.content if isinstance(found, Items) else many(found)
    data = as_data(iterable)
    if data.flow.own and not data.flow.marks & {COLUMN, PREDICTION}:
        return [Maybe(Data(data.flow.derive()), data.flow.derive())] * 2
    return many(replace(data, distinct_of=None) if data.distinct_of else data)


def _own_elements(m: Machine, iterable: Instance | Class) -> Sequence[Value]:
    """Of an enum, or of an object of the reply's own."""
    if isinstance(iterable, Instance) and iterable.of.find("__iter__"):
        return m.elements(m.call_method(iterable, "__iter__", []))
    if isinstance(iterable, Instance) and iterable.of.find("__getitem__"):
        return many(m.call_method(iterable, "__getitem__", [Data(dtype="number")]))
    return [member for member in iterable.scope.bound().values() if not isinstance(member, Function)]


def spread_out(m: Machine, value: Value) -> Sequence[Value]:
    """`*value`, where an unknown argument is one person's values in the prompt's order."""
    if isinstance(value, Table) and m.is_opaque(value):
        return [column_value(m, value, Const(position)) for position in range(len(value.columns))]
    return m.elements(value)


def loop_elements(
    m: Machine, iterable: Value, loop: ast.For | ast.AsyncFor | ast.comprehension, body: ast.AST
) -> Sequence[Value]:
    """A table from out of sight may be a dict or a list of records: the loop's body tells which."""
    if not (
        isinstance(iterable, Table) and isinstance(loop.target, ast.Name) and iterable.content.kind == "frame"
    ):
        return m.elements(iterable)
    variable, nodes = loop.target.id, syntax.nodes_in(body)
    m.spend(len(nodes) // 8)
    if any(_reads_a_field(node, variable) for node in nodes):
        m.arguments.note_record_list(iterable)
    elif any(_takes_for_a_name(node, variable, getattr(loop.iter, "id", "")) for node in nodes):
        return names_of(iterable).content
    return m.elements(iterable)


def _reads_a_field(node: ast.AST, record: str) -> bool:
    if isinstance(node, ast.Subscript):
        return _is_name(node.value, record) and (_is_text(node.slice) or isinstance(node.ctx, ast.Del))
    return isinstance(node, ast.Attribute) and _is_name(node.value, record) and node.attr == "pop"


def _takes_for_a_name(node: ast.AST, variable: str, table: str) -> bool:
    match node:
        case ast.Subscript():
            return _is_name(node.value, table) and _is_name(node.slice, variable)
        case ast.Compare(left=left, ops=[test], comparators=[right]) if _is_name(left, variable):
            return isinstance(test, (ast.In, ast.NotIn)) or _is_text(right)
        case ast.Attribute(attr="startswith" | "endswith" | "lower"):
            return _is_name(node.value, variable)
    return False


def only_counts(loop: ast.For | ast.AsyncFor) -> bool:
    """Whether it runs over a range of epochs or the like, whose rounds are all alike."""
    is_range = isinstance(loop.iter, ast.Call) and _is_name(loop.iter.func, "range")
    if not (
        is_range and getattr(loop.target, "id", "") in ("_", "epoch", "step", "iteration", "seed", "fold")
    ):
        return False
    return not any(
        getattr(node, "attr", "") == "pop" or _is_name(node, "next") for node in syntax.nodes_in(loop)
    )


def changes_items(loop: ast.For | ast.AsyncFor) -> bool:
    """Whether the loop sets or removes a field of its elements."""
    return any(
        _is_name(node.value, getattr(loop.target, "id", ""))
        and (node.attr == "pop" if isinstance(node, ast.Attribute) else not isinstance(node.ctx, ast.Load))
        for node in syntax.nodes_in(loop)
        if isinstance(node, (ast.Subscript, ast.Attribute))
    )


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _is_name(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def unpack(m: Machine, value: Value, targets: Sequence[ast.expr]) -> list[Value]:
    value = without_refusals(value)
    if isinstance(value, Either):
        joined = m.spread(value, lambda option: Items(unpack(m, option, targets), "tuple"))
        return joined.possible if isinstance(joined, Items) else [joined] * len(targets)
    if isinstance(value, Table) and value.content.kind != "array":
        if named := _by_name(m, value, targets):
            return named
        if m.is_opaque(value) and _MOST_SPLITS < len(targets) == len(m.schema.attributes):
            return list(spread_out(m, value)[: len(targets)])
        if m.is_opaque(value):
            return [m.unknown_argument("a part of an argument") for _ in targets]
    if isinstance(value, Table):
        items: Sequence[Value] = [column.value for column in value.columns]
    else:
        items = m.elements(value)
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    needed = len(targets) if star is None else len(targets) - 1
    if any(isinstance(item, Maybe) for item in items) or len(items) < needed:
        doubts = union(item.presence for item in items if isinstance(item, Maybe))
        return [
            any_of(items, doubts) if len(items) != len(targets) else present(items[i])
            for i in range(len(targets))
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
