"""Read and write `owner[key]`."""

from codebias_metrics.interpreter.python.list_items import (
    constant_index,
    delete_list_item,
    list_item,
    set_list_item,
)
from codebias_metrics.interpreter.python.lookups import look_up
from codebias_metrics.interpreter.python.operators import bounded
from codebias_metrics.interpreter.python.views import view_of
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.cells import are_row_labels, set_cells
from codebias_metrics.interpreter.tables.column_statistics import with_labels
from codebias_metrics.interpreter.tables.selection import open_pick
from codebias_metrics.interpreter.values.dependence import as_data, computed, dict_key, flow_of
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    POSITION,
    PREDICTION,
    UNFOLLOWED,
    UNLISTED,
)
from codebias_metrics.interpreter.values.joins import any_of, without_refusals
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Either,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    ListedName,
    Object,
    Partial,
    Slice,
    Table,
    Value,
    integer_of,
    text_of,
)

EVERYTHING = Slice(NONE, NONE, NONE)


def get_item(m: Machine, owner: Value, key: Value) -> Value:
    if type(owner) is Table and type(key) is Const and isinstance(key.value, str):
        return view_of(m, owner, column_ops.column_value(m, owner, key))
    if type(owner) is Either or type(key) is Either:
        owner, key = without_refusals(owner), without_refusals(key)
    if type(owner) is Either:
        return m.spread(owner, lambda option: get_item(m, option, key))
    if type(key) is Either:
        return m.spread(key, lambda option: get_item(m, owner, option))
    match owner:
        case Table():
            part = _table_item(m, owner, key)
            return view_of(m, owner, part) if _gives_a_view(key) or integer_of(key) is not None else part
        case Entries():
            return look_up(m, owner, key, owner.default)
        case Items():
            return list_item(m, owner, key)
        case Object() | Instance() | Imported():
            return m.call_method(owner, "__getitem__", [key])
        case Const(value=ListedName() as name) if name.argument and text_of(key):
            # A loop saw the names of an argument's columns, but it is a list of records.
            return get_item(m, m.unknown_argument("an element of an argument"), key)
        case Const(value=str(text)) if (bounds := constant_index(key)) is not None:
            return bounded(text[bounds] if isinstance(bounds, slice) else text[bounds:][:1])
    part = _data_item(m, as_data(owner), key)
    return view_of(m, owner, part) if _gives_a_view(key) else part


def _gives_a_view(key: Value) -> bool:
    """Slices do. A mask or a list of positions gives a copy."""
    parts = key.content if isinstance(key, Items) and key.kind == "tuple" else [key]
    return Slice in map(type, parts) and not any(
        isinstance(part, Items) or is_row_mask(part) for part in parts
    )


def _is_either_list(key: Value) -> bool:
    """`picked or fallback`, of two lists of names that the data chose."""
    if not (isinstance(key, Data) and key.test and key.test.operator == "or" and not key.flow.own):
        return False
    return all(operand.dtype != "bool" or _is_either_list(operand) for operand in key.test.operands)


def is_row_mask(key: Value) -> bool:
    if are_row_labels(key) or _is_either_list(key):
        return False
    return isinstance(key, Data) and (key.dtype == "bool" or bool(key.flow.own and COLUMN in key.flow.marks))


def _listed_labels(key: Value) -> list[Value]:
    """The names in `statistics[names]` or `statistics.loc[names, target]`."""
    if isinstance(key, Items) and key.kind == "tuple" and key.content:
        key = key.possible[0]
    return key.possible if isinstance(key, Items) and all(map(text_of, key.possible)) else []


def _data_item(m: Machine, owner: Data, key: Value) -> Value:
    if are_row_labels(key):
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
        return column_ops.select(m, m.unknown_argument("an unknown table"), key)
    if isinstance(key, Data) and key.dtype == "bool" and owner.flow.marks & {COLUMN, PREDICTION}:
        flow = (owner.flow | key.flow.summarise()).marked(*column_ops.chosen_by(key.flow.own))
        return Data(flow, dtype=owner.dtype, name=owner.name)
    result = computed("[]", owner, m.scalar(key))
    if not flow_of(m.scalar(key)).own:
        # A position that only finds a row again tells nothing of the order.
        finder = flow_of(m.scalar(key))
        result.flow = owner.flow | (
            finder.without(POSITION) if owner.flow.marks & {COLUMN, PREDICTION} else finder
        )
        result.name = name if UNLISTED in owner.flow.marks else None
    return result


def _table_item(m: Machine, table: Table, key: Value) -> Value:
    kind = table.content.kind
    if isinstance(key, (Function, Partial)):
        key = m.call(key, [table])
    if are_row_labels(key) or (isinstance(key, Const) and isinstance(key.value, bool)):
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
        return column_ops.column_value(m, table, key)
    if integer_of(key) is not None:
        is_record = kind == "vector" or m.is_opaque(table) or (kind == "frame" and not table.content.built)
        return column_ops.column_value(m, table, key) if is_record else table.copy(kind="vector")
    if isinstance(key, Slice):
        # `row[:-1]` leaves out the target, where `X[:800]` only takes some of the rows.
        is_record = kind == "vector" or (m.is_opaque(table) and key.upper == Const(-1))
        return column_ops.select(m, table, key) if is_record else _some_rows(table, key)
    if is_row_mask(key):
        return column_ops.filter_rows(table, key)
    if isinstance(key, Data):
        return _by_unknown_key(m, table, key)
    if kind == "array" and not (isinstance(key, Items) and any(map(text_of, key.possible))):
        return table.copy()
    return column_ops.select(m, table, key)


def _some_rows(table: Table, span: Slice) -> Table:
    """Which rows of a sorted table fall into a slice depends on what it is sorted by."""
    order = table.content.order
    return (
        column_ops.filter_rows(table, Data(order))
        if order.own and not span.lower == span.upper == NONE
        else table.copy()
    )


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
    return column_ops.select(m, table, key)


def locate(m: Machine, table: Table, rows: Value, columns: Value) -> Value:
    """`table[rows, columns]`, however the library spells it."""
    rows, columns = (
        m.call(key, [table]) if isinstance(key, (Function, Partial)) else key for key in (rows, columns)
    )
    if isinstance(rows, Data) and not are_row_labels(rows):
        table = column_ops.filter_rows(table, rows)
    elif isinstance(rows, Slice) and table.content.order.own:
        table = _some_rows(table, rows)
    if not isinstance(columns, Const):
        return column_ops.select(m, table, columns)
    value = column_ops.column_value(m, table, columns)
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
        set_list_item(m, owner, key, value)
    elif isinstance(owner, Table) and _tests_each_cell(m, key, owner):
        # `df[df == "?"] = None` changes each cell by its own value.
        changed = column_ops.map_columns(m, owner, lambda cell: computed("where", cell, value, dtype=None))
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
        if isinstance(key, Slice) and key.lower == key.upper == key.step == NONE:
            return computed("[]=", value)
        return computed("[]=", owner, NONE if are_row_labels(key) else key, value)
    return None


def _tests_each_cell(m: Machine, key: Value, table: Table) -> bool:
    if not isinstance(key, Table) or (m.is_opaque(key) and key.content.argument != table.content.argument):
        return False
    return len(key.columns) == len(table.columns) > 1


def delete_item(m: Machine, owner: Value, key: Value) -> None:
    if isinstance(owner, Table):
        m.journal.write(owner, column_ops.drop(m, owner, key).content)
    elif isinstance(owner, Entries):
        m.journal.write(
            owner, {other: item for other, item in owner.content.items() if other != dict_key(key)}
        )
    elif isinstance(owner, Items):
        delete_list_item(m, owner, key)
