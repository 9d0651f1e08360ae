"""Read and write `owner[key]`."""

from collections.abc import Sequence

from codebias_metrics.extractors.static.values import ListedName
from codebias_metrics.extractors.static.values import Dtype
from codebias_metrics.extractors.static import dtypes
from codebias_metrics.extractors.static.picks import ANY_SUFFIX
from codebias_metrics.extractors.static.flow import GROUP
from codebias_metrics.extractors.static.column_statistics import with_labels
from codebias_metrics.extractors.static import tables
from codebias_metrics.extractors.static.dependence import as_data, computed, dict_key, flow_of
from codebias_metrics.extractors.static.flow import (
    CALLER,
    COLUMN,
    NO_FLOW,
    PREDICTION,
    UNFOLLOWED,
    UNLISTED,
    Flow,
    Mark,
    left_open,
    union,
)
from codebias_metrics.extractors.static.joins import any_of, either, maybe, without_refusals
from codebias_metrics.extractors.static.lookups import look_up
from codebias_metrics.extractors.static.machine import MAX_ITEMS, Machine
from codebias_metrics.extractors.static.matrices import to_table
from codebias_metrics.extractors.static.operators import bounded
from codebias_metrics.extractors.static.picks import find, open_pick, resolve, takes_nearly_all, unresolved
from codebias_metrics.extractors.static.schema import is_unknown
from codebias_metrics.extractors.static.values import (
    FALSE,
    NONE,
    TRUE,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    Layout,
    Maybe,
    Object,
    Partial,
    Slice,
    Table,
    Value,
    integer_of,
    present,
    text_of,
)

ROW_LABELS = "<row labels>"
"""The name of a table's index, which as a key only finds each row again."""
EVERYTHING = Slice(NONE, NONE, NONE)


def get_item(m: Machine, owner: Value, key: Value) -> Value:
    if type(owner) is Table and type(key) is Const and isinstance(key.value, str):
        return tables.column_value(m, owner, key)
    owner, key = without_refusals(owner), without_refusals(key)
    if isinstance(owner, Either):
        return m.spread(owner, lambda option: get_item(m, option, key))
    if isinstance(key, Either):
        return m.spread(key, lambda option: get_item(m, owner, option))
    match owner:
        case Table():
            return _table_item(m, owner, key)
        case Entries():
            return look_up(m, owner, key, owner.default)
        case Items():
            return _list_item(m, owner, key)
        case Object() | Instance() | Imported():
            return m.call_method(owner, "__getitem__", [key])
        case Const(value=ListedName() as name) if name.argument and text_of(key):
            # A loop saw the names of an argument's columns, but it is a list of records.
            return get_item(m, m.unknown_argument("an element of an argument"), key)
        case Const(value=str(text)) if (bounds := _constant_index(key)) is not None:
            return bounded(text[bounds] if isinstance(bounds, slice) else text[bounds:][:1])
    return _data_item(m, as_data(owner), key)


def _constant_index(key: Value) -> int | slice | None:
    if not isinstance(key, Slice):
        return integer_of(key)
    bounds = (key.lower, key.upper, key.step)
    if all(bound == NONE or integer_of(bound) is not None for bound in bounds):
        return slice(integer_of(key.lower), integer_of(key.upper), integer_of(key.step) or None)
    return None


def _are_row_labels(key: Value) -> bool:
    return isinstance(key, Data) and key.name == ROW_LABELS and not key.flow.derived


def _is_everything(key: Value) -> bool:
    return isinstance(key, Slice) and key.lower == key.upper == key.step == NONE


def _is_either_list(key: Value) -> bool:
    """`picked or fallback`, of two lists of names that the data chose."""
    if not (isinstance(key, Data) and key.test and key.test.operator == "or" and not key.flow.own):
        return False
    return all(operand.dtype != "bool" or _is_either_list(operand) for operand in key.test.operands)


def is_row_mask(key: Value) -> bool:
    if _are_row_labels(key) or _is_either_list(key):
        return False
    return isinstance(key, Data) and (key.dtype == "bool" or bool(key.flow.own and COLUMN in key.flow.marks))


def _listed_labels(key: Value) -> list[Value]:
    """The names in `statistics[names]` or `statistics.loc[names, target]`."""
    if isinstance(key, Items) and key.kind == "tuple" and key.content:
        key = key.possible[0]
    return key.possible if isinstance(key, Items) and all(map(text_of, key.possible)) else []


def _data_item(m: Machine, owner: Data, key: Value) -> Value:
    if _are_row_labels(key):
        return owner
    if owner.flow.texts("by column") and not owner.flow.own and (labels := _listed_labels(key)):
        return with_labels(m, owner, labels)
    name = text_of(key)
    if name and not owner.flow.summarised and (attribute := m.schema.lookup(name, m.here)):
        return attribute
    if isinstance(key, Items) and key.kind == "tuple":
        is_lookup = owner.flow.summarised and not owner.flow.own
        key = key if is_lookup else key.possible[0] if key.content else NONE
    elif isinstance(key, Items) and any(map(text_of, key.possible)) and not owner.flow.summarised:
        return tables.select(m, m.unknown_argument("an unknown table"), key)
    if isinstance(key, Data) and key.dtype == "bool" and owner.flow.marks & {COLUMN, PREDICTION}:
        flow = (owner.flow | key.flow.summarise()).marked(*tables.chosen_by(key.flow.own))
        return Data(flow, dtype=owner.dtype, name=owner.name)
    result = computed("[]", owner, m.scalar(key))
    if not flow_of(m.scalar(key)).own:
        result.flow = owner.flow | flow_of(m.scalar(key))
        result.name = name if UNLISTED in owner.flow.marks else None
    return result


def _list_item(m: Machine, owner: Items, key: Value) -> Value:
    index = _constant_index(key)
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
        return get_item(m, to_table(m, owner), key)
    if text_of(key) is not None:
        return get_item(m, to_table(m, owner), key)
    picks_several = isinstance(key, Data) and owner.kind == "index" and not key.flow.own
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
    return [maybe(item, NO_FLOW) for item in items.content]


def _cells(items: Items) -> tuple[Column, ...]:
    return tuple(Column(None, item) for item in items.possible)


def _table_item(m: Machine, table: Table, key: Value) -> Value:
    kind = table.content.kind
    if isinstance(key, (Function, Partial)):
        key = m.call(key, [table])
    if _are_row_labels(key) or (isinstance(key, Const) and isinstance(key.value, bool)):
        return table.copy()
    if (
        isinstance(key, Items)
        and key.kind == "tuple"
        and len(key.content) == 2
        and not text_of(key.content[0])
    ):
        rows, columns = key.possible
        return table.copy() if columns == NONE else locate(m, table, rows, columns)
    if text_of(key) is not None:
        return tables.column_value(m, table, key)
    if integer_of(key) is not None:
        is_record = kind == "vector" or m.is_opaque(table) or (kind == "frame" and not table.content.built)
        return tables.column_value(m, table, key) if is_record else table.copy(kind="vector")
    if isinstance(key, Slice):
        # `row[:-1]` leaves out the target, where `X[:800]` only takes some of the rows.
        is_record = kind == "vector" or (m.is_opaque(table) and key.upper == Const(-1))
        return tables.select(m, table, key) if is_record else table.copy()
    if is_row_mask(key):
        return tables.filter_rows(table, key)
    if isinstance(key, Data):
        return _by_unknown_key(m, table, key)
    if kind == "array" and not (isinstance(key, Items) and any(map(text_of, key.possible))):
        return table.copy()
    return tables.select(m, table, key)


def _by_unknown_key(m: Machine, table: Table, key: Data) -> Value:
    kind, flow = table.content.kind, key.flow
    may_be_a_name = key.dtype == "text" or flow.is_open or UNFOLLOWED in flow.marks
    is_out_of_sight = (may_be_a_name or CALLER in flow.marks) and not (flow.own or flow.summarised)
    if kind == "vector":
        if is_out_of_sight and flow_of(table).own:
            return open_pick(m, table).column.value
        return any_of([column.value for column in table.columns], flow.derive())
    if flow.own:
        return computed("[]", m.scalar(table), key)
    if key.dtype == "number" or (kind == "array" and key.dtype != "text"):
        return table.copy()
    # What is not known to be a frame may be an array, and the key its rows.
    may_be_rows = m.is_opaque(table) or m.schema.is_open
    if may_be_rows and not (may_be_a_name or flow.summarised or flow.marks):
        return table.copy()
    return tables.select(m, table, key)


def locate(m: Machine, table: Table, rows: Value, columns: Value) -> Value:
    """`table[rows, columns]`, however the library spells it."""
    rows, columns = (
        m.call(key, [table]) if isinstance(key, (Function, Partial)) else key for key in (rows, columns)
    )
    if isinstance(rows, Data) and not _are_row_labels(rows):
        table = tables.filter_rows(table, rows)
    if not isinstance(columns, Const):
        return tables.select(m, table, columns)
    value = tables.column_value(m, table, columns)
    return _data_item(m, value, rows) if isinstance(value, Data) and is_row_mask(rows) else value


def set_item(m: Machine, owner: Value, key: Value, value: Value) -> Value | None:
    """Returns what the owner becomes, if it is not a container that can be changed in place."""
    if isinstance(owner, Either):
        m.spread(owner, lambda option: set_item(m, option, key, value) or NONE)
    elif isinstance(key, Either):
        m.spread(key, lambda option: set_item(m, owner, option, value) or NONE)
    elif isinstance(owner, Entries):
        m.spend(len(owner.content) // 16)
        m.journal.write(owner, {**owner.content, dict_key(m.scalar(key)): value})
    elif isinstance(owner, Items):
        _set_list_item(m, owner, key, value)
    elif isinstance(owner, Table) and _tests_each_cell(m, key, owner):
        # `df[df == "?"] = None` changes each cell by its own value.
        changed = tables.map_columns(m, owner, lambda cell: computed("where", cell, value, dtype=None))
        m.journal.write(owner, changed.content if flow_of(value).own else owner.content)
    elif isinstance(owner, Table):
        if isinstance(key, Items) and key.kind == "tuple" and len(key.content) == 2:
            set_cells(m, owner, key.possible[0], key.possible[1], value)
        elif is_row_mask(key) or (owner.content.kind == "array" and text_of(key) is None):
            set_cells(m, owner, key, EVERYTHING, value)
        else:
            set_cells(m, owner, EVERYTHING, key, value)
    elif isinstance(owner, Object) or (isinstance(owner, Instance) and owner.of.find("__setitem__")):
        m.call_method(owner, "__setitem__", [key, value])
    elif isinstance(owner, Instance) and (flow_of(value).own or flow_of(value).is_open):
        why = f"line {m.line} stores a value where it can't be followed"
        m.leave_open(why, None if flow_of(value).is_open else flow_of(value).attributes)
    elif isinstance(owner, Data):
        return computed("[]=", owner, NONE if _are_row_labels(key) else key, value)
    return None


def _tests_each_cell(m: Machine, key: Value, table: Table) -> bool:
    if not isinstance(key, Table) or (m.is_opaque(key) and key.content.argument != table.content.argument):
        return False
    return len(key.columns) == len(table.columns) > 1


def _set_list_item(m: Machine, owner: Items, key: Value, value: Value) -> None:
    m.spend(len(owner.content) // 8)
    index, content = _constant_index(key), list(owner.content)
    if isinstance(index, slice) and index.step is None and (owner.exact or index == slice(None)):
        content[index] = m.elements(value)[:MAX_ITEMS]
    elif isinstance(index, int) and owner.exact and -len(content) <= index < len(content):
        content[index] = value
    else:
        content = [either(Data(flow_of(key)), value, present(item)) for item in content]
    m.journal.write(owner, tuple(content))


def set_cells(m: Machine, table: Table, rows: Value, columns: Value, value: Value) -> None:
    if isinstance(columns, Data) and (columns.flow.own or _is_named_after_a_value(columns)):
        _add_dummy(m, table, columns, value)
        return
    whole, chosen = _is_everything(rows), tables.membership(m, table, rows)
    rows = Data(chosen) if _are_row_labels(rows) or (chosen.own and not flow_of(rows).own) else m.scalar(rows)
    if (name := text_of(columns)) is not None and whole:
        tables.set_column(m, table, name, value)
        return
    picks = resolve(m, table, columns)
    is_lost = any(pick.is_open for pick in picks) and not _names_columns(columns)
    is_lost = is_lost or (not picks and isinstance(columns, Data))
    if is_lost:
        picks = [pick for pick in picks if not pick.is_open]
    given = [column.value for column in value.columns] if isinstance(value, Table) else []
    for position, pick in enumerate(picks):
        new = given[position] if len(given) == len(picks) else _share_of(m, value, pick.column)
        if not (whole and pick.certain):
            old = table.columns[pick.position].value if pick.position is not None else Data()
            new = computed("where", old, rows, new, dtype=_type_after(old, new))
        if pick.column.name is not None:
            tables.set_column(m, table, pick.column.name, new)
        elif pick.position is not None:
            changed = list(table.columns)
            changed[pick.position] = Column(None, as_data(new))
            m.journal.write(table, table.content._replace(columns=tuple(changed)))
    if is_lost and not m.schema.is_open:
        tables.set_unknown_column(m, table, value if whole else computed("where", rows, value))


def _type_after(old: Value, new: Value) -> Dtype | None:
    """Of a column in which some cells were set. Text that is replaced by numbers may all become numbers."""
    dtype = old.dtype if isinstance(old, Data) else None
    return None if dtype == "text" and dtypes.of(new) == "number" and new != NONE else dtype


def _is_named_after_a_value(key: Data) -> bool:
    """As in `df[f"job_{job}"]`, in a loop over a column's distinct values."""
    return GROUP in key.flow.marks and not key.flow.is_open


def _add_dummy(m: Machine, table: Table, key: Data, value: Value) -> None:
    stem = key.wording.strip("_")
    name = f"{stem}_{ANY_SUFFIX}" if stem and not m.schema.is_open else None
    added = Column(name, computed("[]=", key, m.scalar(value)), stem if name else None)
    if name and (position := m.positions(table).get(name)) is not None:
        tables.set_column(m, table, name, computed("[]=", table.columns[position].value, added.value))
    else:
        m.journal.write(table, table.content._replace(columns=(*table.columns, added)))


def _names_columns(key: Value) -> bool:
    """Whether every name is known, though perhaps not whether it is in the list."""
    return isinstance(key, Items) and all(map(text_of, key.possible))


def _share_of(m: Machine, value: Value, column: Column) -> Value:
    if isinstance(value, Table) and column.name and (found := find(m, value, column.name)):
        return value.columns[found[0]].value
    return value if isinstance(value, Const) else as_data(value)


def delete_item(m: Machine, owner: Value, key: Value) -> None:
    if isinstance(owner, Table):
        m.journal.write(owner, tables.drop(m, owner, key).content)
    elif isinstance(owner, Entries):
        m.journal.write(
            owner, {other: item for other, item in owner.content.items() if other != dict_key(key)}
        )
    elif isinstance(owner, Items) and owner.exact and (index := _constant_index(key)) is not None:
        content = list(owner.content)
        if isinstance(index, slice) or -len(content) <= index < len(content):
            del content[index]
        m.journal.write(owner, tuple(content))
    elif isinstance(owner, Items) and _attributes_named(m, owner):
        chooser = flow_of(m.scalar(key))
        is_by_data = chooser.summarised or COLUMN in chooser.marks
        doubt = NO_FLOW if is_by_data and not chooser.is_open else NO_FLOW.marked(_open_among(m, owner))
        m.journal.write(owner, tuple(maybe(item, doubt) for item in owner.content))
