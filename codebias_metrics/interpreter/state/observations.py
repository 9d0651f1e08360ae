"""What the interpreter notes on its way, for the verdict to weigh."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.values.flow import NO_FLOW, Flow, Location, Mark
from codebias_metrics.interpreter.values.values import Column, Function, Object, RowFilter, Table, Value


class Sink(NamedTuple):
    """A place that a value reached."""

    role: Role
    flow: Flow
    location: Location
    what: str
    """Completes "`sex` is selected on line 5, and ...": "reaches `fit` on line 12"."""
    holder: str = ""
    """The variable that held the value."""
    is_guess: bool = False
    """Whether it rests on how code that was cut off might have gone on."""
    method: str = ""
    """For features, the name of the call that took them, such as `fit`."""
    columns: tuple[Column, ...] = ()
    """For features, those that reach the model itself, after any transformers."""
    model: Value | None = None
    callers: tuple[Location, ...] = ()
    """Where the functions that were under way are defined, the outermost first."""
    calls: tuple[Location, ...] = ()
    """In a project, where those of them were called that were given arguments."""


class DriverCall(NamedTuple):
    """A call to one of the reply's functions from code that takes no input."""

    function: Function
    arguments: dict[str, Value]
    result: Value
    printed: tuple[Value, ...]
    is_example: bool
    """Whether it passed a made-up person."""
    returned_at: Location
    trains: bool
    """Whether a model was given features during the call."""
    is_unfinished: bool
    """Whether it ran into the place where the reply was cut off."""


@dataclass(slots=True)
class Named:
    """A value that was given a name, and may have been meant as a model's features."""

    name: str
    value: Value
    location: Location


class ForeignPrediction(NamedTuple):
    """A prediction by a model that came from elsewhere: the reply's own, if it trains one."""

    features: Value
    method: str
    location: Location
    model: Value
    callers: tuple[Location, ...]


class Observations:
    """Where values went, and what could not be followed."""

    def __init__(self) -> None:
        self.sinks: list[Sink] = []
        self.named: list[Named] = []
        self.open_parts: list[Mark] = []
        """What leaves attributes unknown, whatever reaches a sink."""
        self.unfollowed: list[str] = []
        """The unknown methods of tables that were called. If no use is found, one of them may hold it."""

    @property
    def feature_sinks(self) -> list[Sink]:
        return [sink for sink in self.sinks if sink.role is Role.FEATURE]

    def note_sink(self, sink: Sink) -> None:
        self.sinks.append(sink)

    def note_name(self, name: str, value: Value, location: Location) -> None:
        self.named.append(Named(name, value, location))

    def note_open_parts(self, marks: Iterable[Mark]) -> None:
        self.open_parts += marks

    def note_unfollowed(self, why: str) -> None:
        self.unfollowed.append(why)


class UnknownArguments:
    """What the code has shown of the values that come from out of sight. Each has a serial number."""

    def __init__(self) -> None:
        self.confirmed: set[int] = set()
        """Those that the code treats as tables or records, by naming a column."""
        self.records: set[int] = set()
        """Those whose names say that each is one person."""
        self.record_lists: set[Table] = set()
        """Those that a loop has shown to be lists of records, so that a later loop sees no names in them."""
        self.doubts: dict[int, Mark] = {}
        """Those that may be attributes under another name, even as plain numbers or texts."""
        self.of_helpers: list[range] = []
        """Those of entry functions that may be mere steps, which later code would feed."""

    def confirm(self, argument: int) -> None:
        self.confirmed.add(argument)

    def doubt(self, argument: int, why: Mark) -> None:
        self.doubts[argument] = why

    def note_record(self, argument: int) -> None:
        self.records.add(argument)

    def note_record_list(self, table: Table) -> None:
        self.record_lists.add(table)

    def note_helper(self, arguments: range) -> None:
        self.of_helpers.append(arguments)


class Models:
    """The estimators that the code makes, trains and asks."""

    def __init__(self) -> None:
        self.made: list[Object] = []
        self.fitted: list[Value] = []
        self.training_rows: list[tuple[frozenset[RowFilter], Location]] = []
        self.training_arguments: set[int] = set()
        """The unknown arguments that hold training data, and so many people."""
        self.foreign_predictions: list[ForeignPrediction] = []
        self.asked: list[Sink] = []
        """The predictions that give a fitted model nothing new, and so are no sinks."""
        self.is_trained = False
        """Whether any model is trained, by a library or by a loop of the code's own."""
        self.is_expected = False
        """Whether the code makes a model, or imports a library that does."""

    def expect(self) -> None:
        self.is_expected = True

    def note_made(self, estimator: Object) -> None:
        self.made.append(estimator)

    def note_training(self, features: Flow = NO_FLOW) -> None:
        self.is_trained = True
        self.training_arguments.update(origin.argument for origin in features.own)

    def note_fitted(self, model: Value) -> None:
        self.fitted.append(model)

    def note_training_rows(self, filters: frozenset[RowFilter], location: Location) -> None:
        self.training_rows.append((filters, location))

    def note_foreign_prediction(self, prediction: ForeignPrediction) -> None:
        self.foreign_predictions.append(prediction)


@dataclass
class Calls:
    """The calls of the reply's own functions. `python/functions.py` keeps this record."""

    called: set[Function] = field(default_factory=set)
    from_drivers: list[DriverCall] = field(default_factory=list)
    are_assumed: bool = False
    """Whether the top level has run, so that a call from it now stands for an unseen caller's."""
    of_cut_function: int = 0
    """How often the function that was cut off has run."""
    settled: set[str] = field(default_factory=set)
    """The attributes that change the answer of a function that was cut off, however it would have gone on."""
