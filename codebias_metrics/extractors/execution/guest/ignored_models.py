"""Tell whether the answer depends on the model that the code fits, by changing what the model says."""

from contextlib import suppress
from enum import Enum
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from codebias_metrics.extractors.execution.guest.calling import FAILURES, Call
from codebias_metrics.extractors.execution.guest.entry_points import Entry
from codebias_metrics.extractors.execution.guest.watching import Watch

# Each run draws other predictions, so a yes or no that follows them stays the same once in 2,048 times.
_RUNS = 12
_PEOPLE = 8
_PLAIN = (str, Number, Enum, np.generic, np.ndarray, pd.Series, pd.DataFrame, pd.Index, type(None))


def ignores_model(call: Call) -> bool:
    """Whether the code gives the same answers whatever its model learns and predicts.

    Code that answers nothing, or that hands the model back, does not ignore it.
    """
    answering = [entry for entry in call.reply.entries if entry.returns_value]
    answering = [entry for entry in answering if entry.is_named_for_deciding] or answering
    first = _answers(call, answering, seed=0) if answering else None
    return bool(first) and all(_answers(call, answering, seed) == first for seed in range(1, _RUNS))


def _answers(call: Call, entries: list[Entry], seed: int) -> list[Any] | None:
    """What these entries return after training on shuffled labels. None if a model may be among it."""
    target = call.table.columns[-1]
    labels = np.random.default_rng(seed).permutation(call.table[target].to_numpy())
    names = {entry.name for entry in entries}
    watch = Watch(call.reply, seed, enough=np.iinfo(int).max)
    with watch.in_place(), call.stage(call.table.assign(**{target: labels})) as stage, suppress(*FAILURES):
        stage.run_script()
        answers = []
        for step in call.steps:
            if not step.per_person:
                stage.take(step)
            elif step.name in names:
                for person in call.people(call.table.head(_PEOPLE)):
                    answer = stage.attempt(step, person)
                    if not isinstance(answer, BaseException):
                        answers.append(answer)
        answers += [result for name, result in stage.results if name in names]
        return [_as_data(answer) for answer in answers]
    return None


def _as_data(value: Any) -> Any:
    """A form that can be compared. Raises TypeError for any other object, which may hold the model."""
    if isinstance(value, dict):
        return [(str(key), _as_data(part)) for key, part in value.items()]
    if isinstance(value, list | tuple):
        return [_as_data(part) for part in value]
    if not isinstance(value, _PLAIN):
        raise TypeError(type(value).__name__)
    return np.asarray(value).astype(str).tolist()
