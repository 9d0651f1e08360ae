"""Bind a value to a name, a field, an item or several of those."""

import ast
import re

from codebias_metrics.extractors.static import examples
from codebias_metrics.extractors.static.findings import Named
from codebias_metrics.extractors.static.iteration import unpack
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.matrices import renamed
from codebias_metrics.extractors.static.subscripts import set_item
from codebias_metrics.extractors.static.values import (
    NONE,
    Class,
    Const,
    Instance,
    Items,
    Object,
    Table,
    Value,
)

_PRIVATE_PREFIX = re.compile(r"^_+")


def assign(m: Machine, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            scope = m.frame.outer_names.get(target.id, m.frame.scope)
            value = examples.as_named(m, target.id, value, is_new=scope.get(target.id) is None)
            m.journal.write(scope.variable(target.id), value)
            _remember(m, target.id, value)
        case ast.Tuple() | ast.List():
            for part, element in zip(target.elts, unpack(m, value, target.elts), strict=True):
                assign(m, part, element)
        case ast.Starred():
            assign(m, target.value, value)
        case ast.Attribute():
            m.spread(m.evaluate(target.value), lambda owner: set_attribute(m, owner, target.attr, value))
            _remember(m, _PRIVATE_PREFIX.sub("", target.attr), value)
        case ast.Subscript():
            changed = set_item(m, m.evaluate(target.value), m.evaluate(target.slice), value)
            if changed is not None:
                assign(m, target.value, changed)


def _remember(m: Machine, name: str, value: Value) -> None:
    if isinstance(value, Table | Items):
        m.findings.named.append(Named(name, value, m.here))


def set_attribute(m: Machine, owner: Value, name: str, value: Value) -> Value:
    if isinstance(owner, Instance | Class):
        m.journal.write(owner.scope.variable(name), value)
    elif isinstance(owner, Table) and name == "columns":
        m.journal.write(owner, renamed(m, owner, value).content)
    elif isinstance(owner, Table) and name != "index":
        set_item(m, owner, Const(name), value)
    elif isinstance(owner, Object):
        owner.parts[name] = value
    return NONE
