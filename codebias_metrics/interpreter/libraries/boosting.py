"""The native interfaces of XGBoost, LightGBM and CatBoost. Their scikit-learn ones need nothing."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values.dependence import flow_of, summary_of
from codebias_metrics.interpreter.values.values import NONE, Data, Entries, Imported, Items, Object, Value

LIBRARY = Library("xgboost lightgbm catboost", usual_imports="xgboost as xgb, lightgbm as lgb", learns=True)


@LIBRARY.function("DMatrix QuantileDMatrix Dataset Pool")
def _dataset(call: Call) -> Value:
    pair = Items([call.arg(0, "data") or Data(), call.arg(1, "label") or NONE], "tuple")
    for name, value in call.kwargs.items():
        _describe_rows(Call(call.m, name, pair, [value], {}))
    return Items([pair], "dataset")


@LIBRARY.method("list", "set_weight set_base_margin set_init_score set_baseline")
def _describe_rows(call: Call) -> Value:
    if call.name.endswith("weight"):
        call.note(Role.SAMPLING, flow_of(call.m.scalar(call.first)), "only weights the training rows")
    elif call.name.endswith(("base_margin", "init_score", "baseline")):
        call.note(Role.DECISION, flow_of(call.m.scalar(call.first)), "gives the score that the trees add to")
    return call.receiver


@LIBRARY.function("train cv")
def _train(call: Call) -> Value | None:
    data: Value | None = next(
        (value for value in call.inputs if isinstance(value, Items) and value.kind == "dataset"), None
    )
    data = data or call.arg(
        0 if call.receiver == Imported(f"catboost.{call.name}") else 1, "dtrain", "train_set", "pool"
    )
    if data is None:
        return None
    booster = _ignoring(call, Object("model", "Booster"))
    estimators.train(call, booster, data, None)
    return booster if call.name == "train" else summary_of(data, estimators.prediction())


@LIBRARY.function("CatBoostClassifier CatBoostRegressor CatBoost")
def _catboost(call: Call) -> Value:
    return _ignoring(call, estimators.make(call, "model"))


def _ignoring(call: Call, model: Object) -> Object:
    """CatBoost can be told to leave columns out, by a keyword or in a dict of parameters."""
    settings: list[Mapping[Any, Value]] = [
        call.kwargs,
        *(value.content for value in call.inputs if isinstance(value, Entries)),
    ]
    if ignored := next(filter(None, (one.get("ignored_features") for one in settings)), None):
        model.parts["reads"] = Object("all_but", parts={"columns": ignored})
    return model


@LIBRARY.method("all_but", "__call__")
def _without_ignored(call: Call) -> Value:
    return column_ops.drop(call.m, to_table(call.m, call.first), call.subject.parts["columns"])


@LIBRARY.method("model", "grid_search randomized_search")
def _search(call: Call) -> Value:
    estimators.train(replace(call, variable=""), call.receiver, call.arg(1, "X") or Data(), call.arg(2, "y"))
    return summary_of(estimators.prediction())
