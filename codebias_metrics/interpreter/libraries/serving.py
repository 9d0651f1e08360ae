"""Libraries whose models are trained elsewhere: ONNX Runtime, BentoML, MLflow's Spark UDF and SageMaker."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.tables.column_ops import side_by_side
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values.dependence import unfollowed
from codebias_metrics.interpreter.values.values import Data, Entries, Items, Object, Table, Value, present

LIBRARY = Library("onnxruntime bentoml", also="mlflow sagemaker", passes_on=False, precedence=2)


@LIBRARY.function("InferenceSession")
def _session(call: Call) -> Value:
    return Object("onnx", call.name)


@LIBRARY.method("onnx", "run")
def _run_session(call: Call) -> Value:
    """Each entry of the feed is a whole matrix, or one column under its own name."""
    feed = call.arg(1, "input_feed") or Data()
    if isinstance(feed, Entries):
        fed = [present(value) for value in feed.content.values()]
        if fed and all(isinstance(value, (Table, Items)) for value in fed):
            feed = side_by_side([to_table(call.m, value) for value in fed])
    return _ask(call, feed)


@LIBRARY.method("thing table data", "to_runner")
@LIBRARY.function("load_runner")
def _runner(call: Call) -> Value:
    return Object("runner", call.name)


@LIBRARY.attribute("runner", "predict predict_proba decision_function")
def _signature(call: Call) -> Value:
    """`runner.predict.run(rows)` asks the same model."""
    return call.receiver


@LIBRARY.method("runner", "run async_run run_batch async_run_batch __call__")
def _run(call: Call) -> Value:
    return _ask(call, call.first if len(call.args) < 2 else Items(call.args))


@LIBRARY.function("spark_udf")
def _spark_udf(call: Call) -> Value:
    return Object("udf", parts={"function": Object("runner", call.name)})


@LIBRARY.function("Estimator")
def _built_in_algorithm(call: Call) -> Value | None:
    """With an entry point, the training is in a script of its own."""
    return None if "entry_point" in call.kwargs else Object("remote", call.name)


@LIBRARY.method("remote", "fit")
def _fit_remotely(call: Call) -> Value:
    features = unfollowed(f"`fit` on line {call.m.line} trains on files that are out of sight")
    estimators.note_features(call.m, features, "fit", model=call.receiver)
    return call.receiver


def _ask(call: Call, features: Value) -> Value:
    table = to_table(call.m, features).copy()
    estimators.ask_foreign_model(Call(call.m, "run", call.receiver, [], {}), table)
    return estimators.prediction(table)
