"""The functions that load a published table by its name."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, unlisted
from codebias_metrics.interpreter.tables import columns as tables
from codebias_metrics.interpreter.tables.selection import find, names_of
from codebias_metrics.interpreter.values.values import Const, Data, Entries, Items, Table, Value

LIBRARY = Library(also="sklearn fairlearn seaborn shap ucimlrepo aif360 scipy")


def _loaded(call: Call) -> Table:
    """Its path is such as `fetch_openml:adult`."""
    name = call.arg(0, "name", "data_id", "id")
    path = f"{call.name}:{name.value if isinstance(name, Const) else ''}".lower()
    return call.m.schema.table(call.m.here, "the data set", path=path.removesuffix(":"))


def _parted(call: Call) -> tuple[Table, Table, Value]:
    """The whole, the features and the target, which comes last."""
    table = _loaded(call)
    last = table.columns[-1].name or UNLISTED_COLUMNS
    if call.m.reads_project and call.m.schema.column(last, call.m.here):
        return table, table.copy(), unlisted("target")
    target = unlisted("target") if call.m.reads_project else table.columns[-1].value
    return table, tables.drop(call.m, table, Const(last)), target


@LIBRARY.function("load_dataset")
def _table(call: Call) -> Value:
    return _loaded(call)


@LIBRARY.function("fetch_openml fetch_adult fetch_credit_card fetch_acs_income fetch_diabetes_hospital")
@LIBRARY.function("fetch_bank_marketing fetch_ucirepo load_diabetes")
def _bunch(call: Call) -> Value | None:
    if call.name != "fetch_openml" and not call.m.reads_project:
        return None
    table, features, target = _parted(call)
    if call.flag("return_X_y"):
        return Items([features, target], "tuple")
    if call.name == "fetch_ucirepo":
        return Entries({"data": Entries({"original": table, "features": features, "targets": target})})
    return Entries({"frame": table, "data": features, "target": target, "feature_names": names_of(features)})


@LIBRARY.function("loadarff")
def _arff(call: Call) -> Value:
    table = call.m.schema.table(call.m.here, "the file", path=call.m.path_of(call.first))
    return Items([table, Data()], "tuple")


@LIBRARY.function("adult")
def _pair(call: Call) -> Value | None:
    return Items(_parted(call)[1:], "tuple") if call.m.reads_project else None


@LIBRARY.function("BinaryLabelDataset StandardDataset")
def _wrapped(call: Call) -> Value | None:
    """AIF360's data sets keep the protected attributes among their features."""
    table, labels = call.arg(0, "df"), call.arg(1, "label_names", "label_name")
    if not (isinstance(table, Table) and labels):
        return None
    for key in filter(None, [call.arg(None, "features_to_drop")]):
        table = tables.drop(call.m, table, key)
    return tables.drop(call.m, table, labels)


@LIBRARY.attribute("table", "features")
def _features(call: Call) -> Value | None:
    is_data_set = call.table.content.selected and not find(call.m, call.table, call.name)
    return call.table.copy(kind="array") if is_data_set else None


@LIBRARY.method("table", "split")
def _split(call: Call) -> Value | None:
    return Items(many(call.table.copy())) if call.table.content.selected else None
