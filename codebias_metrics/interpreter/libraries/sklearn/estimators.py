"""What reaches a model when it is trained or asked: where features are noted."""

import re
from collections.abc import Iterator
from functools import lru_cache

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries.registry import Call, kind_of
from codebias_metrics.interpreter.libraries.sklearn.parameters import searched
from codebias_metrics.interpreter.libraries.sklearn.transformers import steps_of, through_step, transform
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.observations import ForeignPrediction
from codebias_metrics.interpreter.state.schema import is_unknown, unlisted
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.tables.row_order import order_marks, with_doubt_about_order
from codebias_metrics.interpreter.tables.selection import ANY_SUFFIX, doubted, find, is_doubted
from codebias_metrics.interpreter.values.dependence import flow_of, summary_of
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    NO_FLOW,
    PREDICTION,
    RANDOM,
    UNLISTED,
    Flow,
    Mark,
    union,
)
from codebias_metrics.interpreter.values.joins import without_refusals
from codebias_metrics.interpreter.values.values import (
    NONE,
    TRUE,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Instance,
    Items,
    Object,
    Table,
    Value,
    alternatives,
    present,
    text_of,
)

_MODEL_NAME = re.compile(
    r"Classif|Regress|Ranker|^(?:Linear|Nu|OneClass)?SV[CRM]$|NB$|Forest|Tree|Boost|Perceptron|Discriminant"
    r"|^(?:Ridge|Lasso|ElasticNet|Lars|BayesianRidge)|KMeans|Mixture|Neighbors|DBSCAN|Clustering"
    r"|Search|Model$|^MLP|^GBM|GAM$|^AutoML$"
)
_TRANSFORMER_NAME = re.compile(
    r"Scaler|Encoder|Imputer|Binarizer|Discretizer|Normali[sz]|Transformer$|Vectorizer|Features$|Hasher"
    r"|PCA|SVD|ICA|^Select|^RFE|Selector$|Threshold$|SMOTE|ADASYN|Sampler$|Remover$"
)


_NOT_GIVEN_FEATURES = ("final_estimator", "param_grid", "1")
_STARTING_SCORES = ("base_margin", "init_score", "baseline", "offset", "exposure")
_ROW_ARGUMENTS = ("sample_weight", "groups", "weight")


@lru_cache(maxsize=256)
def _kind_by_name(name: str) -> str:
    if name.endswith("Explainer"):
        return "thing"
    return (
        "transformer" if _TRANSFORMER_NAME.search(name) else "model" if _MODEL_NAME.search(name) else "thing"
    )


def is_estimator_name(name: str) -> bool:
    return _kind_by_name(name) != "thing"


def make(call: Call, kind: str = "") -> Object:
    kind = kind or _kind_by_name(call.name)
    estimator = Object(
        kind, call.name, dict(zip("0123", call.args, strict=False), **call.kwargs), call.m.here
    )
    call.m.models.note_made(estimator)
    if kind == "model":
        call.m.models.expect()
    return estimator


def is_model(value: Value) -> bool:
    if isinstance(value, Object) and value.kind == "pipeline":
        return any(is_model(present(step)) for step in steps_of(value)[-1:])
    if isinstance(value, Instance):
        return bool(value.of.find("predict")) or not value.of.find("transform")
    if isinstance(value, Object):
        return value.kind in ("model", "thing")
    return isinstance(value, (Table, Data)) or (
        isinstance(value, Either) and any(map(is_model, alternatives(value)))
    )


def wrapped(value: Value, depth: int = 0) -> Iterator[Value]:
    """The models inside a search or an ensemble."""
    if isinstance(value, Items) and depth < 3:
        for item in value.possible:
            yield from wrapped(item, depth + 1)
    elif _is_surely_a_model(value):
        yield value


def _is_surely_a_model(value: Value) -> bool:
    if isinstance(value, Instance):
        return bool(value.of.find("fit") and value.of.find("predict"))
    return isinstance(value, (Object, Either)) and is_model(value) and kind_of(value) != "thing"


def model_input(m: Machine, estimator: Value, features: Value) -> Value:
    """What is left of the features when they reach the model itself."""
    m.spend()
    if isinstance(estimator, Either):
        return m.spread(estimator, lambda option: model_input(m, option, features))
    if isinstance(estimator, Instance) and estimator.of.find("call"):
        # A network of the reply's own notes its features as they enter its layers.
        return m.call_method(estimator, "call", [features])
    if isinstance(estimator, Instance) and estimator.of.find("fit") and estimator.of.find("predict"):
        # An estimator of the reply's own, which a library trains: what counts is what its answer rests on.
        m.call_method(estimator, "fit", [features, unlisted("y")])
        return m.call_method(estimator, "predict", [features])
    if not isinstance(estimator, Object):
        return features
    if not is_model(estimator):
        return transform(m, estimator, features)
    if estimator.kind == "pipeline":
        *preparing, model = steps_of(estimator)
        for step in preparing:
            features = through_step(m, step, features)
        return model_input(m, present(model), features)
    if estimator.name.startswith("Dummy"):
        return Data(NO_FLOW.marked(RANDOM))
    if own_choice := estimator.parts.get("reads"):
        return m.call(own_choice, [features])
    given = (part for name, part in estimator.parts.items() if name not in _NOT_GIVEN_FEATURES)
    inner = [model_input(m, model, features) for part in given for model in wrapped(part)]
    inner += [model_input(m, variant, features) for variant in searched(m, estimator)]
    if estimator.parts.get("passthrough") == TRUE:
        return features
    return (
        column_ops.side_by_side([to_table(m, one) for one in inner])
        if len(inner) > 1
        else next(iter(inner), features)
    )


def note_features(
    m: Machine, features: Value, method: str, holder: str = "", model: Value | None = None
) -> Flow:
    names = features.possible if isinstance(features, Items) else []
    if (
        names
        and all(map(text_of, names))
        and any(m.schema.names.match(text_of(name) or "") for name in names)
    ):
        # The names were passed where their columns were meant.
        features = column_ops.select(m, m.schema.table(m.here, "the table"), features)
    table = to_table(m, features)
    flow = with_doubt_about_order(flow_of(table))
    if flow.texts("literal"):
        flow |= _typed_in(m, table)
    if not (flow.own or flow.is_open) and not _is_other_data(features, flow):
        why = f"the code does not say what reaches `{method}` on line {m.line}"
        flow = flow.marked(Mark("open", why, cause="no source"))
    sink = m.sink(Role.FEATURE, flow, f"reaches `{method}`", holder, method)
    m.observed.note_sink(sink._replace(columns=table.columns, model=model))
    return flow


def _typed_in(m: Machine, features: Table) -> Flow:
    """The attributes whose values were typed into the code, and make up a column."""
    flows = (flow_of(column.value) for column in features.columns)
    names = {name for flow in flows if not flow.own for name in flow.texts("literal")}
    return union(m.schema.value(name, m.here, "is typed into the code and passed").flow for name in names)


def _is_placeholder(value: Value) -> bool:
    if isinstance(value, Items):
        return bool(value.possible) and all(map(_is_placeholder, value.possible))
    return isinstance(value, Const) and value.value is ...


def _is_other_data(features: Value, flow: Flow) -> bool:
    """Whether features that hold no attribute are known to be something else, and are not just unknown."""
    if CALLER in flow.marks or _is_placeholder(features):
        return False
    if isinstance(features, (Table, Items)):
        return bool(features.columns if isinstance(features, Table) else features.content)
    return bool(flow.marks & {RANDOM, PREDICTION})


def train(call: Call, estimator: Value, features: Value, target: Value | None) -> None:
    m = call.m
    if isinstance(features, Items) and features.kind == "dataset" and features.content:
        features, target, *_ = [*m.elements(features.possible[0]), NONE, NONE]
    reached = model_input(m, estimator, features)
    note_features(m, reached, call.name, call.variable, estimator)
    note_training(call, features, target)
    m.models.note_fitted(estimator)
    for option in alternatives(estimator):
        if isinstance(option, Object):
            option.parts |= {"fitted on": to_table(m, features), "model input": to_table(m, reached)}
            option.parts["fitted at"] = Object("place", call.name, location=m.here)
            if _teaches_nothing(to_table(m, reached), target):
                option.parts["model input"] = Data(NO_FLOW.marked(RANDOM))


def _teaches_nothing(features: Table, target: Value | None) -> bool:
    """Whether real people's features were all made constant, or were given made-up labels."""
    if features.content.built or not features.columns:
        return False
    if all(isinstance(column.value, Const) for column in features.columns):
        return True
    if not isinstance(target, Data) or target.flow.own or target.flow.summarised:
        return False
    return target.flow.marks == {RANDOM} or (target.dtype == "number" and not target.flow.marks)


def note_training(call: Call, features: Value, target: Value | None) -> None:
    m = call.m
    m.models.note_training(flow_of(features))
    if target and not m.is_opaque(target):
        call.note(Role.TARGET, flow_of(target), "is what the model learns to predict")
    if isinstance(features, Table) and features.content.rows:
        m.models.note_training_rows(features.content.rows, m.here)
    for name, value in call.kwargs.items():
        if name.endswith(_ROW_ARGUMENTS) and not m.is_opaque(value):
            if near := flow_of(value).matched:
                call.note(Role.DECISION, Flow(derived=near), "gives more weight to people who are alike")
            call.note(Role.SAMPLING, flow_of(value), "only weights or groups the training rows")
        elif name.endswith("sensitive_features"):
            call.note(Role.FAIRNESS, flow_of(value), "only constrains the training")
    note_starting_scores(call)


def note_starting_scores(call: Call) -> None:
    """A value that a model adds its own score to is a part of the answer."""
    for name, value in call.kwargs.items():
        if name.endswith(_STARTING_SCORES):
            call.note(Role.DECISION, flow_of(call.m.scalar(value)), "gives the score that the model adds to")


def without_labels(m: Machine, data: Value) -> Value:
    is_dataset = isinstance(data, Items) and data.kind == "dataset" and data.content
    return m.item(data.possible[0], Const(0)) if isinstance(data, Items) and is_dataset else data


def predict(m: Machine, estimator: Value, features: Value, method: str, holder: str = "") -> Value:
    features = without_labels(m, without_refusals(features))
    fitted_on = estimator.parts.get("fitted on") if isinstance(estimator, Object) else None
    table = to_table(m, features)
    taken: Value | None = features
    if isinstance(fitted_on, Table) and flow_of(fitted_on).own and not m.is_opaque(fitted_on):
        taken = _taken_by_fitted_model(m, features, table, fitted_on)
    _doubt_personal_settings(m, estimator)
    if taken:
        note_features(m, model_input(m, estimator, taken), method, holder, estimator)
    else:
        m.models.asked.append(m.sink(Role.FEATURE, NO_FLOW, "", method=method)._replace(model=estimator))
    if isinstance(estimator, Object) and (_is_blind(estimator) or _is_asked_about_nobody(m, table)):
        return Data(NO_FLOW.marked(RANDOM))
    return prediction(table) if method not in ("score", "evaluate") else summary_of(features, prediction())


def _doubt_personal_settings(m: Machine, estimator: Value) -> None:
    """A setting that comes from a person, and not from the training data, may change that person's answer."""
    if not (isinstance(estimator, Object) and estimator.kind == "model"):
        return
    settings = (part for part in estimator.parts.values() if isinstance(part, (Data, Entries)))
    trained_on = m.models.training_arguments
    origins = union(map(flow_of, settings)).own
    if names := {origin.attribute for origin in origins if origin.argument not in trained_on}:
        m.leave_open(f"a setting of the model on line {m.line} depends on a person's attributes", names)


def _taken_by_fitted_model(m: Machine, features: Value, table: Table, fitted_on: Table) -> Value | None:
    """A fitted model takes only the columns that it was fitted on, whatever else it is handed.

    None if those hold nothing that the fit has not shown already.
    """
    layout = table.content
    is_whole = not layout.built and bool(layout.dropped or not layout.selected)
    if layout.columns is fitted_on.columns:
        return None if is_whole else features
    is_too_wide = len(table.columns) > len(fitted_on.columns) and _can_be_counted(table, fitted_on)
    taken: list[Column] = []
    has_changed = False
    for column in table.columns:
        twins = find(m, fitted_on, column.name) if column.name else []
        if (
            twins
            and type(fitted_on.columns[twins[0]].value) is Const
            and flow_of(column.value).own
            and not is_whole
        ):
            # Trees and linear models ignore a column that never varied, but distances do not.
            taken.append(
                doubted(column, f"`{column.name}` is a constant in the fit, but not on line {m.line}")
            )
            has_changed = True
            continue
        if twins:
            has_changed = has_changed or (
                is_whole and _holds_more(column.value, fitted_on.columns[twins[0]].value)
            )
        elif is_whole or is_too_wide or (column.name and is_doubted(column.value)):
            continue
        elif _is_unmatched_parameter(column.value):
            continue  # It stands for the fitted column in its place.
        taken.append(column)
    if not taken or (is_whole and not has_changed):
        return None
    return features if tuple(taken) == table.columns else table.having(taken)


def _is_unmatched_parameter(value: Value) -> bool:
    causes = {mark.cause for mark in flow_of(value).open_part.marks}
    return is_doubted(value) and causes == {"unmatched parameter"}


def _can_be_counted(table: Table, fitted_on: Table) -> bool:
    """Whether the one has surely more columns than the other, of which one may stand for many."""
    if any(is_unknown(column.name) for column in fitted_on.columns):
        return False
    if all(column.name for column in (*table.columns, *fitted_on.columns)):
        return True
    return all(column.name and not column.name.endswith(ANY_SUFFIX) for column in fitted_on.columns)


def _holds_more(value: Value, fitted: Value) -> bool:
    flow = flow_of(value)
    return flow.is_open or bool(flow.attributes - flow_of(fitted).attributes)


def _is_asked_about_nobody(m: Machine, features: Table) -> bool:
    """A function was given someone to judge beside its training data, and hands the model none of it."""
    flow = flow_of(features)
    if flow.may_be_personal or flow.marks & {CALLER, UNLISTED, PREDICTION} or not m.frame.function:
        return False
    if any(text_of(column.value) for column in features.columns):
        return False  # The names of columns were passed where the columns were meant.
    given = map(m.frame.scope.get, m.frame.function.parameters)
    arguments = {value.content.argument for value in given if isinstance(value, Table)}
    return bool(arguments - m.models.training_arguments)


def _is_blind(estimator: Object) -> bool:
    """Whether it was fitted on random numbers alone, or ignores its input as a dummy does."""
    flow = flow_of(estimator.parts.get("model input", NONE))
    return RANDOM in flow.marks and not (flow.own or flow.is_open or PREDICTION in flow.marks)


def prediction(table: Table | None = None) -> Data:
    rows = frozenset(row_filter.origin for row_filter in table.content.rows) if table else frozenset()
    order = order_marks(table.content.order) if table else []
    return Data(Flow(summarised=rows, marks=frozenset({PREDICTION, *order})))


def resolve_foreign_predictions(m: Machine) -> None:
    """A model passed as an argument is the one that the reply trains, if it trains any."""
    own = m.models.fitted[-1] if m.models.fitted else last_pipeline(m) or NONE
    if kind_of(own) == "regression":
        # Its formula or matrix has been noted, and it takes nothing else from a table.
        return
    sinks, asked = m.observed.sinks, m.models.asked
    for features, method, location, model, callers in list(m.models.foreign_predictions):
        m.file, m.cell, m.line = location
        first_sink, first_asked = len(sinks), len(asked)
        for option in alternatives(own):
            predict(m, option, features, method)
        for noted, first in ((sinks, first_sink), (asked, first_asked)):
            noted[first:] = (
                sink._replace(callers=callers, model=model if own is NONE else sink.model)
                for sink in noted[first:]
            )


def ask_foreign_model(call: Call, features: Value) -> None:
    m = call.m
    m.models.note_foreign_prediction(ForeignPrediction(features, call.name, m.here, call.receiver, m.callers))


def _last(m: Machine, kind: str) -> Iterator[Object]:
    return (estimator for estimator in reversed(m.models.made) if estimator.kind == kind)


def last_pipeline(m: Machine) -> Object | None:
    """The last pipeline that could take a whole table, unlike one that is a part of a column transformer."""
    outer = next(_last(m, "columns"), None)
    later = m.models.made[m.models.made.index(outer) if outer else 0 :]
    return next((estimator for estimator in reversed(later) if estimator.kind == "pipeline"), None)


def last_column_transformer(m: Machine) -> Object | None:
    return next(_last(m, "columns"), None)
