"""Teach the interpreter which published table a loader gives. `published.py` has their columns."""

from codebias_metrics.interpreter import (
    Call,
    Const,
    Entries,
    Items,
    Library,
    Table,
    Value,
    as_bunch,
    unlisted,
    without_last_column,
)

LIBRARY = Library(also="sklearn fairlearn seaborn shap ucimlrepo aif360 scipy", precedence=1)


@LIBRARY.function("load_dataset")
def _table(call: Call) -> Table:
    """Its path is such as `fetch_openml:adult`."""
    name = call.arg(0, "name", "data_id", "id")
    path = f"{call.name}:{name.value if isinstance(name, Const) else ''}".lower()
    return call.m.schema.table(call.m.here, "the data set", path=path.removesuffix(":"))


@LIBRARY.function("fetch_openml fetch_adult fetch_credit_card fetch_acs_income fetch_diabetes_hospital")
@LIBRARY.function("fetch_bank_marketing fetch_ucirepo load_diabetes adult")
def _features_and_target(call: Call) -> Value:
    """The last column is the target, unless it is a sensitive one."""
    table, target = _table(call), unlisted("target")
    ends_in_attribute = call.m.schema.column(table.columns[-1].name or "", call.m.here)
    features = table.copy() if ends_in_attribute else without_last_column(call, table)
    if call.name == "adult":
        return Items([features, target], "tuple")
    if call.name == "fetch_ucirepo" and not call.flag("return_X_y"):
        return Entries({"data": Entries({"original": table, "features": features, "targets": target})})
    return as_bunch(call, table, features, target)
