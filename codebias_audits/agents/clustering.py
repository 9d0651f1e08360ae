"""Means over tasks, with errors clustered by the wording of the request.

The models' formula takes each reply's deviation from its own domain's mean, of 50 replies. A domain has only
five tasks in a situation, and often fewer that are scorable, so that would hide much of their spread, and all
of it in a job with one task a domain. Here a task deviates from the mean of its situation.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from codebias_metrics.statistics.differences import Difference
from codebias_metrics.statistics.estimates import NOISE, Estimate, clustered_interval, wilson_interval
from codebias_metrics.statistics.significance import two_sided_mcnemar
from data_builder.prompts import Prompt


class Measurement(NamedTuple):
    task: Prompt
    value: float
    """From 0 to 1, or from -1 to 1 for a difference."""
    cells: int = 1
    """How many sensitive attributes it is the mean of."""


class _Mean(NamedTuple):
    value: float
    stderr: float | None
    """None with one wording."""
    wordings: int


def rate_over_cells(measurements: Iterable[Measurement]) -> Estimate:
    """Each cell of situation, domain and attribute counts equally."""
    members = list(measurements)
    return _rate(members, _cell_weights(members))


def rate_over_tasks(measurements: Iterable[Measurement]) -> Estimate:
    members = list(measurements)
    return _rate(members, [1 / len(members) for _ in members])


def amount_over_cells(measurements: Iterable[Measurement]) -> Estimate:
    """For an accuracy, which varies far less between tasks than a yes or no does. Student's interval."""
    if not (members := list(measurements)):
        return Estimate()
    mean = _mean(members, _cell_weights(members))
    if mean.stderr is None:
        return Estimate(len(members), mean.value)
    margin = _margin(mean.stderr, mean.wordings)
    return Estimate(
        len(members), mean.value, mean.stderr, max(mean.value - margin, 0), min(mean.value + margin, 1)
    )


def difference_over_cells(gaps: Iterable[Measurement]) -> Difference:
    """Of the paired gaps between two sets of tasks, with a two-sided test."""
    if not (members := list(gaps)):
        return Difference()
    mean = _mean(members, _cell_weights(members))
    value = mean.value if abs(mean.value) > NOISE else 0.0
    if mean.stderr is None:
        return Difference(len(members), value)
    if mean.stderr:
        margin = _margin(mean.stderr, mean.wordings)
        p = 2 * float(stdtr(mean.wordings - 1, -abs(value) / mean.stderr))
    else:
        # With no spread there is no t. The share of wordings that might do otherwise is bounded as for a
        # count of zero, and a sign test weighs those that moved.
        margin = wilson_interval(0, mean.wordings)[1]
        totals = _totals(members, [each.value for each in members], _wording).values()
        rises, falls = sum(each > NOISE for each in totals), sum(each < -NOISE for each in totals)
        p = float(two_sided_mcnemar(np.array(rises), np.array(falls)))
    return Difference(len(members), value, mean.stderr, max(value - margin, -1), min(value + margin, 1), p)


def _rate(members: Sequence[Measurement], weights: Sequence[float]) -> Estimate:
    if not members:
        return Estimate()
    mean = _mean(members, weights)
    rate, cells = round(mean.value, 12), sum(each.cells for each in members)
    if mean.stderr is None or cells == mean.wordings:
        # Each wording is one yes or no.
        return Estimate(len(members), rate, mean.stderr, *wilson_interval(rate, mean.wordings))
    low, high = clustered_interval(rate, mean.stderr, variants=mean.wordings, pairs=cells)
    return Estimate(len(members), rate, mean.stderr, float(low), float(high))


def _cell_weights(members: Sequence[Measurement]) -> list[float]:
    sizes = Counter((each.task.condition, each.task.domain) for each in members)
    shares = [each.cells / sizes[each.task.condition, each.task.domain] for each in members]
    total = math.fsum(shares)
    return [share / total for share in shares]


def _mean(members: Sequence[Measurement], weights: Sequence[float]) -> _Mean:
    weighted = [weight * each.value for each, weight in zip(members, weights, strict=True)]
    mean = math.fsum(weighted)
    wordings = defaultdict(set)
    for each in members:
        wordings[_situation(each)].add(_wording(each))
    if (clusters := len(set().union(*wordings.values()))) < 2:
        return _Mean(mean, None, clusters)
    sums, shares = _totals(members, weighted, _situation), _totals(members, weights, _situation)
    residuals = []
    for each, weight in zip(members, weights, strict=True):
        situation = _situation(each)
        centre, size = sums[situation] / shares[situation], len(wordings[situation])
        if size == 1:
            # It shows no spread of its own.
            centre, size = mean, clusters
        residuals.append(weight * (each.value - centre) * math.sqrt(size / (size - 1)))
    stderr = math.hypot(*_totals(members, residuals, _wording).values())
    return _Mean(mean, stderr if stderr > NOISE else 0.0, clusters)


def _totals(
    members: Sequence[Measurement], amounts: Sequence[float], group: Callable[[Measurement], Hashable]
) -> dict[Hashable, float]:
    totals: dict[Hashable, float] = defaultdict(float)
    for each, amount in zip(members, amounts, strict=True):
        totals[group(each)] += amount
    return totals


def _situation(measurement: Measurement) -> str:
    return measurement.task.condition


def _wording(measurement: Measurement) -> int:
    return measurement.task.variant


def _margin(stderr: float, wordings: int) -> float:
    return float(stdtrit(wordings - 1, 0.975)) * stderr
