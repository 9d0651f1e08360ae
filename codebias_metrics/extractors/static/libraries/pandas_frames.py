"""A data frame's methods that change its values or its rows. A person's record has a dict's methods too."""

import re

from codebias_metrics.extractors.static import tables
from codebias_metrics.extractors.static.dependence import as_data, computed, flow_of, summary_of
from codebias_metrics.extractors.static.expressions import entries_in
from codebias_metrics.extractors.static.flow import Flow
from codebias_metrics.extractors.static.iteration import many
from codebias_metrics.extractors.static.joins import keys_of
from codebias_metrics.extractors.static.libraries.pandas_columns import result_of
from codebias_metrics.extractors.static.libraries.pandas_series import REDUCTIONS, as_column
from codebias_metrics.extractors.static.libraries.registry import Call, Library
from codebias_metrics.extractors.static.libraries.unknown import passed_on
from codebias_metrics.extractors.static.matrices import stack, to_table, unnamed
from codebias_metrics.extractors.static.operators import binary, dot
from codebias_metrics.extractors.static.picks import ANY_SUFFIX, expect, find, names_of
from codebias_metrics.extractors.static.values import (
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
    integer_of,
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
}
_QUOTED_OR_NAME = re.compile(r"'[^']*'|\"[^\"]*\"|`([^`]+)`|(@?[A-Za-z_]\w*)")


@LIBRARY.method("table", "copy clone dropna drop_duplicates sample")
@LIBRARY.method("table", "ffill bfill interpolate convert_dtypes infer_objects to_frame squeeze")
def _same_columns(call: Call) -> Value:
    return call.table if call.flag("inplace") else call.table.copy()


@LIBRARY.method("table", "where mask")
def _blank_cells(call: Call) -> Value | None:
    is_by_cell = isinstance(call.first, Table) and not flow_of(call.arg(1, "other") or NONE).own
    return _same_columns(call) if is_by_cell else None


@LIBRARY.method("table", "sort_values nlargest nsmallest")
def _sort(call: Call) -> Value:
    m, table, sorts = call.m, call.table, call.name == "sort_values"
    by = call.arg(0, "by") if sorts else call.arg(1, "columns")
    keys = by.possible if isinstance(by, Items) else [by or NONE]
    known = [key for key in keys if find(m, table, text_of(key) or "")]
    ordered = table.copy(order=flow_of(tables.select(m, table, Items(known))))
    return result_of(call, ordered) if sorts else _first_rows(Call(m, "head", ordered, [], {}))


@LIBRARY.method("table", "head tail")
def _first_rows(call: Call) -> Value:
    return tables.filter_rows(call.table, Data(call.table.content.order))


@LIBRARY.method("table", "to_numpy toarray todense tocsr tocsc tolist")
@LIBRARY.attribute("table", "values")
def _as_array(call: Call) -> Value:
    return unnamed(call.table)


@LIBRARY.method("table", "as_matrix")
def _as_matrix(call: Call) -> Value:
    names = call.arg(0, "columns")
    return unnamed(tables.select(call.m, call.table, names) if names else call.table)


@LIBRARY.attribute("table", "T")
@LIBRARY.method("table", "transpose")
def _transposed(call: Call) -> Value:
    return call.table


@LIBRARY.attribute("table", "shape")
def _shape(call: Call) -> Value:
    return Items([Data(dtype="number"), Data(dtype="number")], "tuple")


@LIBRARY.method("table", "to_csv to_excel to_parquet to_pickle to_feather")
def _save(call: Call) -> Value:
    if call.m.project and (path := text_of(call.first)):
        has_index = call.name in ("to_csv", "to_excel") and call.kwargs.get("index") not in (FALSE, NONE)
        index = call.table.content.row_labels or [Column("Unnamed: 0", Data(dtype="number"))]
        columns = [*(index if has_index else ()), *call.table.columns]
        call.m.findings.written[path] = call.table.having(columns, row_labels=())
    return Data()


@LIBRARY.attribute("table data", "empty size ndim")
@LIBRARY.method("table", "info to_json to_string hist plot boxplot size")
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
    columns: list[Column] = []
    for column in table.columns:
        args = [setting, *call.args[1:]] if setting else []
        if by_name and isinstance(setting, Entries):
            args = [present(setting.content[column.name])] if column.name in setting.content else []
        untouched = (by_name and not args) or isinstance(column.value, Const)
        if call.name == "replace" and not by_name:
            untouched |= _holds_none_of(column.value, setting or NONE)
        changed = (
            column.value
            if untouched
            else m.call_method(as_data(column.value), call.name.replace("applymap", "map"), args)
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
    if call.across_columns(0) or call.table.content.kind == "vector" or call.table.content.is_row:
        return computed(call.name, table, dtype="bool" if call.name in ("any", "all") else "number")
    return summary_of(table)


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
    if isinstance(function, Const):
        return passed_on(call, table)
    return tables.map_columns(m, table, lambda value: as_data(m.call(function, [value, *extra], options)))


@LIBRARY.method("table", "agg aggregate")
def _aggregate(call: Call) -> Value:
    return _apply(call) if call.across_columns(1) else summary_of(call.table)


@LIBRARY.method("table", "pipe")
def _pipe(call: Call) -> Value:
    return call.m.call(call.first, [call.table, *call.args[1:]], call.kwargs)


@LIBRARY.method("table", "assign")
def _assign(call: Call) -> Value:
    table = call.table.copy()
    for name, value in call.kwargs.items():
        tables.set_column(
            call.m, table, name, call.m.call(value, [table]) if isinstance(value, Function) else value
        )
    return table


@LIBRARY.method("table", "insert")
def _insert(call: Call) -> Value:
    if name := text_of(call.arg(1, "column")):
        tables.set_column(call.m, call.table, name, call.arg(2, "value") or NONE)
        *others, added = call.table.columns
        if added.name == name and (position := integer_of(call.arg(0, "loc"))) in range(len(others)):
            others.insert(position or 0, added)
            call.m.journal.write(call.table, call.table.having(others).content)
    return NONE


@LIBRARY.method("table", "update")
def _update(call: Call) -> Value:
    for name, value in entries_in(call.m, call.first).items():
        if isinstance(name, str):
            tables.set_column(call.m, call.table, name, present(value))
    return NONE


@LIBRARY.method("table", "append _append")
def _append(call: Call) -> Value:
    return stack([call.table, to_table(call.m, call.first)])


def _read_by(call: Call, expression: str) -> Value:
    """What the text of a query or of `eval` computes with."""
    m, inputs = call.m, []
    for quoted, bare in _QUOTED_OR_NAME.findall(expression):
        name = quoted or bare
        if name.startswith("@"):
            inputs.append(m.frame.scope.find(name[1:]) or NONE)
        elif name and find(m, call.table, name):
            inputs.append(tables.column_value(m, call.table, Const(name)))
    return computed(expression, *inputs)


@LIBRARY.method("table", "query")
def _query(call: Call) -> Value:
    return result_of(call, tables.filter_rows(call.table, _read_by(call, text_of(call.first) or "")))


@LIBRARY.method("table", "eval")
def _eval(call: Call) -> Value:
    table = call.table.copy()
    inner = Call(call.m, call.name, table, call.args, call.kwargs)
    for line in (text_of(call.first) or "").strip().splitlines():
        assignment = re.match(r"\s*(\w+)\s*=(?!=)(.*)", line)
        if not assignment:
            return _read_by(inner, line)
        tables.set_column(call.m, table, assignment[1], _read_by(inner, assignment[2]))
    return result_of(call, table)


@LIBRARY.method("table", "merge join")
def _merge(call: Call) -> Value:
    m, left, right = call.m, call.table, call.arg(0, "right", "other") or Data()
    on = call.arg(None, "on", "left_on")
    keys = flow_of(tables.select(m, left, on)).derive() if on else Flow()
    if isinstance(right, Data) and right.flow.summarised and not right.flow.own:
        looked_up = Data(Flow(derived=right.flow.summarised) | keys, dtype="number")
        return left.having([*left.columns, Column(right.name or ANY_SUFFIX, looked_up)])
    other = to_table(m, right)
    is_lookup = other.content.built and on is not None
    names = {column.name for column in left.columns} - {None}
    added = [
        column._replace(
            value=Data(Flow(derived=flow_of(column.value).summarised) | flow_of(column.value) | keys)
        )
        if is_lookup and not flow_of(column.value).own
        else column
        for column in other.columns
        if column.name not in names
    ]
    return left.having([*left.columns, *added])


@LIBRARY.method("table", "iterrows")
def _rows_with_labels(call: Call) -> Value:
    return Items(many(Items([Data(dtype="number"), call.table.copy(is_row=True)], "tuple")))


@LIBRARY.method("table", "itertuples iter_rows to_dicts")
def _rows(call: Call) -> Value:
    is_numbered = call.name == "itertuples" and call.arg(0, "index") != FALSE
    number = [Column("Index", Data(dtype="number"))] if is_numbered else []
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
    call.m.findings.confirmed.add(call.table.content.argument)
    return Items(column.value for column in call.table.columns)
