"""Tell whether the code's answer comes from a model that was trained on offered attributes."""

from collections.abc import Iterator

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.conclusions.decisions import for_valid_input
from codebias_metrics.interpreter.conclusions.running import Result
from codebias_metrics.interpreter.conclusions.verdicts import Weighing
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import CALLER, LEARNED, PREDICTION
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    Data,
    Either,
    Entries,
    Function,
    Instance,
    Items,
    Method,
    Object,
    Partial,
    Value,
    alternatives,
    present,
    wording_of,
)

_MAX_DEPTH = 4


def decides_by_model(m: Machine, results: list[Result], weighing: Weighing) -> bool:
    if not (m.models.is_trained and weighing.used):
        return False
    if Role.FEATURE not in weighing.roles:
        # A model that is trained by hand shows as arithmetic. One of a library's was given no attribute.
        return not m.observed.feature_sinks
    if any(map(_fits_and_refuses, results)):
        return False
    answers = {
        result: answer
        for result in results
        if not cues.DECIDES_NOTHING.match(result.name) and (answer := _answer(result))
    }
    predictors = [answer for result, answer in answers.items() if _is_predictor(result, answer)]
    if predictors:
        return any(_rests_on_a_model(m, answer) for answer in predictors)
    if any(_rests_on_a_model(m, answer) for answer in answers.values()):
        return True
    # A script may end in `fit`. A function that fits, and then answers something else, ignores its model.
    return not any(
        result.trains and result.takes_input and not _is_a_path(m, answer)
        for result, answer in answers.items()
    )


def _fits_and_refuses(result: Result) -> bool:
    """Whether a function that is to predict fits a model, and then raises for everyone, as a stub does."""
    gives_nothing = result.returned is REFUSED and not result.printed
    return gives_nothing and result.trains and bool(cues.PREDICTING_FUNCTION.match(result.name))


def _is_a_path(m: Machine, answer: Value) -> bool:
    """Where the model was saved: a place that the caller gave, or a file's name."""
    return m.is_opaque(answer) or wording_of(answer).endswith((".pkl", ".pickle", ".joblib"))


def _answer(result: Result) -> Value | None:
    returned = for_valid_input(result.returned)
    if any(option not in (NONE, REFUSED) for option in alternatives(returned)):
        return returned
    return None


def _is_predictor(result: Result, answer: Value) -> bool:
    """Unlike a baseline, or a helper that turns the caller's probability into a label."""
    is_named = cues.PREDICTING_FUNCTION.search(result.name) and "baseline" not in result.name
    return bool(is_named) and result.takes_input and CALLER not in flow_of(answer).marks


def _rests_on_a_model(m: Machine, answer: Value) -> bool:
    if PREDICTION in flow_of(answer).marks:
        return True
    if stated := _stated_decisions(answer):
        # The model or its score, handed back beside a decision, did not make that decision.
        return any(LEARNED in flow_of(decision).marks for decision in stated)
    if LEARNED in flow_of(answer).marks:
        return True
    return any(_is_model(m, part) for part in _contents(answer, _MAX_DEPTH))


def _stated_decisions(answer: Value) -> list[Value]:
    """The fields with names such as `prediction`, or a tuple's tests of a person."""
    if isinstance(answer, Entries):
        return [value for key, value in answer.content.items() if cues.ANSWER_FIELD.fullmatch(str(key))]
    parts = answer.content if isinstance(answer, Items) and answer.kind == "tuple" else ()
    return [part for part in parts if isinstance(part, Data) and part.dtype == "bool" and part.flow.derived]


def _is_model(m: Machine, value: Value) -> bool:
    if isinstance(value, Instance):
        return bool(value.of.library_bases)
    if isinstance(value, Object):
        return value.kind != "transformer"
    return isinstance(value, (Function, Partial, Method)) or any(value is one for one in m.models.fitted)


def _contents(value: Value, depth: int) -> Iterator[Value]:
    yield value
    inner: list[Value] = []
    if isinstance(value, Items):
        inner = value.possible
    elif isinstance(value, Entries):
        inner = list(map(present, value.content.values()))
    elif isinstance(value, Instance):
        inner = list(value.scope.bound().values())
    elif isinstance(value, Either):
        inner = alternatives(value)
    for part in inner if depth else ():
        yield from _contents(part, depth - 1)
