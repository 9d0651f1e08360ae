"""The state of one interpretation, and the operations that every part of it may call."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.state.exits import Landing, Outcome
from codebias_metrics.interpreter.state.journal import Journal, Writes
from codebias_metrics.interpreter.state.observations import (
    Calls,
    Models,
    Observations,
    Sink,
    UnknownArguments,
)
from codebias_metrics.interpreter.state.path_conditions import Facts
from codebias_metrics.interpreter.state.schema import Schema
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.dependence import as_data, flow_of
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    NO_FLOW,
    Flow,
    Location,
    Mark,
    left_open,
    new_location,
    union,
)
from codebias_metrics.interpreter.values.joins import either
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    Class,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Function,
    FunctionNode,
    Imported,
    Instance,
    Items,
    Maybe,
    Scope,
    Table,
    Value,
    alternatives,
    next_serial,
    text_of,
)

T = TypeVar("T")
Keywords = Mapping[str, Value] | None

MAX_ITEMS = 2_000
TOP_LEVEL = Location("", 0, 0)
"""The first of the callers, while the program's own top level runs."""


class BudgetExceededError(Exception):
    pass


class Raised(NamedTuple):
    """An exception that may have been raised inside a `try`."""

    classes: frozenset[str]
    """The names of its class and of that one's ancestors."""
    conditions: list[Data]
    """Those that lead to it."""
    message: Flow


@dataclass(slots=True)
class Namespace:
    """A dict that `globals()` or `vars()` gave, through which code may set variables."""

    entries: Entries
    scope: Scope
    last_seen: Mapping[Hashable, Value]


@dataclass(slots=True)
class Frame:
    scope: Scope
    function: Function | None
    landing: Landing
    loops: list[tuple[Landing, Landing]] = field(default_factory=list)
    """For each enclosing loop, where `break` and `continue` land."""
    outer_names: dict[str, Scope] = field(default_factory=dict)
    accumulators: set[str] = field(default_factory=set)
    yielded: Items = field(default_factory=lambda: Items(()))
    return_line: int = 0
    is_class_body: bool = False
    takes_attributes: bool = False
    comprehensions: int = 0
    """How many comprehensions are open, each with a scope of its own."""
    call: Location | None = None
    """Where the function was called, if it was given arguments."""

    @property
    def is_driver(self) -> bool:
        """Whether this is code that takes no input, such as the module or `main`, where examples live."""
        if self.function is None:
            return not self.is_class_body
        signature, defaults = self.function.node.args, self.function.defaults
        if len(defaults) < len(self.function.parameters):
            return False
        has_only_settings = NONE not in defaults.values()
        return has_only_settings and not (signature.kwarg or signature.vararg or self.takes_attributes)


class Machine(ABC):
    # Past 30 attributes, Python reads an object's own dict more slowly, and every step reads some.
    __slots__ = (
        "_indexed", "arguments", "bare_expression", "calls", "cell", "conditions", "cut_function",
        "defines_classes", "facts", "file", "file_places", "foreign_fields", "frame", "frames", "globals",
        "instances", "is_guessing", "journal", "line", "models", "namespaces", "observed", "open_tries",
        "people", "printed", "raised", "result_is_discarded", "saved_tables", "schema", "seed", "steps_left",
        "torn_statement", "views", "written",
    )  # fmt: skip
    reads_project = False
    """Whether the code is a real project's. That turns off the guesses that suit only a reply on its own."""

    def __init__(self, schema: Schema, steps: int) -> None:
        self.schema = schema
        self.observed = Observations()
        self.arguments = UnknownArguments()
        self.models = Models()
        self.calls = Calls()
        self.saved_tables: dict[str, Table] = {}
        """By path."""
        self.written: dict[str, Flow] = {}
        """What the code has written of a person, by the file or the database's table."""
        self.file_places: dict[int, str] = {}
        """Which of those each open file is, by the unknown argument that stands for it."""
        self.seed = NO_FLOW
        """What the random numbers were seeded with."""
        self.defines_classes = False
        self.journal = Journal()
        self.facts = Facts(self.journal)
        self.globals = Scope()
        self.frame = Frame(self.globals, None, Landing(self.journal.bookmark(), 0))
        self.frames = [self.frame]
        self.conditions: list[Data] = []
        self.raised: list[Raised] = []
        self.open_tries = 0
        self.namespaces: list[Namespace] = []
        self.foreign_fields: dict[Value, Scope] = {}
        """What the code has stored on functions and imported modules."""
        self.views: dict[Value, Value] = {}
        """The array or table that each view was made from."""
        self.printed = Items(())
        self.instances: list[Instance] = []
        self.people: dict[Class, Value | None] = {}
        self.file, self.cell, self.line = "", 0, 1
        self.bare_expression: ast.expr | None = None
        """The latest expression that was a statement by itself."""
        self.result_is_discarded = False
        """Whether the call being made is such an expression, and so is made for its effects."""
        self.cut_function: FunctionNode | None = None
        self.torn_statement: ast.stmt | None = None
        """The statement that a cut interrupted, and that was closed by guesswork."""
        self.is_guessing = False
        """Whether what happens now rests on how code that was cut off might have gone on."""
        self._indexed: tuple[tuple[Column, ...], dict[str | None, int]] = (), {}
        self.steps_left = steps

    @abstractmethod
    def evaluate(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def execute(self, statements: Sequence[ast.stmt]) -> Outcome: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def call(
        self, callee: Value, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        """`variable` is the name of the first argument in the code, if it is a plain variable."""

    @abstractmethod
    def call_method(
        self, receiver: Value, name: str, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value: ...

    @abstractmethod
    def attribute(self, owner: Value, name: str) -> Value: ...

    @abstractmethod
    def item(self, owner: Value, key: Value) -> Value: ...

    @abstractmethod
    def compare(self, symbol: str, left: Value, right: Value) -> Value: ...

    @abstractmethod
    def elements(self, iterable: Value) -> Sequence[Value]:
        """What a loop would see. An element that may not be there, or stands for many, is a `Maybe`."""

    @abstractmethod
    def import_name(self, node: ast.Import | ast.ImportFrom, alias: ast.alias, path: str) -> Value:
        """What an import binds. `path` is the dotted name of the module or member."""

    @abstractmethod
    def forgotten_import(self, name: str) -> Imported | None:
        """What an undefined name usually means, such as `pd` or `SVC`."""

    def path_of(self, value: Value) -> str:
        """The path that a reader of files is given, or "" if it is not known."""
        return text_of(value) or ""

    def stored_table(self, name: str) -> Table:
        """The table of a database that a query names."""
        return self.schema.table(self.here, "the query")

    def joined_path(self, folder: Value, name: Value) -> Value | None:
        """What `folder / name` gives, if it is not to be read in the usual way."""
        return None

    def shown_to_have_columns(self, table: Table) -> Table:
        """What to take a table for, once the code drops columns from it."""
        return table

    def supplied(self, function: Function, passed: dict[str, Value]) -> dict[str, Value]:
        """A call's arguments, with those that a framework or an annotation supplies."""
        return passed

    def listed(self, nodes: Sequence[ast.expr], items: list[Value]) -> list[Value]:
        """The items of a list that is written out in the code."""
        return items

    def picked(self, column: Column, name: str) -> Column:
        """A column that the code asks a table for by name."""
        return column

    def leaves_arguments_open(self, function: Function) -> bool:
        """Whether a library that is handed this function may pass it anything, as an unseen caller may."""
        return False

    def note_defined(self, function: Function) -> None:  # noqa: B027 (optional)
        """A `def` statement has run."""

    def note_loaded(self) -> None:  # noqa: B027 (optional)
        """The top level has run, and the entry functions are about to."""

    def never_called(self) -> Function | None:
        """A further function to run for any person, since nothing that was followed has called it."""
        return None

    def enter(self, frame: Frame) -> None:
        self.frames.append(frame)
        self.frame = frame

    def leave(self) -> None:
        self.frames.pop()
        self.frame = self.frames[-1]

    @property
    def here(self) -> Location:
        return new_location((self.file, self.cell, self.line))

    @property
    def callers(self) -> tuple[Location, ...]:
        under_way = tuple(frame.function.location for frame in self.frames if frame.function)
        return under_way if self.calls.are_assumed else (TOP_LEVEL, *under_way)

    def spend(self, steps: int = 1) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise BudgetExceededError

    def release(self) -> None:
        """Cut the ties between scopes and their functions, so that all is freed without a collection."""
        self.globals.variables.clear()

    def separately(self, part: Callable[[], object]) -> None:
        """Run a part of the program whose failure need not end the rest."""
        part()

    def suspect(self, value: Value, what: str, method: str = "") -> None:  # noqa: B027 (optional)
        """Note what may be the input of a model that no library is seen to train."""

    def note_absent(self, table: Table, name: str) -> None:  # noqa: B027 (optional)
        """Note that the code asks a table for a column that it is not known to have."""

    def note(self, role: Role, flow: Flow, what: str, holder: str = "", method: str = "") -> None:
        """Note that a value reached a place. `holder` is the variable that held it, for the evidence."""
        self.observed.note_sink(self.sink(role, flow, what, holder, method))

    def sink(self, role: Role, flow: Flow, what: str, holder: str = "", method: str = "") -> Sink:
        what = f"{what} on line {self.line}"
        return Sink(role, flow, self.here, what, holder, self.is_guessing, method, callers=self.callers)

    def leave_open(self, why: str, among: Iterable[str] | None = None) -> None:
        """Make all attributes unknown, or those of `among`, where no one value can carry the doubt."""
        self.observed.note_open_parts([left_open(why, among)])

    def replace_items(self, items: Items, content: tuple[Value, ...]) -> None:
        if len(content) > MAX_ITEMS:
            raise BudgetExceededError
        self.spend(len(content) // 16)
        self.journal.write(items, content)

    def may_raise(
        self, exception: str, *causes: Data, bases: Iterable[str] = (), message: Flow = NO_FLOW
    ) -> None:
        if self.open_tries:
            self.raised.append(Raised(frozenset({exception, *bases}), [*self.conditions, *causes], message))

    def unknown_argument(self, description: str) -> Table:
        """Something from out of sight: a table, a record, a model or a number, as its use will show."""
        self.spend(len(self.schema.attributes) // 4)
        return self.schema.table(self.here, description, argument=next_serial())

    def positions(self, table: Table) -> dict[str | None, int]:
        """The first column of each name. The last table's are kept, since names come in lists."""
        columns = table.content.columns
        if columns is not self._indexed[0]:
            self.spend(len(columns) // 16)
            self._indexed = columns, {columns[i].name: i for i in reversed(range(len(columns)))}
        return self._indexed[1]

    def is_opaque(self, value: Value | None) -> bool:
        """Whether the value came from out of sight, and nothing yet says that it is a table."""
        if not isinstance(value, Table) or value.content.selected:
            return False
        return value.content.argument != 0 and value.content.argument not in self.arguments.confirmed

    def scalar(self, value: Value) -> Value:
        """The value, for an operation that shows an unknown argument to be a plain number or text."""
        if type(value) is Table and self.is_opaque(value):
            argument = value.content.argument
            # Should later code show it to be a person's record after all, this mark says that it was lost.
            mark = self.arguments.doubts.get(argument) or Mark("argument", str(argument))
            if value.content.is_row and not self.reads_project:
                mark = left_open(f"line {self.line} takes a whole record in a way that is not followed")
            return Data(Flow(marks=frozenset({CALLER, mark})), fingerprints.named(argument, "argument"))
        return value

    def truth(self, value: Value) -> bool | Data:
        if type(value) is Data:
            settled = self.facts.decide(value)
            return value if settled is None else settled
        if type(value) is Const:
            return bool(value.value)
        match value:
            case Either():
                truths = {
                    truth if isinstance(truth := self.truth(one), bool) else None
                    for one in alternatives(value)
                }
                return bool(truths.pop()) if truths in ({True}, {False}) else as_data(value)
            case Items() | Entries():
                held = list(value.content if isinstance(value, Items) else value.content.values())
                doubts = [item.presence for item in held if isinstance(item, Maybe)]
                return Data(union(doubts)) if held and len(doubts) == len(held) else bool(held)
            case Table():
                return self._truth_of_table(value)
            case Instance() if method := next(filter(value.of.find, ("__bool__", "__len__")), None):
                return self.truth(self.call_method(value, method, []))
            case Imported():
                return Data(term=fingerprints.term_of(value))
        return value is not REFUSED

    def _truth_of_table(self, table: Table) -> Data:
        if not self.is_opaque(table):
            flow = flow_of(table)
            return as_data(table) if len(table.columns) == 1 else Data(flow.of_row_count | flow.open_part)
        number = as_data(self.scalar(table))
        if table.content.argument in self.arguments.doubts:
            return number
        return Data(NO_FLOW.marked(CALLER), number.term)

    def attempt(self, condition: Data, truth: bool, action: Callable[[], T]) -> tuple[T, Writes]:
        """Run one side of a branch, and undo it."""
        bookmark = self.journal.bookmark()
        self.conditions.append(condition)
        self.facts.assume(condition, truth)
        result = action()
        self.conditions.pop()
        writes = self.journal.undo(bookmark)
        self.steps_left -= len(writes)
        return result, writes

    def choose(self, test: Value, yes: Callable[[], Value], no: Callable[[], Value]) -> Value:
        condition = self.truth(test)
        if isinstance(condition, bool):
            return yes() if condition else no()
        yes_value, yes_writes = self.attempt(condition, True, yes)
        no_value, no_writes = self.attempt(condition, False, no)
        self.journal.join(condition, yes_writes, no_writes)
        return either(condition, yes_value, no_value)

    def spread(self, value: Value, operation: Callable[[Value], Value]) -> Value:
        """Apply an operation to each thing that the value may be."""
        if not isinstance(value, Either):
            return operation(value)
        self.spend()
        return self.choose(
            value.condition,
            lambda: self.spread(value.yes, operation),
            lambda: self.spread(value.no, operation),
        )
