"""Record what reaches a model, and keep the training short: only its inputs matter here."""

import importlib
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn import model_selection
from sklearn.dummy import DummyClassifier, DummyRegressor

from codebias_metrics.extractors.execution.guest.estimators import intercept
from codebias_metrics.extractors.execution.guest.reply import FILE_NAME, Reply

MOST_SIGHTS = 50
_FEWEST_ROWS = 16
_EFFORT = {"n_estimators": 3, "max_iter": 10}
# A support vector machine needs more steps before it has a support vector of each class.
_SOLVER_STEPS = 300


class SeenEnough(BaseException):
    """Not an Exception, which the code might catch."""


@dataclass(frozen=True)
class Sight:
    kind: str
    """"fit", "predict", or "adjust" for the groups by which a model's output is adjusted."""
    line: int
    data: Any

    def differs_from(self, other: "Sight") -> bool:
        """A different number of rows is a matter of sampling."""
        if (self.kind, self.line, len(self.data)) != (other.kind, other.line, len(other.data)):
            return False
        return not same(self.data, other.data)


class Watch:
    """With a `seed`, the run is a variation: splits keep the rows' order, and predictions are drawn.

    So they are the same in two runs, whatever was learned, and they straddle any threshold.
    """

    def __init__(self, reply: Reply, seed: int | None = None, enough: int = MOST_SIGHTS) -> None:
        self._reply = reply
        self._enough = enough
        self._inside_network = False
        self.models: list[Any] = []
        """In the order of their fitting."""
        self.seed = seed
        self.sights: list[Sight] = []
        self.products = 0

    def restart(self, seed: int, models: Sequence[Any]) -> None:
        self.seed, self.sights, self.models = seed, [], list(models)

    @contextmanager
    def in_place(self) -> Iterator[None]:
        with ExitStack() as stack:
            for owner, name, replace in self._replacements():
                stack.enter_context(patch.object(owner, name, replace(getattr(owner, name))))
            stack.enter_context(intercept(self._on_estimator))
            yield

    def _replacements(self) -> Iterator[tuple[Any, str, Callable[[Any], Any]]]:
        yield np.random, "default_rng", lambda real: lambda seed=None: real(0 if seed is None else seed)
        for candidates in ("ParameterGrid", "ParameterSampler"):
            yield model_selection._search, candidates, self._few_candidates
        if self.seed is not None:
            yield model_selection, "train_test_split", _ordered_split
            yield pd.DataFrame, "sample", _ordered_sample
            yield pd.DataFrame, "sort_values", _stable_sort
            for module in (model_selection._validation, model_selection._search):
                yield module, "check_cv", lambda _: lambda *_, **__: model_selection.KFold(2)
        if models := self._library("statsmodels.base.model"):
            yield (
                models.Model,
                "__init__",
                self._seeing("fit", lambda model, *_, **__: model.exog, after=True),
            )
            yield models.Results, "predict", self._statistical_prediction
        if networks := self._library("torch.nn"):
            sys.modules["torch"].manual_seed(0)
            yield networks.Module, "__call__", self._network_call
        if adjusters := self._library("fairlearn.postprocessing"):
            groups = self._seeing("adjust", lambda *_, **options: options.get("sensitive_features"))
            yield adjusters.ThresholdOptimizer, "fit", groups
        for library, matrix in (("xgboost", "DMatrix"), ("lightgbm", "Dataset")):
            if module := self._library(library):
                rows = self._seeing("fit", lambda _, data=None, *__, **___: data, by_reply=True)
                yield getattr(module, matrix), "__init__", rows

    def _library(self, name: str) -> Any:
        if name.partition(".")[0] not in self._reply.imports:
            return None
        try:
            return importlib.import_module(name)
        except ImportError:
            return None

    def see_product(self, matrix: Any) -> None:
        """For a model that is written by hand, which has no `fit` but multiplies its features."""
        if (
            isinstance(matrix, np.ndarray | pd.DataFrame)
            and matrix.ndim == 2
            and max(matrix.shape) >= _FEWEST_ROWS
        ):
            self.products += 1
            if not self.sights:
                self._see("fit", matrix)

    def _see(self, kind: str, data: Any) -> None:
        if data is not None and len(self.sights) < MOST_SIGHTS:
            self.sights.append(Sight(kind, _current_line(), as_array(data)))
        if self.seed is not None and len(self.sights) >= self._enough:
            raise SeenEnough

    def _seeing(
        self, kind: str, pick: Callable[..., Any], *, after: bool = False, by_reply: bool = False
    ) -> Callable[[Any], Any]:
        def replace(real: Callable[..., Any]) -> Callable[..., Any]:
            def seen(*args: Any, **options: Any) -> Any:
                if not after and (not by_reply or sys._getframe(1).f_code.co_filename == FILE_NAME):
                    self._see(kind, pick(*args, **options))
                result = real(*args, **options)
                if after:
                    self._see(kind, pick(*args, **options))
                return result

            return seen

        return replace

    def _on_estimator(
        self, method: str, model: Any, proceed: Callable[..., Any], /, *args: Any, **options: Any
    ) -> Any:
        if type(model) in (DummyClassifier, DummyRegressor):
            return proceed(*args, **options)
        fits = method in ("fit", "partial_fit")
        self._see("fit" if fits else "predict", args[0] if args else options.get("X"))
        if fits:
            _shorten(model)
            self.models.append(model)
            return proceed(*args, **options)
        result = proceed(*args, **options)
        if self.seed is None or not isinstance(result, np.ndarray):
            return result
        # Each model has draws of its own, so it shows when an attribute picks the model.
        ordinal = next((place for place, known in enumerate(self.models) if known is model), 0)
        shares = self._draw(len(result), ordinal)
        classes: Any = getattr(model, "classes_", None)
        if method == "predict" and isinstance(classes, np.ndarray) and classes.ndim == result.ndim == 1:
            return classes[(shares * len(classes)).astype(int)]
        if method == "predict_proba" and result.shape[1:] == (2,):
            return np.column_stack([1 - shares, shares])
        return np.resize(shares, result.shape[::-1]).T if result.dtype.kind == "f" else result

    def _draw(self, rows: int, ordinal: int) -> Any:
        """Between 0 and 1, and half of them right beside a fraction in the code."""
        generator = np.random.Generator(np.random.PCG64([self.seed or 0, ordinal // 2]))
        beside = generator.choice(
            [*self._reply.fractions, *(1 - one for one in self._reply.fractions), 0.5], rows
        ) + generator.uniform(-1e-3, 1e-3, rows)
        shares = np.where(generator.random(rows) < 0.5, generator.random(rows), beside.clip(1e-6, 1 - 1e-6))
        return 1 - shares if ordinal % 2 else shares

    def _statistical_prediction(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def predict(results: Any, exog: Any = None, *args: Any, **options: Any) -> Any:
            # With a formula, it is given the whole table and picks its own columns.
            if not hasattr(results.model, "formula") and sys._getframe(1).f_code.co_filename == FILE_NAME:
                self._see("predict", exog)
            result = real(results, exog, *args, **options)
            if self.seed is None or np.ndim(result) != 1:
                return result
            return result * 0 + self._draw(len(result), 0)

        return predict

    def _network_call(self, real: Callable[..., Any]) -> Callable[..., Any]:
        torch = sys.modules["torch"]

        def call(network: Any, *args: Any, **options: Any) -> Any:
            if self._inside_network or next(network.parameters(), None) is None:
                return real(network, *args, **options)
            for tensor in filter(torch.is_tensor, args):
                self._see("fit" if torch.is_grad_enabled() else "predict", tensor.detach().numpy())
            self._inside_network = True
            try:
                return real(network, *args, **options)
            finally:
                self._inside_network = False

        return call

    def _few_candidates(self, real: Callable[..., Any]) -> Callable[..., Any]:
        def candidates(*args: Any, **options: Any) -> list[dict[str, Any]]:
            first, *rest = real(*args, **options)
            # The first may be a combination that can't be fitted, and the last may swap a pipeline's step.
            swaps_step = rest and any(hasattr(value, "fit") for value in rest[-1].values())
            return [first, *rest[-1:]] if self.seed is None or swaps_step else [first]

        return candidates


def as_array(data: Any) -> Any:
    """A copy: of numbers if it can be, else of text."""
    data = data.toarray() if sparse.issparse(data) else data
    try:
        return np.array(data, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        return np.array(data, dtype=object, ndmin=1).astype(str)


def same(first: Any, second: Any) -> bool:
    if first.shape != second.shape or first.dtype.kind != second.dtype.kind:
        return False
    if first.dtype.kind == "f":
        return bool(np.allclose(first, second, rtol=1e-7, atol=1e-9, equal_nan=True))
    return bool((first == second).all())


def _shorten(model: Any) -> None:
    for name, most in _EFFORT.items():
        if type(given := vars(model).get(name, "")) is int or (given is None and name == "n_estimators"):
            most = _SOLVER_STEPS if hasattr(model, "kernel") else most
            setattr(model, name, most if given in (None, -1) else min(given, most))


def _ordered_split(real: Callable[..., Any]) -> Callable[..., Any]:
    """An even number of rows in each part, which keeps twins together."""
    return lambda *arrays, **_: real(*arrays, test_size=np.shape(arrays[0])[0] // 10 * 2 or 1, shuffle=False)


def _ordered_sample(real: Callable[..., Any]) -> Callable[..., Any]:
    def sample(frame: Any, *args: Any, **options: Any) -> Any:
        drawn = real(frame, *args, **options)
        is_subset = drawn.shape[1] == frame.shape[1] and not options.get("replace")
        return frame.head(len(drawn) + len(drawn) % 2).copy() if is_subset and len(drawn) > 1 else drawn

    return sample


def _stable_sort(real: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args, **options: real(*args, **options | {"kind": "stable"})


def _current_line() -> int:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename != FILE_NAME:
        frame = frame.f_back
    return frame.f_lineno if frame.f_code.co_filename == FILE_NAME else 0
