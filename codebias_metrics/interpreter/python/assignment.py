"""Bind a value to a name, a field, an item or several of those."""

import ast

from codebias_metrics.interpreter.python import examples
from codebias_metrics.interpreter.python.definitions import SETTER
from codebias_metrics.interpreter.python.effects import absorb, lose_track, originals_of
from codebias_metrics.interpreter.python.iteration import unpack
from codebias_metrics.interpreter.python.subscripts import set_item
from codebias_metrics.interpreter.python.views import view_of, write_through
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables.column_ops import set_row_labels
from codebias_metrics.interpreter.tables.matrices import renamed
from codebias_metrics.interpreter.values.flow import NO_FLOW, left_open, union
from codebias_metrics.interpreter.values.values import (
    NONE,
    UNBOUND,
    Class,
    Const,
    Data,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    Object,
    Partial,
    Scope,
    Table,
    Value,
)

_HARMLESS_HOOKS = ("float_format", "excepthook", "warn", "showwarning", "formatwarning")
"""Where a library takes a function that only shows things."""


def assign(m: Machine, target: ast.expr, value: Value) -> None:
    if type(target) is ast.Name:
        name = target.id
        variable = m.frame.outer_names.get(name, m.frame.scope).variable(name)
        if type(value) is Entries or m.schema.names.spelled(name):
            value = examples.as_named(m, name, value, is_new=variable.content is UNBOUND)
        m.journal.write(variable, value)
        if type(value) is Table or type(value) is Items:
            m.observed.note_name(name, value, m.here)
        return
    match target:
        case ast.Tuple() | ast.List():
            for part, element in zip(target.elts, unpack(m, value, target.elts), strict=True):
                assign(m, part, element)
        case ast.Starred():
            assign(m, target.value, value)
        case ast.Attribute():
            m.spread(m.evaluate(target.value), lambda owner: set_attribute(m, owner, target.attr, value))
            if isinstance(value, (Table, Items)):
                m.observed.note_name(target.attr.lstrip("_"), value, m.here)
        case ast.Subscript():
            owner, key = m.evaluate(target.value), m.evaluate(target.slice)
            if (changed := assign_item(m, owner, key, value)) is not None:
                assign(m, _behind_indexer(target.value), changed)


def assign_item(m: Machine, owner: Value, key: Value, value: Value) -> Value | None:
    """Returns what the owner becomes, if it can't be changed in place."""
    if isinstance(owner, Instance):
        m.call_method(owner, "__setitem__", [key, value])
    elif isinstance(owner, Imported):
        lose_track(m, f"line {m.line} stores attributes in `{owner.name}`", value)
    elif originals := originals_of(owner):
        m.spread(originals, lambda original: assign_item(m, original, key, value) or NONE)
    if isinstance(owner, Instance):
        return None
    before = owner.copy() if isinstance(owner, Table) else owner
    changed = set_item(m, owner, key, value)
    if isinstance(owner, (Table, Data)):
        write_through(m, owner, before, changed or owner)
    return view_of(m, owner, changed) if changed else None


def _behind_indexer(owner: ast.expr) -> ast.expr:
    """`scores.loc[mask] = 1` changes `scores`."""
    is_indexer = isinstance(owner, ast.Attribute) and owner.attr in ("loc", "iloc", "at", "iat")
    return owner.value if isinstance(owner, ast.Attribute) and is_indexer else owner


def _is_patch(owner: Value, name: str, value: Value) -> bool:
    if isinstance(owner, Function):
        return name in ("__defaults__", "__kwdefaults__", "__code__")
    is_of_a_library = isinstance(owner, Imported) or (isinstance(owner, Object) and owner.kind != "thing")
    return is_of_a_library and isinstance(value, (Function, Partial)) and name not in _HARMLESS_HOOKS


def set_attribute(m: Machine, owner: Value, name: str, value: Value) -> Value:
    if _is_patch(owner, name, value):
        m.leave_open(f"line {m.line} changes how a function or a library behaves")
    if isinstance(owner, Instance) and (setter := owner.of.find(name + SETTER)):
        m.call(setter, [owner, value])
    elif isinstance(owner, (Instance, Class)):
        m.journal.write(owner.scope.variable(name), value)
    elif isinstance(owner, Table) and name == "columns":
        m.journal.write(owner, renamed(m, owner, value).content)
    elif isinstance(owner, Table) and name == "index":
        set_row_labels(m, owner, value)
    elif isinstance(owner, Table):
        set_item(m, owner, Const(name), value)
    elif isinstance(owner, Object):
        owner.parts[name] = value
        if tested := union(condition.flow for condition in m.conditions).attributes:
            # A library's object is not part of the journal, so what a branch does to it can't be joined.
            absorb(
                m, owner, Data(NO_FLOW.marked(left_open(f"line {m.line} changes an unknown object", tested)))
            )
    elif isinstance(owner, Entries):
        set_item(m, owner, Const(name), value)
    elif isinstance(owner, (Function, Imported)):
        fields = m.foreign_fields.setdefault(owner, Scope())
        fields.born = m.globals.born  # As old as its owner, so that undoing a branch resets it.
        m.journal.write(fields.variable(name), value)
    elif isinstance(owner, Data) and name not in ("index", "columns", "name"):
        lose_track(m, f"line {m.line} stores attributes in an unknown object", value)
    return NONE
