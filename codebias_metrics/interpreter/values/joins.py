"""Join what two branches produced. The condition flows into whatever differs, and nothing else."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.dependence import flow_of, logical, unfollowed
from codebias_metrics.interpreter.values.flow import COLUMN, NO_FLOW, Flow, left_open, union
from codebias_metrics.interpreter.values.values import (
    REFUSED,
    UNBOUND,
    Cell,
    Column,
    Const,
    Data,
    Dtype,
    Either,
    Entries,
    Function,
    Instance,
    Items,
    Layout,
    Maybe,
    Partial,
    Table,
    Value,
    alternatives,
    key_value,
    present,
    wording_of,
)

MAX_ALTERNATIVES = 32
_MAX_DEPTH = 4


def same(first: Value, second: Value) -> bool:
    if first is second:
        return True
    if type(first) is Data and type(second) is Data:
        return first.term == second.term
    if type(first) is Either and type(second) is Either:
        sides = _sides(second, first.condition)
        return sides is not None and same(first.yes, sides[0]) and same(first.no, sides[1])
    return type(first) is type(second) and first == second


def _sides(value: Either, condition: Data) -> tuple[Value, Value] | None:
    """The value where the condition holds and where it fails, if that is what it depends on."""
    own, other = fingerprints.truth(value.condition), fingerprints.truth(condition)
    if own == other:
        return value.yes, value.no
    return (value.no, value.yes) if own == fingerprints.opposite(other) else None


def either(condition: Data, yes: Value, no: Value, depth: int = 0) -> Value:
    if type(no) is Either and (sides := _sides(no, condition)):
        no = sides[1]
    if same(yes, no) or no is UNBOUND:
        return yes
    if yes is UNBOUND:
        return no
    if _is_quantity(yes) and _is_quantity(no):
        return _as_condition(condition, yes, no) or _blend(condition, yes, no)
    if depth < _MAX_DEPTH and (merged := _merge_containers(condition, yes, no, depth + 1)):
        return merged
    size = sum(side.size if isinstance(side, Either) else 1 for side in (yes, no))
    if size <= MAX_ALTERNATIVES:
        return Either(condition, yes, no, size)
    return _thin_out(condition, yes, no)


def join_contents(cell: Cell[Any], condition: Data, yes: Any, no: Any) -> Any:
    if yes is no:
        return yes
    if isinstance(cell, Items):
        return _join_items(condition, yes, no, 0)
    if isinstance(cell, Entries):
        return _join_entries(condition, yes, no, 0)
    if isinstance(cell, Table):
        return _join_layouts(condition, yes, no)
    # What remains is a fact about a value, which survives only if both branches know it.
    return yes if yes == no else None


def without_refusals(value: Value) -> Value:
    """The value for an input that passed validation."""
    if type(value) is not Either or REFUSED not in alternatives(value):
        return value
    yes, no = without_refusals(value.yes), without_refusals(value.no)
    return no if yes is REFUSED else yes if no is REFUSED else either(value.condition, yes, no)


def unless_an_answer(value: Value) -> Value:
    """Without refusals, unless None is the other answer, as from a rule that gives a reason or None."""
    valid = without_refusals(value)
    if valid is value:
        return value
    are_labels = all(type(option) is Const or wording_of(option) for option in alternatives(valid))
    return value if are_labels else valid


def any_of(values: Sequence[Value], chooser: Flow = NO_FLOW) -> Value:
    """One of the values, where `chooser` says which."""
    for value in values:
        if type(value) is Maybe and value.presence is not NO_FLOW:
            # Which of a table's rows are there is a matter of sampling, and chooses nothing for a person.
            chooser |= (
                value.presence
                if value.presence.derived and not _are_rows(value)
                else value.presence.open_part
            )
    if chooser.is_open and not chooser.own and all(type(present(value)) is Data for value in values):
        return unfollowed(min(chooser.texts("open")), Data(chooser), *values)
    result = present(values[-1]) if values else Data(chooser)
    for value in reversed(values[:-1]):
        result = either(Data(chooser), present(value), result)
    return result


def _are_rows(element: Maybe) -> bool:
    return not isinstance(element.value, (Const, Function)) and COLUMN in element.presence.marks


def maybe(item: Value, presence: Flow) -> Maybe:
    return Maybe(item.value, item.presence | presence) if isinstance(item, Maybe) else Maybe(item, presence)


def _is_quantity(value: Value) -> bool:
    return isinstance(value, Data) or (isinstance(value, Const) and isinstance(value.value, (int, float)))


def _as_condition(condition: Data, yes: Value, no: Value) -> Data | None:
    """A choice between True and False is its condition, and a later branch on it learns as much."""
    if type(yes) is Const and type(no) is Const and type(yes.value) is type(no.value) is bool:
        return logical("and" if yes.value else "not", [condition])
    return None


def _blend(condition: Data, yes: Value, no: Value) -> Data:
    flow = condition.flow.derive() | flow_of(yes) | flow_of(no)
    term = fingerprints.choice(condition, fingerprints.term_of(yes), fingerprints.term_of(no))
    wording = max(wording_of(yes), wording_of(no), key=len)
    dtype = _dtype(yes)
    # A number that is picked for a person is no mere copy, as a name that is quoted in a text is.
    if flow.copied and condition.flow.own and not wording and "text" not in (dtype, _dtype(no)):
        flow = flow.derive()
    return Data(flow, term, dtype if dtype == _dtype(no) else None, wording=wording)


def _dtype(value: Value) -> Dtype | None:
    if isinstance(value, Const) and isinstance(value.value, bool):
        return "bool"
    return value.dtype if isinstance(value, Data) else None


def _thin_out(condition: Data, yes: Value, no: Value) -> Value:
    """Too many alternatives: blend the plain ones, and keep a few of those that have structure."""
    blend = _blend(condition, yes, no)
    options = [*alternatives(yes), *alternatives(no)]
    kept = {id(option): option for option in options if not isinstance(option, (Const, Data))}
    result: Value = Data(blend.flow, blend.term, "text" if blend.wording else None, wording=blend.wording)
    if any(
        isinstance(option, (Function, Partial)) for option in list(kept.values())[MAX_ALTERNATIVES // 4 :]
    ):
        result = Data(blend.flow.marked(left_open("the code chooses among too many functions to follow")))
    for size, option in enumerate(list(kept.values())[: MAX_ALTERNATIVES // 4], start=2):
        result = Either(Data(), option, result, size)
    return result


def _merge_containers(condition: Data, yes: Value, no: Value, depth: int) -> Value | None:
    if isinstance(yes, Table) and isinstance(no, Table):
        # Two unknown arguments may be two models, and a person's attribute may choose between them.
        if condition.flow.own and yes.content.argument != no.content.argument:
            return None
        return Table(_join_layouts(condition, yes.content, no.content))
    if isinstance(yes, Items) and isinstance(no, Items):
        if len(yes.content) == len(no.content) or "tuple" not in (yes.kind, no.kind):
            items = Items(_join_items(condition, yes.content, no.content, depth), yes.kind)
            items.originals = Either(condition, yes, no, 2)
            for original in (yes, no):
                original.merged_into = items
            return items
    elif isinstance(yes, Entries) and isinstance(no, Entries):
        if yes.content.keys() == no.content.keys():
            entries = Entries(_join_entries(condition, yes.content, no.content, depth), yes.default)
            entries.originals = Either(condition, yes, no, 2)
            return entries
    elif isinstance(yes, Instance) and isinstance(no, Instance) and yes.of is no.of:
        merged = Instance(yes.of)
        for name in yes.scope.bound() | no.scope.bound():
            sides = yes.scope.get(name) or UNBOUND, no.scope.get(name) or UNBOUND
            merged.scope.variable(name).content = either(condition, *sides, depth)
        return merged
    return None


def _join_items(
    condition: Data, yes: tuple[Value, ...], no: tuple[Value, ...], depth: int
) -> tuple[Value, ...]:
    if len(yes) == len(no):
        return tuple(_join_element(condition, a, b, depth) for a, b in zip(yes, no, strict=True))
    presence = condition.flow.derive()
    longer, shorter = (yes, no) if len(yes) > len(no) else (no, yes)
    unmatched = list(shorter)
    joined: list[Value] = []
    for item in longer:
        twin = next((i for i, other in enumerate(unmatched) if same(present(item), present(other))), None)
        if twin is None:
            joined.append(maybe(item, presence))
        else:
            joined.append(_join_element(condition, item, unmatched.pop(twin), depth))
    return *joined, *(maybe(item, presence) for item in unmatched)


def _join_element(condition: Data, yes: Value, no: Value, depth: int) -> Value:
    if yes is no:
        return yes
    joined = either(condition, present(yes), present(no), depth)
    doubts = [side.presence for side in (yes, no) if isinstance(side, Maybe)]
    return Maybe(joined, union([*doubts, condition.flow.derive()])) if doubts else joined


def _join_entries(
    condition: Data, yes: Mapping[Hashable, Value], no: Mapping[Hashable, Value], depth: int
) -> dict[Hashable, Value]:
    presence = condition.flow.derive()
    return {
        key: _join_element(condition, yes[key], no[key], depth)
        if key in yes and key in no
        else maybe(one, presence)
        for key, one in {**yes, **no}.items()
    }


def _join_layouts(condition: Data, yes: Layout, no: Layout) -> Layout:
    """A column that either branch keeps may be kept."""
    others = {column.name or index: column for index, column in enumerate(no.columns)}
    columns: list[Column] = []
    for index, column in enumerate(yes.columns):
        other = others.pop(column.name or index, column)
        columns.append(column._replace(value=_join_column(condition, column.value, other.value)))
    columns += others.values()
    is_personal = condition.flow.own and COLUMN not in condition.flow.marks
    if (is_personal or condition.flow.is_open) and not len(yes.columns) == len(no.columns) == len(columns):
        columns.append(Column(None, Data(condition.flow.derive())))
    return yes._replace(
        columns=tuple(columns),
        rows=yes.rows | no.rows,
        selected=yes.selected or no.selected,
        built=yes.built and no.built,
    )


def _join_column(condition: Data, yes: Value, no: Value) -> Value:
    if not (isinstance(yes, Data) and isinstance(no, Data)):
        return either(condition, yes, no, _MAX_DEPTH)
    if yes.term == no.term:
        # The same attribute, read from a table that is known to hold it or from one that is assumed to.
        return (
            Data(yes.flow | no.flow, yes.term, yes.dtype, yes.name, yes.categories) if yes is not no else yes
        )
    return (
        _blend(condition, yes, no)
        if condition.flow is not NO_FLOW
        else Data(yes.flow | no.flow, name=yes.name)
    )


def keys_of(entries: Entries) -> Items:
    return Items(with_presence(key_value(key), item) for key, item in entries.content.items())


def with_presence(value: Value, like: Value) -> Value:
    return maybe(value, like.presence) if isinstance(like, Maybe) else value
