"""Sorting people by an attribute makes each one's position depend on it."""

from dataclasses import replace

from codebias_metrics.interpreter.values.flow import POSITION, Flow, Mark, left_open
from codebias_metrics.interpreter.values.values import Column, Data, Table, Value


def order_marks(order: Flow) -> list[Mark]:
    return [Mark("sorted by", name) for name in order.attributes]


def sorted_by(table: Table, order: Flow) -> Table:
    """Each column remembers the order, since code may take it out before it counts the rows."""
    marks = order_marks(order)

    def marked(value: Value) -> Value:
        return replace(value, flow=value.flow.marked(*marks)) if isinstance(value, Data) else value

    return table.having(
        (column._replace(value=marked(column.value)) for column in table.columns), order=order
    )


def renumbered(table: Table) -> Table:
    """The table with its rows labelled 0, 1, 2 and so on."""
    order = table.content.order
    return table.copy(row_labels=(Column("index", Data(Flow(copied=order.own))),) if order.own else ())


def with_doubt_about_order(flow: Flow) -> Flow:
    """Where positions meet sorted rows, they may tell the attributes that the rows were sorted by."""
    if POSITION not in flow.marks or not (names := flow.texts("sorted by")):
        return flow
    return flow.marked(left_open("the code reads the position of rows that it has sorted", names))
