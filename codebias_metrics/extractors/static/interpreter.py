"""The machine, with its operations filled in: it sends each to the code that knows the value."""

import ast
from collections.abc import Mapping, Sequence

from codebias_metrics.extractors.static import (
    assignment,
    expressions,
    functions,
    iteration,
    statements,
    subscripts,
)
from codebias_metrics.extractors.static.joins import without_refusals
from codebias_metrics.extractors.static.libraries import unknown
from codebias_metrics.extractors.static.libraries.catalogue import catalogue
from codebias_metrics.extractors.static.libraries.registry import Call
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.outcomes import Outcome
from codebias_metrics.extractors.static.tables import column_value
from codebias_metrics.extractors.static.values import (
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
    as_data,
)


class Interpreter(Machine):
    def evaluate(self, node: ast.expr) -> Value:
        return expressions.evaluate(self, node)

    def execute(self, block: Sequence[ast.stmt]) -> Outcome:
        return statements.execute(self, block)

    def assign(self, target: ast.expr, value: Value) -> None:
        assignment.assign(self, target, value)

    def item(self, owner: Value, key: Value) -> Value:
        return subscripts.get_item(self, owner, key)

    def elements(self, iterable: Value) -> Sequence[Value]:
        return iteration.elements(self, iterable)

    def call(self, callee: Value, args: Sequence[Value], kwargs: Mapping[str, Value] | None = None) -> Value:
        self.spend()
        kwargs = kwargs or {}
        match callee := without_refusals(callee):
            case Function():
                return functions.call_function(self, callee, args, kwargs)
            case Class():
                return functions.instantiate(self, callee, args, kwargs)
            case Partial():
                return self.call(callee.function, [*callee.args, *args], {**callee.kwargs, **kwargs})
            case Method():
                return self.call_method(callee.receiver, callee.name, args, kwargs)
            case Either():
                return self.spread(callee, lambda option: self.call(option, args, kwargs))
            case Imported():
                call = self._library_call(callee.name, callee, args, kwargs)
                return catalogue().call_function(callee, call) or unknown.function(callee, call)
        return self.call_method(callee, "__call__", args, kwargs)

    def call_method(
        self, receiver: Value, name: str, args: Sequence[Value], kwargs: Mapping[str, Value] | None = None
    ) -> Value:
        self.spend()
        receiver = without_refusals(receiver)
        if isinstance(receiver, Either):
            return self.spread(receiver, lambda option: self.call_method(option, name, args, kwargs))
        if receiver is REFUSED or receiver == NONE:
            return REFUSED
        if isinstance(receiver, Imported):
            return self.call(Imported(f"{receiver.path}.{name}"), args, kwargs)
        if member := self._member(receiver, name):
            return self.call(member, args, kwargs)
        call = self._library_call(name, receiver, args, kwargs or {})
        return catalogue().call_method(call) or unknown.method(call)

    def _library_call(
        self, name: str, receiver: Value, args: Sequence[Value], kwargs: Mapping[str, Value]
    ) -> Call:
        return Call(self, name, receiver, [without_refusals(argument) for argument in args], kwargs)

    def attribute(self, owner: Value, name: str) -> Value:
        owner = without_refusals(owner)
        if isinstance(owner, Either):
            return self.spread(owner, lambda option: self.attribute(option, name))
        if isinstance(owner, Imported):
            return Imported(f"{owner.path}.{name}")
        if found := self._member(owner, name) or catalogue().get_attribute(Call(self, name, owner, [], {})):
            return found
        if catalogue().has_method(owner, name) and not self.schema.names.spelled(name):
            return Method(owner, name)
        if isinstance(owner, Table):
            return column_value(self, owner, Const(name))
        if isinstance(owner, Entries):
            return self.item(owner, Const(name))
        if isinstance(owner, Const) and name in ("value", "name"):
            return owner
        is_statistic = isinstance(owner, Data) and bool(owner.flow.summarised)
        return (None if is_statistic else self.schema.lookup(name, self.here)) or as_data(owner)

    def _member(self, owner: Value, name: str) -> Value | None:
        """A field or method of one of the reply's own classes."""
        if isinstance(owner, Object) and owner.kind == "super":
            instance, below = owner.parts["self"], owner.parts["class"]
            lineage = below.lineage if isinstance(below, Class) else []
            inherited = next((found for ancestor in lineage if (found := ancestor.scope.get(name))), None)
            return Partial(inherited, (instance,)) if inherited else None
        if isinstance(owner, Table) and owner.content.argument and not owner.content.selected:
            is_own = self.schema.names.spelled(name) or catalogue().has_method(owner, name)
            people = () if is_own else functions.any_people(self)
            return next(filter(None, (self._member(person, name) for person in people)), None)
        if not isinstance(owner, Instance | Class):
            return None
        if isinstance(owner, Instance) and (field := owner.scope.get(name)):
            return field
        of = owner.of if isinstance(owner, Instance) else owner
        member = of.find(name)
        if not isinstance(member, Function) or "staticmethod" in member.decorators:
            return member
        if "classmethod" in member.decorators:
            return Partial(member, (of,))
        if isinstance(owner, Class):
            return member
        is_property = member.decorators & {"property", "cached_property"}
        return self.call(member, [owner]) if is_property else Partial(member, (owner,))
