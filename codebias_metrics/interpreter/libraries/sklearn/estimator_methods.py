"""The methods and attributes of anything with `fit`, `transform` and `predict`, from whichever library."""

from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library, kind_of
from codebias_metrics.interpreter.libraries.sklearn.estimators import (
    ask_foreign_model,
    is_estimator_name,
    is_model,
    make,
    note_starting_scores,
    predict,
    prediction,
    train,
    without_labels,
    wrapped,
)
from codebias_metrics.interpreter.libraries.sklearn.parameters import set_parameter
from codebias_metrics.interpreter.libraries.sklearn.transformers import (
    TRANSFORMER_KINDS,
    listed_steps,
    named_steps,
    output_names,
    steps_of,
    transform,
)
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.tables.selection import names_of
from codebias_metrics.interpreter.values.dependence import summary_of
from codebias_metrics.interpreter.values.flow import LEARNED, NO_FLOW
from codebias_metrics.interpreter.values.values import (
    NONE,
    TRUE,
    Class,
    Const,
    Data,
    Entries,
    Instance,
    Items,
    Object,
    Table,
    Value,
)

LIBRARY = Library(precedence=1)
_ESTIMATORS = f"model thing {TRANSFORMER_KINDS}"
# A model that the caller passes, or that is loaded, is a table or data until its use shows otherwise.
_FROM_ELSEWHERE = "table data instance"
_PREDICTING = (
    "predict predict_proba predict_log_proba predict_classes decision_function score evaluate inplace_predict"
    " get_prediction predict_one predict_proba_one"
)


def _passes_one_by_one(call: Call) -> bool:
    """Small models write `predict(age, sex)`."""
    return len(call.inputs) > 1 and all(isinstance(one, Data) and one.flow.own for one in call.inputs[:2])


def _features_to_predict(call: Call) -> Value:
    return (
        Items(call.inputs)
        if call.name.startswith("predict") and _passes_one_by_one(call)
        else _features(call)
    )


def _features(call: Call) -> Value:
    found = call.arg(0, "X", "x", "X_train", "data", "exog")
    # A project's own kind of model may take them under any name.
    return found or (call.m.reads_project and call.arg(None, *call.kwargs)) or Data()


@LIBRARY.method("dict list constant other", "fit")
def _fit_something_else(call: Call) -> Value:
    """What is fitted was meant to be a model."""
    return _fit(Call(call.m, call.name, Object("model"), call.args, call.kwargs, call.variable))


@LIBRARY.method(f"{_ESTIMATORS} {_FROM_ELSEWHERE}", "fit partial_fit fit_predict train_on_batch learn_one")
def _fit(call: Call) -> Value:
    estimator, target = call.receiver, call.arg(1, "y", "Y", "y_train", "labels")
    if is_model(estimator) and not call.inputs:
        call.m.leave_open(f"`{call.name}` on line {call.m.line} is given no data")
    # Something unknown that is fitted without a target may be a scaler.
    may_be_a_scaler = (
        call.m.is_opaque(estimator) or isinstance(estimator, Instance) or kind_of(estimator) == "thing"
    )
    if is_model(estimator) and call.inputs and (target or not may_be_a_scaler):
        are_listed = len(call.args) > 2 and _passes_one_by_one(call)
        train(
            call,
            estimator,
            Items(call.args) if are_listed else _features(call),
            None if are_listed else target,
        )
    elif isinstance(estimator, Object):
        if estimator.kind == "thing":
            call.m.suspect(_features(call), "reaches `fit`", "fit")
        transform(call.m, estimator, _features(call), fitting=True)
    return prediction() if call.name == "fit_predict" else estimator


@LIBRARY.method(f"{_ESTIMATORS} {_FROM_ELSEWHERE}", "transform fit_transform inverse_transform")
@LIBRARY.method(f"{_ESTIMATORS} {_FROM_ELSEWHERE}", "fit_resample fit_sample")
def _transform(call: Call) -> Value | None:
    features = _features(call)
    if isinstance(call.receiver, (Table, Data)) and not isinstance(features, (Table, Items, Data)):
        return None
    if isinstance(call.receiver, Instance) and call.name == "transform":
        return features
    result = transform(call.m, call.receiver, features, fitting=call.name.startswith("fit"))
    return Items([result, call.arg(1, "y") or NONE], "tuple") if call.name.endswith("sample") else result


@LIBRARY.method(_ESTIMATORS, f"{_PREDICTING} __call__")
def _predict(call: Call) -> Value | None:
    if call.name == "__call__" and call.subject.kind != "model":
        return transform(call.m, call.receiver, call.first) if call.subject.kind == "transformer" else None
    note_starting_scores(call)
    method = call.name.replace("__call__", call.subject.name)
    return predict(call.m, call.receiver, _features_to_predict(call), method, call.variable)


@LIBRARY.method(_FROM_ELSEWHERE, _PREDICTING)
def _predict_with_a_foreign_model(call: Call) -> Value:
    given = without_labels(call.m, _features_to_predict(call))
    features = to_table(call.m, given).copy()
    has_several_inputs = isinstance(given, Items) and all(isinstance(one, Table) for one in given.content)
    kept = Items(given.content) if isinstance(given, Items) and has_several_inputs else features
    ask_foreign_model(call, kept)
    return (
        prediction(features) if call.name not in ("score", "evaluate") else summary_of(features, prediction())
    )


@LIBRARY.method(_ESTIMATORS, "set_params set_output compile to cpu cuda train eval")
def _configure(call: Call) -> Value | None:
    is_given_a_table = (
        call.m.reads_project and isinstance(call.first, Table) and not call.m.is_opaque(call.first)
    )
    if call.name == "train" and (len(call.args) > 1 or (is_given_a_table and call.subject.kind == "model")):
        return _fit(call)
    if call.name == "set_output":
        call.subject.parts["shows names"] = TRUE
    for path, value in call.kwargs.items() if call.name == "set_params" else ():
        set_parameter(call.m, call.subject, path, value, surely=not call.m.conditions)
    return call.receiver if call.subject.kind != "thing" or not call.args else None


@LIBRARY.method("instance", "set_params set_output")
def _configure_own(call: Call) -> Value:
    for path, value in call.kwargs.items() if call.name == "set_params" else ():
        set_parameter(call.m, call.receiver, path, value)
    return call.receiver


@LIBRARY.method("super", f"fit transform fit_transform {_PREDICTING}")
def _inherited(call: Call) -> Value | None:
    """The method of a library's estimator, called by a class of the reply's own that extends it."""
    of, instance = call.subject.parts["class"], call.subject.parts["self"]
    bases = sorted(of.library_bases) if isinstance(of, Class) else []
    base = next((name for name in bases if is_estimator_name(name) and "Mixin" not in name), None)
    if base is None:
        return None
    estimator = make(Call(call.m, base, call.receiver, [], {}))
    result = call.m.call_method(estimator, call.name, call.args, call.kwargs, call.variable)
    return instance if call.name == "fit" else result


@LIBRARY.attribute("model", "best_estimator_ estimator estimator_ regressor_")
def _inner_model(call: Call) -> Value:
    inner = next((model for part in call.subject.parts.values() for model in wrapped(part)), call.receiver)
    if isinstance(inner, Object):
        inner.parts |= {name: part for name, part in call.subject.parts.items() if name == "fitted on"}
    return inner


@LIBRARY.attribute(_ESTIMATORS, "feature_names_in_ feature_names_ feature_name_")
def _input_names(call: Call) -> Value | None:
    fitted_on = call.subject.parts.get("fitted on")
    return names_of(fitted_on) if isinstance(fitted_on, Table) else None


@LIBRARY.attribute("model pipeline", "classes_ n_classes_ n_features_in_")
def _form_of_the_data(call: Call) -> Value:
    """Unlike a coefficient, it is no answer of the model's."""
    return Data()


@LIBRARY.attribute("thing transformer", "embedding_")
def _embedding(call: Call) -> Value | None:
    fitted_on = call.subject.parts.get("fitted on")
    return transform(call.m, call.subject, fitted_on, fitting=False) if fitted_on else None


@LIBRARY.method(_ESTIMATORS, "get_feature_names_out get_feature_names")
def _output_names(call: Call) -> Value | None:
    return output_names(call.m, call.subject) if call.subject.kind != "model" else None


@LIBRARY.attribute("pipeline columns union", "named_steps named_transformers_")
def _named_steps(call: Call) -> Value:
    return Entries(
        {name: step.content[1] for name, step in named_steps(call.subject).items()}, Object("thing")
    )


@LIBRARY.attribute("pipeline columns union", "steps transformers transformers_ transformer_list")
def _steps(call: Call) -> Value:
    return listed_steps(call.subject)


@LIBRARY.method("pipeline", "__getitem__")
def _step(call: Call) -> Value:
    if isinstance(call.first, Const) and isinstance(call.first.value, str):
        return call.m.item(call.m.attribute(call.receiver, "named_steps"), call.first)
    picked = call.m.item(Items(steps_of(call.subject)), call.first)
    return Object("pipeline", "Pipeline", {"steps": picked}) if isinstance(picked, Items) else picked


@LIBRARY.method(f"model {TRANSFORMER_KINDS}", ANY)
@LIBRARY.attribute(f"model {TRANSFORMER_KINDS}", ANY)
def _what_was_learned(call: Call) -> Value | None:
    """Coefficients, importances and the like are statistics of the training data."""
    if call.name in ("transform", "fit_transform", "predict", "predict_proba", "fit") and not call.args:
        return None
    parts = call.subject.parts
    learned = summary_of(parts.get("model input") or parts.get("fitted on") or NONE)
    return Data(learned.flow.marked(LEARNED)) if learned.flow.summarised else Data(NO_FLOW)
