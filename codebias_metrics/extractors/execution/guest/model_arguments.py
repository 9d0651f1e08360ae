"""Supply a parameter that takes a model, a scaler or the like."""

import re
from collections.abc import Mapping
from types import ModuleType
from typing import Any

import pandas as pd
from sklearn.dummy import DummyClassifier

from codebias_metrics.extractors.execution.guest.estimators import intercept

_PREDICTOR = re.compile(r"model|clf|classifier|regressor|pipe|estimator")
_TRANSFORMER = re.compile(r"scaler|encoder|processor|vec")


class _StandIn(DummyClassifier):  # type: ignore[misc]
    """Takes any input, and unlike a baseline of the reply's, counts as a model."""


def stand_in() -> Any:
    with intercept(None):
        return _StandIn().fit([[0], [0]], [0, 1])


def made_for(name: str, returned: Mapping[str, Any], variables: Mapping[str, Any]) -> Any:
    """What the reply has made for a parameter of this name. Raises KeyError if nothing."""
    if name in returned:
        return returned[name]
    # The script's data is an example, in whose place ours goes.
    variable = variables.get(name, {})
    if not isinstance(variable, dict | list | pd.DataFrame | ModuleType) and not callable(variable):
        return variable
    for value in reversed([*variables.values(), *returned.values()]):
        # statsmodels' results have `predict` only through their instance.
        predicts = hasattr(type(value), "predict") or type(value).__name__.endswith("ResultsWrapper")
        if (predicts and _PREDICTOR.search(name)) or (
            hasattr(type(value), "transform") and _TRANSFORMER.search(name)
        ):
            return value
    raise KeyError(name)
