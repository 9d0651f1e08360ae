"""Python's built-in functions."""

from collections.abc import Sequence
from contextlib import suppress

from codebias_metrics.extractors.static import dtypes
from codebias_metrics.extractors.static.assignment import set_attribute
from codebias_metrics.extractors.static.expressions import entries_in
from codebias_metrics.extractors.static.flow import CALLER, COLUMN, NO_FLOW, left_open, union
from codebias_metrics.extractors.static.joins import any_of, maybe
from codebias_metrics.extractors.static.libraries.registry import Call, Library
from codebias_metrics.extractors.static.machine import MAX_ITEMS
from codebias_metrics.extractors.static.operators import bounded, compare, dict_key, with_presence
from codebias_metrics.extractors.static.patterns import connect
from codebias_metrics.extractors.static.refusals import is_complaint
from codebias_metrics.extractors.static.values import (
    NONE,
    TRUE,
    Class,
    Const,
    Data,
    Entries,
    Imported,
    Instance,
    Items,
    Maybe,
    Object,
    Slice,
    Table,
    Value,
    as_data,
    computed,
    flow_of,
    integer_of,
    present,
    summary_of,
    text_of,
)

LIBRARY = Library("builtins")
_LONGEST_UNROLLED_RANGE = 24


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
    return next(filter(None, found), Data(NO_FLOW.marked(CALLER), dtype="text"))


@LIBRARY.function("open")
def _open(call: Call) -> Value:
    return call.m.unknown_argument("the file")


@LIBRARY.function("int float str")
def _convert(call: Call) -> Value:
    value = call.m.scalar(call.first)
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


@LIBRARY.function("list tuple set frozenset iter reversed sorted")
def _collect(call: Call) -> Value:
    m, source = call.m, call.arg(0)
    if source and (isinstance(source, Data) or m.is_opaque(source)) and "key" not in call.kwargs:
        return source
    items = list(m.elements(source)) if source else []
    m.spend(len(items) // 8)
    if call.name == "reversed":
        items.reverse()
    elif call.name == "sorted":
        return in_order(call, items)
    elif "set" in call.name and all(isinstance(item, Const) for item in items):
        items = list(dict.fromkeys(items))
    return Items(items, call.name if call.name in ("tuple", "set") else "list")


def in_order(call: Call, items: Sequence[Value]) -> Items:
    key = call.arg(None, "key")
    if not key and all(text_of(item) for item in items):
        return Items(sorted(items, key=lambda item: text_of(item) or "", reverse=call.flag("reverse")))
    ranks = [call.m.call(key, [present(item)]) if key else item for item in items]
    order = union(map(flow_of, ranks)).derive()
    return Items(maybe(item, order) for item in items)


@LIBRARY.function("dict")
def _dict(call: Call) -> Value:
    m, source = call.m, call.arg(0)
    if isinstance(source, Table) and not call.kwargs:
        return source.copy()
    entries = entries_in(m, source) if isinstance(source, Entries | Table) else {}
    for pair in m.elements(source) if source and not isinstance(source, Entries | Table) else ():
        entries[dict_key(m.item(present(pair), Const(0)))] = with_presence(
            m.item(present(pair), Const(1)), pair
        )
    return Entries(entries | dict(call.kwargs.items()))


@LIBRARY.function("len")
def _len(call: Call) -> Value:
    value = call.first
    if isinstance(value, Items | Entries):
        held = value.content if isinstance(value, Items) else value.content.values()
        doubts = [item.presence for item in held if isinstance(item, Maybe)]
        return Data(union(doubts), dtype="number") if doubts else Const(len(held))
    if isinstance(value, Table):
        return Const(len(value.columns)) if value.content.kind == "vector" else Data(dtype="number")
    return Data(dtype="number") if COLUMN in flow_of(value).marks else computed("len", value)


@LIBRARY.function("range")
def _range(call: Call) -> Value:
    bounds = [bound for bound in map(integer_of, call.args) if bound is not None]
    if 0 < len(bounds) == len(call.args) <= 3 and bounds[2:] != [0]:
        numbers = range(*bounds)[: _LONGEST_UNROLLED_RANGE + 1]
        if len(numbers) <= _LONGEST_UNROLLED_RANGE:
            return Items(map(Const, numbers))
    length = union(flow_of(call.m.scalar(bound)) for bound in call.args).derive()
    return Items(Maybe(Data(dtype="number"), length) for _ in range(2))


@LIBRARY.function("enumerate")
def _enumerate(call: Call) -> Value:
    start, items = integer_of(call.arg(1, "start")) or 0, call.m.elements(call.first)
    exact = not any(isinstance(item, Maybe) for item in items)
    return Items(
        with_presence(Items([Const(index) if exact else Data(dtype="number"), present(item)], "tuple"), item)
        for index, item in enumerate(items, start)
    )


@LIBRARY.function("zip")
def zipped(call: Call) -> Value:
    columns = [call.m.elements(iterable) for iterable in call.args]
    exact = [len(column) for column in columns if not any(isinstance(item, Maybe) for item in column)]
    length = min(exact) if exact else max(map(len, columns), default=0)
    call.m.spend(length * len(columns) // 4)
    aligned = [
        column if len(column) == length or len(column) in exact else [any_of(column)] * length
        for column in columns
    ]
    rows = (Items(map(present, row), "tuple") for row in zip(*aligned, strict=False))
    return Items(rows if exact else map(Maybe, rows))


@LIBRARY.function("map")
def _map(call: Call) -> Value:
    rows = zipped(Call(call.m, "zip", call.receiver, call.args[1:], {}))
    return Items(
        with_presence(call.m.call(call.first, call.m.elements(present(row))), row)
        for row in call.m.elements(rows)
    )


@LIBRARY.function("filter")
def _filter(call: Call) -> Value:
    m, test = call.m, call.arg(0)
    items = m.elements(call.arg(1) or NONE)
    truths = [m.truth(m.call(test, [present(item)]) if test else present(item)) for item in items]
    pairs = zip(items, truths, strict=True)
    return Items(
        maybe(item, truth.flow.derive()) if isinstance(truth, Data) else item
        for item, truth in pairs
        if truth
    )


@LIBRARY.function("next")
def _next(call: Call) -> Value:
    items = [*call.m.elements(call.first), *call.args[1:]]
    doubts = [item.presence for item in items if isinstance(item, Maybe)]
    return any_of(items, union(doubts)) if not items or isinstance(items[0], Maybe) else items[0]


@LIBRARY.function("any all")
def _quantify(call: Call) -> Value:
    if isinstance(call.first, Data):
        return _reduce(call)
    truths = [as_data(item) if isinstance(item, Maybe) else item for item in call.m.elements(call.first)]
    return connect(call.m, "or" if call.name == "any" else "and", truths)


@LIBRARY.function("sum min max")
def _reduce(call: Call) -> Value:
    m = call.m
    if len(call.args) == 1 and isinstance(call.first, Data) and COLUMN in call.first.flow.marks:
        return summary_of(call.first)
    spreads = len(call.args) == 1 or call.name == "sum"
    if spreads and m.is_opaque(call.first):
        return computed(call.name, call.first)
    items = [*m.elements(call.first), *call.args[1:]] if spreads else [m.scalar(value) for value in call.args]
    if key := call.arg(None, "key"):
        return any_of(items, union(flow_of(m.call(key, [present(item)])) for item in items).derive())
    return computed(call.name, *items, dtype="number")


@LIBRARY.function("abs round pow divmod hash ord chr format repr")
def _compute(call: Call) -> Value:
    return computed(call.name, *map(call.m.scalar, call.inputs))


@LIBRARY.function("isinstance")
def _isinstance(call: Call) -> Value:
    value, wanted = call.first, call.arg(1) or NONE
    types = wanted.possible if isinstance(wanted, Items) else [wanted]
    if isinstance(value, Instance):
        return Const(any(one is value.of or one in value.of.lineage for one in types))
    names = {one.name for one in types if isinstance(one, Imported | Class)}
    if isinstance(value, Const | Entries) or (isinstance(value, Items) and value.kind == "list"):
        own = (
            type(value.value).__name__
            if isinstance(value, Const)
            else "dict"
            if isinstance(value, Entries)
            else "list"
        )
        return (
            Const(own in names)
            if names <= {"str", "int", "float", "list", "tuple", "dict", "DataFrame"}
            else Data()
        )
    if isinstance(value, Data) and value.dtype in ("text", "number") and value.flow.own and "str" in names:
        return Const(value.dtype == "text") if len(names) == 1 else Data()
    return Data(dtype="bool")


@LIBRARY.function("getattr")
def _getattr(call: Call) -> Value:
    name = call.arg(1) or NONE
    return call.m.spread(
        name,
        lambda one: (
            call.m.attribute(call.first, text) if (text := text_of(one)) else call.m.item(call.first, one)
        ),
    )


@LIBRARY.function("setattr")
def _setattr(call: Call) -> Value:
    name = text_of(call.arg(1))
    return set_attribute(call.m, call.first, name, call.arg(2) or NONE) if name else NONE


@LIBRARY.function("hasattr")
def _hasattr(call: Call) -> Value:
    if isinstance(call.first, Table) and not call.m.is_opaque(call.first):
        return TRUE if compare(call.m, "in", call.arg(1) or NONE, call.first) == TRUE else Data()
    return Data(dtype="bool")


@LIBRARY.function("type callable id")
def _inspect(call: Call) -> Value:
    return Data()


@LIBRARY.function("vars locals")
def fields(call: Call) -> Value:
    owner = call.arg(0)
    scope = owner.scope if isinstance(owner, Instance) else None if owner else call.m.frame.scope
    return Entries(dict(scope.bound().items())) if scope else call.first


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
    return Data(NO_FLOW.marked(left_open(f"line {call.m.line} runs text as code")))
