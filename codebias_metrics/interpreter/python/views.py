"""Arrays that may share their cells, so that a write to one may change the other.

Whether they do depends on the types of the columns and on the version of pandas. So what such a write brings
is unknown in the other array, and not used.
"""

from dataclasses import replace

from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.dependence import as_data, flow_of
from codebias_metrics.interpreter.values.flow import Mark, left_open
from codebias_metrics.interpreter.values.values import Data, Table, Value


def view_of(m: Machine, base: Value, view: Value) -> Value:
    if view is not base and type(view) in (Table, Data):
        m.views[view] = base
    return view


def write_through(m: Machine, target: Value, before: Value, after: Value) -> None:
    """`target` was changed in place. Doubt the arrays that it is a view of, and its other names."""
    for old, new in _changed_parts(before, after):
        gained = flow_of(new).attributes - flow_of(old).attributes
        doubts = flow_of(new).open_part.marks - flow_of(old).marks
        if gained:
            doubts |= {left_open(f"line {m.line} writes to an array that may be a view of another", gained)}
        holder: Value | None = target
        while doubts and holder:
            if isinstance(holder, Data):
                _doubt_variables(m, holder, doubts)
            elif isinstance(holder, Table) and holder is not target:
                _doubt_column(m, holder, as_data(old), doubts)
            holder = m.views.get(holder)


def _changed_parts(before: Value, after: Value) -> list[tuple[Value, Value]]:
    if not (isinstance(before, Table) and isinstance(after, Table)):
        return [(before, after)]
    if before.content.kind == "frame":
        # Setting a column of a frame replaces the column, and leaves the old one as it was.
        return []
    if len(before.columns) != len(after.columns):
        return [(before, after)]
    pairs = zip(before.columns, after.columns, strict=True)
    return [(old.value, new.value) for old, new in pairs if old.value is not new.value]


def _doubted(value: Value, doubts: frozenset[Mark]) -> Data:
    data = as_data(value)
    return replace(data, flow=data.flow.marked(*doubts))


def _doubt_column(m: Machine, table: Table, cells: Data, doubts: frozenset[Mark]) -> None:
    """The column that holds these cells, or else every column."""
    m.spend(len(table.columns) // 4)
    holding = [column for column in table.columns if as_data(column.value).term == cells.term]
    columns = tuple(
        column._replace(value=_doubted(column.value, doubts)) if column in holding or not holding else column
        for column in table.columns
    )
    m.journal.write(table, table.content.changed(columns=columns))


def _doubt_variables(m: Machine, array: Data, doubts: frozenset[Mark]) -> None:
    """A `Data` never changes, so each variable that holds it gets a new one."""
    doubted = view_of(m, array, _doubted(array, doubts))
    for frame in m.frames:
        m.spend(len(frame.scope.variables) // 16)
        for variable in frame.scope.variables.values():
            if variable.content is array:
                m.journal.write(variable, doubted)
