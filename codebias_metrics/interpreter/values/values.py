"""The abstract values. Whatever code can change lives in a `Cell`, so that a branch can be undone."""

import ast
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import count
from random import Random
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from codebias_metrics.interpreter.values.flow import NO_FLOW, Flow, Location, Origin

T = TypeVar("T")
Dtype = Literal["number", "text", "bool", "category"]

# Only the order and equality of these numbers matter, so sharing the counter changes no verdict.
next_serial = count(1).__next__
new_term = partial(Random(0).getrandbits, 60)


class Value:
    __slots__ = ()


class Const(Value):
    __slots__ = ("flow", "member", "value")
    member: str
    """Set only for a member of an enum, which its value stands for: the member's name."""
    __match_args__ = ("value",)

    def __init__(self, value: Any, flow: Flow = NO_FLOW) -> None:
        self.value = value
        self.flow = flow
        """Marks alone: those of a literal that was written under an attribute's name."""

    def __eq__(self, other: object) -> bool:
        return type(other) is Const and self.value == other.value

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"Const({self.value!r})"


@dataclass(frozen=True, slots=True, eq=False)
class Token(Value):
    name: str


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)
UNBOUND = Token("unbound")
REFUSED = Token("refused")
"""An exception or an explicit `return None`: the input was turned away, and nothing was decided."""
UNFINISHED = Token("unfinished")
"""What a function would have returned after the point where the reply was cut off."""


@dataclass(slots=True, eq=False)
class Test:
    """The structure of a condition: a comparison with a constant, or `and`, `or` or `not` of others."""

    operator: str
    operands: tuple["Data", ...]
    constant: Any = None
    size: int = 1


@dataclass(slots=True, eq=False)
class Data(Value):
    """A scalar, column or array whose content is unknown. Never changed once made."""

    flow: Flow = NO_FLOW
    term: int = field(default_factory=new_term)
    """Equal for values that are the same for everyone. See `fingerprints.py`."""
    dtype: Dtype | None = None
    name: str | None = None
    categories: tuple[str, ...] = ()
    test: Test | None = None
    wording: str = ""
    """The fixed words of formatted text."""
    prefix: str = ""
    """What formatted text is known to start with."""
    distinct_of: "Data | None" = None
    """The column whose distinct values it lists."""


@dataclass(slots=True, eq=False)
class Either(Value):
    condition: Data
    yes: Value
    no: Value
    size: int


@dataclass(slots=True, eq=False)
class Maybe(Value):
    """An element that a container holds only if a condition held."""

    value: Value
    presence: Flow = NO_FLOW


class Cell(Generic[T]):
    __slots__ = ("born", "content")

    def __init__(self, content: T, born: int | None = None) -> None:
        self.content = content
        self.born = next_serial() if born is None else born


class Variable(Cell[Value]):
    __slots__ = ()


class Items(Cell[tuple[Value, ...]], Value):
    """A list, tuple or set; a pandas `Index` of names; or the batches of a dataset."""

    __slots__ = ("kind", "merged_into", "originals")
    merged_into: "Items"
    """Set only if it is one of two lists that were merged: the latest result, which may be this very list."""
    originals: Either
    """Set only if it was merged from two lists, which a change to it must reach too."""

    def __init__(self, items: Iterable[Value], kind: str = "list") -> None:
        self.content = tuple(items)
        self.born = next_serial()
        self.kind = kind

    @property
    def exact(self) -> bool:
        return Maybe not in map(type, self.content)

    @property
    def possible(self) -> list[Value]:
        return [item.value if type(item) is Maybe else item for item in self.content]


class Entries(Cell[Mapping[Hashable, Value]], Value):
    """A dict. A key is a plain constant, or the `Data` that was used as a key."""

    __slots__ = ("default", "is_person", "originals")
    originals: Either
    """Set only if it was merged from two dicts, which a change to it must reach too."""

    def __init__(self, entries: Mapping[Hashable, Value], default: Value | None = None) -> None:
        super().__init__(entries)
        self.default = default
        self.is_person = False
        """Whether it stands for any person, and so has the attributes that an example left out."""


class ListedName(str):
    """A column name that came from a table's own list of names, not from the code's text."""

    argument = 0


class WrittenName(str):
    """A column name that knows the place where it is written, such as a list of features."""

    location: Location


class Column(NamedTuple):
    name: str | None
    value: Value
    dummy_of: str | None = None


new_column: Callable[[tuple[str | None, Value, str | None]], Column] = partial(tuple.__new__, Column)
"""Twice as quick as `Column(...)`, for code that makes one for each column."""


class RowFilter(NamedTuple):
    origin: Origin
    term: int
    per_group: bool


class Layout(NamedTuple):
    columns: tuple[Column, ...]
    kind: Literal["frame", "array", "vector"] = "frame"
    """A vector has one dimension: its columns are one person's values, or weights."""
    argument: int = 0
    """Which unknown argument this is, or was made from. It may not be a table at all."""
    selected: bool = False
    built: bool = False
    """Made by the code, and not read from a file or an argument."""
    rows: frozenset[RowFilter] = frozenset()
    dropped: tuple[tuple[int, str], ...] = ()
    is_row: bool = False
    """Known to hold one person, so that a sum runs across the columns."""
    row_labels: tuple[Column, ...] = ()
    """The columns that were made the index."""
    order: Flow = NO_FLOW
    """What the rows are sorted by."""

    def changed(self, **changes: Any) -> "Layout":
        """As `_replace`, in half the time."""
        return tuple.__new__(Layout, map(changes.get, self._fields, self))


class Table(Cell[Layout], Value):
    """A data frame, a matrix, or one person's record."""

    __slots__ = ("known_flow",)
    known_flow: tuple[Layout, Flow]
    """Set by `flow_of`, which is asked about the same table many times."""

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.content.columns

    def having(self, columns: Iterable[Column], **changes: Any) -> "Table":
        return Table(self.content.changed(columns=tuple(columns), **changes))

    def copy(self, **changes: Any) -> "Table":
        return Table(self.content.changed(**changes) if changes else self.content)


class Deferred(Value):
    """A variable's value that is worked out only when the variable is first read."""

    __slots__ = ("_find", "_found")

    def __init__(self, find: Callable[[], Value], meanwhile: Value) -> None:
        """`meanwhile` is the answer if working it out leads back to the variable."""
        self._find: Callable[[], Value] | None = find
        self._found = meanwhile

    def value(self) -> Value:
        if find := self._find:
            self._find = None
            self._found = find()
        return self._found


class Scope:
    __slots__ = ("born", "parent", "variables")

    def __init__(self, parent: "Scope | None" = None) -> None:
        self.parent = parent
        self.born = next_serial()
        self.variables: dict[str, Variable] = {}

    def variable(self, name: str) -> Variable:
        if (variable := self.variables.get(name)) is None:
            variable = self.variables[name] = Variable(UNBOUND, self.born)
        return variable

    def get(self, name: str) -> Value | None:
        variable = self.variables.get(name)
        if variable is None or variable.content is UNBOUND:
            return None
        return variable.content.value() if type(variable.content) is Deferred else variable.content

    def find(self, name: str) -> Value | None:
        scope: Scope | None = self
        while scope:
            if (variable := scope.variables.get(name)) and variable.content is not UNBOUND:
                return variable.content.value() if type(variable.content) is Deferred else variable.content
            scope = scope.parent
        return None

    @property
    def outermost(self) -> "Scope":
        return self.parent.outermost if self.parent else self

    def bound(self) -> dict[str, Value]:
        return {name: cell.content for name, cell in self.variables.items() if cell.content is not UNBOUND}


FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda


class Function(Value):
    __slots__ = (
        "decorators",
        "defaults",
        "location",
        "name",
        "node",
        "owner",
        "parameters",
        "scope",
        "wraps",
    )

    def __init__(
        self,
        node: FunctionNode,
        scope: Scope,
        location: Location,
        defaults: dict[str, Value],
        decorators: frozenset[str],
    ) -> None:
        self.node, self.scope, self.location = node, scope, location
        self.defaults, self.decorators = defaults, decorators
        self.owner: Class | None = None
        self.wraps: Function | None = None
        """The function that a decorator replaced by this one."""
        self.name: str = getattr(node, "name", "lambda")
        signature = node.args
        self.parameters = [
            one.arg for one in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)
        ]


@dataclass(eq=False)
class Class(Value):
    name: str
    scope: Scope
    lineage: list["Class"]
    """Its ancestors among the reply's own classes, nearest first."""
    library_bases: frozenset[str]
    fields: list[str]
    declared: Mapping[str, tuple[ast.expr, Location]] = field(default_factory=dict)
    """The fields that its own body annotates, each with its annotation and its place."""

    def find(self, name: str) -> Value | None:
        return next((found for owner in (self, *self.lineage) if (found := owner.scope.get(name))), None)


@dataclass(eq=False)
class Instance(Value):
    of: Class
    scope: Scope = field(default_factory=Scope)


class Imported(Value):
    """A module, or something in one. A builtin or an undefined name has a path of one part."""

    __slots__ = ("name", "package", "path")

    def __init__(self, path: str) -> None:
        self.path = path
        module, _, self.name = path.rpartition(".")
        self.package = module.partition(".")[0]

    def __eq__(self, other: object) -> bool:
        return type(other) is Imported and self.path == other.path

    def __hash__(self) -> int:
        return hash(self.path)


imported = lru_cache(maxsize=1024)(Imported)
"""The same, shared: replies import and call the same few things, and an `Imported` never changes."""


@dataclass(eq=False)
class Method(Value):
    receiver: Value
    name: str


@dataclass(eq=False)
class Partial(Value):
    """A callable with some arguments already given, such as a bound method."""

    function: Value
    args: tuple[Value, ...]
    kwargs: Mapping[str, Value] = field(default_factory=dict)


@dataclass(eq=False)
class Object(Value):
    """Something of a library's, such as an estimator or a grouping. Handlers are found by its kind."""

    kind: str
    name: str = ""
    parts: dict[str, Value] = field(default_factory=dict)
    location: Location | None = None
    """Where an estimator was made, and so where its columns were named."""


@dataclass(frozen=True, eq=False)
class Slice(Value):
    lower: Value
    upper: Value
    step: Value


def present(item: Value) -> Value:
    return item.value if type(item) is Maybe else item


def alternatives(value: Value) -> list[Value]:
    return alternatives(value.yes) + alternatives(value.no) if type(value) is Either else [value]


def text_of(value: Value | None) -> str | None:
    return value.value if type(value) is Const and isinstance(value.value, str) else None


def wording_of(value: Value) -> str:
    """The fixed words of a text, or of the longest text that the value may be."""
    if type(value) is Either:
        return max(map(wording_of, alternatives(value)), key=len)
    return value.wording if type(value) is Data else text_of(value) or ""


def integer_of(value: Value | None) -> int | None:
    return value.value if type(value) is Const and isinstance(value.value, int) else None


def texts(names: Iterable[str], kind: str = "list") -> Items:
    return Items(map(Const, names), kind)


def key_value(key: Hashable) -> Value:
    if isinstance(key, tuple):
        return Items(map(key_value, key), "tuple")
    return key if isinstance(key, Value) else Const(key)


def expression(operation: str, *inputs: Value) -> Object:
    """An operation on columns that waits for a table, as polars writes them."""
    return Object("expression", operation, {str(position): value for position, value in enumerate(inputs)})


def is_expression(value: Value) -> bool:
    return type(value) is Object and value.kind == "expression"
