"""The native interfaces of XGBoost, LightGBM and CatBoost. Their scikit-learn ones need nothing."""

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.extractors.static.libraries import estimators
from codebias_metrics.extractors.static.libraries.registry import Call, Library
from codebias_metrics.extractors.static.values import (
    NONE,
    Const,
    Data,
    Items,
    Object,
    Value,
    flow_of,
    summary_of,
)

LIBRARY = Library("xgboost lightgbm catboost")


@LIBRARY.function("DMatrix QuantileDMatrix Dataset Pool")
def _dataset(call: Call) -> Value:
    if weights := call.arg(None, "weight"):
        call.m.note(Role.SAMPLING, flow_of(weights), "only weights the training rows")
    pair = Items([call.arg(0, "data") or Data(), call.arg(1, "label") or NONE], "tuple")
    return Items([pair], "dataset")


@LIBRARY.function("train cv")
def _train(call: Call) -> Value | None:
    data = next(
        (value for value in call.inputs if isinstance(value, Items) and value.kind == "dataset"), None
    )
    if data is None:
        return None
    booster = Object("model", "Booster")
    estimators.train(call, booster, data, None)
    return booster if call.name == "train" else summary_of(data)


@LIBRARY.function("CatBoostClassifier CatBoostRegressor CatBoost")
def _catboost(call: Call) -> Value:
    model = estimators.make(call, "model")
    if ignored := call.arg(None, "ignored_features"):
        dropper = Object(
            "columns", parts={"steps": Items([Items([Const("drop"), ignored])]), "remainder": NONE}
        )
        return Object("pipeline", parts={"steps": Items([dropper, model])})
    return model
