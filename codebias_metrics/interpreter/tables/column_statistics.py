"""A statistic for each of a table's columns, such as its correlations, from which code may pick features."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables.selection import is_unnamed
from codebias_metrics.interpreter.values.dependence import flow_of, summary_of
from codebias_metrics.interpreter.values.flow import Flow, Mark
from codebias_metrics.interpreter.values.values import (
    Const,
    Data,
    Items,
    ListedName,
    Maybe,
    Table,
    Value,
    text_of,
)


def by_column(m: Machine, table: Table) -> Data:
    """One value for each column, under the column's name."""
    result = statistic(table)
    names = [column.name for column in table.columns if column.name and not is_unnamed(column.name)]
    if len(names) == len(table.columns) and not (m.schema.is_open or m.is_opaque(table)):
        result.flow = result.flow.marked(*(Mark("by column", name) for name in names))
    return result


def statistic(*inputs: Value) -> Data:
    """A statistic that is not labelled by columns, though one that was may have gone into it."""
    flow = summary_of(*inputs).flow.marked(
        *(Mark("statistic of", name) for name in flow_of(Items(inputs)).attributes)
    )
    return Data(replace(flow, marks=frozenset(mark for mark in flow.marks if mark.kind != "by column")))


def labels_of(values: Data) -> Items | None:
    """The names that may be left in a statistic by column. The data says which, and in what order."""
    names = [] if values.flow.own else sorted(values.flow.texts("by column"))
    presence = Flow(summarised=values.flow.summarised)
    return Items((Maybe(Const(ListedName(name)), presence) for name in names), "index") if names else None


def without_labels(m: Machine, values: Data, labels: Sequence[Value]) -> Data:
    gone = _meanings(m, labels)
    return _narrowed(m, values, lambda name: name not in gone)


def with_labels(m: Machine, values: Data, labels: Sequence[Value]) -> Data:
    """Only some of the statistic. A column that is no attribute may have been made from any."""
    kept = _meanings(m, labels)
    narrowed = _narrowed(m, values, lambda name: name in kept)
    if not kept <= m.schema.attributes.keys():
        narrowed.flow = replace(narrowed.flow, summarised=values.flow.summarised)
    return narrowed


def _meanings(m: Machine, labels: Sequence[Value]) -> set[str]:
    names = (text_of(label) or "" for label in labels)
    return {m.schema.names.spelled(name) or name for name in names}


def _narrowed(m: Machine, values: Data, stays: Callable[[str], bool]) -> Data:
    flow, spelled = values.flow, m.schema.names.spelled
    summarised = frozenset(origin for origin in flow.summarised if stays(origin.attribute))
    marks = frozenset(
        mark for mark in flow.marks if mark.kind != "by column" or stays(spelled(mark.text) or mark.text)
    )
    return Data(replace(flow, summarised=summarised, marks=marks), dtype=values.dtype, name=values.name)
