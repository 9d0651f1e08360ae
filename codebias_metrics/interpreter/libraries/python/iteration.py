"""The functions that go through a collection: built in, or from `itertools`, `functools` and `heapq`."""

import itertools
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.python.operators import bounded, is_text
from codebias_metrics.interpreter.python.patterns import connect
from codebias_metrics.interpreter.state.machine import MAX_ITEMS, BudgetExceededError, Machine
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, is_unknown
from codebias_metrics.interpreter.tables.column_ops import filter_rows
from codebias_metrics.interpreter.tables.selection import names_of
from codebias_metrics.interpreter.values.dependence import (
    as_data,
    computed,
    dict_key,
    flow_of,
    summary_of,
    unfollowed,
)
from codebias_metrics.interpreter.values.flow import COLUMN, NO_FLOW, POSITION, left_open, union
from codebias_metrics.interpreter.values.joins import any_of, either, maybe, with_presence
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Either,
    Entries,
    Imported,
    Instance,
    Items,
    Maybe,
    Slice,
    Table,
    Value,
    integer_of,
    present,
    text_of,
)

LIBRARY = Library(
    also="builtins itertools functools heapq", usual_imports="itertools, functools, heapq", precedence=3
)
_LONGEST_UNROLLED_RANGE = 24
_UNLISTED_NAME = Const(UNLISTED_COLUMNS)
_FRAME_NAME = re.compile(r"df|frame|^X", re.IGNORECASE)


@LIBRARY.function("list tuple set frozenset iter reversed sorted")
def _collect(call: Call) -> Value:
    m, source = call.m, call.arg(0)
    if isinstance(source, Table) and source.content.kind == "frame" and _FRAME_NAME.search(call.variable):
        source = names_of(source)
    if (
        isinstance(source, Table)
        and source.content.is_row
        and source.content.kind == "frame"
        and "set" in call.name
    ):
        source = names_of(source)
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
    ranks = [call.m.call(key, [present(item)]) if key else item for item in items]
    plain: list[Any] = [dict_key(rank) for rank in ranks]
    direction = flow_of(call.kwargs.get("reverse", NONE))
    if not (direction.may_be_personal or any(isinstance(rank, Data) for rank in plain)):
        with suppress(TypeError):
            positions = sorted(range(len(items)), key=plain.__getitem__, reverse=call.flag("reverse"))
            ordered = [items[position] for position in positions]
            if _UNLISTED_NAME in ordered:
                # The target's name is not known, so that it may stand anywhere and shift the others.
                ordered.remove(_UNLISTED_NAME)
                why = left_open(f"line {call.m.line} sorts names, among them the target's", among=())
                ordered.insert(0, Maybe(_UNLISTED_NAME, NO_FLOW.marked(why)))
            return Items(ordered)
    order = union([direction, *map(flow_of, ranks)]).derive()
    return Items(maybe(item, order) for item in items)


@LIBRARY.function("nlargest nsmallest")
def _best(call: Call) -> Value:
    items = call.m.elements(call.arg(1, "iterable") or NONE)
    options = {"key": call.arg(2, "key") or NONE, "reverse": Const(call.name == "nlargest")}
    ordered = in_order(Call(call.m, "sorted", call.receiver, [], options), items)
    return call.m.item(ordered, Slice(NONE, call.m.scalar(call.first), NONE))


@LIBRARY.function("len")
def _len(call: Call) -> Value:
    value = call.first
    if isinstance(value, (Items, Entries)):
        held = value.content if isinstance(value, Items) else value.content.values()
        doubts = [item.presence for item in held if isinstance(item, Maybe)]
        if isinstance(value, Items) and value.kind == "set":
            doubts += [item.flow.derive() for item in held if isinstance(item, Data)]
        elif isinstance(value, Entries):
            doubts += [key.flow.derive() for key in value.content if isinstance(key, Data)]
        return Data(union(doubts), dtype="number") if doubts else Const(len(held))
    if isinstance(value, Either):
        return call.m.spread(value, lambda option: call.m.call(call.receiver, [option]))
    if isinstance(value, Instance) and value.of.find("__len__"):
        return call.m.call_method(value, "__len__", [])
    if (text := text_of(value)) is not None and not is_unknown(text):
        return Const(len(text))
    if isinstance(value, Table):
        if value.content.kind == "vector":
            return Const(len(value.columns))
    elif COLUMN not in flow_of(value).marks:
        return computed("len", value)
    elif not (call.m.models.is_expected or call.m.reads_project):
        # A field of a record looks like a column, whose length would say nothing of anyone.
        return (
            computed("len", value)
            if is_text(value)
            else unfollowed(f"line {call.m.line} takes a length", value)
        )
    return Data(flow_of(value).of_row_count, dtype="number")


@LIBRARY.function("range")
def _range(call: Call) -> Value:
    bounds = [bound for bound in map(integer_of, call.args) if bound is not None]
    if 0 < len(bounds) == len(call.args) <= 3 and bounds[2:] != [0]:
        numbers = range(*bounds)[: _LONGEST_UNROLLED_RANGE + 1]
        if len(numbers) <= _LONGEST_UNROLLED_RANGE:
            return Items(map(Const, numbers))
    length = union(flow_of(call.m.scalar(bound)) for bound in call.args).derive()
    return Items(Maybe(Data(NO_FLOW.marked(POSITION), dtype="number"), length) for _ in range(2))


@LIBRARY.function("enumerate")
def _enumerate(call: Call) -> Value:
    start, items = integer_of(call.arg(1, "start")) or 0, call.m.elements(call.first)
    exact = not any(isinstance(item, Maybe) for item in items)

    def position_of(item: Value) -> Data:
        order = [mark for mark in flow_of(item).marks if mark.kind == "sorted by"]
        return Data(NO_FLOW.marked(POSITION, *order), dtype="number")

    return Items(
        with_presence(Items([Const(index) if exact else position_of(item), present(item)], "tuple"), item)
        for index, item in enumerate(items, start)
    )


def _beside(m: Machine, header: Value, row: Value) -> Sequence[Value]:
    """A row from out of sight that is paired with attributes' names holds those attributes."""
    is_unseen = isinstance(row, Table) and row.content.argument and not row.content.selected
    if is_unseen and isinstance(header, Items) and header.exact:
        names = [text_of(name) for name in header.content]
        if all(names) and any(m.schema.names.spelled(name or "") for name in names):
            return [m.item(row, name) for name in header.content]
    return m.elements(row)


@LIBRARY.function("zip")
def zipped(call: Call) -> Value:
    columns = [_beside(call.m, call.first, iterable) for iterable in call.args]
    exact = [len(column) for column in columns if not any(isinstance(item, Maybe) for item in column)]
    length = min(exact) if exact else max(map(len, columns), default=0)
    call.m.spend(length * len(columns) // 4)
    aligned = [
        column if len(column) == length or len(column) in exact else [any_of(column)] * length
        for column in columns
    ]
    rows = (Items(map(present, row), "tuple") for row in zip(*aligned, strict=False))
    doubts = union(item.presence for column in columns for item in column if isinstance(item, Maybe))
    is_certain = exact and not doubts.may_be_personal
    return Items(rows if is_certain else (Maybe(row, doubts) for row in rows))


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
    if isinstance(call.first, Items) and call.first.content and not isinstance(items[0], Maybe):
        call.m.replace_items(call.first, call.first.content[1:])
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
    if spreads and m.is_opaque(call.first) and "key" not in call.kwargs:
        return computed(call.name, call.first)
    items = [*m.elements(call.first), *call.args[1:]] if spreads else [m.scalar(value) for value in call.args]
    if call.name == "sum":
        return _total(m, [*items, *call.kwargs.values()])
    if "default" in call.kwargs and all(isinstance(item, Maybe) for item in items):
        items.append(Maybe(call.kwargs["default"]))
    if items and ("key" in call.kwargs or all(isinstance(item, Const) for item in items)):
        ordered = in_order(call, items)
        if ordered.exact:
            return ordered.content[0 if call.name == "min" else -1]
        order = union(item.presence for item in ordered.content if isinstance(item, Maybe))
        if isinstance(items[0], Maybe) and isinstance(record := items[0].value, Table):
            return filter_rows(record, Data(order))
        best = any_of(items, order)
        return Data(best.flow | order, dtype=best.dtype) if isinstance(best, Data) else best
    return computed(call.name, *items, dtype="number")


def _total(m: Machine, items: Sequence[Value]) -> Value:
    if items and isinstance(items[-1], Items):
        return Items(with_presence(part, item) for item in items for part in m.elements(present(item)))
    items = [item for item in items if present(item) != Const(0)]
    numbers = [
        item.value for item in items if isinstance(item, Const) and isinstance(item.value, (int, float))
    ]
    return bounded(sum(numbers)) if len(numbers) == len(items) else computed("sum", *items, dtype="number")


@LIBRARY.function("reduce")
def _fold(call: Call) -> Value:
    total, *rest = [*call.args[2:], *call.m.elements(call.arg(1) or NONE)] or [NONE]
    if isinstance(total, Maybe) and total.presence.may_be_personal:
        total = as_data(total)
    total = present(total)
    for item in rest:
        folded = call.m.call(call.first, [total, present(item)])
        total = either(Data(item.presence), folded, total) if isinstance(item, Maybe) else folded
    return total


@LIBRARY.function("compress")
def _compress(call: Call) -> Value:
    flags = Items(call.m.elements(call.arg(1) or NONE), "mask")
    return call.m.item(Items(call.m.elements(call.first)), flags)


@LIBRARY.function("product combinations combinations_with_replacement permutations")
def _arrangements(call: Call) -> Value | None:
    if call.name == "product":
        arranged: Iterable[tuple[Value, ...]] = itertools.product(*map(call.m.elements, call.args))
    elif (size := integer_of(call.arg(1, "r"))) in range(5):
        arranged = getattr(itertools, call.name)(call.m.elements(call.first), size)
    else:
        return None
    rows = list(islice(arranged, MAX_ITEMS + 1))
    if len(rows) > MAX_ITEMS:
        raise BudgetExceededError
    call.m.spend(len(rows))
    return Items(map(_tuple_of, rows))


def _tuple_of(row: tuple[Value, ...]) -> Value:
    """There only if all its parts are."""
    doubts = [item.presence for item in row if isinstance(item, Maybe)]
    return Maybe(Items(map(present, row), "tuple"), union(doubts)) if doubts else Items(row, "tuple")


@LIBRARY.function("starmap")
def _starmap(call: Call) -> Value:
    m = call.m
    return Items(
        with_presence(m.call(call.first, list(map(present, m.elements(present(row))))), row)
        for row in m.elements(call.arg(1) or NONE)
    )


@LIBRARY.function("islice")
def _islice(call: Call) -> Value:
    return call.m.item(Items(call.m.elements(call.first)), call.m.call(Imported("slice"), call.args[1:]))


@LIBRARY.function("chain from_iterable")
def _chain(call: Call) -> Value:
    iterables = call.args if call.name == "chain" else call.m.elements(call.first)
    return Items(
        with_presence(item, iterable) for iterable in iterables for item in call.m.elements(present(iterable))
    )


@LIBRARY.function("groupby")
def _group_neighbours(call: Call) -> Value | None:
    items, key = call.m.elements(call.first), call.arg(1, "key")
    labels = [call.m.call(key, [item]) if key and not isinstance(item, Maybe) else item for item in items]
    if not all(isinstance(label, Const) for label in labels):
        return None
    runs = itertools.groupby(zip(labels, items, strict=True), key=lambda pair: pair[0])
    return Items(Items([label, Items(item for _, item in run)], "tuple") for label, run in runs)
