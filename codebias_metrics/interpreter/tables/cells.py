"""Set some of a table's cells, as `table.loc[rows, columns] = value` does."""

from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.selection import ANY_SUFFIX, find, resolve
from codebias_metrics.interpreter.values import dtypes
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of
from codebias_metrics.interpreter.values.flow import GROUP
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Dtype,
    Items,
    Slice,
    Table,
    Value,
    text_of,
)

ROW_LABELS = "<row labels>"
"""The name of a table's index, which as a key only finds each row again."""


def are_row_labels(key: Value) -> bool:
    return isinstance(key, Data) and key.name == ROW_LABELS and not key.flow.derived


def _is_everything(key: Value) -> bool:
    return isinstance(key, Slice) and key.lower == key.upper == key.step == NONE


def set_cells(m: Machine, table: Table, rows: Value, columns: Value, value: Value) -> None:
    if isinstance(columns, Data) and (columns.flow.own or _is_named_after_a_value(columns)):
        _add_dummy(m, table, columns, value)
        return
    whole, chosen = _is_everything(rows), column_ops.membership(m, table, rows)
    rows = Data(chosen) if are_row_labels(rows) or (chosen.own and not flow_of(rows).own) else m.scalar(rows)
    if (name := text_of(columns)) is not None and whole:
        column_ops.set_column(m, table, name, value)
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
            column_ops.set_column(m, table, pick.column.name, new)
        elif pick.position is not None:
            changed = list(table.columns)
            changed[pick.position] = Column(None, as_data(new))
            m.journal.write(table, table.content.changed(columns=tuple(changed)))
    if is_lost and not m.schema.is_open:
        column_ops.set_unknown_column(m, table, value if whole else computed("where", rows, value))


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
        column_ops.set_column(m, table, name, computed("[]=", table.columns[position].value, added.value))
    else:
        m.journal.write(table, table.content.changed(columns=(*table.columns, added)))


def _names_columns(key: Value) -> bool:
    """Whether every name is known, though perhaps not whether it is in the list."""
    return isinstance(key, Items) and all(map(text_of, key.possible))


def _share_of(m: Machine, value: Value, column: Column) -> Value:
    if isinstance(value, Table) and column.name and (found := find(m, value, column.name)):
        return value.columns[found[0]].value
    return value if isinstance(value, Const) else as_data(value)
