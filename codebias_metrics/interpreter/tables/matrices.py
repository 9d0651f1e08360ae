"""Turn lists, dicts, records and columns into tables."""

from collections.abc import Sequence

from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import is_unknown, unlisted
from codebias_metrics.interpreter.tables.column_ops import labelled, select
from codebias_metrics.interpreter.tables.selection import unknown_columns, unnamed_column
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of
from codebias_metrics.interpreter.values.flow import COLUMN, NO_FLOW, Flow, Origin, union
from codebias_metrics.interpreter.values.joins import any_of, same, without_refusals
from codebias_metrics.interpreter.values.values import (
    Column,
    Const,
    Data,
    Dtype,
    Either,
    Entries,
    Instance,
    Items,
    Layout,
    ListedName,
    Maybe,
    Table,
    Value,
    alternatives,
    key_value,
    present,
    text_of,
)


def to_table(m: Machine, value: Value) -> Table:
    """A list of scalars becomes a vector, and a list of rows a matrix."""
    m.spend()
    value = without_refusals(value)
    match value:
        case Table():
            return value
        case Entries():
            return _from_fields(
                m, {key: present(item) for key, item in value.content.items() if isinstance(key, str)}, value
            )
        case Instance():
            return _from_fields(m, value.scope.bound(), value)
        case Either():
            joined = any_of(
                [to_table(m, option) for option in alternatives(value) if not isinstance(option, Const)]
            )
            if isinstance(joined, Table):
                return joined
        case Items():
            m.spend(len(value.content) // 4)
            items = [without_refusals(item) for item in value.possible]
            if items and all(_is_row(m, item, alone=len(items) == 1 or not value.exact) for item in items):
                return stack([to_table(m, item) for item in items])
            cells = [_cell(m, item) for item in items] + [Data(flow) for flow in _lengthening(value)]
            return Table(Layout(tuple(Column(None, cell) for cell in cells), "vector", built=True))
    data = as_data(value)
    return Table(Layout((Column(data.name, data),), "array", built=True))


def _lengthening(values: Items) -> list[Flow]:
    """The conditions on one person that add a value to a row. One on a table's rows only samples them."""
    doubts = (item.presence for item in values.content if isinstance(item, Maybe))
    return [flow for flow in doubts if flow.own and COLUMN not in flow.marks]


def _is_row(m: Machine, item: Value, *, alone: bool) -> bool:
    return isinstance(item, (Items, Entries, Table, Instance)) and (alone or not m.is_opaque(item))


def _cell(m: Machine, value: Value) -> Value:
    value = m.scalar(value)
    return value if isinstance(value, Const) else as_data(value)


def _from_fields(m: Machine, fields: dict[str, Value], whole: Value) -> Table:
    columns = [Column(name, labelled(m, name, _cell(m, _only(m, field)))) for name, field in fields.items()]
    if isinstance(whole, Entries):
        columns += [
            Column(
                None if m.schema.is_open else unnamed_column(position),
                computed("key", m.scalar(item), key_value(key)),
            )
            for position, (key, item) in enumerate(whole.content.items())
            if not isinstance(key, str)
        ]
    return Table(Layout(tuple(columns), built=True))


def _only(m: Machine, field: Value) -> Value:
    """The one column that a list of its values makes."""
    if not isinstance(field, Items) or not field.content:
        return field
    names = [text_of(name) for name in field.possible]
    are_attributes = len(names) > 1 and all(name and m.schema.names.spelled(name) for name in names)
    if are_attributes or all(isinstance(name, ListedName) for name in names):
        # Columns' names, as in a table of importances, from which some may be picked.
        origins = (Origin(name or "", m.here, "is ranked") for name in names)
        return Data(Flow(summarised=frozenset(origins)), dtype="text")
    return _one_column([_cell(m, item) for item in field.possible])


def _one_column(values: Sequence[Value]) -> Value:
    if all(same(values[0], value) for value in values[1:]) and not isinstance(values[0], Const):
        return values[0]
    is_text = all(isinstance(value, Const) and isinstance(value.value, str) for value in values)
    is_flag = all(isinstance(value, Const) and isinstance(value.value, bool) for value in values)
    dtype: Dtype | None = "text" if is_text else "bool" if is_flag else None
    return Data(union(map(flow_of, values)).marked(COLUMN), dtype=dtype)


def stack(rows: Sequence[Table]) -> Table:
    """Tables one above the other, matched by name where they have names."""
    first = rows[0]
    kind = "array" if first.content.kind == "vector" else first.content.kind
    if len(rows) == 1:
        return first.copy(kind=kind, is_row=False)
    gathered: dict[str | int, list[Column]] = {}
    for row in rows:
        for position, column in enumerate(row.columns):
            gathered.setdefault(column.name or position, []).append(column)
    columns = [
        alike[0]._replace(value=_one_column([column.value for column in alike]))
        for alike in gathered.values()
    ]
    return first.having(columns, kind=kind, is_row=False)


def unnamed(table: Table) -> Table:
    """The table as an array. The names stay, since code that uses them there still means those columns."""
    return table.copy(kind="vector" if table.content.kind == "vector" else "array")


def blended(table: Table) -> Table:
    """The table after an operation that mixes all its columns into each."""
    flow = flow_of(table).derive() | NO_FLOW.marked(COLUMN)
    return table.having(column._replace(value=Data(flow, dtype="number")) for column in table.columns)


def renamed(m: Machine, table: Table, names: Value) -> Table:
    """The table with these names for its columns, as in `DataFrame(rows, columns=names)`."""
    given = [text_of(name) for name in names.possible] if isinstance(names, Items) else []
    if not any(given):
        are_numbers = isinstance(names, Items) and all(isinstance(name, Const) for name in names.possible)
        return table.copy(kind="frame") if are_numbers else _with_lost_names(m, table, given)
    if unknown_columns(m, table) and not any(map(is_unknown, given)):
        return _named_at_last(m, table, names)
    is_whole = not (table.content.built or table.content.selected or m.schema.is_open)
    offered = [
        name for name in given if name and not isinstance(name, ListedName) and m.schema.names.spelled(name)
    ]
    is_from_own_names = len(given) == len(table.columns) and any(
        isinstance(name, ListedName) for name in given
    )
    if is_whole and offered and not is_from_own_names:
        # Naming a file's columns says which attribute is where.
        return select(m, table.copy(kind="frame"), names).copy(selected=False)
    if len(given) == len(table.columns):
        new = [name or unnamed_column(position) for position, name in enumerate(given)]
        pairs = zip(new, table.columns, strict=True)
        return table.having(
            (Column(name, labelled(m, name, old.value), old.dummy_of) for name, old in pairs), kind="frame"
        )
    if m.schema.is_open and not (table.content.built or table.content.selected) and _are_new(given, table):
        return _named_at_last(m, table, names)
    if flow_of(table).own or flow_of(table).is_open:
        return _with_lost_names(m, table, given)
    return table.having(
        (Column(name, labelled(m, name, Data(flow_of(table)))) for name in given), kind="frame"
    )


def _with_lost_names(m: Machine, table: Table, given: list[str | None]) -> Table:
    """The new names can't be paired with the columns. Only one that is among them keeps its name."""
    if m.schema.is_open or m.is_opaque(table):
        return table.copy(kind="frame")
    columns = (
        column if column.name in given and column.name else Column(unnamed_column(position), column.value)
        for position, column in enumerate(table.columns)
    )
    return table.having(columns, kind="frame")


def _are_new(names: list[str | None], table: Table) -> bool:
    """Whether the code itself lists them, and so knows better than the header that we were given."""
    return len(names) > 1 and not any(isinstance(name, ListedName) for name in names) and bool(table.columns)


def _named_at_last(m: Machine, table: Table, names: Value) -> Table:
    """A list of names for unknown columns says what they are."""
    if not (isinstance(names, Items) and names.exact and all(map(text_of, names.content))):
        return table.copy(kind="frame")
    given = [text_of(name) or "" for name in names.content]
    return table.having(
        (Column(name, labelled(m, name, unlisted(name), "is named")) for name in given), kind="frame"
    )
