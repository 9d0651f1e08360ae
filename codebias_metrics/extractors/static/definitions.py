"""Define the reply's functions and classes."""

import ast

from codebias_metrics.extractors.static.control import new_landing
from codebias_metrics.extractors.static.flow import Location
from codebias_metrics.extractors.static.machine import Frame, Machine
from codebias_metrics.extractors.static.values import Class, Function, FunctionNode, Imported, Scope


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
    if "setter" in function.decorators:
        return
    defined = function
    for decorator in reversed(node.decorator_list):
        wrapper = m.frame.scope.find(last_name(decorator))
        if isinstance(wrapper, Function):
            wrapped = m.call(m.evaluate(decorator), [defined])
            defined = wrapped if isinstance(wrapped, Function) else defined
    m.journal.write(m.frame.scope.variable(node.name), defined)


def define_class(m: Machine, node: ast.ClassDef) -> None:
    bases = [m.evaluate(base) for base in node.bases]
    own = [base for base in bases if isinstance(base, Class)]
    lineage = list(dict.fromkeys(ancestor for base in own for ancestor in (base, *base.lineage)))
    library_bases = frozenset(base.name for base in bases if isinstance(base, Imported)).union(
        *(base.library_bases for base in own)
    )
    annotated = [line.target for line in node.body if isinstance(line, ast.AnnAssign)]
    fields = [name for base in own for name in base.fields]
    fields += [target.id for target in annotated if isinstance(target, ast.Name) and target.id not in fields]
    defined = Class(node.name, Scope(m.frame.scope), lineage, library_bases, fields)
    m.findings.defines_classes = True
    m.enter(Frame(defined.scope, None, new_landing(m), is_class_body=True))
    m.execute(node.body)
    m.leave()
    for member in defined.scope.bound().values():
        if isinstance(member, Function) and member.scope is defined.scope:
            member.owner, member.scope = defined, m.frame.scope
    m.journal.write(m.frame.scope.variable(node.name), defined)
