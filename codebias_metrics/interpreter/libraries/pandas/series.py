"""The methods of one column, or of an array whose columns are not told apart."""

from dataclasses import replace

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.python.lookups import look_up
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.cells import ROW_LABELS, are_row_labels
from codebias_metrics.interpreter.tables.column_statistics import labels_of, statistic, without_labels
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values import dtypes, fingerprints
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of, summary_of
from codebias_metrics.interpreter.values.flow import COLUMN, GROUP, POSITION, PREDICTION, Flow
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Entries,
    Items,
    Layout,
    Table,
    Value,
    alternatives,
    text_of,
)

LIBRARY = Library()
REDUCTIONS = (
    "sum mean median min max std var prod any all count nunique mode quantile describe value_counts skew"
    " idxmax idxmin argmax argmin average"
)
_MAPPING_OPTIONS = ("func", "arg", "args", "na_action", "convert_dtype", "by_row", "axis")


def as_column(value: Value) -> Data:
    data = as_data(value)
    is_text = data.dtype is None and not isinstance(value, Data) and any(map(text_of, alternatives(value)))
    return Data(data.flow.marked(COLUMN), data.term, "text" if is_text else data.dtype, data.name)


@LIBRARY.method("data", "copy tolist to_list flatten item dropna to_dict toarray")
@LIBRARY.method("data", "sort_values sort_index head tail nlargest nsmallest ffill bfill sample")
def _copy(call: Call) -> Value:
    return replace(call.data)


@LIBRARY.method("data", "to_numpy ravel reshape squeeze")
@LIBRARY.attribute("data", "values str cat dt iloc loc T")
def _same(call: Call) -> Value:
    return _copy(call) if call.flag("copy") else call.data


@LIBRARY.attribute("data", "index")
def _index(call: Call) -> Value:
    if (labels := _row_labels(call)).own:
        return Data(labels, name=ROW_LABELS)
    return labels_of(call.data) or Data(
        Flow(summarised=call.data.flow.summarised), dtype=None if call.data.flow.summarised else "number"
    )


def _row_labels(call: Call) -> Flow:
    """The attributes that were made the index of the table that a column came from."""
    names = call.data.flow.texts("labelled by") if call.data.flow.own else []
    return Flow(copied=column_ops.read_from_marks(call.m, names, "labels the rows").own)


@LIBRARY.attribute("data", "shape")
def _shape(call: Call) -> Value:
    return Data(dtype="number")


@LIBRARY.attribute("data", "is_unique hasnans is_monotonic_increasing is_monotonic_decreasing")
def _property_of_the_whole(call: Call) -> Value:
    return statistic(call.data)


@LIBRARY.attribute("data", "name")
def _name(call: Call) -> Value | None:
    return Const(call.data.name) if call.data.name else None


@LIBRARY.attribute("data", "codes")
def _codes(call: Call) -> Value:
    return computed("codes", call.data, dtype="number")


@LIBRARY.method("data", "astype")
def _astype(call: Call) -> Value:
    data, dtype = call.data, dtypes.as_dtype(call.first)
    return Data(data.flow, data.term, dtype, data.name, () if dtype == "number" else data.categories)


@LIBRARY.method("data", "rename")
def _rename(call: Call) -> Value:
    return Data(call.data.flow, call.data.term, call.data.dtype, text_of(call.first), call.data.categories)


@LIBRARY.method("data", "reset_index")
def _reset_index(call: Call) -> Value:
    if not call.flag("drop") and (labels := _row_labels(call)).own:
        index = Column(min(labels.attributes), Data(labels.marked(COLUMN)))
        return Table(Layout((index, Column(call.data.name, call.data)), selected=True))
    return (
        _rename(Call(call.m, call.name, call.data, [name], {}))
        if (name := call.arg(None, "name"))
        else call.data
    )


@LIBRARY.method("data", "drop difference")
def _drop_from_statistics(call: Call) -> Value:
    """Of a statistic for each column, such as the correlations with the target, leave some out."""
    labels = call.first.possible if isinstance(call.first, Items) else [call.first]
    return without_labels(call.m, call.data, labels)


@LIBRARY.method("data", "to_frame")
def _to_frame(call: Call) -> Value:
    return (
        call.data if call.data.flow.summarised else to_table(call.m, _rename(call) or NONE).copy(kind="frame")
    )


@LIBRARY.method("data", "fillna")
def _fill(call: Call) -> Value:
    data, filling = call.data, flow_of(call.arg(0, "value") or NONE)
    matters = filling.own or filling.texts("chosen by")
    filled = Data(
        data.flow | filling.derive() if matters else data.flow,
        data.term,
        data.dtype,
        data.name,
        data.categories,
    )
    if matters:
        filled.term = fingerprints.named(data.term, "filled")
    return filled


@LIBRARY.method("data", "map apply transform")
def _map(call: Call) -> Value:
    m, data, mapper = call.m, call.data, call.first
    if isinstance(mapper, Entries):
        mapped = as_column(look_up(m, mapper, data, None))
    elif isinstance(mapper, (Data, Table, Const)):
        # A statistic by group, looked up for each person, is that person's feature.
        found = flow_of(m.scalar(mapper))
        mapped = Data(data.flow.derive() | Flow(derived=found.summarised | found.own), dtype="number")
    else:
        options = {name: value for name, value in call.kwargs.items() if name not in _MAPPING_OPTIONS}
        mapped = as_column(m.call(mapper, [data, *m.elements(call.arg(None, "args") or Items(()))], options))
    return Data(mapped.flow.marked(*data.flow.marks), mapped.term, mapped.dtype or "number", data.name)


@LIBRARY.method("data", "replace")
def _replace(call: Call) -> Value:
    new = (
        list(call.first.content.values())
        if isinstance(call.first, Entries)
        else [*call.args[1:], *filter(None, [call.arg(None, "value")])]
    )
    new = [one for value in new for one in (value.possible if isinstance(value, Items) else [value])]
    to_numbers = bool(new) and all(
        isinstance(value, Const) and isinstance(value.value, (int, float)) for value in new
    )
    result = computed("replace", call.data, *call.inputs, dtype="number" if to_numbers else call.data.dtype)
    result.name = call.data.name
    return result


@LIBRARY.method("data", "isin between isna isnull notna notnull eq ne lt le gt ge duplicated")
def _test(call: Call) -> Value:
    # Being among some people's labels or ids is being one of those who were chosen.
    is_membership = call.name == "isin" and GROUP not in flow_of(call.first).marks
    chosen = set(flow_of(call.first).texts("chosen by")) - set(call.data.flow.texts("chosen by"))
    among = column_ops.read_from_marks(call.m, chosen if is_membership else (), "chooses the rows")
    return computed(call.name, call.data, *call.inputs, *([Data(among)] if among.own else []), dtype="bool")


@LIBRARY.method(
    "data", "round clip abs rank where mask pow add sub mul div dot len split cumsum diff shift get"
)
@LIBRARY.method(
    "data", "extract find rfind slice zfill encode combine_first interpolate truediv mod clamp exp log"
)
def _compute(call: Call) -> Value | None:
    if call.name == "get" and text_of(call.first):
        return call.m.item(call.data, call.first)
    counts = call.name in ("len", "rank", "find", "rfind")
    is_arithmetic = call.data.dtype == "bool" and call.name in ("mul", "add", "sub", "div", "cumsum")
    dtype = "number" if counts or is_arithmetic else call.data.dtype
    result = computed(call.name, call.data, *map(call.m.scalar, call.inputs), dtype=dtype)
    if call.name in ("cumsum", "diff", "shift", "interpolate"):
        result.flow = result.flow.marked(POSITION)
    return result


@LIBRARY.method("data", "reindex")
def _reindex(call: Call) -> Value:
    """The rows that a filter had left out come back empty, or with the filling."""
    chosen = column_ops.read_from_marks(call.m, call.data.flow.texts("chosen by"), "chooses the rows")
    labels = [given for given in call.inputs if not are_row_labels(given)]
    return computed(call.name, call.data, Data(chosen), *map(call.m.scalar, labels))


@LIBRARY.method("data", "factorize")
def _factorize(call: Call) -> Value:
    levels = replace(summary_of(call.data), distinct_of=call.data)
    return Items([computed("codes", call.data, dtype="number"), levels], "tuple")


@LIBRARY.method("data", "unique")
@LIBRARY.attribute("data", "categories")
def distinct(call: Call) -> Value:
    return Data(statistic(call.data).flow.marked(GROUP), distinct_of=call.data)


@LIBRARY.method("data", f"{REDUCTIONS} corr")
def reduce_data(call: Call) -> Value:
    is_personal = call.across_columns(0) or COLUMN not in call.data.flow.marks
    if is_personal and (
        PREDICTION not in call.data.flow.marks or call.name not in ("mean", "sum") or call.inputs
    ):
        return computed(call.name, call.data, dtype="number")
    return statistic(call.data, *call.inputs)
