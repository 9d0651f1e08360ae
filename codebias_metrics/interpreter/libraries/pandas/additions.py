"""A data frame's methods that add columns or rows to it, or that may."""

from codebias_metrics.interpreter.libraries.pandas.columns import result_of
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.python.expressions import entries_in
from codebias_metrics.interpreter.python.subscripts import set_item
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.cells import set_cells
from codebias_metrics.interpreter.tables.matrices import stack, to_table
from codebias_metrics.interpreter.tables.selection import ANY_SUFFIX, find, names_of, unnamed_column
from codebias_metrics.interpreter.values.dependence import flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import PREDICTION, Flow
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Function,
    Items,
    Partial,
    Table,
    Value,
    integer_of,
    present,
    text_of,
)

LIBRARY = Library()


@LIBRARY.method("table", "assign")
def _assign(call: Call) -> Value:
    table = call.table.copy()
    for name, value in call.kwargs.items():
        column_ops.set_column(
            call.m,
            table,
            name,
            call.m.call(value, [table]) if isinstance(value, (Function, Partial)) else value,
        )
    return table


@LIBRARY.method("table", "insert")
def _insert(call: Call) -> Value:
    if name := text_of(call.arg(1, "column")):
        column_ops.set_column(call.m, call.table, name, call.arg(2, "value") or NONE)
        *others, added = call.table.columns
        if added.name == name and (position := integer_of(call.arg(0, "loc"))) in range(len(others)):
            others.insert(position or 0, added)
            call.m.journal.write(call.table, call.table.having(others).content)
    else:
        set_item(call.m, call.table, call.arg(1, "column") or Data(), call.arg(2, "value") or NONE)
    return NONE


@LIBRARY.method("table", "update")
def _update(call: Call) -> Value:
    for name, value in entries_in(call.m, call.first).items():
        if isinstance(name, str) and isinstance(call.first, Table) and call.first.content.rows:
            set_cells(call.m, call.table, call.m.attribute(call.first, "index"), Const(name), value)
        elif isinstance(name, str):
            column_ops.set_column(call.m, call.table, name, present(value))
        elif isinstance(name, Data) and not call.m.schema.is_open:
            column_ops.set_unknown_column(call.m, call.table, present(value))
    for name, value in call.kwargs.items():
        if flow_of(value).own:
            column_ops.set_column(call.m, call.table, name, value)
    return NONE


@LIBRARY.method("table", "append _append")
def _append(call: Call) -> Value:
    return stack([call.table, to_table(call.m, call.first)])


@LIBRARY.method("table", "merge join")
def _merge(call: Call) -> Value:
    m, left, right = call.m, call.table, call.arg(0, "right", "other") or Data()
    on = call.arg(2 if call.name == "merge" else 1, "on", "left_on")
    if on is None and call.name == "merge" and isinstance(right, Table) and "left_index" not in call.kwargs:
        shared = [name for name in names_of(right).possible if find(m, left, text_of(name) or "")]
        on = Items(shared) if shared and right.content.built else None
    keys = flow_of(column_ops.select(m, left, on)).derive() if on else Flow()
    if isinstance(right, Data) and right.flow.summarised and not right.flow.own:
        looked_up = Data(Flow(derived=right.flow.summarised) | keys, dtype="number")
        return left.having([*left.columns, Column(right.name or ANY_SUFFIX, looked_up)])
    other = to_table(m, right)
    is_lookup = other.content.built and on is not None
    added: list[Column] = []
    for column in other.columns:
        flow = flow_of(column.value)
        twin = m.positions(left).get(column.name) if column.name else None
        if twin is not None and flow.attributes <= flow_of(left.columns[twin].value).attributes:
            continue
        name = column.name if twin is None else f"{column.name}_y"
        is_looked_up = is_lookup and not flow.own and PREDICTION not in flow.marks
        value = Data(Flow(derived=flow.summarised) | flow | keys) if is_looked_up else column.value
        added.append(Column(name, value, column.dummy_of))
    return left.having([*left.columns, *added])


@LIBRARY.method("table", ANY)
def _unknown_method(call: Call) -> Value | None:
    """One that is given names may keep or drop those columns. One that is given attributes may add them."""
    m, table = call.m, call.table
    if m.is_opaque(table) or m.schema.is_open:
        return None
    why = f"`{call.name}` on line {m.line} is unknown, and may change which columns the table has"
    given = [m.scalar(value) for value in call.inputs]
    if m.result_is_discarded and any(flow_of(value).own for value in given):
        added = Column(unnamed_column(len(table.columns)), unfollowed(why, *given))
        m.journal.write(table, table.content.changed(columns=(*table.columns, added)))
    names = [
        text_of(one) for value in given for one in (value.possible if isinstance(value, Items) else [value])
    ]
    if not any(find(m, table, name) for name in names if name):
        return None
    changed = Table(table.content.changed(columns=(Column(None, unfollowed(why, table)),), selected=True))
    return result_of(call, changed)
