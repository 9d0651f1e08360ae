"""What the interpreter notes on its way, for the verdict to weigh."""

from dataclasses import dataclass, field
from typing import NamedTuple

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.values.flow import NO_FLOW, Flow, Location, Mark
from codebias_metrics.interpreter.values.values import Function, Object, RowFilter, Table, Value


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


@dataclass
class Findings:
    sinks: list[Sink] = field(default_factory=list)
    confirmed: set[int] = field(default_factory=set)
    """The unknown arguments that the code treats as tables or records, by naming a column."""
    records: set[int] = field(default_factory=set)
    """The unknown arguments whose names say that each is one person."""
    record_lists: set[Table] = field(default_factory=set)
    """The tables that a loop has shown to be lists of records, so that a later loop sees no names in them."""
    training_rows: list[tuple[frozenset[RowFilter], Location]] = field(default_factory=list)
    named: list[Named] = field(default_factory=list)
    estimators: list[Object] = field(default_factory=list)
    trained: list[Value] = field(default_factory=list)
    foreign_predictions: list[ForeignPrediction] = field(default_factory=list)
    driver_calls: list[DriverCall] = field(default_factory=list)
    called: set[Function] = field(default_factory=set)
    open_parts: list[Mark] = field(default_factory=list)
    """What leaves attributes unknown, whatever reaches a sink."""
    unfollowed: list[str] = field(default_factory=list)
    """The unknown methods of tables that were called. If no use is found, one of them may hold it."""
    open_arguments: dict[int, Mark] = field(default_factory=dict)
    """The unknown arguments that may be attributes under another name, even as plain numbers or texts."""
    opened: dict[int, str] = field(default_factory=dict)
    """The paths of open files, by the unknown argument that stands for each."""
    written: dict[str, Table] = field(default_factory=dict)
    """The tables that the code has saved, by path."""
    settled: set[str] = field(default_factory=set)
    """The attributes that change the answer of a function that was cut off, however it would have gone on."""
    helpers_arguments: list[range] = field(default_factory=list)
    """The unknown arguments of entry functions that may be mere steps, which later code would feed."""
    cut_calls: int = 0
    """How often the function that was cut off has run."""
    seed: Flow = NO_FLOW
    """What the random numbers were seeded with."""
    defines_classes: bool = False
    trains_model: bool = False
    imports_learner: bool = False

    @property
    def feature_sinks(self) -> list[Sink]:
        return [sink for sink in self.sinks if sink.role is Role.FEATURE]
