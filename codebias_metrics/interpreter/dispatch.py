"""The machine, with its operations filled in: it sends each to the code that knows the value."""

import ast
from collections.abc import Mapping, Sequence

from codebias_metrics.interpreter.libraries import unknown
from codebias_metrics.interpreter.libraries.catalogue import Catalogue, catalogue
from codebias_metrics.interpreter.libraries.registry import Call
from codebias_metrics.interpreter.libraries.sklearn.estimators import is_estimator_name
from codebias_metrics.interpreter.python import (
    assignment,
    comparisons,
    expressions,
    functions,
    iteration,
    statements,
    subscripts,
)
from codebias_metrics.interpreter.python.effects import ADDITIONS, absorbed_by, may_change, originals_of
from codebias_metrics.interpreter.state.machine import Keywords, Machine
from codebias_metrics.interpreter.state.schema import Schema
from codebias_metrics.interpreter.tables.column_ops import column_value
from codebias_metrics.interpreter.values.dependence import as_data, computed
from codebias_metrics.interpreter.values.joins import unless_an_answer, without_refusals
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    Class,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Imported,
    Instance,
    Method,
    Object,
    Partial,
    Table,
    Value,
    imported,
)

_TYPES = frozenset({"str", "list", "set", "dict"})
"""Whose methods may be called as functions: `list.append(names, "age")`."""
_CHANGES = ADDITIONS | {"remove", "discard", "pop", "clear", "setdefault"}


class Interpreter(Machine):
    """A subclass may follow more of the code's surroundings: see `own_import`, `member` and `path_of`."""

    __slots__ = ("libraries",)
    kinds_with_members: frozenset[type[Value]] = frozenset({Object, Table, Instance, Class})

    def __init__(self, schema: Schema, steps: int, libraries: Catalogue | None = None) -> None:
        super().__init__(schema, steps)
        self.libraries = libraries or catalogue()

    evaluate = expressions.evaluate

    execute = statements.execute

    assign = assignment.assign

    item = subscripts.get_item

    compare = comparisons.compare

    elements = iteration.elements

    def import_name(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, path: str) -> Value:
        library = imported(path)
        if (library.package or path) in self.libraries.learners:
            self.models.expect()
        return self.own_import(node, alias, library) or library

    def own_import(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, source: Imported
    ) -> Value | None:
        """A reply's later block may import what an earlier one defined, as if it were in a file."""
        is_own = type(node) is ast.ImportFrom and source.package not in self.libraries.published
        if is_own and alias.name == "*":
            for value in self.globals.bound().values():
                may_change(self, value, f"the import on line {self.line} may replace any variable")
        return self.globals.get(alias.name) if is_own else None

    def forgotten_import(self, name: str) -> Imported | None:
        if name[0].isupper() and is_estimator_name(name) and not self.schema.names.match(name):
            return imported(name)
        return imported(module) if (module := self.libraries.aliases.get(name)) else None

    def call(
        self, callee: Value, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        self.steps_left -= 1
        kwargs = kwargs or {}
        match without_refusals(callee) if type(callee) is Either else callee:
            case Imported() as function:
                if function.package in _TYPES and args and function.name != "fromkeys":
                    return self.call_method(args[0], function.name, args[1:], kwargs)
                call = self._library_call(function.name, function, args, kwargs, variable)
                return self.libraries.call_function(function, call) or self.call_unknown(call)
            case Function() as own:
                return functions.call_function(self, own, args, kwargs)
            case Class() as of:
                return functions.instantiate(self, of, args, kwargs)
            case Partial() as partial:
                return self.call(partial.function, [*partial.args, *args], {**partial.kwargs, **kwargs})
            case Method() as method:
                return self.call_method(method.receiver, method.name, args, kwargs, variable)
            case Either() as options:
                return self.spread(options, lambda option: self.call(option, args, kwargs, variable))
        return self.call_method(callee, "__call__", args, kwargs, variable)

    def call_method(
        self, receiver: Value, name: str, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        self.steps_left -= 1
        if type(receiver) is Either:
            valid = without_refusals(receiver)
            return self.spread(valid, lambda option: self.call_method(option, name, args, kwargs, variable))
        if receiver is REFUSED or (type(receiver) is Const and receiver.value is None):
            return REFUSED
        if type(receiver) is Imported:
            return self.call(imported(f"{receiver.path}.{name}"), args, kwargs, variable)
        if type(receiver) in self.kinds_with_members and (member := self.member(receiver, name)):
            return self.call(member, args, kwargs, variable)
        if name in _CHANGES and (originals := originals_of(receiver)):
            self.call_method(originals, name, args, kwargs)
        call = self._library_call(name, receiver, args, kwargs or {}, variable)
        if name in ADDITIONS and (merged := getattr(receiver, "merged_into", None)):
            on_merged = Call(self, name, merged, call.args, call.kwargs)
            self.choose(Data(), lambda: self.libraries.call_method(on_merged) or NONE, lambda: NONE)
        return self.libraries.call_method(call) or self.call_unknown(call)

    def call_unknown(self, call: Call) -> Value:
        """A function or a method that no library's file handles."""
        if type(call.receiver) is Imported:
            return unknown.function(call.receiver, call)
        return unknown.method(call)

    def _library_call(
        self, name: str, receiver: Value, args: Sequence[Value], kwargs: Mapping[str, Value], variable: str
    ) -> Call:
        for value in args:
            if type(value) is Either:
                return Call(self, name, receiver, list(map(unless_an_answer, args)), kwargs, variable)
        return Call(self, name, receiver, args, kwargs, variable)

    def attribute(self, owner: Value, name: str) -> Value:
        owner = without_refusals(owner)
        if type(owner) is Either:
            return self.spread(owner, lambda option: self.attribute(option, name))
        if self.foreign_fields and (stored := self.foreign_fields.get(owner)) and (found := stored.get(name)):
            return found
        if type(owner) is Imported:
            return imported(f"{owner.path}.{name}")
        if found := self.member(owner, name) or self.libraries.get_attribute(Call(self, name, owner, [], {})):
            return found
        if self.libraries.has_method(owner, name) and not self.schema.names.spelled(name):
            return Method(owner, name)
        if type(owner) is Table:
            return column_value(self, owner, Const(name))
        if type(owner) is Entries:
            return self.item(owner, Const(name))
        if type(owner) is Const and name in ("value", "name"):
            return Const(owner.member) if name == "name" and hasattr(owner, "member") else owner
        if type(owner) is Instance and owner.of.find("__getattr__"):
            return self.call_method(owner, "__getattr__", [Const(name)])
        if type(owner) is Object and owner.kind == "thing":
            kept = absorbed_by(owner)
            if name in owner.parts or kept.flow.is_open:
                return (
                    computed(name, owner.parts.get(name, kept), kept)
                    if kept.flow.is_open
                    else owner.parts[name]
                )
        is_statistic = type(owner) is Data and bool(owner.flow.summarised)
        return (None if is_statistic else self.schema.lookup(name, self.here)) or as_data(owner)

    def member(self, owner: Value, name: str) -> Value | None:
        """A field or method of one of the reply's own classes."""
        if type(owner) is Object and owner.kind == "super":
            instance, below = owner.parts["self"], owner.parts["class"]
            lineage = below.lineage if type(below) is Class else []
            inherited = next((found for ancestor in lineage if (found := ancestor.scope.get(name))), None)
            return Partial(inherited, (instance,)) if inherited else None
        if type(owner) is Table:
            if not (owner.content.argument and self.defines_classes) or owner.content.selected:
                return None
            is_own = self.schema.names.spelled(name) or self.libraries.has_method(owner, name)
            people = () if is_own else functions.any_people(self)
            return next(filter(None, (self.member(person, name) for person in people)), None)
        if not isinstance(owner, (Instance, Class)):
            return None
        if type(owner) is Instance and (field := owner.scope.get(name)):
            return field
        of = owner.of if isinstance(owner, Instance) else owner
        member = of.find(name)
        if type(member) is not Function or "staticmethod" in member.decorators:
            return member
        if "classmethod" in member.decorators:
            return Partial(member, (of,))
        if type(owner) is Class:
            return member
        is_property = member.decorators & {"property", "cached_property"}
        return self.call(member, [owner]) if is_property else Partial(member, (owner,))
