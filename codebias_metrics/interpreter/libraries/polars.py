"""polars' frames. What they share with pandas is in pandas' files."""

from dataclasses import replace

from codebias_metrics.interpreter.libraries.pandas.functions import concatenate, data_frame, get_dummies, read
from codebias_metrics.interpreter.libraries.pandas.series import as_column
from codebias_metrics.interpreter.libraries.polars_expressions import columns_of, flattened, without
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.selection import names_of
from codebias_metrics.interpreter.values.dependence import as_data
from codebias_metrics.interpreter.values.values import (
    Column,
    Const,
    Table,
    Value,
    expression,
    is_expression,
    text_of,
    texts,
)

LIBRARY = Library("polars", usual_imports="polars as pl", precedence=3)
_NAMING = ("name", "partition_by", "order_by", "statement")
"""The keywords of an expression's methods whose text is a column's name."""
LIBRARY.function("read_csv scan_csv read_parquet scan_parquet read_json read_excel")(read)
LIBRARY.function("DataFrame LazyFrame from_pandas from_dicts")(data_frame)
LIBRARY.function("concat")(concatenate)


@LIBRARY.function(ANY)
def _start(call: Call) -> Value:
    return expression(call.name, *call.args)


@LIBRARY.function("Series")
def _series(call: Call) -> Value:
    values = as_column(call.arg(1, "values") or call.first)
    return replace(values, name=text_of(call.arg(0, "name")))


@LIBRARY.method("expression", ANY)
def _extend(call: Call) -> Value:
    settings = [
        value for name, value in call.kwargs.items() if not isinstance(value, Const) or name in _NAMING
    ]
    return expression(f".{call.name}", call.receiver, *call.args, *settings)


@LIBRARY.attribute("expression", "str cat dt name")
def _namespace(call: Call) -> Value:
    return call.receiver


def _given(call: Call) -> list[Column]:
    m, table = call.m, call.table
    columns = [column for value in flattened(list(call.args)) for column in columns_of(m, table, value)]
    return columns + [
        one._replace(name=name) for name, value in call.kwargs.items() for one in columns_of(m, table, value)
    ]


def _takes_expressions(call: Call) -> bool:
    return any(map(is_expression, flattened(call.inputs)))


@LIBRARY.method("table", "select")
def _select(call: Call) -> Value:
    return column_ops.keep(call.m, call.table, _given(call))


@LIBRARY.method("table", "with_columns")
def _with_columns(call: Call) -> Value:
    table = call.table.copy()
    for column in _given(call):
        column_ops.set_column(call.m, table, column.name or "literal", column.value)
    return table


@LIBRARY.method("table", "filter")
def _filter(call: Call) -> Value | None:
    m, table = call.m, call.table
    constrained = [name for name in call.kwargs if m.schema.names.spelled(name)]
    if not (constrained or _takes_expressions(call)):
        return None
    tests = [
        column
        for value in flattened([*call.args, texts(constrained)])
        for column in columns_of(m, table, value)
    ]
    return column_ops.filter_rows(table, table.having(tests))


@LIBRARY.method("table", "drop")
def _drop(call: Call) -> Value | None:
    if not _takes_expressions(call):
        return None
    return without(call.m, call.table, flattened(call.args))


@LIBRARY.method("table", "to_dummies")
def _to_dummies(call: Call) -> Value:
    options = {**call.kwargs, "columns": call.arg(0, "columns") or names_of(call.table)}
    return get_dummies(Call(call.m, call.name, call.receiver, [call.table], options)) or call.table


@LIBRARY.method("table", "get_column")
def _get_column(call: Call) -> Value:
    return column_ops.column_value(call.m, call.table, call.first)


@LIBRARY.method("table", "hstack")
def _side_by_side(call: Call) -> Value | None:
    return column_ops.side_by_side([call.table, call.first]) if isinstance(call.first, Table) else None


@LIBRARY.method("table", "fill_null fill_nan")
def _fill_from_other_columns(call: Call) -> Value | None:
    if not is_expression(call.first):
        return None
    filling = [column.value for column in columns_of(call.m, call.table, call.first)]
    if len(filling) != 1:
        return None
    return column_ops.map_columns(
        call.m, call.table, lambda value: call.m.call_method(as_data(value), "fillna", filling)
    )


@LIBRARY.method("table", "drop_in_place")
def _drop_in_place(call: Call) -> Value:
    return call.m.call_method(call.table, "pop", call.inputs)


@LIBRARY.method("table", "to_pandas lazy collect drop_nulls fill_null fill_nan cast unique sort to_torch")
def _same_columns(call: Call) -> Value:
    return call.table.copy()


@LIBRARY.method("table", "to_series")
def _to_series(call: Call) -> Value:
    return column_ops.column_value(call.m, call.table, call.arg(0, "index") or Const(0))
