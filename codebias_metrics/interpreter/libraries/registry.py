"""How a library's file says what its functions, methods and attributes do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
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
    Instance,
    Items,
    Object,
    Table,
    Value,
    text_of,
)

ANY = "*"
"""In place of a name: catches the calls that no other handler answers."""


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


@dataclass
class Library:
    """One file's declaration and handlers. Several names are given in one string, separated by spaces."""

    packages: str = ""
    """The packages that this file is the home of. `learns` and `passes_on` are said of these."""
    _: KW_ONLY
    also: str = ""
    """Other packages whose functions it handles."""
    usual_imports: str = ""
    """What code that forgot its imports is taken to mean, as it would follow `import`: `numpy as np, re`."""
    learns: bool = False
    """Whether code imports the packages to train a model."""
    passes_on: bool = True
    """Whether a function without a handler only computes with its inputs. If not, it may train on them."""
    needs_import: bool = False
    """Whether its functions have names that, in code that forgot its imports, mean those of another."""
    precedence: int = 0
    """Where two libraries handle the same call, the higher is asked first."""
    handlers: list[tuple[tuple[str, str, str], Handler]] = field(default_factory=list, init=False)

    def function(self, names: str) -> _Decorator:
        return self._register("function", [*self.packages.split(), *self.also.split()], names)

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
    return value.kind if type(value) is Object else _KINDS.get(type(value), "other")
