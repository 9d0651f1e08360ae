"""Python's built-in functions."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress

from codebias_metrics.extractors.recovery.repair import parse
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.python.assignment import set_attribute
from codebias_metrics.interpreter.python.comparisons import compare
from codebias_metrics.interpreter.python.effects import may_change, namespace_of
from codebias_metrics.interpreter.python.expressions import entries_in
from codebias_metrics.interpreter.python.functions import any_people
from codebias_metrics.interpreter.python.operators import bounded
from codebias_metrics.interpreter.python.patterns import connect
from codebias_metrics.interpreter.python.refusals import is_complaint
from codebias_metrics.interpreter.state.machine import MAX_ITEMS
from codebias_metrics.interpreter.values import dtypes
from codebias_metrics.interpreter.values.dependence import as_data, computed, dict_key, flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import CALLER, COLUMN, NO_FLOW, left_open, union
from codebias_metrics.interpreter.values.joins import either, with_presence
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    TRUE,
    Class,
    Const,
    Data,
    Entries,
    Imported,
    Instance,
    Items,
    Object,
    Scope,
    Slice,
    Table,
    Value,
    integer_of,
    present,
    text_of,
    wording_of,
)

LIBRARY = Library(also="builtins dict", precedence=3)
_SPELLING: dict[str, Callable[..., object]] = {"chr": chr, "ord": ord, "format": format, "repr": repr}
_PLAIN_TYPES = frozenset({"str", "int", "float", "bool", "list", "tuple", "set", "dict", "DataFrame"})


@LIBRARY.function("print")
def _print(call: Call) -> Value:
    m = call.m
    if not any(map(is_complaint, call.args)) and len(m.printed.content) < MAX_ITEMS:
        m.spend(len(m.printed.content) // 16)
        m.journal.write(m.printed, (*m.printed.content, *call.args))
    return NONE


@LIBRARY.function("input")
def _input(call: Call) -> Value:
    words = (text_of(call.first) or "").partition("(")[0].replace(":", " ").replace("?", " ").split()
    found = (call.m.schema.lookup(word, call.m.here, "is asked for") for word in words[:12])
    doubts = [] if call.m.schema.is_open else [left_open(f"line {call.m.line} asks for an unknown value")]
    return next(filter(None, found), Data(NO_FLOW.marked(CALLER, *doubts), dtype="text"))


@LIBRARY.function("int float str")
def _convert(call: Call) -> Value:
    value = call.m.scalar(call.first)
    if isinstance(value, Instance) and value.of.find(f"__{call.name}__"):
        return call.m.call_method(value, f"__{call.name}__", [])
    if isinstance(value, Const):
        with suppress(TypeError, ValueError):
            return bounded({"int": int, "float": float, "str": str}[call.name](value.value))
        return Data()
    if isinstance(value, Object) and value.kind == "dtype":
        return value
    data = as_data(value)
    dtype = dtypes.as_dtype(Const(call.name))
    return Data(data.flow, data.term, dtype, data.name, data.categories if dtype == "text" else (), data.test)


@LIBRARY.function("bool")
def _bool(call: Call) -> Value:
    return connect(call.m, "and", [call.first])


@LIBRARY.function("dict")
def _dict(call: Call) -> Value:
    m, source = call.m, call.arg(0)
    if isinstance(source, Table) and not call.kwargs:
        return source.copy()
    entries = entries_in(m, source) if isinstance(source, (Entries, Table)) else {}
    for pair in m.elements(source) if source and not isinstance(source, (Entries, Table)) else ():
        entries[dict_key(m.item(present(pair), Const(0)))] = with_presence(
            m.item(present(pair), Const(1)), pair
        )
    result = Entries(entries | dict(call.kwargs.items()))
    result.is_person = isinstance(source, Entries) and source.is_person
    return result


@LIBRARY.function("abs round pow divmod hash ord chr format repr")
def _compute(call: Call) -> Value:
    inputs = [call.m.scalar(value) for value in call.inputs]
    if isinstance(first := next(iter(inputs), NONE), Const) and isinstance(first.value, (int, float)):
        if call.name == "abs":
            return Const(abs(first.value))
        if call.name == "round" and len(inputs) == 1:
            return Const(round(first.value))
    if all(isinstance(value, Const) for value in inputs) and (folded := _fold(call.name, inputs)):
        return folded
    result = computed(call.name, *inputs)
    if call.name in ("round", "format", "repr"):
        # A value that is only tidied for show is still a copy.
        result.flow = union(map(flow_of, inputs))
    return result


def _fold(name: str, inputs: list[Value]) -> Value | None:
    """The functions with which code can spell a name."""
    constants = [value.value for value in inputs if isinstance(value, Const)]
    is_narrow = not any(re.search(r"\d{3}", str(spec)) for spec in constants[1:])
    if name in _SPELLING and is_narrow:
        with suppress(TypeError, ValueError, OverflowError):
            return bounded(_SPELLING[name](*constants))
    return None


@LIBRARY.function("bytes bytearray")
def _bytes(call: Call) -> Value | None:
    codes = [integer_of(code) for code in call.first.content] if isinstance(call.first, Items) else [None]
    valid = [code for code in codes if code is not None and 0 <= code < 256]
    return Const(bytes(valid)) if len(valid) == len(codes) else None


@LIBRARY.function("fromkeys")
def _from_keys(call: Call) -> Value:
    keys, value = call.m.elements(call.first), call.arg(1) or NONE
    return Entries({dict_key(present(key)): with_presence(value, key) for key in keys})


@LIBRARY.function("isinstance")
def _isinstance(call: Call) -> Value:
    wanted = call.arg(1) or NONE
    types = wanted.possible if isinstance(wanted, Items) else [wanted]
    return call.m.spread(call.first, lambda value: dtypes.answer(_is_instance(value, types)))


def _is_instance(value: Value, types: list[Value]) -> bool | None:
    if isinstance(value, Instance):
        return any(one is value.of or one in value.of.lineage for one in types)
    names = {one.name if isinstance(one, (Imported, Class)) else "" for one in types}
    if not names <= _PLAIN_TYPES:
        return None
    if isinstance(value, Const):
        return type(value.value).__name__ in names or (type(value.value) is bool and "int" in names)
    if isinstance(value, Entries):
        return "dict" in names
    if isinstance(value, Table) and value.content.is_row and value.content.kind == "vector":
        return False  # The Series that `apply` hands over.
    if isinstance(value, Items):
        return value.kind in names if value.kind in _PLAIN_TYPES else None
    if isinstance(value, Data) and value.dtype == "text" and value.flow.own:
        # Code that expects a category to be coded as a number still means to use it.
        return "str" in names if "str" in names or COLUMN in value.flow.marks else None
    if isinstance(value, Data) and value.dtype == "number" and value.flow.own:
        return {"int", "float"} <= names or (None if names & {"int", "float", "bool"} else False)
    return None


@LIBRARY.function("getattr")
def _getattr(call: Call) -> Value:
    m, owner = call.m, call.first

    def get(name: Value) -> Value:
        if text := text_of(name):
            return m.attribute(owner, text)
        if isinstance(owner, Items):
            may_change(m, owner, f"line {m.line} takes a method whose name is not known")
        if not isinstance(owner, Instance):
            return m.item(owner, name)
        if not (flow_of(name).own or wording_of(name)) and flow_of(owner).own:
            return unfollowed(f"line {m.line} reads a field whose name is not known", owner)
        members = [*owner.of.scope.bound(), *owner.scope.bound()]
        running = m.frame.function.name if m.frame.function else ""
        fitting = [
            one for one in members if wording_of(name).strip("_") in one and one not in ("__init__", running)
        ]
        result = call.arg(2) or REFUSED
        for one in fitting:
            result = either(as_data(m.compare("==", name, Const(one))), m.attribute(owner, one), result)
        return result

    return m.spread(call.arg(1) or NONE, get)


@LIBRARY.function("setattr")
def _setattr(call: Call) -> Value:
    m, value = call.m, call.arg(2) or NONE

    def set_field(name: Value) -> Value:
        if text := text_of(name):
            return m.spread(call.first, lambda owner: set_attribute(m, owner, text, value))
        if not m.is_opaque(value):
            m.leave_open(f"line {m.line} sets a field whose name is not known")
        return NONE

    return m.spread(call.arg(1) or NONE, set_field)


@LIBRARY.function("hasattr")
def _hasattr(call: Call) -> Value:
    if isinstance(call.first, Table) and not call.m.is_opaque(call.first):
        return TRUE if compare(call.m, "in", call.arg(1) or NONE, call.first) == TRUE else Data()
    return call.m.spread(call.first, lambda _: Data(dtype="bool"))


@LIBRARY.function("type callable id")
def _inspect(call: Call) -> Value:
    def inspect(value: Value) -> Value:
        return value.of if isinstance(value, Instance) and call.name == "type" else Data()

    return call.m.spread(call.first, inspect)


@LIBRARY.function("globals")
def _globals(call: Call) -> Value:
    return namespace_of(call.m, call.m.frame.scope.outermost)


@LIBRARY.function("vars locals")
def fields(call: Call) -> Value:
    owner = call.arg(0)
    if call.m.is_opaque(owner):
        owner = next(iter(any_people(call.m)), owner)
    scope = owner.scope if isinstance(owner, Instance) else None if owner else call.m.frame.scope
    if scope is None:
        return call.first
    # What `asdict` gives is a copy, and what is set in a function's `locals()` is lost.
    is_live = call.name in ("vars", "locals") and (owner or scope is call.m.globals)
    return namespace_of(call.m, scope) if is_live else Entries(dict(scope.bound().items()))


@LIBRARY.attribute("instance table", "__dict__")
def _instance_fields(call: Call) -> Value:
    return fields(Call(call.m, "vars", call.receiver, [call.receiver], {}))


@LIBRARY.function("slice")
def _slice(call: Call) -> Value:
    bounds = [NONE, *call.args] if len(call.args) == 1 else list(call.args)
    return Slice(*[*bounds, NONE, NONE, NONE][:3])


@LIBRARY.function("super")
def _super(call: Call) -> Value:
    frame = call.m.frame
    if not (frame.function and frame.function.owner and frame.function.parameters):
        return Data()
    instance = frame.scope.get(frame.function.parameters[0]) or NONE
    return Object("super", parts={"self": instance, "class": frame.function.owner})


@LIBRARY.function("eval exec")
def _evaluate_text(call: Call) -> Value:
    m, text = call.m, (text_of(call.first) or "").strip()
    m.spend(len(text))
    module = parse(text) if text else None
    if module is None:
        m.leave_open(f"line {m.line} runs text as code")
        return Data()
    for node in ast.walk(module):
        if hasattr(node, "lineno"):
            vars(node).update(lineno=m.line, end_lineno=m.line)
    outer = m.frame.scope
    if call.args[1:]:
        m.frame.scope = Scope(outer)
        for name, value in (pair for given in call.args[1:] for pair in entries_in(m, given).items()):
            m.frame.scope.variable(str(name)).content = present(value)
    match module.body:
        case [ast.Expr(value=formula)]:
            result = m.evaluate(formula)
        case statements:
            # Which variables the text sets depends on where it runs, and on the Python version.
            m.leave_open(f"line {m.line} runs text as code")
            m.execute(statements)
            result = NONE
    m.frame.scope = outer
    return result
