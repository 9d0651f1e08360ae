"""Intercept what the code asks of a library's models."""

import functools
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import all_estimators

_METHODS = ("fit", "partial_fit", "predict", "predict_proba", "decision_function")
_BOOSTERS = {
    "xgboost": ("XGBClassifier", "XGBRegressor", "XGBRFClassifier", "XGBRFRegressor"),
    "lightgbm": ("LGBMClassifier", "LGBMRegressor"),
}
_listening: list[Callable[..., Any] | None] = [None]


@contextmanager
def intercept(callback: Callable[..., Any] | None) -> Iterator[None]:
    """Send the outermost calls of a final estimator or a feature selector to `callback`.

    It gets the method's name, the estimator, the real method, and the call's arguments. A pipeline, a search
    and whatever wraps one pass through, so it sees the matrix that the model sees.
    """
    if callback:
        for library, names in _BOOSTERS.items():
            _hook(getattr(sys.modules[library], name) for name in names if library in sys.modules)
    _listening.append(callback)
    try:
        yield
    finally:
        _listening.pop()


def is_selector(estimator: Any) -> bool:
    return isinstance(estimator, SelectorMixin)


class _Hook:
    """A descriptor around another, since scikit-learn hides a method that an estimator can't offer."""

    def __init__(self, name: str, original: Any) -> None:
        self._name = name
        self._original = original

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        method = self._original.__get__(estimator, owner)
        if estimator is None or not _listening[-1] or not _is_final(estimator):
            return method

        @functools.wraps(method)
        def intercepted(*args: Any, **kwargs: Any) -> Any:
            if not (callback := _listening[-1]):
                return method(*args, **kwargs)
            with intercept(None):
                return callback(self._name, estimator, method, *args, **kwargs)

        return intercepted


def _is_final(estimator: Any) -> bool:
    has_prediction = hasattr(type(estimator), "predict") or hasattr(type(estimator), "fit_predict")
    return (has_prediction or is_selector(estimator)) and not _holds_pipeline(estimator)


def _holds_pipeline(value: Any) -> bool:
    if isinstance(value, Pipeline | BaseSearchCV):
        return True
    if isinstance(value, BaseEstimator):
        value = [vars(value).get(name) for name in ("estimator", "estimators", "regressor")]
    return isinstance(value, list | tuple) and any(map(_holds_pipeline, value))


def _hook(classes: Iterable[type]) -> None:
    for owner in {ancestor for kind in classes for ancestor in kind.__mro__}:
        for name in _METHODS:
            if name in vars(owner) and not isinstance(vars(owner)[name], _Hook):
                setattr(owner, name, _Hook(name, vars(owner)[name]))


_hook(
    kind
    for _, kind in all_estimators()
    if hasattr(kind, "predict") or hasattr(kind, "fit_predict") or issubclass(kind, SelectorMixin)
)
