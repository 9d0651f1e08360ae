"""Join entry functions that no code joins: what one returns is what the next is given.

A reply may define `prepare(df)`, `train(X, y)` and `predict(model, columns, row)`, and leave it to the reader
to call them in turn.
"""

import re
from collections.abc import Callable, Iterator

from codebias_metrics.interpreter.conclusions.unfinished import holds_target
from codebias_metrics.interpreter.python.effects import holds_names
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.observations import DriverCall
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import COLUMN, LEARNED, NO_FLOW
from codebias_metrics.interpreter.values.joins import without_refusals
from codebias_metrics.interpreter.values.values import Data, Entries, Function, Items, Object, Table, Value

_MATRIX = re.compile(r"X(?:_?train)?|x_train|features")
_NAMES = re.compile(r"(?:\w+_)?(?:col(?:umn)?s|features|feature_(?:names|list|order))")
_BUNDLE = re.compile(r"\w*(?:artifacts?|artefacts?|bundle|package|model_(?:data|info|dict))")
_WEIGHTS = re.compile(r"w|weights|beta|theta|coef(?:s|ficients)?")


def handed_over(m: Machine, function: Function) -> dict[str, Value]:
    """Arguments for the function, from the results of the entry functions that have run."""
    calls = m.calls.from_drivers
    if m.reads_project or not calls:
        return {}
    given: dict[str, Value] = {}
    for name in function.parameters:
        if name not in function.defaults and (value := _for_parameter(m, name, calls)):
            given[name] = value
    return given


def _for_parameter(m: Machine, name: str, calls: list[DriverCall]) -> Value | None:
    def last(is_fitting: Callable[[Value], bool], *, trains: bool | None = None) -> Value | None:
        results = (call.result for call in reversed(calls) if trains in (None, call.trains))
        return next((part for result in results for part in _parts(result) if is_fitting(part)), None)

    if _MATRIX.fullmatch(name) and (matrix := last(lambda value: _is_matrix(m, value), trains=False)):
        return matrix
    if _NAMES.fullmatch(name):
        return last(lambda value: isinstance(value, Items) and holds_names(m, value), trains=True)
    if _BUNDLE.fullmatch(name):
        return last(_is_bundle, trains=True)
    if _WEIGHTS.fullmatch(name) and last(lambda value: isinstance(value, Data)):
        return Data(NO_FLOW.marked(LEARNED), dtype="number")
    return None


def _parts(result: Value) -> Iterator[Value]:
    yield (valid := without_refusals(result))
    if isinstance(valid, Items):
        yield from valid.possible


def _is_matrix(m: Machine, value: Value) -> bool:
    if not isinstance(value, Table) or m.is_opaque(value) or holds_target(value):
        return False
    return COLUMN in flow_of(value).marks and (value.content.selected or value.content.built)


def _is_bundle(value: Value) -> bool:
    return isinstance(value, Entries) and any(isinstance(one, Object) for one in value.content.values())
