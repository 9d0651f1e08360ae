"""Calls that no library's file handles: they pass on all the sources of their arguments."""

import re
from collections.abc import Mapping, Sequence

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.libraries.catalogue import catalogue
from codebias_metrics.interpreter.libraries.registry import Call
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.python.effects import (
    absorb,
    absorbed_by,
    doubt_about,
    holds_names,
    may_change,
)
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables.column_ops import map_columns
from codebias_metrics.interpreter.values.dependence import computed, flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import NO_FLOW, UNFOLLOWED, Flow, Mark, left_open, union
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Data,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    Method,
    Object,
    Partial,
    Table,
    Value,
    present,
    text_of,
)

CHANGES_ARGUMENTS = frozenset({"heapq", "operator", "ctypes"})
"""The published packages whose functions may add to a list that they are given."""
_CHANGES_CONTAINER = re.compile(r"append|extend|insert|update|^add|^push|^put|^__(?:i|set)")
_LOOKS_INTO_FRAMES = frozenset({"currentframe", "_getframe", "get_objects", "get_referrers"})
"""The names of unseen functions and packages that show, store or check what they are given."""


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
    m, given = call.m, (call.receiver, *call.inputs)
    if any(isinstance(value, Items) and holds_names(m, value) for value in given):
        return [UNFOLLOWED]
    named = [name for value in given if (name := m.schema.names.match(text_of(value) or ""))]
    if named and not m.schema.is_open and not any(flow_of(m.scalar(value)).own for value in given):
        return [
            left_open(f"`{call.name}` on line {m.line} is not known, and is given a column's name", named)
        ]
    return []


def call_back(call: Call) -> Flow:
    """A function that is handed to a library, as an objective or a job, gets called.

    Returns the doubt about one person's attributes that it reads by itself, and may hand on.
    """
    m, flow = call.m, NO_FLOW
    for function in _functions_among(call.inputs):
        if isinstance(function, Method) and _CHANGES_CONTAINER.search(function.name):
            may_change(
                m,
                function.receiver,
                f"`{call.name}` on line {m.line} may call `{function.name}`",
                call.inputs,
            )
        given = list(map(present, m.elements(call.arg(None, "args") or Items(()))))
        keywords: Mapping[str, Value] = {}
        if isinstance(function, Partial):
            given, keywords, function = [*function.args, *given], function.kwargs, function.function
        if isinstance(function, Function) and function not in m.calls.called:
            required = [name for name in function.parameters if name not in {*function.defaults, *keywords}]
            is_left_open = "args" not in call.kwargs and m.leaves_arguments_open(function)
            blanks = [] if is_left_open else [Data() for _ in required[len(given) :]]
            result = m.call(
                function, [*blanks, *given] if "args" in call.kwargs else [*given, *blanks], keywords
            )
            answer = flow_of(result)
            if answer.may_be_personal and not answer.summarised:
                flow |= unfollowed(
                    f"`{call.name}` on line {m.line} calls a function in an unknown way", result
                ).flow
    return flow


def _functions_among(inputs: Sequence[Value]) -> list[Value]:
    listed = [item for value in inputs if isinstance(value, Items) for item in value.possible]
    return [value for value in (*inputs, *listed) if isinstance(value, (Function, Partial, Method))]


def change_arguments(call: Call) -> None:
    why = f"`{call.name}` on line {call.m.line} may change what it is given"
    for value in call.inputs:
        may_change(call.m, value, why, [other for other in call.inputs if other is not value])


def _doubt(call: Call) -> Mark:
    return Mark("unknown call", f"`{call.name}` on line {call.m.line} is assumed to pass on all its inputs")


def _with_flow(result: Value, flow: Flow) -> Value:
    return Data(flow_of(result) | flow) if flow.is_open else result


def function(callee: Imported, call: Call) -> Value:
    if call.name[:1].isupper() and estimators.is_estimator_name(call.name):
        return estimators.make(call)
    if call.name in _LOOKS_INTO_FRAMES:
        call.m.leave_open(f"`{call.name}` on line {call.m.line} reaches into the running program")
    called_back = call_back(call)
    own = [value for value in call.inputs if flow_of(value).own]
    if call.name[:1].isupper():
        if any(map(call.m.schema.names.spelled, call.kwargs)):
            return Entries(dict(call.kwargs.items()))
        if not own:
            return estimators.make(call)
    if callee.package in CHANGES_ARGUMENTS:
        change_arguments(call)
    if callee.package in catalogue().published:
        return _with_flow(passed_on(call, *call.inputs, mark=_doubt(call)), called_back)
    return _with_flow(_out_of_sight(call, own), called_back)


def _is_everything(m: Machine, value: Value) -> bool:
    if isinstance(value, Table):
        return not (value.content.selected or value.content.built)
    flow = flow_of(value)
    return len(flow.attributes) == len(m.schema.attributes) and not any(origin.chosen for origin in flow.own)


def _note_unfollowed(call: Call, own: list[Value]) -> None:
    """Unless its name says otherwise, unseen code may change what it is given, or train a model on it."""
    m, why = call.m, f"`{call.name}` on line {call.m.line} is unknown, and is given attributes"
    m.observed.note_unfollowed(why)
    if m.reads_project or cues.SHOWING_CALL.search(getattr(call.receiver, "path", call.name)):
        return
    change_arguments(call)
    if m.result_is_discarded or cues.MAY_TRAIN.search(call.name):
        given = union(flow_of(m.scalar(value)) for value in own)
        m.leave_open(why, None if name_marks(call) else given.attributes)


def _out_of_sight(call: Call, own: list[Value]) -> Value:
    """A project's unseen function: what it does with a whole table is its own choice."""
    if own or name_marks(call):
        _note_unfollowed(call, own)
    if all(_is_everything(call.m, value) for value in own):
        result = call.m.unknown_argument(f"the result of `{call.name}`")
        if own and not (call.m.reads_project and all(map(call.m.is_opaque, own))):
            why = left_open(f"`{call.name}` on line {call.m.line} is given everything, and is out of sight")
            call.m.arguments.doubt(result.content.argument, why)
            *offered, rest = result.columns
            made = Data(flow_of(rest.value).marked(why), name=rest.name)
            if call.m.schema.is_open:
                return result.having([*result.columns, Column(None, Data(NO_FLOW.marked(why)))])
            return result.having([*offered, rest._replace(value=made)])
        return result
    return passed_on(call, *call.inputs, mark=_doubt(call))


def method(call: Call) -> Value:
    m, receiver = call.m, call.receiver
    kept = call_back(call) | absorbed_by(receiver).flow
    is_thing = isinstance(receiver, Object) and receiver.kind == "thing"
    why = f"`{call.name}` on line {m.line} may keep what it is given"
    if isinstance(receiver, (Items, Entries)) and _CHANGES_CONTAINER.search(call.name):
        may_change(m, receiver, why, call.inputs)
    elif call.name == "__call__" and isinstance(receiver, Data):
        change_arguments(call)
    elif (is_thing or isinstance(receiver, Instance)) and (doubt := doubt_about(m, why, call.inputs)):
        absorb(m, receiver, doubt)
    return _with_flow(_result_of_method(call, is_thing), kept)


def _result_of_method(call: Call, is_thing: bool) -> Value:
    if call.name == "__call__" and call.m.is_opaque(call.receiver):
        mark = left_open(f"line {call.m.line} calls a function that the caller passes")
        return Data(NO_FLOW.marked(mark)) if not call.inputs else passed_on(call, *call.inputs, mark=mark)
    if is_thing or (call.m.is_opaque(call.receiver) and call.inputs):
        return _out_of_sight(call, [value for value in call.inputs if flow_of(value).own])
    if isinstance(call.receiver, Table) and call.inputs and flow_of(call.receiver).own:
        call.m.observed.note_unfollowed(
            f"`{call.name}` on line {call.m.line} is unknown, and is given attributes"
        )
    return passed_on(call, call.receiver, *call.inputs, mark=_doubt(call))
