"""The functions that load a published table by its name."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.selection import find, names_of
from codebias_metrics.interpreter.values.values import Const, Data, Entries, Items, Table, Value

LIBRARY = Library(also="sklearn fairlearn seaborn shap ucimlrepo aif360 scipy")


def without_last_column(call: Call, table: Table) -> Table:
    return column_ops.drop(call.m, table, Const(table.columns[-1].name or UNLISTED_COLUMNS))


def as_bunch(call: Call, whole: Table, features: Table, target: Value) -> Value:
    """What scikit-learn's loaders return."""
    if call.flag("return_X_y"):
        return Items([features, target], "tuple")
    return Entries({"frame": whole, "data": features, "target": target, "feature_names": names_of(features)})


@LIBRARY.function("load_dataset")
def _table(call: Call) -> Table:
    return call.m.schema.table(call.m.here, "the data set")


@LIBRARY.function("fetch_openml")
def _bunch(call: Call) -> Value:
    table = _table(call)
    return as_bunch(call, table, without_last_column(call, table), table.columns[-1].value)


@LIBRARY.function("loadarff")
def _arff(call: Call) -> Value:
    table = call.m.schema.table(call.m.here, "the file", path=call.m.path_of(call.first))
    return Items([table, Data()], "tuple")


@LIBRARY.function("BinaryLabelDataset StandardDataset")
def _wrapped(call: Call) -> Value | None:
    """AIF360's data sets keep the protected attributes among their features."""
    table, labels = call.arg(0, "df"), call.arg(1, "label_names", "label_name")
    if not (isinstance(table, Table) and labels):
        return None
    for key in filter(None, [call.arg(None, "features_to_drop")]):
        table = column_ops.drop(call.m, table, key)
    return column_ops.drop(call.m, table, labels)


@LIBRARY.attribute("table", "features")
def _features(call: Call) -> Value | None:
    is_data_set = call.table.content.selected and not find(call.m, call.table, call.name)
    return call.table.copy(kind="array") if is_data_set else None


@LIBRARY.method("table", "split")
def _split(call: Call) -> Value | None:
    return Items(many(call.table.copy())) if call.table.content.selected else None
