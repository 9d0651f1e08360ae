"""Follow a project's imports. A module runs when it is first used, so cycles and chains cost little."""

import ast
from functools import partial

from codebias.linter.project import LocalProject
from codebias.linter.start_up import start_module
from codebias_metrics.interpreter import Const, Deferred, Frame, Imported, Machine, Scope, Value, new_landing

MAX_MODULES = 50
"""For one checked file. Any further module is out of sight, like a library."""


class Module(Value):
    """An imported module that is one of the project's own files."""

    def __init__(self, file: str, name: str) -> None:
        self.file, self.name = file, name


class Modules:
    """The project's files that one reading has run."""

    def __init__(self, m: Machine, project: LocalProject) -> None:
        self._m, self._project = m, project
        self.scopes = {m.file: m.globals}
        m.globals.variable("__file__").content = Const(m.file)

    def imported(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, path: str) -> Value | None:
        """What the import binds, if it is from the project. `path` names it if it is missing."""
        m = self._m
        if isinstance(node, ast.Import):
            file = self._project.locate(m.file, path, 0)
            return Module(file, path) if file else None
        file = self._project.locate(m.file, node.module or "", node.level)
        if file is None:
            return None
        if alias.name == "*":
            for name, value in self.scope_of(file).bound().items():
                if not name.startswith("_"):
                    m.journal.write(m.frame.scope.variable(name), value)
        module = Module(file, path.rpartition(".")[0])
        return Deferred(partial(self.member, module, alias.name), Imported(path))

    def member(self, module: Module, name: str) -> Value:
        path = f"{module.name}.{name}"
        inner = self._project.locate_member(module.file, name)
        found = self.scope_of(module.file).get(name)
        # `from . import features` in a package's `__init__` leads back here.
        if inner and (found is None or isinstance(found, Imported)):
            return Module(inner, path)
        return found or Imported(path)

    def named(self, path: str) -> Value:
        """What a dotted name in a settings file stands for."""
        module, _, name = path.rpartition(".")
        file = self._project.locate(self._m.file, module, 0) if module else None
        return self.member(Module(file, module), name) if file else Imported(path)

    def scope_of(self, file: str) -> Scope:
        m = self._m
        if file in self.scopes or len(self.scopes) > MAX_MODULES:
            return self.scopes.get(file) or Scope()
        scope = self.scopes[file] = Scope()
        scope.variable("__name__").content = scope.variable("__file__").content = Const(file)
        here, printed = m.here, m.printed.content
        m.enter(Frame(scope, None, new_landing(m)))
        m.file, m.cell = file, 0
        for statement in (statement for module in self._project.code(file) for statement in module.body):
            m.execute([statement])
        start_module(m, scope)
        m.leave()
        (m.file, m.cell, m.line), m.printed.content = here, printed
        return scope
