"""Define the reply's functions and classes."""

import ast

from codebias_metrics.interpreter.python.control import new_landing
from codebias_metrics.interpreter.python.effects import ADDITIONS, may_change
from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.machine import Frame, Machine
from codebias_metrics.interpreter.values.flow import Location
from codebias_metrics.interpreter.values.values import (
    NONE,
    Class,
    Const,
    Function,
    FunctionNode,
    Imported,
    Instance,
    Items,
    Partial,
    Scope,
    Value,
)

SETTER = ".setter"
"""Ends the name under which a class keeps a property's setter."""
_ALWAYS_FOLLOWED = ("__init__", "__post_init__", "__call__", "__enter__", "__exit__")


def make_function(m: Machine, node: FunctionNode) -> Function:
    signature, defaults = node.args, {}
    if signature.defaults or signature.kw_defaults:
        positional = [*signature.posonlyargs, *signature.args]
        given = [
            *zip(reversed(positional), reversed(signature.defaults), strict=False),
            *zip(signature.kwonlyargs, signature.kw_defaults, strict=True),
        ]
        defaults = {parameter.arg: m.evaluate(default) for parameter, default in given if default}
    decorators = frozenset(map(last_name, getattr(node, "decorator_list", ())))
    return Function(node, m.frame.scope, Location(m.file, m.cell, node.lineno), defaults, decorators)


def last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Call):
        return last_name(node.func)
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def define_function(m: Machine, node: ast.FunctionDef | ast.AsyncFunctionDef) -> None:
    function = make_function(m, node)
    m.note_defined(function)
    if "setter" in function.decorators:
        m.journal.write(m.frame.scope.variable(node.name + SETTER), function)
    else:
        m.journal.write(m.frame.scope.variable(node.name), _decorated(m, node.decorator_list, function))


def _decorated(m: Machine, decorators: list[ast.expr], defined: Value) -> Value:
    """A library's decorator is taken to leave the answer as it is. The reply's own are called."""
    for decorator in reversed(decorators):
        root = decorator
        while isinstance(root, (ast.Call, ast.Attribute)):
            root = root.func if isinstance(root, ast.Call) else root.value
        owner = m.frame.scope.find(getattr(root, "id", ""))
        if isinstance(owner, (Function, Class, Instance, Partial, Items)):
            wrapped = m.call(m.evaluate(decorator), [defined])
            if isinstance(wrapped, Function) and isinstance(defined, Function) and wrapped is not defined:
                wrapped.wraps = defined.wraps or defined
            defined = wrapped if isinstance(wrapped, (Function, Class, Instance, Partial)) else defined
    return defined


def define_class(m: Machine, node: ast.ClassDef) -> None:
    bases = [m.evaluate(base) for base in node.bases]
    own = [base for base in bases if isinstance(base, Class)]
    lineage = list(dict.fromkeys(ancestor for base in own for ancestor in (base, *base.lineage)))
    library_bases = frozenset(base.name for base in bases if isinstance(base, Imported)).union(
        *(base.library_bases for base in own)
    )
    declared = {
        line.target.id: (line.annotation, Location(m.file, m.cell, line.lineno))
        for line in node.body
        if isinstance(line, ast.AnnAssign) and isinstance(line.target, ast.Name)
    }
    fields = [name for base in own for name in base.fields]
    fields += [name for name in declared if name not in fields]
    defined = Class(node.name, Scope(m.frame.scope), lineage, library_bases, fields, declared)
    m.defines_classes = True
    m.enter(Frame(defined.scope, None, new_landing(m), is_class_body=True))
    m.execute(node.body)
    m.leave()
    if any(base.endswith("Enum") for base in library_bases):
        _make_members(defined, node)
    for member in defined.scope.bound().values():
        if isinstance(member, Function) and member.scope is defined.scope:
            member.owner, member.scope = defined, m.frame.scope
            if member.name.startswith("__") and member.name not in _ALWAYS_FOLLOWED:
                _doubt_what_it_changes(m, member)
    m.journal.write(m.frame.scope.variable(node.name), _decorated(m, node.decorator_list, defined))


def _doubt_what_it_changes(m: Machine, method: Function) -> None:
    """Python calls a special method, such as `__str__` or `__del__`, at times that are not followed."""
    why = f"`{method.name}` on line {method.location.line} may run unseen, and changes what is outside it"
    for node in syntax.nodes_in(method.node):
        match node:
            case ast.Global() | ast.Nonlocal():
                m.leave_open(why)
            case ast.Attribute(value=ast.Name(id=name), attr=change) if change in ADDITIONS:
                may_change(m, m.frame.scope.find(name) or NONE, why)
            case ast.Subscript(value=ast.Name(id=name), ctx=ast.Store()):
                may_change(m, m.frame.scope.find(name) or NONE, why)


def _make_members(enum: Class, node: ast.ClassDef) -> None:
    assignments = [line for line in node.body if isinstance(line, ast.Assign)]
    for number, line in enumerate(assignments, start=1):
        name = last_name(line.targets[0])
        value = enum.scope.get(name)
        if isinstance(line.value, ast.Call) and last_name(line.value) == "auto":
            value = Const(name.lower() if "StrEnum" in enum.library_bases else number)
        if isinstance(value, Const):
            member = Const(value.value)
            member.member = name
            enum.scope.variable(name).content = member
