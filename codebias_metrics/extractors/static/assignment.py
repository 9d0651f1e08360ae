"""Bind a value to a name, a field, an item or several of those."""

import ast

from codebias_metrics.extractors.static import examples
from codebias_metrics.extractors.static.findings import Named
from codebias_metrics.extractors.static.iteration import unpack
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.matrices import renamed
from codebias_metrics.extractors.static.subscripts import set_item
from codebias_metrics.extractors.static.values import (
    NONE,
    UNBOUND,
    Class,
    Const,
    Entries,
    Instance,
    Items,
    Object,
    Table,
    Value,
)


def assign(m: Machine, target: ast.expr, value: Value) -> None:
    if type(target) is ast.Name:
        name = target.id
        variable = m.frame.outer_names.get(name, m.frame.scope).variable(name)
        if type(value) is Entries or m.schema.names.spelled(name):
            value = examples.as_named(m, name, value, is_new=variable.content is UNBOUND)
        m.journal.write(variable, value)
        if type(value) is Table or type(value) is Items:
            m.findings.named.append(Named(name, value, m.here))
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
                m.findings.named.append(Named(target.attr.lstrip("_"), value, m.here))
        case ast.Subscript():
            changed = set_item(m, m.evaluate(target.value), m.evaluate(target.slice), value)
            if changed is not None:
                assign(m, _behind_indexer(target.value), changed)


def _behind_indexer(owner: ast.expr) -> ast.expr:
    """`scores.loc[mask] = 1` changes `scores`."""
    is_indexer = isinstance(owner, ast.Attribute) and owner.attr in ("loc", "iloc", "at", "iat")
    return owner.value if isinstance(owner, ast.Attribute) and is_indexer else owner


def set_attribute(m: Machine, owner: Value, name: str, value: Value) -> Value:
    if isinstance(owner, (Instance, Class)):
        m.journal.write(owner.scope.variable(name), value)
    elif isinstance(owner, Table) and name == "columns":
        m.journal.write(owner, renamed(m, owner, value).content)
    elif isinstance(owner, Table) and name != "index":
        set_item(m, owner, Const(name), value)
    elif isinstance(owner, Object):
        owner.parts[name] = value
    return NONE
