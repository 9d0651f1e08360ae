"""pandas' top-level functions: reading, building, joining and encoding tables."""

from codebias_metrics.interpreter.libraries.pandas.columns import indexed_by
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.unknown import passed_on
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, is_unknown
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import renamed, stack, to_table
from codebias_metrics.interpreter.tables.selection import ANY_SUFFIX, find, names_of, resolve
from codebias_metrics.interpreter.values import dtypes, fingerprints
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of, summary_of, unfollowed
from codebias_metrics.interpreter.values.flow import COLUMN, Flow
from codebias_metrics.interpreter.values.joins import same
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Entries,
    Imported,
    Items,
    Layout,
    Object,
    Table,
    Value,
    present,
    text_of,
    texts,
)

LIBRARY = Library("pandas", usual_imports="pandas, pandas as pd", precedence=2)
_TYPE_TESTS = {
    "is_numeric_dtype": ("number", "bool"),
    "is_string_dtype": ("str",),
    "is_object_dtype": ("object",),
    "is_categorical_dtype": ("category",),
    "is_bool_dtype": ("bool",),
    "is_float_dtype": ("float",),
    "is_integer_dtype": ("int",),
}


@LIBRARY.function("read_csv read_excel read_json read_parquet read_table read_pickle read_feather")
def read(call: Call) -> Value:
    m = call.m
    header, *rows = m.path_of(call.arg(0, "filepath_or_buffer", "io") or call.first).strip().split("\n")
    has_header = not rows and call.kwargs.get("header") != NONE
    saved = m.saved_tables.get(header)
    table = saved.copy() if saved else m.schema.table(m.here, "the file", path=header if has_header else None)
    if names := call.arg(None, "names") or (texts(map(str.strip, header.split(","))) if rows else None):
        table = renamed(m, table, names)
    if wanted := call.arg(None, "usecols", "columns"):
        if not isinstance(wanted, (Items, Table, Data)):
            wanted = Items((m.call(wanted, [name]) for name in names_of(table).possible), "mask")
        table = column_ops.select(m, table, wanted)
    if isinstance(types := call.arg(None, "dtype"), Entries):
        table = to_table(m, m.call_method(table, "astype", [types]))
    table = with_index(call, table)
    return Items(many(table)) if call.arg(None, "chunksize") else table


def with_index(call: Call, table: Table) -> Table:
    index = call.arg(None, "index_col")
    return (
        indexed_by(call.m, table, index)
        if isinstance(index, (Const, Items)) and not _is_false(index)
        else table
    )


def _is_false(value: Value) -> bool:
    return isinstance(value, Const) and value.value is False


@LIBRARY.function("DataFrame from_dict from_records json_normalize")
def data_frame(call: Call) -> Value:
    m, source, names = call.m, call.arg(0, "data"), call.arg(2, "columns", "schema")
    if source is None:
        table = Table(Layout((), built=True))
    elif isinstance(source, Data) and source.flow.summarised and not source.flow.own:
        return source
    else:
        table = to_table(m, source)
    if isinstance(index := call.arg(1, "index"), Data) and index.flow.own:
        table = column_ops.with_row_labels(table, index)
    if unwanted := call.arg(None, "exclude"):
        table = column_ops.drop(m, table, unwanted)
    if names is None:
        return table.copy(kind="frame", is_row=False)
    is_named = (
        table.content.kind == "frame" and all(column.name for column in table.columns) and table.columns
    )
    if is_named and not isinstance(source, Data) and not (m.schema.is_open and m.is_opaque(names)):
        return column_ops.select(m, table, names)
    return renamed(m, table, names)


@LIBRARY.function("Series")
def _series(call: Call) -> Value:
    source, index = call.arg(0, "data") or Data(), call.arg(1, "index")
    if isinstance(source, Entries) and all(
        isinstance(value, Const) and not text_of(value) for value in source.content.values()
    ):
        weights = tuple(Column(str(name), value) for name, value in source.content.items())
        return Table(Layout(weights, "vector", built=True))
    if isinstance(source, (Entries, Table)):
        return to_table(call.m, source).copy()
    if isinstance(source, Items) and source.exact:
        return (
            renamed(call.m, to_table(call.m, source), index)
            if isinstance(index, Items)
            else to_table(call.m, source)
        )
    data = as_data(source)
    return Data(data.flow.marked(COLUMN), data.term, data.dtype, text_of(call.arg(None, "name")) or data.name)


@LIBRARY.function("Index")
def _index(call: Call) -> Value:
    return Items(call.m.elements(call.first), "index")


@LIBRARY.function("concat")
def concatenate(call: Call) -> Value:
    given = call.arg(0, "objs", "items") or Items(())
    listed = given.content.values() if isinstance(given, Entries) else call.m.elements(given)
    parts = [present(part) for part in listed]
    if not any(isinstance(part, Table) for part in parts) and not call.across_columns(1):
        return as_data(Items(parts))
    pieces = [to_table(call.m, part) for part in parts]
    if not pieces:
        return Data()
    if call.across_columns(1) or text_of(call.arg(None, "how")) == "horizontal":
        return column_ops.side_by_side(pieces).copy(kind="frame")
    if text_of(call.arg(2, "join")) == "inner":
        pieces = [_shared_columns(call.m, piece, pieces) for piece in pieces]
    # Groups that are put back together get one model.
    filters = frozenset(one._replace(per_group=False) for piece in pieces for one in piece.content.rows)
    return _by_piece(call.m, pieces, stack(pieces)).copy(rows=filters)


def _shared_columns(m: Machine, table: Table, others: list[Table]) -> Table:
    shared = (
        column for column in table.columns if all(find(m, other, column.name or "") for other in others)
    )
    return table.having(shared) if all(column.name for one in others for column in one.columns) else table


def _by_piece(m: Machine, pieces: list[Table], whole: Table) -> Table:
    """A column that was made differently for each part of the rows depends on what parted them."""
    choices = [piece.content.rows for piece in pieces]
    parting = frozenset(one.origin for one in frozenset().union(*choices) - frozenset.intersection(*choices))
    if not (parting and all(choices)):
        return whole
    columns = []
    for column in whole.columns:
        values = [
            piece.columns[found[0]].value for piece in pieces if (found := find(m, piece, column.name or ""))
        ]
        differs = not all(same(values[0], value) for value in values)
        value = Data(flow_of(column.value) | Flow(derived=parting)) if differs else column.value
        columns.append(column._replace(value=value))
    return whole.having(columns)


def _dummies(m: Machine, column: Column, prefix: str | None, call: Call) -> list[Column]:
    value = as_data(column.value)
    dtype = dtypes.as_dtype(call.arg(None, "dtype")) or "bool"
    start = prefix + (text_of(call.arg(None, "prefix_sep")) or "_") if prefix else ""
    categories = sorted(value.categories)[call.flag("drop_first") and len(value.categories) > 1 :]
    m.spend(len(categories) // 4)
    flow = value.flow.derive()
    return [
        Column(
            start + category,
            Data(flow, fingerprints.named(category, value.term), dtype),
            column.name or prefix,
        )
        for category in categories or [ANY_SUFFIX]
    ]


def _prefix(given: Value | None, order: int, name: str | None) -> str | None:
    if isinstance(given, Items):
        given = given.possible[order] if order < len(given.content) else None
    elif isinstance(given, Entries):
        given = given.content.get(name)
    return name if (text := text_of(given)) is None else text


@LIBRARY.method("data", "get_dummies to_dummies")
def _dummies_of_a_column(call: Call) -> Value:
    return get_dummies(Call(call.m, call.name, call.receiver, [call.receiver], {}))


@LIBRARY.function("get_dummies")
def get_dummies(call: Call) -> Value:
    m, source, prefix = call.m, call.arg(0, "data") or Data(), call.arg(1, "prefix")
    table = to_table(m, source)
    if not isinstance(source, Table):
        return table.having(
            [new for old in table.columns for new in _dummies(m, old, text_of(prefix), call)],
            kind="frame",
            selected=True,
        )
    if wanted := call.arg(None, "columns"):
        picks = [] if m.is_opaque(wanted) else resolve(m, table, wanted)
        encoded = [pick.position for pick in picks if pick.position is not None]
    else:
        encoded = [
            i for i, column in enumerate(table.columns) if dtypes.of(column.value) in ("text", "category")
        ]
    names = [column.name for column in table.columns]
    encoded = [
        index for index in encoded if names[index] != UNLISTED_COLUMNS and not is_unknown(names[index])
    ]
    columns = [column for index, column in enumerate(table.columns) if index not in encoded]
    for order, index in enumerate(encoded):
        column = table.columns[index]
        columns += _dummies(m, column, _prefix(prefix, order, column.name), call)
    return table.having(columns)


@LIBRARY.function("merge")
def _merge(call: Call) -> Value:
    return call.m.call_method(
        call.arg(0, "left") or Data(), "merge", [call.arg(1, "right") or Data()], call.kwargs
    )


@LIBRARY.function("cut qcut Categorical")
def _categorise(call: Call) -> Value:
    gives_codes = call.kwargs.get("labels") == Const(False)
    bins = [given for given in call.inputs[1:] if flow_of(call.m.scalar(given)).own]
    return computed(call.name, call.first, *bins, dtype="number" if gives_codes else "category")


@LIBRARY.function("factorize")
def _factorize(call: Call) -> Value:
    return call.m.call_method(as_data(call.first), "factorize", [])


@LIBRARY.function("to_numeric")
def _to_numeric(call: Call) -> Value:
    return call.m.call_method(call.first, "astype", [Imported("float")])


@LIBRARY.function("isna isnull notna notnull")
def _missing(call: Call) -> Value:
    # One person's attribute is never missing; whether a column's value is may be made a feature.
    flow = flow_of(call.first)
    if isinstance(call.first, Data) and flow.own and COLUMN not in flow.marks:
        return Const(call.name.startswith("not"))
    return computed(call.name, call.first, dtype="bool")


@LIBRARY.function("crosstab pivot_table")
def _tabulate(call: Call) -> Value:
    rows = flow_of(call.first)
    if call.name == "crosstab" and not (rows.own or rows.marks):
        # By the table's own index, each person gets a row of dummies.
        return computed(call.name, *call.inputs)
    return summary_of(*call.inputs)


@LIBRARY.function(" ".join(_TYPE_TESTS))
def _test_type(call: Call) -> Value:
    own = call.first.name if isinstance(call.first, Object) else dtypes.of(call.first)
    return dtypes.answer(dtypes.matches(own, [Const(name) for name in _TYPE_TESTS[call.name]]))


@LIBRARY.function("is_scalar is_list_like is_dict_like is_array_like is_hashable")
def _test_form(call: Call) -> Value:
    return Data(dtype="bool")


@LIBRARY.function("eval")
def _eval(call: Call) -> Value:
    return unfollowed(f"line {call.m.line} runs text as code")


@LIBRARY.function(ANY)
def _other(call: Call) -> Value | None:
    path = call.receiver.path if isinstance(call.receiver, Imported) else ""
    if call.args and path.endswith((f".DataFrame.{call.name}", f".Series.{call.name}")):
        # A method that is taken from its class, to be handed to a transformer.
        return call.m.call_method(call.args[0], call.name, call.args[1:], call.kwargs)
    return passed_on(call, *call.inputs) if call.name.startswith(("to_", "set_")) else None
