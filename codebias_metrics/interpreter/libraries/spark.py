"""PySpark, whose stages name the columns that they read and write."""

from codebias_metrics.interpreter.libraries.polars_expressions import columns_of
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.libraries.statsmodels import design
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.tables.selection import find, open_pick, open_picks
from codebias_metrics.interpreter.values.dependence import computed
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Entries,
    Function,
    Imported,
    Items,
    Object,
    Partial,
    Table,
    Value,
    expression,
    is_expression,
    present,
    text_of,
)

LIBRARY = Library("pyspark", learns=True, passes_on=False)
_KEPT_APART = ("col", "expr", "struct", "array")
_MODELS = (".classification.", ".regression.", ".clustering.")


@LIBRARY.function(ANY)
def _make(call: Call) -> Value:
    path = call.receiver.path if isinstance(call.receiver, Imported) else ""
    if call.name in ("udf", "pandas_udf") and isinstance(call.first, (Function, Partial)):
        return Object("udf", parts={"function": call.first})
    if ".functions." in path:
        return expression(call.name if call.name in _KEPT_APART else "derived", *call.inputs)
    if ".ml." not in path:
        return Object("spark")
    if call.name == "load" and path.endswith("Model.load"):
        return Object("saved", path.split(".")[-2])
    settings = dict(call.kwargs)
    if any(package in path for package in _MODELS):
        settings.setdefault("featuresCol", Const("features"))
    return Object("stage", call.name, settings)


@LIBRARY.method("udf", "__call__")
def _call_for_each_row(call: Call) -> Value:
    return expression("udf", call.subject.parts["function"], *call.args)


@LIBRARY.method("spark", "csv parquet json load table")
def _read(call: Call) -> Value:
    return call.m.schema.table(call.m.here, "the file", path=call.m.path_of(call.first))


@LIBRARY.method("spark", "createDataFrame")
def _create(call: Call) -> Value:
    return to_table(call.m, call.first).copy(kind="frame")


@LIBRARY.method("spark", ANY)
@LIBRARY.attribute("spark", ANY)
@LIBRARY.method("table", "toPandas cache persist repartition")
def _same(call: Call) -> Value:
    return call.receiver


@LIBRARY.method("table", "randomSplit")
def _split(call: Call) -> Value:
    return Items(many(call.table.copy()))


@LIBRARY.method("table", "withColumn")
def _with_column(call: Call) -> Value:
    table = call.table.copy()
    column_ops.set_column(
        call.m, table, text_of(call.first) or "", _read_by(call, call.arg(1, "col") or NONE)
    )
    return table


def _read_by(call: Call, value: Value) -> Value:
    if not (isinstance(value, Object) and is_expression(value)):
        return value
    if value.name == "udf":
        return columns_of(call.m, call.table, value)[0].value
    parts = (
        call.m.item(call.table, part)
        if value.name == "col" or _names_a_column(call, part)
        else _read_by(call, part)
        for part in value.parts.values()
    )
    return (
        open_pick(call.m, call.table).column.value if value.name == "expr" else computed(value.name, *parts)
    )


def _names_a_column(call: Call, value: Value) -> bool:
    return bool((name := text_of(value)) and find(call.m, call.table, name))


@LIBRARY.method("table", "withColumnRenamed")
def _rename(call: Call) -> Value:
    return call.m.call_method(call.table, "rename", [Entries({text_of(call.first): call.arg(1) or NONE})])


@LIBRARY.method("stage", "fit transform")
def _run(call: Call) -> Value:
    result = _through(call, call.subject, to_table(call.m, call.first).copy())
    return call.subject if call.name == "fit" else result


@LIBRARY.method("saved", "transform")
def _run_saved(call: Call) -> Value:
    """Which columns its stages read was settled where it was fitted."""
    m, table = call.m, to_table(call.m, call.first).copy()
    if not m.models.fitted:
        features = table.having(pick.column for pick in open_picks(m, table))
        estimators.note_features(m, features, "transform", call.variable, call.receiver)
    column_ops.set_column(m, table, "prediction", estimators.prediction())
    return table


def _through(call: Call, stage: Value, table: Table) -> Table:
    m, settings = call.m, stage.parts if isinstance(stage, Object) else {}
    for inner in m.elements(settings.get("stages") or Items(filter(None, [settings.get("estimator")]))):
        table = _through(call, present(inner), table)
    if formula := settings.get("formula"):
        output = text_of(settings.get("featuresCol")) or "features"
        column_ops.set_column(m, table, output, computed("stage", design(m, formula, table)[1]))
    elif "statement" in settings:
        column_ops.set_unknown_column(m, table, open_pick(m, table).column.value)
    elif features := settings.get("featuresCol"):
        estimators.train(call, NONE, column_ops.select(m, table, features), None)
        column_ops.set_column(m, table, "prediction", estimators.prediction())
    elif inputs := settings.get("inputCols") or settings.get("inputCol"):
        outputs = settings.get("outputCols")
        pairs = (
            zip(m.elements(inputs), m.elements(outputs), strict=False)
            if outputs
            else [(inputs, settings.get("outputCol", NONE))]
        )
        for source, name in pairs:
            column_ops.set_column(
                m, table, text_of(name) or "", computed("stage", column_ops.select(m, table, source))
            )
    return table


@LIBRARY.method("stage", ANY)
def _get_or_set(call: Call) -> Value:
    setting = call.name[3:4].lower() + call.name[4:]
    if call.name.startswith("get"):
        return call.subject.parts.get(setting, Data())
    if not call.name.startswith("set"):
        return Data()
    call.subject.parts[setting] = call.first
    return call.subject
