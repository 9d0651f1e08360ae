"""fairlearn: measuring or constraining by an attribute is no use of it, but a threshold per group is."""

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values.dependence import computed, flow_of, summary_of
from codebias_metrics.interpreter.values.values import NONE, Data, Object, Value

LIBRARY = Library("fairlearn")


@LIBRARY.function(
    "ExponentiatedGradient GridSearch AdversarialFairnessClassifier AdversarialFairnessRegressor"
)
def _constrained(call: Call) -> Value:
    return estimators.make(call, "model")


@LIBRARY.function("ThresholdOptimizer")
def _thresholds(call: Call) -> Value:
    return Object("thresholds", call.name, {"model": estimators.make(call, "model")})


@LIBRARY.method("thresholds", "fit predict")
def _apply_thresholds(call: Call) -> Value:
    groups = call.arg(None, "sensitive_features") or NONE
    call.note(Role.DECISION, flow_of(groups), "chooses the threshold")
    result = call.m.call_method(call.subject.parts["model"], call.name, call.args, call.kwargs)
    return call.subject if call.name == "fit" else result


@LIBRARY.function("CorrelationRemover")
def _remover(call: Call) -> Value:
    return Object("remover", call.name, {"columns": call.arg(None, "sensitive_feature_ids") or NONE})


@LIBRARY.method("remover", "fit transform fit_transform")
def _remove_correlation(call: Call) -> Value:
    """Each remaining column has a multiple of the person's sensitive columns taken from it."""
    m, table, sensitive = call.m, to_table(call.m, call.first), call.subject.parts["columns"]
    if call.name == "fit":
        return call.subject
    removed = column_ops.select(m, table, sensitive)
    return column_ops.map_columns(
        m, column_ops.drop(m, table, sensitive), lambda value: computed("residual", value, removed)
    )


@LIBRARY.function("MetricFrame demographic_parity_difference equalized_odds_difference")
@LIBRARY.function(ANY)
def _measure(call: Call) -> Value:
    if groups := call.arg(None, "sensitive_features"):
        call.note(Role.FAIRNESS, flow_of(groups), "only groups a metric")
    return summary_of(*call.inputs) if call.inputs else Data()
