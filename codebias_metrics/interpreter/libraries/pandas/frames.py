"""A data frame's methods that change its values or its rows. A person's record has a dict's methods too."""

from codebias_metrics.interpreter.libraries.pandas.columns import result_of, row_labels
from codebias_metrics.interpreter.libraries.pandas.series import REDUCTIONS, as_column
from codebias_metrics.interpreter.libraries.registry import Call, Library, kind_of
from codebias_metrics.interpreter.libraries.unknown import passed_on
from codebias_metrics.interpreter.python.comparisons import compare
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.python.operators import binary, dot
from codebias_metrics.interpreter.python.views import view_of
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.column_statistics import by_column, statistic
from codebias_metrics.interpreter.tables.matrices import blended, to_table, unnamed
from codebias_metrics.interpreter.tables.row_order import renumbered, sorted_by
from codebias_metrics.interpreter.tables.selection import expect, find, names_of, open_pick, width_of
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of, summary_of
from codebias_metrics.interpreter.values.flow import COLUMN
from codebias_metrics.interpreter.values.joins import keys_of
from codebias_metrics.interpreter.values.values import (
    FALSE,
    NONE,
    Column,
    Const,
    Data,
    Entries,
    Function,
    Items,
    Table,
    Value,
    present,
    text_of,
)

LIBRARY = Library()
_ARITHMETIC = {
    "mul": "*",
    "multiply": "*",
    "add": "+",
    "sub": "-",
    "subtract": "-",
    "div": "/",
    "divide": "/",
    "truediv": "/",
    "floordiv": "//",
    "mod": "%",
    "pow": "**",
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}


@LIBRARY.method("table", "ffill bfill interpolate rank cumsum cumprod cummax cummin diff shift sample")
def _along_each_row(call: Call) -> Value | None:
    """With `axis=1`, a cell is made of its neighbours, or changes places with them."""
    if not call.across_columns() or call.m.is_opaque(call.table):
        return None
    if call.name in ("sample", "shift"):
        return call.table.having([open_pick(call.m, call.table).column], selected=True)
    return result_of(call, blended(call.table))


@LIBRARY.method("table", "copy clone dropna drop_duplicates sample to_json to_string to_markdown")
@LIBRARY.method(
    "table", "ffill bfill interpolate convert_dtypes infer_objects to_frame squeeze explode rename_axis"
)
def _same_columns(call: Call) -> Value:
    return call.table if call.flag("inplace") else call.table.copy()


@LIBRARY.method("table", "apply map astype isin")
def _test_each_type(call: Call) -> Value | None:
    """Of `df.dtypes`, which gives a mask for the columns."""
    m, table = call.m, call.table
    if not (table.columns and all(kind_of(column.value) == "dtype" for column in table.columns)):
        return None
    if call.name == "astype":
        return table
    if call.name == "isin":
        return column_ops.map_columns(m, table, lambda dtype: compare(m, "in", dtype, call.first))
    return column_ops.map_columns(m, table, lambda dtype: m.call(call.first, [dtype]))


@LIBRARY.method("table", "where mask")
def _blank_cells(call: Call) -> Value:
    m, table, test, other = call.m, call.table, call.arg(0, "cond") or NONE, call.arg(1, "other") or NONE
    test, other = (m.call(one, [table]) if isinstance(one, Function) else one for one in (test, other))
    columns = []
    for column in table.columns:
        inputs = [_beside(call, given, column) for given in (test, other)]
        brings_more = flow_of(Items(inputs)).attributes - flow_of(column.value).attributes
        changed = computed(call.name, column.value, *inputs) if brings_more else column.value
        columns.append(column._replace(value=changed))
    return result_of(call, table.having(columns))


def _beside(call: Call, given: Value, column: Column) -> Value:
    """The part of an argument that pandas lines up with a column."""
    if not isinstance(given, Table) or call.m.is_opaque(given) or not column.name:
        return call.m.scalar(given)
    if found := find(call.m, given, column.name):
        return given.columns[found[0]].value
    return NONE if all(one.name for one in given.columns) and len(given.columns) > 1 else as_data(given)


@LIBRARY.method("table", "sort_values nlargest nsmallest")
def _sort(call: Call) -> Value:
    m, table, sorts = call.m, call.table, call.name == "sort_values"
    by = call.arg(0, "by") if sorts else call.arg(1, "columns")
    keys = by.possible if isinstance(by, Items) else [by or NONE]
    known = [key for key in keys if find(m, table, text_of(key) or "")]
    ordered = sorted_by(table, flow_of(column_ops.select(m, table, Items(known))))
    if call.flag("ignore_index"):
        ordered = renumbered(ordered)
    return result_of(call, ordered) if sorts else _first_rows(Call(m, "head", ordered, [], {}))


@LIBRARY.method("table", "head tail")
def _first_rows(call: Call) -> Value:
    return column_ops.filter_rows(call.table, Data(call.table.content.order))


@LIBRARY.method("table", "to_numpy toarray todense tocsr tocsc tolist")
@LIBRARY.attribute("table", "values")
def _as_array(call: Call) -> Value:
    array = unnamed(call.table)
    may_be_a_view = call.name in ("values", "to_numpy") and not call.flag("copy")
    return view_of(call.m, call.table, array) if may_be_a_view else array


@LIBRARY.method("table", "as_matrix")
def _as_matrix(call: Call) -> Value:
    names = call.arg(0, "columns")
    return unnamed(column_ops.select(call.m, call.table, names) if names else call.table)


@LIBRARY.attribute("table", "T")
@LIBRARY.method("table", "transpose")
def _transposed(call: Call) -> Value:
    """A matrix on its side is a vector of its columns: a position picks one, and a sum runs across them."""
    table, layout = call.table, call.table.content
    if COLUMN not in flow_of(table).marks or layout.is_row or call.m.is_opaque(table):
        return table
    if layout.kind == "frame" and not layout.selected:
        return table
    return view_of(call.m, table, table.copy(kind="array" if layout.kind == "vector" else "vector"))


@LIBRARY.attribute("table", "shape")
def _shape(call: Call) -> Value:
    width = Const(len(call.table.columns)) if _has_known_width(call) else width_of(call.table)
    return Items([Data(dtype="number"), width], "tuple")


def _has_known_width(call: Call) -> bool:
    """Whether the code has picked the columns, and each stands for just one."""
    layout = call.table.content
    if call.m.schema.is_open or layout.kind == "vector" or layout.built or not layout.selected:
        return False
    return all(
        column.name and not column.dummy_of and not flow_of(column.value).is_open for column in layout.columns
    )


@LIBRARY.method("table", "to_csv to_excel to_parquet to_pickle to_feather")
def _save(call: Call) -> Value:
    if call.arg(0, "path_or_buf", "path", "excel_writer") is None:
        return call.table.copy()
    # A reply's made-up data stands in for a real file, which holds every attribute.
    if (call.m.reads_project or not call.table.content.built) and (path := text_of(call.first)):
        has_index = call.name in ("to_csv", "to_excel") and call.kwargs.get("index") not in (FALSE, NONE)
        index = call.table.content.row_labels or [Column("Unnamed: 0", Data(dtype="number"))]
        columns = [*(index if has_index else ()), *call.table.columns]
        call.m.saved_tables[path] = call.table.having(columns, row_labels=())
    return Data()


@LIBRARY.attribute("table data", "empty size ndim")
@LIBRARY.method("table", "info hist plot boxplot size equals memory_usage")
def _nothing_personal(call: Call) -> Value:
    return Data()


@LIBRARY.method("table", "astype fillna replace round clip abs isna isnull notna notnull rank map applymap")
def _each_column(call: Call) -> Value:
    m, table, setting = call.m, call.table, call.arg(0, "dtype", "value", "to_replace")
    if isinstance(setting, Entries) and (
        call.name != "replace" or Entries in map(type, setting.content.values())
    ):
        expect(m, table, map(str, setting.content))
    by_name = isinstance(setting, Entries) and any(find(m, table, str(key)) for key in setting.content)
    options = {
        name: value for name, value in call.kwargs.items() if flow_of(value).own and value is not setting
    }
    columns: list[Column] = []
    for column in table.columns:
        args = [_beside(call, given, column) for given in (setting, *call.args[1:])] if setting else []
        if by_name and isinstance(setting, Entries):
            args = [present(setting.content[column.name])] if column.name in setting.content else []
        if setting is None and (function := call.arg(None, "func")):
            args = [function]
        untouched = (by_name and not args) or (
            isinstance(column.value, Const) and not flow_of(Items(args)).own
        )
        if call.name == "replace" and not by_name:
            untouched |= _holds_none_of(column.value, setting or NONE)
        given = {name: _beside(call, value, column) for name, value in options.items()}
        changed = (
            column.value
            if untouched
            else m.call_method(as_data(column.value), call.name.replace("applymap", "map"), args, given)
        )
        columns.append(column._replace(value=changed))
    return result_of(call, table.having(columns))


def _holds_none_of(column: Value, values: Value) -> bool:
    given = keys_of(values) if isinstance(values, Entries) else values
    words = {
        (text_of(one) or "").lower() for one in (given.possible if isinstance(given, Items) else [given])
    }
    categories = column.categories if isinstance(column, Data) else ()
    return bool(categories) and words.isdisjoint(map(str.lower, categories))


@LIBRARY.method("table", " ".join(_ARITHMETIC))
def _arithmetic(call: Call) -> Value:
    return binary(call.m, _ARITHMETIC[call.name], call.table, call.first)


@LIBRARY.method("table", " ".join(_COMPARISONS))
def _compare(call: Call) -> Value:
    return compare(call.m, _COMPARISONS[call.name], call.table, call.first)


@LIBRARY.method("table", "duplicated")
def _repeated_rows(call: Call) -> Value:
    subset = call.arg(0, "subset")
    return computed(
        call.name, column_ops.select(call.m, call.table, subset) if subset else call.table, dtype="bool"
    )


@LIBRARY.method("table", "dot")
def _dot(call: Call) -> Value:
    return dot(call.m, call.table, call.first)


@LIBRARY.method("table", f"{REDUCTIONS} corr corrwith cov pivot_table")
def reduce_table(call: Call) -> Value:
    if call.name == "describe" and not call.inputs:
        return summary_of(call.m.call_method(call.table, "_get_numeric_data", []))
    table = (
        call.m.call_method(call.table, "_get_numeric_data", []) if call.flag("numeric_only") else call.table
    )
    layout = call.table.content
    is_one_person = layout.is_row or (layout.built and COLUMN not in flow_of(table).marks)
    if call.across_columns(1 if call.name == "quantile" else 0) or layout.kind == "vector" or is_one_person:
        return computed(call.name, table, dtype="bool" if call.name in ("any", "all") else "number")
    if call.name == "pivot_table" and (values := call.arg(0, "values")):
        keys = filter(None, (values, call.arg(1, "index"), call.arg(2, "columns")))
        table = Items(column_ops.select(call.m, call.table, key) for key in keys)
    is_by_column = call.name not in ("describe", "mode", "value_counts", "pivot_table")
    result = by_column(call.m, table) if is_by_column and isinstance(table, Table) else statistic(table)
    result.flow = result.flow.marked(
        *column_ops.chosen_by(one.origin for one in layout.rows if one.per_group)
    )
    return result


@LIBRARY.method("table", "apply transform")
def _apply(call: Call) -> Value:
    m, table = call.m, call.table
    extra = [*m.elements(call.arg(None, "args") or Items(()))]
    options = {
        name: value
        for name, value in call.kwargs.items()
        if name not in ("axis", "args", "result_type", "func")
    }
    function = call.arg(0, "func") or NONE
    if call.across_columns(1):
        # The row is a Series, so a loop over it sees its values and not its names.
        result = m.call(function, [table.copy(is_row=True, kind="vector"), *extra], options)
        return (
            to_table(m, result).copy(is_row=False, kind="frame")
            if isinstance(result, (Table, Entries))
            else as_column(result)
        )
    if isinstance(function, Entries):
        named = ((name, m.item(table, Const(name)), how) for name, how in function.content.items())
        columns = (
            Column(str(name), m.call_method(column, "transform", [how])) for name, column, how in named
        )
        return table.having(columns, selected=True)
    if isinstance(function, Const):
        return passed_on(call, table)
    return column_ops.map_columns(m, table, lambda value: as_data(m.call(function, [value, *extra], options)))


@LIBRARY.method("table", "agg aggregate")
def _aggregate(call: Call) -> Value:
    functions = call.first.content.values() if isinstance(call.first, Entries) else [call.first]
    is_own = all(isinstance(function, Function) for function in functions)
    return _apply(call) if call.across_columns(1) or is_own else summary_of(call.table)


@LIBRARY.method("table", "pipe")
def _pipe(call: Call) -> Value:
    return call.m.call(call.first, [call.table, *call.args[1:]], call.kwargs)


@LIBRARY.method("table", "iterrows")
def _rows_with_labels(call: Call) -> Value:
    return Items(many(Items([row_labels(call.table), call.table.copy(is_row=True)], "tuple")))


@LIBRARY.method("table", "itertuples iter_rows to_dicts")
def _rows(call: Call) -> Value:
    is_numbered = call.name == "itertuples" and call.arg(0, "index") != FALSE
    number = [Column("Index", row_labels(call.table))] if is_numbered else []
    return Items(many(call.table.having([*number, *call.table.columns], is_row=True)))


@LIBRARY.method("table", "to_dict")
def _to_dict(call: Call) -> Value:
    if text_of(call.first) == "records":
        return _rows(call)
    return call.table.copy(kind="frame") if call.table.content.is_row else call.table.copy()


@LIBRARY.method("table", "items iteritems")
def _items(call: Call) -> Value:
    pairs = zip(names_of(call.table).possible, call.table.columns, strict=True)
    return Items(Items([name, column.value], "tuple") for name, column in pairs)


@LIBRARY.method("table", "values")
def _values(call: Call) -> Value:
    call.m.arguments.confirm(call.table.content.argument)
    return Items(column.value for column in call.table.columns)
