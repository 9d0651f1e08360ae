"""Read and write `owner[key]`."""

from codebias_metrics.extractors.static import tables
from codebias_metrics.extractors.static.dependence import as_data, computed, dict_key, flow_of
from codebias_metrics.extractors.static.flow import COLUMN, NO_FLOW, PREDICTION, UNLISTED
from codebias_metrics.extractors.static.joins import any_of, either, maybe, without_refusals
from codebias_metrics.extractors.static.lookups import look_up
from codebias_metrics.extractors.static.machine import MAX_ITEMS, Machine
from codebias_metrics.extractors.static.matrices import to_table
from codebias_metrics.extractors.static.operators import bounded
from codebias_metrics.extractors.static.picks import find, resolve, takes_nearly_all
from codebias_metrics.extractors.static.schema import is_unknown
from codebias_metrics.extractors.static.values import (
    NONE,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    Maybe,
    Object,
    Slice,
    Table,
    Value,
    integer_of,
    present,
    text_of,
)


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


def is_row_mask(key: Value) -> bool:
    return isinstance(key, Data) and (key.dtype == "bool" or bool(key.flow.own and COLUMN in key.flow.marks))


def _data_item(m: Machine, owner: Data, key: Value) -> Value:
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
        return Items(owner.content[index] if owner.exact else _doubted(owner), owner.kind)
    if isinstance(key, Slice):
        return Items((maybe(item, flow_of(key).derive()) for item in owner.content), owner.kind)
    if index is not None and owner.exact:
        return owner.content[index] if -len(owner.content) <= index < len(owner.content) else Data()
    if isinstance(key, Items) and key.kind == "tuple":
        return get_item(m, to_table(m, owner), key)
    if text_of(key) is not None:
        return get_item(m, to_table(m, owner), key)
    picks_several = isinstance(key, Data) and owner.kind == "index" and not key.flow.own
    if isinstance(key, (Items, Table)) or picks_several:
        picks = resolve(
            m, Table(to_table(m, Items([])).content._replace(columns=_cells(owner))), _as_mask(key, owner)
        )
        return Items(
            (pick.column.value if pick.certain else Maybe(pick.column.value) for pick in picks), owner.kind
        )
    m.spend(len(owner.content))
    return any_of(owner.content, flow_of(m.scalar(key)).derive())


def _rests_on_positions(key: Value) -> bool:
    if isinstance(key, Items):
        return key.kind == "list" and all(type(integer_of(one)) is int for one in key.content)
    return isinstance(key, Slice) and not takes_nearly_all(key)


def _doubted(items: Items) -> list[Value]:
    return [maybe(item, NO_FLOW) for item in items.content]


def _cells(items: Items) -> tuple[Column, ...]:
    return tuple(Column(None, item) for item in items.possible)


def _as_mask(key: Value, owner: Items) -> Value:
    return Items([Data()] * len(owner.content), "mask") if isinstance(key, Data) else key


def _table_item(m: Machine, table: Table, key: Value) -> Value:
    kind = table.content.kind
    if isinstance(key, Function):
        key = m.call(key, [table])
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
    if table.content.kind == "vector":
        return any_of([column.value for column in table.columns], key.flow.derive())
    if key.flow.own:
        return computed("[]", m.scalar(table), key)
    if table.content.kind == "array" or not (key.flow.summarised or key.flow.marks) or key.dtype == "number":
        return table.copy()
    return tables.select(m, table, key)


def locate(m: Machine, table: Table, rows: Value, columns: Value) -> Value:
    """`table[rows, columns]`, however the library spells it."""
    rows, columns = (m.call(key, [table]) if isinstance(key, Function) else key for key in (rows, columns))
    if isinstance(rows, Data):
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
    elif isinstance(owner, Table) and isinstance(key, Table) and len(key.columns) == len(owner.columns) > 1:
        # `df[df == "?"] = None` changes each cell by its own value.
        changed = tables.map_columns(m, owner, lambda cell: computed("where", cell, value, dtype=None))
        m.journal.write(owner, changed.content if flow_of(value).own else owner.content)
    elif isinstance(owner, Table):
        if isinstance(key, Items) and key.kind == "tuple" and len(key.content) == 2:
            set_cells(m, owner, key.possible[0], key.possible[1], value)
        elif is_row_mask(key) or (owner.content.kind == "array" and text_of(key) is None):
            set_cells(m, owner, key, Slice(NONE, NONE, NONE), value)
        else:
            set_cells(m, owner, Slice(NONE, NONE, NONE), key, value)
    elif isinstance(owner, Object):
        m.call_method(owner, "__setitem__", [key, value])
    elif isinstance(owner, Data):
        return computed("[]=", owner, key, value)
    return None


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
    if isinstance(columns, Data) and columns.flow.own:
        added = Column(None, computed("[]=", columns, value))
        m.journal.write(table, table.content._replace(columns=(*table.columns, added)))
        return
    whole = isinstance(rows, Slice)
    if (name := text_of(columns)) is not None and whole:
        tables.set_column(m, table, name, value)
        return
    picks = resolve(m, table, columns)
    given = [column.value for column in value.columns] if isinstance(value, Table) else []
    for position, pick in enumerate(picks):
        new = given[position] if len(given) == len(picks) else _share_of(m, value, pick.column)
        if not (whole and pick.certain):
            old = pick.column.value if pick.position is not None else Data()
            new = computed("where", old, rows, new, dtype=old.dtype if isinstance(old, Data) else None)
        if pick.column.name is not None:
            tables.set_column(m, table, pick.column.name, new)
        elif pick.position is not None:
            changed = list(table.columns)
            changed[pick.position] = Column(None, as_data(new))
            m.journal.write(table, table.content._replace(columns=tuple(changed)))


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
