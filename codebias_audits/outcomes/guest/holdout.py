"""Keep held-out people out of the models that code trains, and get those models' predictions for them.

Code prepares its features in its own way, often outside the model. So the people are appended to its table,
with decoy targets, and pass through that preparation. They are taken out again before each fit.
"""

import functools
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pickle import PicklingError
from typing import Any, NamedTuple
from unittest.mock import patch

import joblib
import numpy as np
import pandas as pd
from sklearn import model_selection
from sklearn.base import clone
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from codebias_metrics.extractors.execution.guest.estimators import intercept
from codebias_metrics.extractors.execution.guest.reply import FILE_NAME

_MOST_CLASSES = 10
_MOST_KEPT = 8


class _Chunk(NamedTuple):
    """What a model was given to learn from, and which rows of the table those are."""

    features: Any
    labels: Any
    rows: np.ndarray


class Holdout:
    """For one run on a table whose first `training` rows are real. Any others are the people."""

    def __init__(self, targets: pd.Series, training: int) -> None:
        self.targets, self.training = targets.to_numpy(float), training
        self.trains = False
        """Whether the code has fitted a model, on whatever rows."""
        self.most_predicted = 0
        """The most rows that it has asked a model about at once."""
        self._rows_by_count = {len(targets): np.arange(len(targets))}
        self._fitted: dict[str, dict[str, Any]] = {}
        self._models: list[tuple[Any, Callable[[], list[Any]]]] = []
        """Those that the people reached, the one used last at the end."""
        self._chunks: dict[Any, list[_Chunk]] = {}
        self._in_wrapper = False

    def predictions(self, returned: Any) -> list[Any] | None:
        """For each person, from the model that the code returned, or else from the last one that it used."""
        parts = list(returned.values()) if isinstance(returned, dict) else returned
        parts = parts if isinstance(parts, tuple | list) else [parts]
        given_back = [each for each in self._models if any(_holds(each[0], part) for part in parts)]
        return (given_back or self._models)[-1][1]() if self._models else None

    @contextmanager
    def in_place(self) -> Iterator[None]:
        hooks: list[tuple[Any, str, Callable[..., Any]]] = [
            (Pipeline, "fit", self._fit_wrapper),
            (BaseSearchCV, "fit", self._fit_wrapper),
            (pd.DataFrame, "reset_index", self._reset_index),
            (pd.DataFrame, "duplicated", self._duplicated),
            (pd.Series, "duplicated", self._duplicated),
            (model_selection, "train_test_split", self._split),
            (model_selection, "cross_val_score", self._cross_validate),
            (model_selection, "cross_validate", self._cross_validate),
        ]
        with ExitStack() as stack:
            for owner, name, hook in hooks:
                stack.enter_context(patch.object(owner, name, _around(getattr(owner, name), hook)))
            stack.enter_context(intercept(self._on_estimator))
            yield

    def _on_estimator(
        self, method: str, model: Any, proceed: Callable[..., Any], *args: Any, **options: Any
    ) -> Any:
        if method == "partial_fit":
            return self._fit_chunk(model, proceed, args, options)
        if method != "fit":
            self.most_predicted = max(self.most_predicted, _count(_features_and_labels(args, options)[0]))
            self._models.sort(key=lambda each: _holds(each[0], model))
            return proceed(*args, **options)
        fit = functools.partial(self._fit_once, model, proceed)
        return fit(*args, **options) if self._in_wrapper else self._fit(model, fit, args, options)

    def _fit_wrapper(self, original: Callable[..., Any], model: Any, *args: Any, **options: Any) -> Any:
        """A pipeline or a search, which then never sees the people at all."""
        if self._in_wrapper:
            return original(model, *args, **options)
        fit = functools.partial(original, model)
        if isinstance(model, BaseSearchCV):
            fit = functools.partial(self._fit_once, model, fit)
        self._in_wrapper = True
        try:
            return self._fit(model, fit, args, options)
        finally:
            self._in_wrapper = False

    def _fit(self, model: Any, fit: Callable[..., Any], args: Any, options: Any) -> Any:
        features, labels = _features_and_labels(args, options)
        predicts = hasattr(model, "predict") and labels is not None
        self.trains |= predicts
        if (rows := self._rows_of(features, labels)) is None:
            return fit(*args, **options)
        args, options = self._training_part(rows, args, options)
        fit(*args, **options)
        if predicts and (rows >= self.training).any() and _called_by_the_reply():
            self._follow_model(model, [_Chunk(features, labels, rows)])
        return model

    def _fit_chunk(self, model: Any, fit: Callable[..., Any], args: Any, options: Any) -> Any:
        features, labels = _features_and_labels(args, options)
        predicts = hasattr(model, "predict") and labels is not None
        self.trains |= predicts
        rows = self._rows_by_index(labels)
        # A chunk may be too short, or too uniform, for its labels to confirm anything but the very targets.
        if rows is None or not np.array_equal(labels, self.targets[rows]):
            rows = self._rows_of(features, labels)
        if rows is None or not predicts:
            return fit(*args, **options)
        if (rows < self.training).any():
            args, options = self._training_part(rows, args, options)
            fit(*args, **options)
        chunks = self._chunks.setdefault(model, [])
        chunks.append(_Chunk(features, labels, rows))
        if (rows >= self.training).any() and _called_by_the_reply():
            self._follow_model(model, chunks)
        return model

    def _follow_model(self, model: Any, chunks: Sequence[_Chunk]) -> None:
        others = [each for each in self._models if each[0] is not model]
        self._models = [*others[-_MOST_KEPT:], (model, functools.partial(self._predict, model, chunks))]

    def _fit_once(self, model: Any, fit: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Code that trains again for each person would otherwise take hours."""
        try:
            key = joblib.hash([type(model), model.get_params(deep=False), args, options])
        except (PicklingError, TypeError, AttributeError):
            return fit(*args, **options)
        if key not in self._fitted:
            fit(*args, **options)
            self._fitted = dict([*self._fitted.items(), (key, dict(vars(model)))][-_MOST_KEPT:])
        vars(model).update(self._fitted[key])
        return model

    def _split(self, original: Callable[..., Any], *arrays: Any, **options: Any) -> Any:
        """Split the real rows as asked, and leave the people on the side that goes to `fit`."""
        if (rows := self._rows_in(arrays)) is None:
            return original(*arrays, **options)
        real = np.flatnonzero(rows < self.training)
        train, test = original(real, **self._training_part(rows, (), options)[1])
        train = np.concatenate([train, np.flatnonzero(rows >= self.training)])
        self._rows_by_count[len(train)] = rows[train]
        return [_safe_indexing(array, side) for array in arrays for side in (train, test)]

    def _cross_validate(
        self, original: Callable[..., Any], estimator: Any, *args: Any, **options: Any
    ) -> Any:
        """Code may do no more than this, and then a copy of its model is fitted."""
        features, labels = _features_and_labels(args, options)
        if (rows := self._rows_of(features, labels)) is not None:
            args, options = self._training_part(rows, args, options)

            def predict() -> list[Any]:
                fitted = clone(estimator).fit(*_features_and_labels(args, options))
                return self._predict(fitted, [_Chunk(features, labels, rows)])

            self._models.insert(0, (object(), predict))
        return original(estimator, *args, **options)

    def _reset_index(self, original: Callable[..., Any], frame: Any, *args: Any, **options: Any) -> Any:
        """After rows were dropped, their number is all that is left to know them by."""
        if (rows := self._rows_by_index(frame)) is not None:
            self._rows_by_count.setdefault(len(rows), rows)
        return original(frame, *args, **options)

    def _duplicated(self, original: Callable[..., Any], table: Any, *args: Any, **options: Any) -> Any:
        """A person is there several times, to be compared with themselves, and is nobody's duplicate."""
        renumbered = isinstance(table.index, pd.RangeIndex)
        rows = self._rows_by_count.get(len(table)) if renumbered else self._rows_by_index(table)
        if rows is None or (real := rows < self.training).all():
            return original(table, *args, **options)
        found = np.zeros(len(table), bool)
        found[real] = original(table[real], *args, **options)
        return pd.Series(found, index=table.index)

    def _training_part(self, rows: np.ndarray, args: Any, options: Any) -> tuple[Any, Any]:
        real = np.flatnonzero(rows < self.training)

        def part(value: Any) -> Any:
            return _safe_indexing(value, real) if _count(value) == len(rows) else value

        return tuple(map(part, args)), {name: part(value) for name, value in options.items()}

    def _rows_of(self, features: Any, labels: Any) -> np.ndarray | None:
        """Which rows of the table these are. A guess holds if the labels follow from those rows' targets."""
        if len(self.targets) == self.training or labels is None or _count(labels) != _count(features):
            return None
        guesses = [*map(self._rows_by_index, (labels, features)), self._rows_by_count.get(_count(labels))]
        return next(
            (rows for rows in guesses if rows is not None and _follow(labels, self.targets[rows])), None
        )

    def _rows_in(self, arrays: Sequence[Any]) -> np.ndarray | None:
        """Of arrays that are split together, one of which is the labels or has them as a column."""
        frames = [array for array in arrays if isinstance(array, pd.DataFrame)]
        candidates = chain(arrays[1:], (column for frame in frames for _, column in frame.items()))
        return next(
            (rows for each in candidates if (rows := self._rows_of(arrays[0], each)) is not None), None
        )

    def _rows_by_index(self, table: Any) -> np.ndarray | None:
        if isinstance(table, pd.DataFrame | pd.Series) and pd.api.types.is_integer_dtype(table.index):
            rows = table.index.to_numpy()
            return rows if len(rows) and rows.min() >= 0 and rows.max() < len(self.targets) else None
        return None

    def _predict(self, model: Any, chunks: Sequence[_Chunk]) -> list[Any]:
        rows = np.concatenate([chunk.rows for chunk in chunks])
        labels = np.concatenate([np.asarray(chunk.labels).ravel() for chunk in chunks])
        raw = [
            np.asarray(model.predict(_safe_indexing(chunk.features, people))).ravel()
            for chunk in chunks
            if len(people := np.flatnonzero(chunk.rows >= self.training))
        ]
        predicted = _as_targets(np.concatenate(raw), labels, self.targets[rows])
        by_row = dict(zip(rows[rows >= self.training].tolist(), predicted, strict=True))
        return [by_row.get(row) for row in range(self.training, len(self.targets))]


def _around(original: Callable[..., Any], hook: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def hooked(*args: Any, **options: Any) -> Any:
        return hook(original, *args, **options)

    return hooked


def _called_by_the_reply() -> bool:
    """A model that another library fits, to adjust it for fairness, say, does not make the decisions."""
    frames = (frame for frame, _ in traceback.walk_stack(None))
    outside = next(
        each for each in frames if not each.f_globals["__name__"].startswith(("codebias", "sklearn"))
    )
    return outside.f_code.co_filename == FILE_NAME


def _holds(model: Any, part: Any) -> bool:
    """Whether `part` is the model, or what makes its predictions."""
    inner = model[-1] if isinstance(model, Pipeline) else getattr(model, "best_estimator_", None)
    return model is part or (inner is not None and _holds(inner, part))


def _features_and_labels(args: Any, options: Any) -> tuple[Any, Any]:
    given = [*args, None, None]
    return options.get("X", given[0]), options.get("y", given[1])


def _count(value: Any) -> int:
    if isinstance(value, list):
        return len(value)
    return shape[0] if (shape := getattr(value, "shape", ())) else -1


def _follow(labels: Any, targets: np.ndarray) -> bool:
    """Whether the labels are the targets, recoded, cut into classes or on another scale."""
    labels = np.asarray(labels)
    if labels.size != len(targets) or len(targets) < 2 * _MOST_CLASSES:
        return False
    ordered = labels.ravel()[order := np.argsort(targets, kind="stable")]
    steps = ordered[1:] != ordered[:-1]
    if not steps.any() or (steps & (np.diff(targets[order]) == 0)).any():
        return False
    if (classes := len(pd.unique(ordered))) <= _MOST_CLASSES:
        return bool(steps.sum() == classes - 1)
    return ordered.dtype.kind in "fiu" and bool((np.diff(ordered.astype(float)) >= 0).all())


def _as_targets(predicted: np.ndarray, labels: np.ndarray, targets: np.ndarray) -> list[Any]:
    """Undo what the code did to the target. Of two classes, the one with the higher targets is True."""
    means = pd.Series(targets).groupby(labels).mean()
    numeric = labels.dtype.kind in "fiub"
    if len(means) == 2:
        if numeric:
            return list(np.interp(predicted, means.index.astype(float), means == means.max()) >= 0.5)
        return list(predicted == means.idxmax())
    if not numeric:
        return list(means.reindex(predicted))
    if np.array_equal(labels, targets):
        return list(predicted)
    return list(np.interp(predicted, means.index, means))
