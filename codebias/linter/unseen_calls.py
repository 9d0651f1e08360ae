"""Calls into code that the check can't see. Any of them may be a model, so what they are given is kept."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from codebias_metrics.interpreter import (
    NO_FLOW,
    PREDICTION,
    Call,
    Data,
    Entries,
    Flow,
    Imported,
    Items,
    Keywords,
    Location,
    Machine,
    Mark,
    Object,
    Table,
    Value,
    catalogue,
    flow_of,
    is_unknown,
    union,
    wording_of,
)

_HOLDS_NO_MODEL = """
    aiofiles airflow alembic alibi_detect altair asyncpg attr attrs azure bokeh category_encoders cattrs
    celery clearml click comet_ml confluent_kafka dagshub dagster dash deepchecks django dvc dvclive ensure
    evidently faker fastapi feature_engine flask flask_sqlalchemy folium fsspec gradio graphviz
    great_expectations hypothesis imblearn jinja2 joblib jsonschema kafka kedro kfp lime loguru marshmallow
    matplotlib metaflow minio missingno motor mysql nannyml neptune numba openpyxl opentelemetry optuna orjson
    pandas_profiling pandera pika plotly prefect prometheus_client psycopg psycopg2 pyarrow pydantic pymongo
    pymysql pyodbc pytest redis reportlab rest_framework rich seaborn shap snowflake sqlalchemy sqlmodel
    starlette statsmodels streamlit structlog supabase sweetviz tabulate toml tqdm typer ujson wandb werkzeug
    whylogs yaml ydata_profiling yellowbrick zenml aif360 aequitas mlflow dice_ml eli5 dalex IPython
"""
_PACKAGES_WITHOUT_MODELS = frozenset(_HOLDS_NO_MODEL.split())
"""They show, check, store, explain or carry what they are given."""
_SAVES = re.compile(
    r"to_(?:csv|parquet|sql|json|pickle|excel|feather|gbq|hdf)|dump|saveAsTable|xcom_push|executemany|execute"
    r"|(?:save|write|insert|put|upload|publish|send|produce|export|store|persist)(?:_\w+|rows?)?|log_model"
)
_ONLY_HANDLES = re.compile(
    r"(?:log|print|display|show|plot|render|info|debug|warn|warning|error|exception|validate|check|assert"
    r"|expect|explain|add|append|extend|update|set|get|put|push|pop|delete|remove|find|filter|query|commit"
    r"|refresh|merge|create|observe|labels|inc|record|track|emit|format|dumps|shap|index|count|join|read|load"
    r"|split|sample|encode|decode|copy|isin|head|keys|items)(?:_\w+)?"
)
_FETCHES_A_VERDICT = re.compile(
    r"(?:get|check|query|create|find|execute)_\w*(?:scor|eligib|decision|risk|rating|predict|approv|quote)\w*"
)
_ASKS_A_MODEL = re.compile(r"a?(?:batch_)?(?:predict|infer)\w*|invoke_endpoint\w*|score_samples|classify")
_AN_ANSWER = re.compile(r"(?:\w+_)?(?:score|prob|proba|probability)")
"""What a threshold turns into a class."""
_MAY_TRAIN = re.compile(r"(?:auto_?)?(?:train|learn|tune|ml)(?:_model)?|fit_model|experiment")
_RUNS = re.compile(r"__call__|run|async_run|invoke|forward|forecast|score\w*|decide")
_LOADS_A_MODEL = re.compile(r"^(?:joblib|pickle|cloudpickle|dill|torch|skops)\..*load|load_model$|_model$")
_HTTP = frozenset({"requests", "httpx", "aiohttp", "urllib3"})


class UnseenCall(NamedTuple):
    name: str
    given: Flow
    callers: tuple[Location, ...]
    route: str = ""
    """For a request over HTTP, the last part of its address."""


class UnseenCalls:
    def __init__(self, m: Machine, predictors: Sequence[str]) -> None:
        self._m, self._predictors = m, predictors
        self.calls: dict[Location, list[UnseenCall]] = {}
        self.escapes: dict[Location, tuple[Location, str]] = {}
        """For each call whose result is served or saved, where and how."""
        self._makers: dict[Value, str] = {}
        """The library's call from which each unknown object descends, such as `boto3.client`."""
        self._filled: dict[Value, Flow] = {}
        """What unknown objects, such as a request to a model's server, were filled with."""
        self._kept: dict[Value, set[Mark]] = {}
        """The calls by which each unknown object may have learned something."""

    def is_declared(self, receiver: Value | None, name: str) -> bool:
        """Whether the settings list the call among the team's predictors. `name` may be a dotted one."""
        return bool(self._predictors and self.matching(receiver, name, self._predictors))

    def matching(self, receiver: Value | None, name: str, patterns: Iterable[str]) -> str | None:
        """The first pattern that names the call."""
        owners = [self._makers.get(receiver, ""), *self._variables_holding(receiver)] if receiver else []
        names = [name, *(f"{owner}.{name}".removesuffix(".__call__") for owner in owners)]
        return next((one for one in patterns if any(fnmatchcase(f".{n}", f"*.{one}") for n in names)), None)

    def asks_a_model(self, call: Call) -> bool:
        """By the method's name, or since what is run was loaded as models are."""
        if isinstance(call.receiver, Imported) or not call.inputs or not self._is_foreign(call.receiver):
            return False
        if call.name == "classify" and _AN_ANSWER.fullmatch(call.variable):
            return False
        was_loaded = _LOADS_A_MODEL.search(self._makers.get(call.receiver, ""))
        is_asked = _ASKS_A_MODEL.fullmatch(call.name) or (was_loaded and _RUNS.fullmatch(call.name))
        return bool(is_asked) and any(flow_of(value).own for value in call.inputs)

    def note_made(self, maker: Value, result: Value) -> None:
        is_unknown_object = type(result) is Object and result.kind == "thing"
        is_loaded = type(result) is Data and type(maker) is Imported and _LOADS_A_MODEL.search(maker.path)
        if is_unknown_object or is_loaded or (type(result) is Table and self._m.is_opaque(result)):
            path = maker.path if isinstance(maker, Imported) else self._makers.get(maker, "")
            self._makers.setdefault(result, path)

    def note(self, call: Call, result: Value) -> Value:
        """The result, marked if the call may have decided something about a person."""
        m, receiver = self._m, call.receiver
        self.note_made(receiver, result)
        maker = receiver.path if isinstance(receiver, Imported) else self._makers.get(receiver, "")
        if self.calls and m.is_opaque(result):
            # What is read from an unknown answer is still that answer.
            earlier = [mark for value in (receiver, *call.inputs) for mark in unseen_marks(value)]
            result = self._marked(result, *earlier) if earlier else result
        if call.name.startswith("set_") and receiver in self._makers:
            self._filled[receiver] = union([self._filled.get(receiver, NO_FLOW), *map(flow_of, call.inputs)])
        if not call.inputs or self._holds_no_model(call, maker):
            return result
        given = union(map(self._carried_by, call.inputs))
        if not given.own:
            return result
        is_request = maker.partition(".")[0] in _HTTP or call.name == "post"
        route = wording_of(call.first).rstrip("/ ").rpartition("/")[2] if is_request else ""
        name = maker if call.name == "__call__" and maker else call.name
        self.calls.setdefault(m.here, []).append(UnseenCall(name, given, m.callers, route))
        if not (m.schema.is_sensitive(given) or any(map(is_unknown, given.attributes))):
            return result
        mark = Mark("unseen", place=m.here)
        if _MAY_TRAIN.fullmatch(call.name) and not all(map(m.is_opaque, call.inputs)):
            self.escapes.setdefault(m.here, (m.here, "it may train a model"))
        if receiver in self._makers:
            self._kept.setdefault(receiver, set()).add(mark)
        return self._marked(result, mark)

    def _marked(self, value: Value, *marks: Mark) -> Value:
        result = marked(value, *marks)
        if value in self._makers:
            self._makers[result] = self._makers[value]
        return result

    def note_saving(self, name: str, args: Sequence[Value], kwargs: Keywords) -> None:
        if self.calls and _SAVES.fullmatch(name):
            values = [*args, *(kwargs or {}).values()]
            self.note_escape(values, self._m.here, f"its result is saved by `{name}`")

    def note_escape(self, values: Iterable[Value], place: Location, how: str) -> None:
        for value in values if self.calls else ():
            for mark in (*unseen_marks(value), *self._kept.get(value, ())):
                if mark.place:
                    self.escapes.setdefault(mark.place, (place, how))

    def _carried_by(self, value: Value) -> Flow:
        parts = value.possible if isinstance(value, Items) else [value]
        return union([flow_of(value), *(self._filled.get(part, NO_FLOW) for part in parts)])

    def _holds_no_model(self, call: Call, maker: str) -> bool:
        package = maker.partition(".")[0]
        if package in _PACKAGES_WITHOUT_MODELS and not _LOADS_A_MODEL.search(maker):
            return True
        if package in catalogue().published and not _LOADS_A_MODEL.search(maker):
            return True
        is_a_question = (
            _FETCHES_A_VERDICT.fullmatch(call.name) or _prompts_a_model(call) or _sends_people(call)
        )
        if not is_a_question and (_SAVES.fullmatch(call.name) or _ONLY_HANDLES.fullmatch(call.name)):
            return True
        if isinstance(call.receiver, Imported):
            # A name without a module is a builtin, or was never defined.
            return not call.receiver.package
        return not self._is_foreign(call.receiver)

    def _is_foreign(self, receiver: Value) -> bool:
        """Whether it is an object from out of sight, and no table, column, list or answer."""
        if isinstance(receiver, Object):
            return receiver.kind == "thing"
        if isinstance(receiver, Data):
            flow = receiver.flow
            return not (flow.own or flow.summarised or receiver.dtype or PREDICTION in flow.marks)
        return self._m.is_opaque(receiver)

    def _variables_holding(self, value: Value) -> list[str]:
        scopes = [self._m.frame.scope, self._m.frame.scope.outermost]
        own = self._m.frame.scope.get("self")
        scopes += filter(None, [getattr(own, "scope", None)])
        names = [name for scope in scopes for name, held in scope.bound().items() if held is value]
        return [*names, *(f"self.{name}" for name in names)]


def _prompts_a_model(call: Call) -> bool:
    """As `client.chat.completions.create(model=..., messages=...)` does."""
    return "model" in call.kwargs and any(key in call.kwargs for key in ("messages", "prompt", "input"))


def _sends_people(call: Call) -> bool:
    """A database is first given a statement. What is first given a table or record may decide on it."""
    return call.name in ("execute", "query") and isinstance(call.first, Table | Entries)


def unseen_marks(value: Value) -> list[Mark]:
    return [mark for mark in flow_of(value).marks if mark.kind == "unseen"]


def marked(value: Value, *marks: Mark) -> Value:
    if isinstance(value, Data):
        return replace(value, flow=value.flow.marked(*marks))
    if isinstance(value, Table):
        return value.having(column._replace(value=marked(column.value, *marks)) for column in value.columns)
    return value
