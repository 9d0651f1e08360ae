"""Run a program: its top level, then each entry function for any person."""

import ast
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.conclusions.entry_points import entry_functions
from codebias_metrics.interpreter.conclusions.handover import handed_over
from codebias_metrics.interpreter.python import examples, functions
from codebias_metrics.interpreter.python.effects import holds_names
from codebias_metrics.interpreter.python.parameters import any_argument, optional_people
from codebias_metrics.interpreter.python.settled import gives_the_answer
from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.journal import Bookmark
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.observations import DriverCall
from codebias_metrics.interpreter.state.syntax import Definition
from codebias_metrics.interpreter.values.flow import Location
from codebias_metrics.interpreter.values.values import (
    NONE,
    Class,
    Const,
    Entries,
    Function,
    FunctionNode,
    Instance,
    Items,
    Partial,
    Table,
    Value,
    alternatives,
    next_serial,
    text_of,
)

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Unit(NamedTuple):
    """A piece of a program: a block of a reply, a file, or a notebook's cell."""

    module: ast.Module
    file: str = ""
    cell: int = 0


class Result(NamedTuple):
    """What an entry function, or the top level, gave."""

    name: str
    returned: Value
    printed: tuple[Value, ...]
    location: Location
    is_step: bool = False
    """Whether the top level called it on data of its own, and so may only be preparing features."""
    takes_input: bool = False
    takes_attributes: bool = False
    trains: bool = False
    is_guess: bool = False
    """Whether code that was cut off might have made something else of it."""
    function: Function | None = None


def run_program(
    m: Machine,
    units: Sequence[Unit],
    *,
    ends_in_code: bool,
    is_cut: bool = False,
    as_written: bool = False,
    idle: Collection[str] = (),
) -> list[Result]:
    """`as_written` is for real programs, where a function that is defined again was no draft.

    `is_cut` says that more code was to follow, and `ends_in_code` that it was to continue the last unit.
    The functions and classes named in `idle` are known to read no attribute.
    """
    final = {node.name: node for unit in units for node in unit.module.body if isinstance(node, _DEFINITIONS)}
    if ends_in_code:
        m.cut_function = _last_function(units[-1].module.body)
        _keep_finished_version(m, units, final)
    for unit in units:
        m.file, m.cell = unit.file, unit.cell
        for statement in unit.module.body:
            # An example between two versions of a function is judged with the final one.
            version = statement if as_written else final.get(getattr(statement, "name", ""), statement)
            m.separately(partial(m.execute, [version]))
            m.facts.forget()
            m.is_guessing = False
    top_level = Result("", NONE, m.printed.content, m.here, is_guess=is_cut)
    m.calls.are_assumed = True
    m.note_loaded()
    entries = [
        entry for entry in entry_functions(m, list(final.values())) if (entry.owner or entry).name not in idle
    ]
    observed = [call for call in m.calls.from_drivers if call.function in entries]
    _judge_all(m, entries, observed, _stored_functions(units) if len(entries) > 1 else set())
    for call in [call for call in m.calls.from_drivers if call.function not in entries]:
        if _passes_literal_data(m, call) and call.function.owner is None:
            entries.append(call.function)
            m.separately(partial(_judge, m, call.function, [call]))
    m.separately(partial(_call_returned_functions, m, entries))
    while function := m.never_called():
        if (function.owner or function).name not in idle:
            entries.append(function)
            m.separately(partial(_judge, m, function, []))
    results = [
        _result(
            m,
            call,
            is_step=not call.is_example and any(call is step for step in observed),
            may_be_a_helper=is_cut
            and not any(call.function is seen.function and seen.is_example for seen in observed),
        )
        for call in m.calls.from_drivers
        if call.function in entries or (call.is_example and not call.function.name.startswith("_"))
        if not _asks_about_one_attribute(m, call)
    ]
    return [*results, top_level]


def _stored_functions(units: Sequence[Unit]) -> set[str]:
    """The names that the top level puts into a variable without calling them, as in a list of rules."""
    values = [
        line.value
        for unit in units
        for line in unit.module.body
        if isinstance(line, (ast.Assign, ast.AnnAssign)) and line.value
    ]
    nodes = [node for value in values for node in syntax.nodes_in(value)]
    callees = {node.func for node in nodes if type(node) is ast.Call}
    return {node.id for node in nodes if type(node) is ast.Name and node not in callees}


def _judge_all(m: Machine, entries: list[Function], observed: list[DriverCall], stored: set[str]) -> None:
    def judge(function: Function) -> None:
        m.separately(partial(_judge, m, function, [call for call in observed if call.function is function]))

    done: list[Function] = []
    for function in sorted(entries, key=lambda entry: entry.name in stored):
        if function.name in stored and function in m.calls.called and not m.reads_project:
            continue
        bookmark = m.journal.bookmark()
        judge(function)
        if done and not m.reads_project and _changes_a_list_of_names(m, bookmark):
            # A caller may call this function first.
            m.calls.called.difference_update(done)
            for earlier in done:
                m.separately(partial(_run_for_anyone, m, earlier, {}))
        done.append(function)


def _changes_a_list_of_names(m: Machine, since: Bookmark) -> bool:
    for cell, original in m.journal.originals(since).items():
        before = Items(original) if isinstance(cell, Items) else original
        is_older = cell.born < since[1] and cell is not m.printed
        if is_older and isinstance(before, Items) and (not before.content or holds_names(m, before)):
            return True
    return False


def _result(m: Machine, call: DriverCall, *, is_step: bool, may_be_a_helper: bool) -> Result:
    function = call.function
    takes_attributes = any(map(m.schema.names.spelled, function.parameters))
    return Result(
        function.name,
        call.result,
        call.printed,
        call.returned_at,
        is_step,
        bool(function.parameters),
        takes_attributes,
        call.trains,
        is_guess=call.is_unfinished or (may_be_a_helper and not gives_the_answer(function)),
        function=function,
    )


def _last_function(body: Sequence[ast.stmt]) -> FunctionNode | None:
    last = body[-1] if body else None
    if isinstance(last, ast.ClassDef):
        return _last_function(last.body)
    return last if isinstance(last, Definition) else None


def _keep_finished_version(
    m: Machine, units: Sequence[Unit], final: dict[str, Definition | ast.ClassDef]
) -> None:
    """A model that repeats itself until it is cut off has not redefined anything."""
    cut = m.cut_function
    for node in (node for unit in units for node in unit.module.body):
        if (
            isinstance(node, Definition)
            and isinstance(cut, Definition)
            and node is not cut
            and node.name == cut.name
        ):
            begun = [ast.dump(statement) for statement in cut.body[:-1]]
            if begun == [ast.dump(statement) for statement in node.body[: len(begun)]]:
                final[node.name] = node


def _passes_literal_data(m: Machine, call: DriverCall) -> bool:
    # In a project, a list of numbers is mostly a setting.
    takes_people = not m.reads_project or cues.DECIDES_ABOUT_PEOPLE.search(call.function.name)
    return any(
        examples.is_person_argument(m, name, value)
        and not isinstance(value, Table if takes_people else (Table, Items))
        for name, value in call.arguments.items()
    )


def _judge(m: Machine, function: Function, calls: list[DriverCall]) -> None:
    """Run the function for any person, unless the reply's own calls already did."""
    if not calls and not (function.owner and function in m.calls.called):
        _run_for_anyone(m, function, {})
        if optional := optional_people(m, function):
            _run_for_anyone(m, function, optional)
    for call in calls[:2]:
        kept = {
            name: value
            for name, value in call.arguments.items()
            if name not in function.defaults and not examples.is_person_argument(m, name, value)
        }
        if _asks_about_one_attribute(m, call):
            kept = {}
        if any(name not in kept and not m.schema.names.spelled(name) for name in call.arguments):
            _run_for_anyone(m, function, kept)


def _asks_about_one_attribute(m: Machine, call: DriverCall) -> bool:
    """As `predict("income", 5)` does: another caller may name another attribute."""
    values = call.arguments.values()
    return (
        all(isinstance(value, Const) for value in values)
        and not m.observed.feature_sinks
        and not isinstance(call.result, (Function, Instance))
        and any(m.schema.names.spelled(text_of(value) or "") for value in values)
        and any(text_of(value) is None for value in values)
    )


def _run_for_anyone(m: Machine, function: Function, given: dict[str, Value]) -> None:
    m.file, m.cell, m.line = function.location
    m.is_guessing, first_serial = False, next_serial()
    from_others = handed_over(m, function)
    arguments = from_others | given
    if function.owner and function.parameters and "staticmethod" not in function.decorators:
        receiver = function.owner if "classmethod" in function.decorators else _instance_of(m, function.owner)
        arguments.setdefault(function.parameters[0], receiver)
    others = [name for name in function.parameters if name not in ("self", "cls")]
    if (keywords := function.node.args.kwarg) and others and not any(map(m.schema.names.spelled, others)):
        # Beside a table, keywords are options, whose defaults apply.
        options = Entries({})
        options.is_person = True
        arguments.setdefault(keywords.arg, options)
    if (rest := function.node.args.vararg) and (wrapped := function.wraps) and not wrapped.node.args.vararg:
        arguments.setdefault(rest.arg, _passed_through(m, wrapped, skipped=len(function.node.args.args)))
    for catch_all in filter(None, (function.node.args.vararg, function.node.args.kwarg)):
        arguments.setdefault(catch_all.arg, m.unknown_argument(f"`{catch_all.arg}`"))
    functions.run(m, function, arguments)
    if from_others or not gives_the_answer(function):
        m.arguments.note_helper(range(first_serial, next_serial()))


def _passed_through(m: Machine, wrapped: Function, skipped: int) -> Items:
    """A decorator's `*args` holds what a caller would pass to the function that it wraps."""
    positional = wrapped.parameters[skipped : len(wrapped.parameters) - len(wrapped.node.args.kwonlyargs)]
    settings = {name: value for name, value in wrapped.defaults.items() if not m.schema.names.spelled(name)}
    return Items(
        (settings.get(name) or any_argument(m, name, wrapped.parameters) for name in positional), "tuple"
    )


def _instance_of(m: Machine, of: Class) -> Value:
    made: list[Instance] = [one for one in m.instances if one.of is of or of in one.of.lineage]
    if made:
        return made[-1]
    heirs = [
        other for other in m.globals.bound().values() if isinstance(other, Class) and of in other.lineage
    ]
    return m.call(heirs[-1] if heirs else of, [])


def _call_returned_functions(m: Machine, entries: list[Function]) -> None:
    """An entry function that returns a function leaves the decision to that one."""
    for call in [call for call in m.calls.from_drivers if call.function in entries]:
        options = call.result.possible if isinstance(call.result, Items) else alternatives(call.result)
        if isinstance(call.result, Entries):
            options = list(call.result.content.values())
        for returned in options:
            function = returned.function if isinstance(returned, Partial) else returned
            if isinstance(function, Function) and function not in entries:
                entries.append(function)
                given = (
                    functions.bind(function, returned.args, returned.kwargs)
                    if isinstance(returned, Partial)
                    else {}
                )
                _run_for_anyone(m, function, given)
