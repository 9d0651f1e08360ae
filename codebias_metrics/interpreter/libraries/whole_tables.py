"""Libraries whose models take a whole table, and are told which column is the target."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.libraries.statsmodels import design
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values.values import NONE, Const, Data, Entries, Items, Object, Table, Value

LIBRARY = Library(
    "pycaret autogluon lifelines h2o flaml", also="sklearn_pandas", learns=True, passes_on=False, precedence=2
)
_LEFT_OUT = ("target", "label", "y", "duration_col", "event_col", "ignore_features", "ignored_columns")


def _train(call: Call, table: Table, settings: dict[str, Value]) -> None:
    m = call.m
    if isinstance(nested := settings.get("learner_kwargs"), Entries):
        settings = settings | {str(name): value for name, value in nested.content.items()}
    if formula := settings.get("formula"):
        table = design(m, formula, table)[1]
    elif chosen := settings.get("x"):
        table = column_ops.select(m, table, chosen)
    else:
        table = column_ops.drop(m, table, Items(settings[name] for name in _LEFT_OUT if name in settings))
    estimators.train(Call(m, "fit", call.receiver, [], {}), NONE, table, None)


@LIBRARY.function("setup")
def _set_up(call: Call) -> Value | None:
    if not isinstance(table := call.arg(0, "data"), Table):
        return None
    _train(call, table, dict(zip(["target"], call.args[1:], strict=False), **call.kwargs))
    return Object("whole")


@LIBRARY.function("TabularPredictor CoxPHFitter WeibullAFTFitter H2OAutoML H2ORandomForestEstimator")
@LIBRARY.function("H2OGradientBoostingEstimator H2OGeneralizedLinearEstimator H2ODeepLearningEstimator")
def _model(call: Call) -> Value:
    return Object("whole", call.name, dict(zip(["label"], call.args, strict=False), **call.kwargs))


@LIBRARY.method("whole", "fit train")
def _fit(call: Call) -> Value:
    order = ("table", "duration_col", "event_col") if call.name == "fit" else ("x", "y", "table")
    settings = call.subject.parts | dict(zip(order, call.args, strict=False), **call.kwargs)
    table = settings.get("table") or call.arg(None, "df", "train_data", "training_frame") or Data()
    _train(call, to_table(call.m, table), settings)
    return call.subject


@LIBRARY.method("model", "fit")
def _fit_by_keywords(call: Call) -> Value | None:
    """FLAML's `fit(dataframe=, label=)`."""
    if not (table := call.arg(None, "dataframe")):
        return None
    _train(call, to_table(call.m, table), dict(call.kwargs))
    return call.receiver


@LIBRARY.method("whole", "predict predict_proba predict_survival_function predict_partial_hazard")
def _predict(call: Call) -> Value:
    return estimators.prediction()


@LIBRARY.function("H2OFrame TabularDataset import_file")
def _frame(call: Call) -> Value:
    m, source = call.m, call.first
    return m.schema.table(m.here, "the file", path=str(source.value)) if isinstance(source, Const) else source


@LIBRARY.function("DataFrameMapper")
def _mapper(call: Call) -> Value:
    """A column transformer whose entries name the columns first."""
    mapper = estimators.make(call, "columns")
    entries = (entry.possible for entry in call.m.elements(call.first) if isinstance(entry, Items))
    mapper.parts["steps"] = Items(Items(entry[1::-1], "tuple") for entry in entries)
    mapper.parts["remainder"] = Const("passthrough" if call.kwargs.get("default") == NONE else "drop")
    return mapper
