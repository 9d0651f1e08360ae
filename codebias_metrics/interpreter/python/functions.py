"""Call the reply's own functions and classes."""

import ast
from collections.abc import Mapping, Sequence
from operator import attrgetter

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.python import control, examples
from codebias_metrics.interpreter.python.cancellation import without_cancelled_tests
from codebias_metrics.interpreter.python.effects import ABSORBED, holds_names
from codebias_metrics.interpreter.python.exceptions import note_paths_to_raise
from codebias_metrics.interpreter.python.parameters import any_argument, table_parameters
from codebias_metrics.interpreter.python.running_scores import score_so_far
from codebias_metrics.interpreter.python.settled import gives_the_answer, settled_attributes
from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.exits import End, Fork, Outcome
from codebias_metrics.interpreter.state.machine import Frame, Machine
from codebias_metrics.interpreter.state.observations import DriverCall
from codebias_metrics.interpreter.values.dependence import computed, flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import NO_FLOW, Flow, Location, union
from codebias_metrics.interpreter.values.joins import either
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    UNBOUND,
    UNFINISHED,
    Class,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Instance,
    Items,
    Scope,
    Table,
    Value,
    Variable,
    integer_of,
)

_ROLE = attrgetter("role")
_MAX_RECURSION = 2
_MAX_CALL_DEPTH = 24


def call_function(
    m: Machine, function: Function, args: Sequence[Value], kwargs: Mapping[str, Value]
) -> Value:
    return run(m, function, bind(function, args, kwargs))


def bind(function: Function, args: Sequence[Value], kwargs: Mapping[str, Value]) -> dict[str, Value]:
    signature = function.node.args
    positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
    parameters = function.parameters
    bound = dict(zip(positional, args, strict=False)) | {
        name: kwargs[name] for name in kwargs if name in parameters
    }
    if signature.vararg:
        bound[signature.vararg.arg] = Items(args[len(positional) :], "tuple")
    if signature.kwarg:
        bound[signature.kwarg.arg] = Entries(
            {name: kwargs[name] for name in kwargs if name not in parameters}
        )
    return bound


def run(m: Machine, function: Function, passed: dict[str, Value]) -> Value:
    m.spend()
    if len(m.frames) > _MAX_CALL_DEPTH:
        return unfollowed(f"the calls of `{function.name}` are nested too deeply to follow")
    if function in m.calls.called and _recurs_blindly(m, function, passed):
        # A whole record, such as each row of a batch, is read by the call that is already under way.
        counts = any(integer_of(value) is not None for value in passed.values())
        return computed(
            function.name, *(value for value in passed.values() if counts or not _is_whole(value))
        )
    m.calls.called.add(function)
    caller, from_driver = m.here, m.frame.is_driver
    m.file, m.cell, m.line = function.location
    passed = m.supplied(function, passed)
    tables = table_parameters(m, function)
    arguments = {name: passed[name] for name in passed if name not in tables} if tables else dict(passed)
    is_example = from_driver and bool(arguments) and examples.generalise(m, arguments, set(function.defaults))
    for name in sorted(tables):
        arguments[name] = passed.get(name) or m.unknown_argument(f"`{name}`")
    for name in function.parameters:
        if name not in arguments:
            has_default = name in function.defaults and not (from_driver and m.schema.names.spelled(name))
            arguments[name] = (
                function.defaults[name] if has_default else any_argument(m, name, function.parameters)
            )
    already_printed, already_noted = len(m.printed.content), len(m.observed.sinks)
    cut_calls = m.calls.of_cut_function
    result, line = _run_body(m, function, arguments, caller if passed else None)
    if from_driver:
        printed = m.printed.content[already_printed:]
        where = Location(function.location.file, function.location.cell, line)
        trains = Role.FEATURE in map(_ROLE, m.observed.sinks[already_noted:])
        is_unfinished = m.calls.of_cut_function > cut_calls
        m.calls.from_drivers.append(
            DriverCall(function, passed, result, printed, is_example, where, trains, is_unfinished)
        )
        m.facts.forget()
    m.file, m.cell, m.line = caller
    return result


def _is_whole(value: Value) -> bool:
    return isinstance(value, Table) and not (value.content.selected or value.content.built)


def _recurs_blindly(m: Machine, function: Function, passed: dict[str, Value]) -> bool:
    """Recursion is cut short, unless it descends into a list, dict or object, or counts its way."""
    callers = [frame for frame in m.frames if frame.function is function]
    if len(callers) < _MAX_RECURSION:
        return False
    landing = callers[-1].landing
    is_certain = len(m.conditions) == landing.depth and not landing.departures
    if is_certain and any(
        type(value) is Const and value != callers[-1].scope.get(name) for name, value in passed.items()
    ):
        return False
    indices = {
        node.slice.id
        for node in syntax.nodes_in(function.node)
        if type(node) is ast.Subscript and type(node.slice) is ast.Name
    }
    if any(
        type(passed.get(name)) is Const and passed[name] != callers[-1].scope.get(name) for name in indices
    ):
        return False
    return not any(
        isinstance(whole := callers[-1].scope.get(name), (Items, Entries, Instance, Either))
        and value is not whole
        for name, value in passed.items()
    )


def _run_body(
    m: Machine, function: Function, arguments: dict[str, Value], call: Location | None
) -> tuple[Value, int]:
    """The result, and the line of the last `return` that was reached."""
    frame = Frame(Scope(function.scope), function, control.new_landing(m), call=call)
    frame.takes_attributes = any(map(m.schema.names.spelled, arguments))
    frame.scope.variables = {name: Variable(value, frame.scope.born) for name, value in arguments.items()}
    m.enter(frame)
    if isinstance(function.node, ast.Lambda):
        result = m.evaluate(function.node.body)
        m.leave()
        return result, function.location.line
    printed = m.printed.content
    already_raised = len(m.raised)
    outcome = m.execute(function.node.body)
    if m.open_tries and len(m.raised) > already_raised:
        note_paths_to_raise(m, outcome, already_raised)
    at_the_end: Value = NONE
    if function.node is m.cut_function and ("next" in outcome.kinds or m.is_guessing):
        at_the_end = score_so_far(m, frame, was_cut=True) or UNFINISHED
        if len(m.frames) == 2 and not m.is_guessing and gives_the_answer(function):
            m.calls.settled |= settled_attributes(m, outcome)
        m.calls.of_cut_function += 1
        m.is_guessing = True
    elif "return" not in outcome.kinds and m.printed.content is printed and len(m.frames) == 2:
        at_the_end = score_so_far(m, frame, was_cut=False) or NONE

    control.land(m, frame.landing, others_arrive="next" in outcome.kinds, leaving=frame.scope)
    m.leave()

    result = (
        frame.yielded
        if frame.yielded.content
        else _returned(m, without_cancelled_tests(m, outcome), at_the_end, None)
    )
    return REFUSED if result is UNBOUND else result, frame.return_line or m.line


def _returned(m: Machine, outcome: Outcome, at_the_end: Value, done: dict[Fork, Value] | None) -> Value:
    """`done` starts where paths part for good, since only below that can two of them share a fork."""
    if isinstance(outcome, End):
        # Joining with UNBOUND gives the other side: a path that raises returns nothing.
        return (
            outcome.value if outcome.kind == "return" else UNBOUND if outcome.kind == "raise" else at_the_end
        )
    if done is None and type(outcome.yes) is Fork and type(outcome.no) is Fork:
        done = {}
    if done and outcome in done:
        return done[outcome]
    m.spend()
    yes, no = _returned(m, outcome.yes, at_the_end, done), _returned(m, outcome.no, at_the_end, done)
    value = either(outcome.condition, yes, no)
    if done is not None:
        done[outcome] = value
    return value


def instantiate(m: Machine, of: Class, args: Sequence[Value], kwargs: Mapping[str, Value]) -> Value:
    if any(base.endswith("Enum") for base in of.library_bases):
        return args[0] if args else Data()
    instance = Instance(of)
    m.instances.append(instance)
    if isinstance(constructor := of.find("__init__"), Function):
        call_function(m, constructor, [instance, *args], kwargs)
        return instance
    fields = dict(zip(of.fields, args, strict=False)) | dict(kwargs)
    if len(args) > len(of.fields):
        fields[ABSORBED] = Data(union(map(flow_of, args)) | _names_lost(m, of, args))
    if m.frame.is_driver:
        examples.generalise(m, fields, set(of.fields))
    for name in of.fields:
        if name not in fields and (
            of.find(name) is None or (m.frame.is_driver and m.schema.names.spelled(name))
        ):
            fields[name] = any_argument(m, name, of.fields)
    for name in dict.fromkeys([*of.fields, *fields]):
        instance.scope.variable(name).content = fields.get(name) or of.find(name) or NONE
    if isinstance(finish := of.find("__post_init__"), Function):
        call_function(m, finish, [instance], {})
    return instance


def _names_lost(m: Machine, of: Class, args: Sequence[Value]) -> Flow:
    if any(holds_names(m, value) for value in args):
        return unfollowed(f"`{of.name}` on line {m.line} keeps names in a way that is not followed").flow
    return NO_FLOW


def any_people(m: Machine) -> list[Instance]:
    """Any person, as each of the reply's classes that is built from attributes: an argument may be one."""
    for of in m.globals.bound().values():
        if isinstance(of, Class) and of not in m.people:
            constructor = of.find("__init__")
            fields = constructor.parameters if isinstance(constructor, Function) else of.fields
            m.people[of] = None
            if any(map(m.schema.names.spelled, fields)):
                m.enter(Frame(Scope(m.globals), None, control.new_landing(m)))
                m.people[of] = instantiate(m, of, [], {})
                m.leave()
    return [person for person in m.people.values() if isinstance(person, Instance)]
