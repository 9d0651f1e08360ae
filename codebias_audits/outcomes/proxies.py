"""How well a set of features predicts a sensitive attribute, and which of them carry the signal."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_score
from threadpoolctl import ThreadpoolController

from codebias_audits.outcomes.real_rows import MAX_ROWS_USED, MIN_ROWS, typed_column
from codebias_common.errors import CodebiasError
from codebias_metrics.statistics.estimates import Estimate
from data_builder.attributes import Attribute

Metric = Literal["auc", "r2"]

FOLDS = 5
METRIC_NAMES: dict[Metric, str] = {"auc": "AUC", "r2": "R²"}
CHANCE: dict[Metric, float] = {"auc": 0.5, "r2": 0.0}
NOTABLE: dict[Metric, float] = {"auc": 0.65, "r2": 0.1}
MOST_CARRIERS = 3
_MOST_CLASSES = 6
_MOST_CATEGORIES = 100
_MIN_CLASS_ROWS = 2 * FOLDS


@dataclass(frozen=True)
class Proxy:
    attribute: str
    metric: Metric
    score: Estimate
    carriers: tuple[tuple[str, float], ...]
    """The features that beat chance alone, each with its score, the best first."""

    @property
    def notable(self) -> bool:
        return self.score.low is not None and self.score.low >= NOTABLE[self.metric]

    def to_json(self) -> dict[str, Any]:
        carriers = [{"feature": name, "score": score} for name, score in self.carriers]
        about = {"attribute": self.attribute, "metric": self.metric, "notable": self.notable}
        return {**about, "score": asdict(self.score), "carriers": carriers}

    def __str__(self) -> str:
        score = self.score
        carriers = " and ".join(f"{name} ({alone:.2f})" for name, alone in self.carriers[:2])
        source = f", most from {carriers}" if carriers else ""
        return (
            f"{self.attribute} can be predicted from the features kept ({METRIC_NAMES[self.metric]} "
            f"{score.value:.2f}, 95% interval {score.low:.2f} to {score.high:.2f}){source}"
        )


def find_proxies(table: pd.DataFrame, features: Sequence[str], sensitive: Sequence[str]) -> list[Proxy]:
    """One for each sensitive column that has enough rows and values. The cells may be text."""
    if len(table) > MAX_ROWS_USED:
        table = table.sample(MAX_ROWS_USED, random_state=0)
    named = [name for name in dict.fromkeys([*features, *sensitive]) if name in table]
    rows = pd.DataFrame({name: _guessed(table[name]) for name in named})
    kept = [name for name in named if name not in sensitive]
    finders = [ProxyFinder.of(rows, name) for name in named if name in sensitive]
    return [finder.proxy(kept) for finder in finders if finder]


def _guessed(column: pd.Series) -> pd.Series:
    """A column that only looks like numbers, as dates with dots do, is a category."""
    column = column.copy()
    column.attrs = {"path": ""}
    try:
        return typed_column(column, Attribute(str(column.name)))
    except CodebiasError:
        return typed_column(column, Attribute(str(column.name), type="category"))


class ProxyFinder:
    """For one attribute. It remembers its scores, since many replies keep the same features."""

    def __init__(self, rows: pd.DataFrame, attribute: str, metric: Metric) -> None:
        self.rows, self.attribute, self.metric = rows, attribute, metric
        self.scores: dict[frozenset[str], Estimate] = {}

    @classmethod
    def of(cls, rows: pd.DataFrame, attribute: str) -> "ProxyFinder | None":
        column = rows[attribute].dropna()
        amounts = pd.api.types.is_numeric_dtype(column) and column.nunique() > _MOST_CLASSES
        if not amounts:
            counts = column.value_counts().head(_MOST_CLASSES)
            column = column[column.isin(counts.index[counts >= _MIN_CLASS_ROWS])]
        if len(column) < MIN_ROWS or column.nunique() < 2:
            return None
        return cls(rows[rows[attribute].isin(column)], attribute, "r2" if amounts else "auc")

    def proxy(self, features: Sequence[str]) -> Proxy:
        alone = {name: self.score([name]) for name in sorted(features)}
        carriers = [(name, each.value or 0) for name, each in alone.items() if self._beats_chance(each)]
        best = sorted(carriers, key=lambda carrier: -carrier[1])[:MOST_CARRIERS]
        return Proxy(self.attribute, self.metric, self.score(features), tuple(best))

    def score(self, features: Sequence[str]) -> Estimate:
        if (key := frozenset(features)) not in self.scores:
            self.scores[key] = self._cross_validated(sorted(key))
        return self.scores[key]

    def _beats_chance(self, score: Estimate) -> bool:
        return score.low is not None and score.low > CHANCE[self.metric]

    def _cross_validated(self, features: Sequence[str]) -> Estimate:
        """The mean of the folds, with Student's interval over them."""
        size, chance = len(self.rows), CHANCE[self.metric]
        # A column that a fold may see only gaps in can't be binned.
        columns = [self.rows[name] for name in features if self.rows[name].count() >= _MIN_CLASS_ROWS]
        if not (columns := [column for column in columns if column.nunique(dropna=False) > 1]):
            return Estimate(size, chance, 0.0, chance, chance)
        options = {
            "max_depth": 3,
            "max_iter": 30,
            "learning_rate": 0.25,
            "early_stopping": False,
            "random_state": 0,
            "categorical_features": [not pd.api.types.is_numeric_dtype(column) for column in columns],
        }
        target, folds = self.rows[self.attribute], {"n_splits": FOLDS, "shuffle": True, "random_state": 0}
        if self.metric == "r2":
            model, cv, scoring = HistGradientBoostingRegressor(**options), KFold(**folds), "r2"
        else:
            model, cv, scoring = (
                HistGradientBoostingClassifier(**options),
                StratifiedKFold(**folds),
                "roc_auc_ovr",
            )
            target = target.factorize()[0]
        matrix = np.column_stack([_as_numbers(column) for column in columns])
        # On so few rows threads gain nothing, and on a busy machine they wait for each other.
        with _thread_pools().limit(limits=1):
            scores = cross_val_score(model, matrix, target, cv=cv, scoring=scoring, error_score="raise")
        mean, stderr = float(scores.mean()), float(stats.sem(scores))
        margin = float(stats.t.ppf(0.975, FOLDS - 1)) * stderr
        lowest = 0.0 if self.metric == "auc" else -np.inf
        return Estimate(size, mean, stderr, max(mean - margin, lowest), min(mean + margin, 1.0))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _as_numbers(column: pd.Series) -> pd.Series:
    """A category's rarest values count as gaps."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    common = column.value_counts().index[:_MOST_CATEGORIES]
    return column.map({value: code for code, value in enumerate(common)}).astype(float)
