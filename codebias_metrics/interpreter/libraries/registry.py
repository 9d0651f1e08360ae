"""How a library's file says what its functions, methods and attributes do."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.flow import Flow
from codebias_metrics.interpreter.values.values import (
    NONE,
    TRUE,
    Const,
    Data,
    Entries,
    Imported,
    Instance,
    Items,
    Object,
    Table,
    Value,
    text_of,
)

ANY = "*"


@dataclass(slots=True)
class Call:
    m: Machine
    name: str
    receiver: Value
    """The object whose method is called, or the imported function itself."""
    args: Sequence[Value]
    kwargs: Mapping[str, Value]
    variable: str = ""
    """The name of the first argument in the code, if it is a plain variable."""

    def note(self, role: Role, flow: Flow, what: str) -> None:
        self.m.note(role, flow, what, self.variable)

    def arg(self, position: int | None, *names: str) -> Value | None:
        """The argument at a position or under one of some names. A literal None counts as not given."""
        found = None
        if position is not None and position < len(self.args):
            found = self.args[position]
        elif self.kwargs:
            found = next(filter(None, map(self.kwargs.get, names)), None)
        return None if type(found) is Const and found.value is None else found

    @property
    def first(self) -> Value:
        return self.args[0] if self.args else next(iter(self.kwargs.values()), NONE)

    @property
    def inputs(self) -> list[Value]:
        return [*self.args, *self.kwargs.values()]

    @property
    def table(self) -> Table:
        assert isinstance(self.receiver, Table)
        return self.receiver

    @property
    def data(self) -> Data:
        assert isinstance(self.receiver, Data)
        return self.receiver

    @property
    def items(self) -> Items:
        assert isinstance(self.receiver, Items)
        return self.receiver

    @property
    def entries(self) -> Entries:
        assert isinstance(self.receiver, Entries)
        return self.receiver

    @property
    def subject(self) -> Object:
        assert isinstance(self.receiver, Object)
        return self.receiver

    def flag(self, name: str) -> bool:
        return self.kwargs.get(name) == TRUE

    def across_columns(self, position: int | None = None) -> bool:
        axis = self.arg(position, "axis", "dim")
        return axis in (Const(1), Const(-1)) or text_of(axis) == "columns"


Handler = Callable[[Call], Value | None]
"""Returns None to leave the call to the next handler."""
_H = TypeVar("_H", bound=Handler)


class _Decorator(Protocol):
    def __call__(self, handler: _H, /) -> _H: ...


class Library:
    """Names and kinds are given in strings, separated by spaces. `ANY` catches what nothing else does."""

    def __init__(self, packages: str = "") -> None:
        self.packages = packages.split()
        self.handlers: list[tuple[tuple[str, str, str], Handler]] = []

    def function(self, names: str) -> _Decorator:
        return self._register("function", self.packages or [""], names)

    def method(self, kinds: str, names: str) -> _Decorator:
        return self._register("method", kinds.split(), names)

    def attribute(self, kinds: str, names: str) -> _Decorator:
        return self._register("attribute", kinds.split(), names)

    def _register(self, sort: str, owners: Sequence[str], names: str) -> _Decorator:
        def decorate(handler: _H) -> _H:
            self.handlers += [((sort, owner, name), handler) for owner in owners for name in names.split()]
            return handler

        return decorate


_KINDS: dict[type[Value], str] = {
    Table: "table",
    Data: "data",
    Items: "list",
    Entries: "dict",
    Const: "constant",
    Instance: "instance",
}


def kind_of(value: Value) -> str:
    return value.kind if isinstance(value, Object) else _KINDS.get(type(value), "other")


class Catalogue:
    def __init__(self, libraries: Iterable[Library]) -> None:
        self._handlers: dict[tuple[str, str, str], list[Handler]] = {}
        for library in libraries:
            for (sort, owner, name), handler in library.handlers:
                self._handlers.setdefault((sort, owner, name), []).append(handler)
                if sort == "function" and name != ANY:
                    self._handlers.setdefault(("unimported", "", name), []).append(handler)

    def call_function(self, function: Imported, call: Call) -> Value | None:
        if not function.package:
            return self._first(("unimported", "", call.name), call)
        package = function.package
        return self._first(("function", package, call.name), call) or self._first(
            ("function", package, ANY), call
        )

    def call_method(self, call: Call) -> Value | None:
        kind = kind_of(call.receiver)
        return self._first(("method", kind, call.name), call) or self._first(("method", kind, ANY), call)

    def get_attribute(self, call: Call) -> Value | None:
        kind = kind_of(call.receiver)
        return self._first(("attribute", kind, call.name), call) or self._first(
            ("attribute", kind, ANY), call
        )

    def has_method(self, owner: Value, name: str) -> bool:
        return ("method", kind_of(owner), name) in self._handlers

    def _first(self, key: tuple[str, str, str], call: Call) -> Value | None:
        for handler in self._handlers.get(key, ()):
            if (result := handler(call)) is not None:
                return result
        return None
