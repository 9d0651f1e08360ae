"""polars. An expression is kept as it was written, and worked out when a frame is given it."""

from collections.abc import Iterator

from codebias_metrics.extractors.static import tables
from codebias_metrics.extractors.static.libraries import pandas_functions
from codebias_metrics.extractors.static.libraries.pandas_columns import by_type
from codebias_metrics.extractors.static.libraries.pandas_series import REDUCTIONS
from codebias_metrics.extractors.static.libraries.python_text import search
from codebias_metrics.extractors.static.libraries.registry import ANY, Call, Library
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.values import (
    Column,
    Const,
    Imported,
    Items,
    Object,
    Table,
    Value,
    computed,
    expression,
    is_expression,
    summary_of,
    text_of,
)

LIBRARY = Library("polars")
LIBRARY.function("read_csv scan_csv read_parquet scan_parquet read_json read_excel")(pandas_functions.read)
LIBRARY.function("DataFrame LazyFrame from_pandas from_dicts")(pandas_functions.data_frame)
LIBRARY.function("concat")(pandas_functions.concatenate)
_TYPE_SELECTORS = {
    "numeric": "number",
    "string": "str",
    "integer": "int",
    "float": "float",
    "categorical": "category",
}
_NAME_SELECTORS = {"starts_with": "startswith", "ends_with": "endswith"}


@LIBRARY.function(ANY)
def _start(call: Call) -> Value:
    return expression(call.name, *call.args)


@LIBRARY.method("expression", ANY)
def _extend(call: Call) -> Value:
    return expression(f".{call.name}", call.receiver, *call.args)


@LIBRARY.attribute("expression", "str cat dt name")
def _namespace(call: Call) -> Value:
    return call.receiver


def _flattened(values: list[Value]) -> Iterator[Value]:
    for value in values:
        yield from value.possible if isinstance(value, Items) else [value]


def _columns(m: Machine, table: Table, value: Value) -> list[Column]:
    """The columns that a name or an expression gives."""
    m.spend()
    if not (isinstance(value, Object) and value.kind == "expression"):
        return list(tables.select(m, table, _names(m, table, value)).columns)
    name, inputs = value.name, list(_flattened(list(value.parts.values())))
    if (selected := _selector(m, table, name, inputs)) is not None:
        return list(selected.columns)
    if name == ".exclude":
        return list(tables.drop(m, table.having(_columns(m, table, inputs[0])), Items(inputs[1:])).columns)
    names_columns = name in (".over", "when") or name.endswith("horizontal")
    given = [
        _columns(m, table, one)
        for one in inputs
        if isinstance(one, Object) or (names_columns and text_of(one))
    ]
    if not given:
        return [Column(None, Const(0))]
    if name == ".alias":
        return [column._replace(name=text_of(inputs[-1])) for column in given[0]]
    others = [column.value for columns in given[1:] for column in columns]
    if name[1:] in REDUCTIONS.split():
        return [column._replace(value=summary_of(column.value)) for column in given[0]]
    if name.endswith("horizontal"):
        return [
            Column(given[0][0].name if given[0] else None, computed(name, table.having(given[0]), *others))
        ]
    return [Column(column.name, computed(name, column.value, *others, dtype="number")) for column in given[0]]


def _names(m: Machine, table: Table, value: Value) -> Value:
    text = text_of(value) or ""
    if text == "*":
        return tables.names_of(table)
    if text.startswith("^") and text.endswith("$"):
        return Items((search(value, name) for name in tables.names_of(table).content), "mask")
    return by_type(table, value, None) if isinstance(value, Imported) else value


def _selector(m: Machine, table: Table, name: str, inputs: list[Value]) -> Table | None:
    if name in ("col", "by_name", "by_dtype"):
        return table.having(column for one in inputs for column in _columns(m, table, one))
    if name == "all":
        return table
    if name == "exclude":
        return tables.drop(m, table, Items(inputs))
    if name in _TYPE_SELECTORS:
        return tables.select(m, table, by_type(table, Const(_TYPE_SELECTORS[name]), None))
    if name in _NAME_SELECTORS:
        flags = (
            m.call_method(one, _NAME_SELECTORS[name], [Items(inputs)])
            for one in tables.names_of(table).content
        )
        return tables.select(m, table, Items(flags, "mask"))
    return None


def _given(call: Call) -> list[Column]:
    m, table = call.m, call.table
    columns = [column for value in _flattened(list(call.args)) for column in _columns(m, table, value)]
    return columns + [
        one._replace(name=name) for name, value in call.kwargs.items() for one in _columns(m, table, value)
    ]


def _takes_expressions(call: Call) -> bool:
    return any(map(is_expression, _flattened(call.inputs)))


@LIBRARY.method("table", "select")
def _select(call: Call) -> Value:
    return tables.keep(call.m, call.table, _given(call))


@LIBRARY.method("table", "with_columns")
def _with_columns(call: Call) -> Value:
    table = call.table.copy()
    for column in _given(call):
        tables.set_column(call.m, table, column.name or "literal", column.value)
    return table


@LIBRARY.method("table", "filter")
def _filter(call: Call) -> Value | None:
    return (
        tables.filter_rows(call.table, call.table.having(_given(call))) if _takes_expressions(call) else None
    )


@LIBRARY.method("table", "drop")
def _drop(call: Call) -> Value | None:
    if not _takes_expressions(call):
        return None
    return tables.drop(call.m, call.table, tables.names_of(call.table.having(_given(call))))


@LIBRARY.method("table", "to_dummies")
def _to_dummies(call: Call) -> Value:
    options = {**call.kwargs, "columns": call.arg(0, "columns") or tables.names_of(call.table)}
    return (
        pandas_functions.get_dummies(Call(call.m, call.name, call.receiver, [call.table], options))
        or call.table
    )


@LIBRARY.method("table", "get_column")
def _get_column(call: Call) -> Value:
    return tables.column_value(call.m, call.table, call.first)


@LIBRARY.method("table", "hstack")
def _side_by_side(call: Call) -> Value | None:
    return tables.side_by_side([call.table, call.first]) if isinstance(call.first, Table) else None


@LIBRARY.method("table", "to_pandas lazy collect drop_nulls fill_null fill_nan cast unique sort to_series")
def _same_columns(call: Call) -> Value:
    return call.table.copy()
