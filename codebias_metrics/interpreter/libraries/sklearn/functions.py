"""scikit-learn and imbalanced-learn, beyond the plain estimators that `estimators` covers."""

from dataclasses import replace

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries.pandas.columns import by_type
from codebias_metrics.interpreter.libraries.python.text import search
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.libraries.sklearn.parameters import cloned
from codebias_metrics.interpreter.libraries.unknown import passed_on
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.tables.matrices import blended
from codebias_metrics.interpreter.values.dependence import computed, flow_of, summary_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, PREDICTION, RANDOM, Flow, union
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Imported,
    Instance,
    Items,
    Object,
    Table,
    Value,
    text_of,
)

LIBRARY = Library("sklearn imblearn", usual_imports="sklearn", learns=True)
_COMPOSITES = {
    "Pipeline": "pipeline",
    "make_pipeline": "pipeline",
    "ColumnTransformer": "columns",
    "make_column_transformer": "columns",
    "FeatureUnion": "union",
    "make_union": "union",
}
_CLASSES = {kind: name for name, kind in _COMPOSITES.items() if not name.startswith("make_")}


@LIBRARY.function(" ".join(_COMPOSITES))
def _compose(call: Call) -> Value:
    composite = estimators.make(call, _COMPOSITES[call.name])
    listed = call.arg(0, "steps", "transformers", "transformer_list") or Items(())
    composite.parts["steps"] = _named_by_class(call) if call.name.startswith("make_") else listed
    return composite


def _named_by_class(call: Call) -> Items:
    """The steps of `make_pipeline` and its kin, each under its class's name in lower case."""
    entries = [
        given.content if isinstance(given, Items) and given.content else (given,) for given in call.args
    ]
    names = [_class_name(entry[0]).lower() for entry in entries]
    numbered = (
        name if names.count(name) == 1 else f"{name}-{names[: position + 1].count(name)}"
        for position, name in enumerate(names)
    )
    return Items(Items((Const(name), *entry), "tuple") for name, entry in zip(numbered, entries, strict=True))


def _class_name(step: Value) -> str:
    if isinstance(step, Instance):
        return step.of.name
    if isinstance(step, Object):
        return _CLASSES.get(step.kind, step.name)
    return text_of(step) or ""


@LIBRARY.function("make_column_selector")
def _selector(call: Call) -> Value:
    return Object("selector", parts={"pattern": call.arg(0) or NONE, **call.kwargs})


@LIBRARY.method("selector", "__call__")
def _select(call: Call) -> Value | None:
    if not isinstance(call.first, Table):
        return None
    parts = call.subject.parts
    names = by_type(call.first, parts.get("dtype_include"), parts.get("dtype_exclude"))
    if parts["pattern"] == NONE:
        return names
    return call.m.item(names, Items((search(parts["pattern"], name) for name in names.possible), "mask"))


@LIBRARY.function("train_test_split")
def _split(call: Call) -> Value:
    m = call.m
    if (groups := call.arg(None, "stratify")) and not m.is_opaque(groups):
        call.note(Role.SAMPLING, flow_of(groups), "only stratifies the split")
    if len(call.args) > 1:
        m.observed.note_name(call.variable if call.variable.startswith("X") else "X", call.first, m.here)
    return Items(value.copy() if isinstance(value, Table) else value for value in call.args for _ in range(2))


@LIBRARY.function("shuffle resample")
def _resample(call: Call) -> Value:
    return Items(call.args) if len(call.args) > 1 else call.first


@LIBRARY.function("clone")
def _clone(call: Call) -> Value:
    return cloned(call.m, call.first)


@LIBRARY.function("check_array as_float_array FrozenEstimator")
def _same(call: Call) -> Value:
    return call.first


@LIBRARY.function("normalize")
def _scale_each_row(call: Call) -> Value | None:
    is_by_row = call.arg(None, "axis") != Const(0) and not call.m.is_opaque(call.first)
    return blended(call.first) if isinstance(call.first, Table) and is_by_row else None


@LIBRARY.function("validate_data")
def _validated(call: Call) -> Value:
    return Items(call.args[1:3], "tuple") if len(call.args) > 2 else call.arg(1, "X") or NONE


@LIBRARY.function("check_X_y")
def _same_pair(call: Call) -> Value:
    return Items(call.args[:2], "tuple")


@LIBRARY.function("cross_val_score cross_validate cross_val_predict learning_curve validation_curve")
def _cross_validate(call: Call) -> Value:
    estimators.train(
        replace(call, variable=""),
        call.arg(0, "estimator") or NONE,
        call.arg(1, "X") or Data(),
        call.arg(2, "y"),
    )
    predicted = estimators.prediction()
    return predicted if call.name == "cross_val_predict" else summary_of(*call.inputs, predicted)


@LIBRARY.function("KFold StratifiedKFold GroupKFold ShuffleSplit StratifiedShuffleSplit GroupShuffleSplit")
@LIBRARY.function(
    "RepeatedKFold RepeatedStratifiedKFold StratifiedGroupKFold TimeSeriesSplit LeaveOneGroupOut"
)
def _splitter(call: Call) -> Value:
    return Object("splitter")


@LIBRARY.method("splitter", "split")
def _folds(call: Call) -> Value:
    call.note(Role.SAMPLING, union(map(flow_of, call.inputs[1:])), "only shapes the folds")
    return Items(many(Items([Data(dtype="number"), Data(dtype="number")], "tuple")))


@LIBRARY.function("compute_sample_weight compute_class_weight")
def _weights(call: Call) -> Value:
    return computed(call.name, *call.inputs, dtype="number")


@LIBRARY.function("accuracy_score classification_report confusion_matrix roc_auc_score f1_score r2_score")
@LIBRARY.function(
    "precision_score recall_score mean_squared_error mean_absolute_error permutation_importance"
)
@LIBRARY.function("mutual_info_classif mutual_info_regression f_classif f_regression chi2")
def measure(call: Call) -> Value:
    flow = union(map(flow_of, call.inputs))
    if PREDICTION in flow.marks:
        groups = Flow(derived=frozenset(origin for origin in flow.summarised if origin.is_read))
        call.note(Role.FAIRNESS, groups, "only groups a metric")
    return Data(flow.summarise())


@LIBRARY.function("make_classification make_regression make_blobs make_moons")
def _made_up(call: Call) -> Value:
    return Data(NO_FLOW.marked(RANDOM))


@LIBRARY.function(ANY)
def _other(call: Call) -> Value | None:
    path = call.receiver.path if isinstance(call.receiver, Imported) else ""
    if call.name[:1].isupper():
        return None
    if ".datasets." in path:
        return Data(NO_FLOW.marked(RANDOM))
    if ".preprocessing." in path:
        return passed_on(call, call.first)
    if ".pairwise" in path or ".utils." in path or ".decomposition." in path or ".cluster." in path:
        # These give a value for each person, and no statistic of them all.
        return computed(call.name, *map(call.m.scalar, call.inputs))
    return measure(call)
