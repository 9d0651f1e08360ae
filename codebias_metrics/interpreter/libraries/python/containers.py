"""The methods of lists, sets and dicts."""

from collections.abc import Sequence

from codebias_metrics.interpreter.libraries.python.iteration import in_order
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.python.comparisons import is_subset, name_in_doubt
from codebias_metrics.interpreter.python.expressions import entries_in
from codebias_metrics.interpreter.python.lookups import look_up
from codebias_metrics.interpreter.python.operators import combine
from codebias_metrics.interpreter.python.subscripts import delete_item, set_item
from codebias_metrics.interpreter.state.machine import MAX_ITEMS, Machine
from codebias_metrics.interpreter.values.dependence import as_data, computed, dict_key, flow_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, left_open, union
from codebias_metrics.interpreter.values.joins import keys_of, maybe, with_presence
from codebias_metrics.interpreter.values.values import (
    NONE,
    TRUE,
    Const,
    Data,
    Entries,
    Imported,
    Items,
    Value,
    integer_of,
    key_value,
    present,
)

LIBRARY = Library()
_SET_OPERATIONS = {"union": "|", "difference": "-", "intersection": "&", "drop": "-"}


def _replace(call: Call, *content: Value) -> Value:
    call.m.replace_items(call.items, content)
    return NONE


@LIBRARY.method("list", "append add")
def _append(call: Call) -> Value:
    if call.items.kind == "index":
        return Items((*call.items.content, *call.m.elements(call.first)), "index")
    return _replace(call, *call.items.content, call.first)


@LIBRARY.method("list", "extend update __iadd__")
def _extend(call: Call) -> Value:
    return _replace(
        call, *call.items.content, *(item for given in call.args for item in call.m.elements(given))
    )


@LIBRARY.method("list", "insert")
def _insert(call: Call) -> Value:
    content = list(call.items.content)
    content.insert(max(-MAX_ITEMS, min(integer_of(call.first) or 0, MAX_ITEMS)), call.arg(1) or NONE)
    return _replace(call, *content)


@LIBRARY.method("list", "remove discard")
def _remove(call: Call) -> Value:
    if not isinstance(call.first, Const):
        return _replace(
            call,
            *(
                maybe(item, flow_of(call.first) | name_in_doubt(call.m, present(item), [call.first]))
                for item in call.items.content
            ),
        )
    content = list(call.items.content)
    if call.items.kind == "list" and call.first in content:
        content.remove(call.first)
        return _replace(call, *content)
    return _replace(call, *(item for item in content if present(item) != call.first))


@LIBRARY.method("list", "pop")
def _pop(call: Call) -> Value:
    index = call.arg(0) or Const(-1)
    item = call.m.item(call.items, index)
    delete_item(call.m, call.items, index)
    return item


@LIBRARY.method("list", "popleft")
def _pop_left(call: Call) -> Value:
    return call.m.call_method(call.items, "pop", [Const(0)])


@LIBRARY.method("list", "appendleft")
def _append_left(call: Call) -> Value:
    return _replace(call, call.first, *call.items.content)


@LIBRARY.method("list dict", "__setitem__")
def _set_item(call: Call) -> Value:
    return set_item(call.m, call.receiver, call.first, call.arg(1) or NONE) or NONE


@LIBRARY.method("list dict table", "__getitem__")
def _get_item(call: Call) -> Value:
    return call.m.item(call.receiver, call.first)


@LIBRARY.method("list", "clear")
def _clear(call: Call) -> Value:
    return _replace(call)


@LIBRARY.method("list", "sort")
def _sort(call: Call) -> Value:
    return _replace(call, *in_order(call, call.items.content).content)


@LIBRARY.method("list", "reverse")
def _reverse(call: Call) -> Value:
    return _replace(call, *reversed(call.items.content))


@LIBRARY.method("list", "copy")
def _copy(call: Call) -> Value:
    return Items(call.items.content, call.items.kind)


@LIBRARY.method("list", "difference_update intersection_update")
def _update_set(call: Call) -> Value:
    changed = call.m.call_method(call.items, call.name.removesuffix("_update"), call.args)
    return _replace(call, *call.m.elements(changed))


@LIBRARY.method("list", "delete")
def _without_positions(call: Call) -> Value:
    return _set_operation(Call(call.m, "drop", call.items, [call.m.item(call.items, call.first)], {}))


@LIBRARY.method("list", "get_indexer")
def _positions(call: Call) -> Value:
    return Items(call.m.call_method(call.items, "index", [name]) for name in call.m.elements(call.first))


@LIBRARY.method("list", "index")
def _index(call: Call) -> Value:
    if call.items.exact and call.first in call.items.content:
        return Const(call.items.content.index(call.first))
    call.m.may_raise("ValueError", as_data(call.m.scalar(call.first)))
    position = computed("index", call.items, call.first, dtype="number")
    position.flow |= union(name_in_doubt(call.m, name, [call.first]) for name in call.items.possible)
    return position


@LIBRARY.method("list", "count")
def _count(call: Call) -> Value:
    return computed("count", call.items, call.first, dtype="number")


@LIBRARY.method("list", " ".join(_SET_OPERATIONS))
def _set_operation(call: Call) -> Value:
    m = call.m
    others = [other for given in call.args or [call.first] for other in _members(m, given)]
    return combine(m, _SET_OPERATIONS[call.name], call.items, Items(others))


def _members(m: Machine, given: Value) -> Sequence[Value]:
    if isinstance(given, Imported) or m.is_opaque(given):
        return [Data(NO_FLOW.marked(left_open(f"line {m.line} takes a list that is out of sight")))]
    return [given] if isinstance(given, Const) else m.elements(given)


@LIBRARY.method("list", "issubset issuperset isdisjoint")
def _relate(call: Call) -> Value:
    part, whole = (call.first, call.items) if call.name == "issuperset" else (call.items, call.first)
    included = is_subset(call.m, part, whole) if call.name != "isdisjoint" else None
    return included or computed(call.name, call.items, call.m.scalar(call.first), dtype="bool")


@LIBRARY.method("dict", "clear")
def _clear_dict(call: Call) -> Value:
    call.m.journal.write(call.entries, {})
    return NONE


@LIBRARY.method("dict", "get")
def _get(call: Call) -> Value:
    return call.m.spread(
        call.first, lambda key: look_up(call.m, call.entries, key, call.arg(1, "default") or NONE)
    )


@LIBRARY.method("dict", "keys")
def _keys(call: Call) -> Value:
    return keys_of(call.entries)


@LIBRARY.method("dict", "values")
def _values(call: Call) -> Value:
    return Items(call.entries.content.values())


@LIBRARY.method("dict", "items")
def _items(call: Call) -> Value:
    pairs = call.entries.content.items()
    return Items(
        with_presence(Items([key_value(key), present(value)], "tuple"), value) for key, value in pairs
    )


@LIBRARY.method("dict", "copy")
def _copy_dict(call: Call) -> Value:
    copied = Entries(call.entries.content, call.entries.default)
    copied.is_person = call.entries.is_person
    return copied


@LIBRARY.method("dict", "update")
def _update(call: Call) -> Value:
    given = call.m.call(Imported("dict"), call.args) if isinstance(call.first, Items) else call.first
    added = entries_in(call.m, given) if call.args else {}
    call.entries.is_person |= isinstance(given, Entries) and given.is_person
    call.m.journal.write(call.entries, {**call.entries.content, **added, **dict(call.kwargs.items())})
    return NONE


@LIBRARY.method("dict", "pop")
def _pop_key(call: Call) -> Value:
    value = look_up(call.m, call.entries, call.first, call.arg(1))
    delete_item(call.m, call.entries, call.first)
    return value


@LIBRARY.method("dict", "setdefault")
def _set_default(call: Call) -> Value:
    if dict_key(call.first) not in call.entries.content:
        set_item(call.m, call.entries, call.first, call.arg(1) or NONE)
    return look_up(call.m, call.entries, call.first, None)


@LIBRARY.method("table", "setdefault")
def _set_default_of_record(call: Call) -> Value:
    if call.m.compare("in", call.first, call.table) != TRUE:
        set_item(call.m, call.table, call.first, call.arg(1) or NONE)
    return call.m.item(call.table, call.first)
