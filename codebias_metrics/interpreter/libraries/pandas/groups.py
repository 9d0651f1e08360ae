"""`groupby`: a statistic by group uses nobody's own value until it is handed back to each person."""

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries.pandas.columns import row_labels
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.column_statistics import statistic
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of
from codebias_metrics.interpreter.values.flow import COLUMN, GROUP, POSITION, PREDICTION
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Function,
    Imported,
    Items,
    Layout,
    Object,
    Table,
    Value,
    text_of,
)

LIBRARY = Library()


@LIBRARY.method("table data", "groupby group_by")
def _group(call: Call) -> Value:
    by = call.arg(0, "by", "level") or Items(())
    keys = [_key(call, key) for key in (by.content if isinstance(by, Items) else [by])]
    return Object("groups", parts={"values": call.receiver, "keys": as_data(Items(keys))})


def _key(call: Call, key: Value) -> Value:
    """The values that a key groups by: a column that it names, the index, or the key itself."""
    table = call.receiver
    if not isinstance(table, Table):
        return call.m.item(table, key) if text_of(key) else key
    is_label = any(label.name == text_of(key) for label in table.content.row_labels)
    if "level" in call.kwargs or is_label or isinstance(key, Function):
        return row_labels(table)
    flow = flow_of(call.m.scalar(key))
    holds_values = flow.marks & {COLUMN, PREDICTION} or (flow.own and isinstance(key, Data))
    return key if holds_values else column_ops.column_value(call.m, table, key)


@LIBRARY.method("groups", "__getitem__")
def _pick(call: Call) -> Value:
    parts = call.subject.parts
    return Object("groups", parts={"values": call.m.item(parts["values"], call.first), "keys": parts["keys"]})


@LIBRARY.attribute("groups", ANY)
def _pick_by_attribute(call: Call) -> Value:
    return _pick(Call(call.m, call.name, call.receiver, [Const(call.name)], {}))


def _one_group(call: Call) -> tuple[Data, Value]:
    values, label = (
        call.subject.parts["values"],
        Data(flow_of(call.subject.parts["keys"]).summarise().marked(GROUP)),
    )
    return label, column_ops.filter_rows(values, label) if isinstance(values, Table) else values


@LIBRARY.method("groups", "__iter__")
def _iterate(call: Call) -> Value:
    return Items(many(Items(_one_group(call), "tuple")))


@LIBRARY.method("groups", "cummax cummin cumprod pct_change rolling expanding ewm")
@LIBRARY.method("groups", "transform rank cumsum cumcount ngroup fillna ffill bfill shift diff")
def _back_to_each_person(call: Call) -> Value:
    values, keys = call.subject.parts["values"], call.subject.parts["keys"]
    if call.name.startswith("cum") or call.name in (
        "shift",
        "diff",
        "pct_change",
        "rolling",
        "expanding",
        "ewm",
    ):
        keys = Data(flow_of(keys).marked(POSITION))
    if call.name in ("cumcount", "ngroup") or text_of(call.first) in ("count", "size"):
        return computed(call.name, keys, dtype="number")

    def by_group(value: Value) -> Data:
        given = [call.m.call(one, [value]) if isinstance(one, Function) else one for one in call.inputs]
        typed = given[0] if isinstance(call.first, (Function, Imported)) else value
        dtype = None if text_of(call.first) == "nunique" or not isinstance(typed, Data) else typed.dtype
        return computed(call.name, value, keys, *map(call.m.scalar, given), dtype=dtype or "number")

    return column_ops.map_columns(call.m, values, by_group) if isinstance(values, Table) else by_group(values)


@LIBRARY.method("groups", "sample head tail filter get_group")
def _choose_rows(call: Call) -> Value:
    values = call.subject.parts["values"]
    if isinstance(values, Table) and PREDICTION in values.content.order.marks:
        call.note(Role.DECISION, flow_of(call.subject.parts["keys"]), "gets a quota for each group")
    return column_ops.filter_rows(values, call.subject.parts["keys"]) if isinstance(values, Table) else values


@LIBRARY.method("groups", "apply")
def _apply(call: Call) -> Value | None:
    if not isinstance(call.first, Function):
        return None
    keys, result = call.subject.parts["keys"], call.m.call(call.first, [_one_group(call)[1]])
    if isinstance(result, Table) and not result.content.built:
        # A statistic of the group that went into a column differs by group.
        result = column_ops.map_columns(
            call.m,
            result,
            lambda value: computed("apply", value, keys) if flow_of(value).summarised else value,
        )
        return result.copy(rows=frozenset(row._replace(per_group=False) for row in result.content.rows))
    return (
        computed("apply", result, keys)
        if isinstance(result, Data) and result.flow.own
        else statistic(result, keys)
    )


@LIBRARY.method("groups", "agg aggregate")
def _named_statistics(call: Call) -> Value | None:
    """`agg(rate=("hired", "mean"))`, whose columns can be merged back one by one."""
    m, values, keys = call.m, call.subject.parts["values"], call.subject.parts["keys"]
    if call.args or not call.kwargs or PREDICTION in flow_of(values).marks:
        return None
    sources = {
        name: m.item(values, how.possible[0]) if isinstance(how, Items) and how.content else NONE
        for name, how in call.kwargs.items()
    }
    columns = (Column(name, statistic(source, keys)) for name, source in sources.items())
    return Table(Layout(tuple(columns), built=True))


@LIBRARY.method("groups", ANY)
def _aggregate(call: Call) -> Value:
    values, keys = call.subject.parts["values"], call.subject.parts["keys"]
    if PREDICTION in flow_of(values).marks:
        call.note(Role.FAIRNESS, flow_of(keys), "only groups the predictions for a report")
    return (
        statistic(keys)
        if (isinstance(values, Table) and not values.content.selected) or call.name in ("size", "agg")
        else statistic(values, keys)
    )
