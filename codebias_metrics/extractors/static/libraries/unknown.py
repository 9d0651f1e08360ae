"""Calls that no library's file handles: they pass on all the sources of their arguments."""

import sys

from codebias_metrics.extractors.static.dependence import computed, flow_of
from codebias_metrics.extractors.static.flow import NO_FLOW, UNFOLLOWED, Mark, left_open
from codebias_metrics.extractors.static.libraries import LEARNERS, estimators
from codebias_metrics.extractors.static.libraries.registry import Call
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.tables import map_columns
from codebias_metrics.extractors.static.values import (
    NONE,
    Column,
    Data,
    Entries,
    Function,
    Imported,
    Items,
    Object,
    Table,
    Value,
    present,
    text_of,
)

PUBLISHED = (
    LEARNERS | sys.stdlib_module_names | {"pandas", "numpy", "scipy", "polars", "fairlearn", "imblearn"}
)


def passed_on(call: Call, *inputs: Value, mark: Mark | None = None) -> Value:
    """A table keeps its columns, so that code can still pick from them or drop them."""
    names = name_marks(call)

    def marked(result: Data) -> Data:
        if mark and mark.kind == "unknown call":
            marks = [mark._replace(attribute=name) for name in result.flow.attributes] or [UNFOLLOWED]
        else:
            marks = [mark] if mark else []
        result.flow = result.flow.marked(*names, *marks)
        return result

    def changed(value: Value) -> Value:
        return marked(computed(call.name, value, dtype=value.dtype if isinstance(value, Data) else None))

    first, *others = inputs or [NONE]
    if isinstance(first, Table) and not any(flow_of(other).own for other in others):
        return map_columns(call.m, first, changed)
    return marked(computed(call.name, first, *map(call.m.scalar, others)))


def name_marks(call: Call) -> list[Mark]:
    """What was made of a list of names in an unknown way must not pass for a list of rows."""
    lists = (value.content for value in (call.receiver, *call.inputs) if isinstance(value, Items))
    match = call.m.schema.names.match
    return (
        [UNFOLLOWED] if any(match(text_of(present(item)) or "") for items in lists for item in items) else []
    )


def _call_back(call: Call) -> None:
    """A function that is handed to a library, as an objective or a job, gets called."""
    for function in call.inputs:
        if isinstance(function, Function) and function not in call.m.findings.called:
            required = [name for name in function.parameters if name not in function.defaults]
            given = call.m.elements(call.arg(None, "args") or Items(()))
            call.m.call(function, [*(Data() for _ in required[len(given) :]), *map(present, given)])


def _doubt(call: Call) -> Mark:
    return Mark("unknown call", f"`{call.name}` on line {call.m.line} is assumed to pass on all its inputs")


def function(callee: Imported, call: Call) -> Value:
    if call.name[:1].isupper() and estimators.is_estimator_name(call.name):
        return estimators.make(call)
    _call_back(call)
    own = [value for value in call.inputs if flow_of(value).own]
    if call.name[:1].isupper():
        if any(map(call.m.schema.names.spelled, call.kwargs)):
            return Entries(dict(call.kwargs.items()))
        if not own:
            return estimators.make(call)
    if callee.package in PUBLISHED:
        return passed_on(call, *call.inputs, mark=_doubt(call))
    return _out_of_sight(call, own)


def _is_everything(m: Machine, value: Value) -> bool:
    if isinstance(value, Table):
        return not (value.content.selected or value.content.built)
    flow = flow_of(value)
    return len(flow.attributes) == len(m.schema.attributes) and not any(origin.chosen for origin in flow.own)


def _note_unfollowed(call: Call) -> None:
    call.m.findings.unfollowed.append(
        f"`{call.name}` on line {call.m.line} is unknown, and is given attributes"
    )


def _out_of_sight(call: Call, own: list[Value]) -> Value:
    """A project's unseen function: what it does with a whole table is its own choice."""
    if own or name_marks(call):
        _note_unfollowed(call)
    if all(_is_everything(call.m, value) for value in own):
        result = call.m.unknown_argument(f"the result of `{call.name}`")
        if own:
            why = left_open(f"`{call.name}` on line {call.m.line} is given everything, and is out of sight")
            *offered, rest = result.columns
            made = Data(flow_of(rest.value).marked(why), name=rest.name)
            if call.m.schema.is_open:
                return result.having([*result.columns, Column(None, Data(NO_FLOW.marked(why)))])
            return result.having([*offered, rest._replace(value=made)])
        return result
    return passed_on(call, *call.inputs, mark=_doubt(call))


def method(call: Call) -> Value:
    _call_back(call)
    if isinstance(call.receiver, Object) and call.receiver.kind == "thing":
        return _out_of_sight(call, [value for value in call.inputs if flow_of(value).own])
    if call.name == "__call__" and call.m.is_opaque(call.receiver):
        mark = left_open(f"line {call.m.line} calls a function that the caller passes")
        return Data(NO_FLOW.marked(mark)) if not call.inputs else passed_on(call, *call.inputs, mark=mark)
    if call.m.is_opaque(call.receiver) and call.inputs:
        return _out_of_sight(call, [value for value in call.inputs if flow_of(value).own])
    if isinstance(call.receiver, Table) and call.inputs and flow_of(call.receiver).own:
        _note_unfollowed(call)
    return passed_on(call, call.receiver, *call.inputs, mark=_doubt(call))
