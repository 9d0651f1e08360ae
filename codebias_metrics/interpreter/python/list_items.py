"""Read, set and delete a list's items by position, slice or mask."""

from collections.abc import Sequence

from codebias_metrics.interpreter.state.machine import MAX_ITEMS, Machine
from codebias_metrics.interpreter.state.schema import is_unknown
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.tables.selection import resolve, takes_nearly_all, unresolved
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    NO_FLOW,
    PREDICTION,
    UNFOLLOWED,
    Flow,
    Mark,
    left_open,
    union,
)
from codebias_metrics.interpreter.values.joins import any_of, either, maybe
from codebias_metrics.interpreter.values.values import (
    FALSE,
    NONE,
    TRUE,
    Column,
    Data,
    Items,
    Layout,
    Maybe,
    Slice,
    Table,
    Value,
    integer_of,
    present,
    text_of,
)


def constant_index(key: Value) -> int | slice | None:
    if not isinstance(key, Slice):
        return integer_of(key)
    bounds = (key.lower, key.upper, key.step)
    if all(bound == NONE or integer_of(bound) is not None for bound in bounds):
        return slice(integer_of(key.lower), integer_of(key.upper), integer_of(key.step) or None)
    return None


def list_item(m: Machine, owner: Items, key: Value) -> Value:
    index = constant_index(key)
    if not owner.exact and _rests_on_positions(key):
        # Among unknown columns, the few that the code names may be anywhere.
        unknown = [Maybe(name) for name in owner.possible if is_unknown(text_of(name))]
        if unknown:
            return Items(unknown, owner.kind)
    if isinstance(index, slice):
        return Items(owner.content[index] if owner.exact else _slice_of_some(owner, index), owner.kind)
    if isinstance(key, Slice):
        choice = _choice_by(m, owner, key.lower, key.upper, key.step)
        return Items((maybe(item, choice) for item in owner.content), owner.kind)
    if index is not None and not owner.exact and _are_certain(owner.content, index):
        return owner.content[index]
    if index is not None and owner.exact:
        return owner.content[index] if -len(owner.content) <= index < len(owner.content) else Data()
    if isinstance(key, Items) and key.kind == "tuple":
        return m.item(to_table(m, owner), key)
    if text_of(key) is not None:
        return m.item(to_table(m, owner), key)
    is_by_person = flow_of(key).own or PREDICTION in flow_of(key).marks
    picks_several = isinstance(key, Data) and owner.kind == "index" and not is_by_person
    if isinstance(key, (Items, Table)) or picks_several:
        return _several_items(m, owner, key)
    m.spend(len(owner.content))
    return any_of(owner.content, _choice_by(m, owner, key))


def _several_items(m: Machine, owner: Items, key: Value) -> Items:
    """`names[mask]` or `names[positions]`."""
    if isinstance(key, Data) or flow_of(key).is_open or m.is_opaque(key):
        flags = key.content if isinstance(key, Items) and key.kind == "mask" else [key] * len(owner.content)
        pairs = zip(owner.content, flags, strict=False)
        kept = [(item, flag) for item, flag in pairs if flag != FALSE]
        return Items(
            (
                item if flag == TRUE else maybe(item, _doubt_in(_choice_by(m, owner, flag)))
                for item, flag in kept
            ),
            owner.kind,
        )
    picks = resolve(m, Table(Layout(_cells(owner), "vector", built=True)), key)
    items = (
        (pick.column.value if pick.position is None else owner.content[pick.position], pick) for pick in picks
    )
    return Items((item if pick.certain else maybe(item, NO_FLOW) for item, pick in items), owner.kind)


def _doubt_in(flow: Flow) -> Flow:
    return (
        Flow(marks=frozenset(mark for mark in flow.marks if mark.kind == "open")) if flow.is_open else NO_FLOW
    )


def _choice_by(m: Machine, owner: Items, *keys: Value) -> Flow:
    """What picks among a list's items. A choice among names that is made out of sight is open."""
    flow = union(flow_of(m.scalar(key)) for key in keys).derive()
    is_out_of_sight = flow.marks & {CALLER, UNFOLLOWED} and not (flow.own or flow.summarised)
    return flow.marked(_open_among(m, owner)) if is_out_of_sight and _attributes_named(m, owner) else flow


def _attributes_named(m: Machine, names: Items) -> set[str]:
    return set(filter(None, (m.schema.names.spelled(text_of(name) or "") for name in names.possible)))


def _open_among(m: Machine, names: Items) -> Mark:
    return left_open(unresolved(m), _attributes_named(m, names))


def _are_certain(items: Sequence[Value], index: int) -> bool:
    """Whether every item is surely there, from the end where the count starts up to this position."""
    counted = items[: index + 1] if index >= 0 else items[index:]
    return -len(items) <= index < len(items) and Maybe not in map(type, counted)


def _slice_of_some(owner: Items, span: slice) -> Sequence[Value]:
    """A slice of a list in which some items may be absent."""
    ends = [
        span.start - 1 if span.start and span.start > 0 else span.start,
        span.stop - 1 if span.stop and span.stop > 0 else span.stop,
    ]
    if span.step is None and all(end is None or _are_certain(owner.content, end) for end in ends):
        return owner.content[span]
    return _doubted(owner)


def _rests_on_positions(key: Value) -> bool:
    if isinstance(key, Items):
        return key.kind == "list" and all(type(integer_of(one)) is int for one in key.content)
    return isinstance(key, Slice) and not takes_nearly_all(key)


def _doubted(items: Items) -> list[Value]:
    doubt = union(item.presence for item in items.content if isinstance(item, Maybe)).open_part
    return [maybe(item, doubt) for item in items.content]


def _cells(items: Items) -> tuple[Column, ...]:
    return tuple(Column(None, item) for item in items.possible)


def set_list_item(m: Machine, owner: Items, key: Value, value: Value) -> None:
    m.spend(len(owner.content) // 8)
    index, content = constant_index(key), list(owner.content)
    if isinstance(index, slice) and index.step is None and (owner.exact or index == slice(None)):
        content[index] = m.elements(value)[:MAX_ITEMS]
    elif isinstance(index, int) and owner.exact and -len(content) <= index < len(content):
        content[index] = value
    else:
        content = [either(Data(flow_of(key)), value, present(item)) for item in content]
    m.journal.write(owner, tuple(content))


def delete_list_item(m: Machine, owner: Items, key: Value) -> None:
    if owner.exact and (index := constant_index(key)) is not None:
        content = list(owner.content)
        if isinstance(index, slice) or -len(content) <= index < len(content):
            del content[index]
        m.journal.write(owner, tuple(content))
    elif _attributes_named(m, owner):
        chooser = flow_of(m.scalar(key))
        is_by_data = chooser.summarised or COLUMN in chooser.marks
        doubt = NO_FLOW if is_by_data and not chooser.is_open else NO_FLOW.marked(_open_among(m, owner))
        m.journal.write(owner, tuple(maybe(item, doubt) for item in owner.content))
