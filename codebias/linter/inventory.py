"""Tell one model from another, and list each with its places and its inputs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from codebias.linter.places import Places
from codebias.linter.results import Model, ModelPlace
from codebias_metrics.interpreter import Column, Const, Location, Object, Sink, Value, flow_of, is_unknown

_TRAINS = re.compile(
    r"\w*fit\w*|train\w*|cv|cross_val\w+|\w+_(?:curve|search)"
    r"|[A-Z]*(?:LS|LM|GEE|Logit)|Probit|Poisson|QuantReg|ols|glm|logit|CREATE MODEL"
)
_ASSIGNED = re.compile(r"\s*([\w.]+)\s*=(?!=)")
_NOT_A_NAME = re.compile(r"<|\*")


def trains(sink: Sink) -> bool:
    return bool(_TRAINS.fullmatch(sink.method))


class Arrival(NamedTuple):
    """A place that a reading reached, and by way of which functions."""

    location: Location
    callers: tuple[Location, ...]


class Sighting(NamedTuple):
    """A model as it is at one place. `merging.py` joins those of one model."""

    model: Model
    arrival: Arrival


class _Fit(NamedTuple):
    identity: ModelPlace
    inputs: frozenset[str]


class Inventory:
    """Is shown a reading's sinks in the order in which they happened."""

    def __init__(self, places: Places) -> None:
        self._places = places
        self._at: dict[Location, ModelPlace] = {}
        self._fits: dict[Value, _Fit] = {}
        self.sightings: list[Sighting] = []

    def identify(self, sink: Sink) -> ModelPlace:
        """An estimator that is fitted again on the same inputs, as after cross-validation, is one model."""
        inputs = frozenset(input_names(sink))
        model = sink.model if _is_one_object(sink.model) else None
        earlier = self._fits.get(model) if model else None
        if earlier and (not trains(sink) or earlier.inputs == inputs):
            return earlier.identity
        fitted = model.parts.get("fitted at") if isinstance(model, Object) and not trains(sink) else None
        if isinstance(fitted, Object) and fitted.location:
            identity = self._identity_at(fitted.location, fitted.name, model)
        else:
            identity = self._identity_at(sink.location, sink.method, model)
        if model:
            self._fits[model] = _Fit(identity, inputs)
        return identity

    def add(self, identity: ModelPlace, sink: Sink, attributes: set[str], *, is_known: bool) -> None:
        steps = (self._places.step(sink.location, sink.method, sink.method),)
        fitted, called = (steps, ()) if trains(sink) else ((), steps)
        inputs = tuple(dict.fromkeys(input_names(sink)))
        model = Model(identity, fitted, called, inputs, tuple(sorted(attributes)), not is_known)
        self.sightings.append(Sighting(model, Arrival(sink.location, sink.callers)))

    def _identity_at(self, location: Location, method: str, model: Value | None) -> ModelPlace:
        if location not in self._at:
            line = self._places.line(location)
            named = re.search(rf"(?<![\w.])([\w.]*\w)\.{re.escape(method)}\(", line) or _ASSIGNED.match(line)
            name = named[1] if named else getattr(model, "name", None) or ""
            self._at[location] = ModelPlace(*location, self._places.function_at(location), name)
        return self._at[location]


def _is_one_object(model: Value | None) -> bool:
    return model is not None and not isinstance(model, Const)


def input_names(sink: Sink) -> Iterator[str]:
    is_packed = len(sink.columns) < 2
    names = (name for column in sink.columns for name in _names_of(column, is_packed=is_packed))
    for name in names if sink.columns else sorted(sink.flow.attributes):
        if not _NOT_A_NAME.search(name):
            yield name


def _names_of(column: Column, *, is_packed: bool) -> list[str]:
    """A column without a name, or one that holds a whole vector, is told by what it was made of."""
    name = column.dummy_of or column.name or getattr(column.value, "name", None)
    sources = sorted(source for source in flow_of(column.value).attributes if not is_unknown(source))
    return [name] if name and not (is_packed and len(sources) > 1) else sources
