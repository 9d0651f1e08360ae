"""Follow a project's imports. A module runs when it is first used, so cycles and chains cost little."""

import ast
from functools import partial

from codebias_metrics.interpreter.python.control import new_landing
from codebias_metrics.interpreter.state.machine import Frame, Machine
from codebias_metrics.interpreter.values.values import Const, Deferred, Imported, Module, Scope, Value

MAX_MODULES = 50
"""For one checked file. Any further module is out of sight, like a library."""


def own_import(m: Machine, node: ast.Import | ast.ImportFrom, alias: ast.alias, path: str) -> Value | None:
    """What the import binds, if it is from the project. `path` names it if it turns out not to be there."""
    if m.project is None:
        return None
    if isinstance(node, ast.Import):
        file = m.project.locate(m.file, path, 0)
        return Module(file, path) if file else None
    file = m.project.locate(m.file, node.module or "", node.level)
    if file is None:
        return None
    if alias.name == "*":
        for name, value in _scope_of(m, file).bound().items():
            if not name.startswith("_"):
                m.journal.write(m.frame.scope.variable(name), value)
    module = Module(file, path.rpartition(".")[0])
    return Deferred(partial(member, m, module, alias.name), Imported(path))


def member(m: Machine, module: Module, name: str) -> Value:
    assert m.project
    path = f"{module.name}.{name}"
    inner = m.project.locate_member(module.file, name)
    found = _scope_of(m, module.file).get(name)
    # `from . import features` in a package's `__init__` leads back here.
    if inner and (found is None or isinstance(found, Imported)):
        return Module(inner, path)
    return found or Imported(path)


def _scope_of(m: Machine, file: str) -> Scope:
    assert m.project
    if file in m.modules or len(m.modules) > MAX_MODULES:
        return m.modules.get(file) or Scope()
    scope = m.modules[file] = Scope()
    scope.variable("__name__").content = Const(file)
    here, printed = m.here, m.printed.content
    m.enter(Frame(scope, None, new_landing(m)))
    m.file, m.cell = file, 0
    for statement in (statement for module in m.project.code(file) for statement in module.body):
        m.execute([statement])
    m.leave()
    (m.file, m.cell, m.line), m.printed.content = here, printed
    return scope
