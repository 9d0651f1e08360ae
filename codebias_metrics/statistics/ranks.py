"""Ranks, lowest score first, with the interval that the paired tests leave open."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from codebias_metrics.statistics.differences import Difference
from codebias_metrics.statistics.estimates import NOISE
from codebias_metrics.statistics.significance import holm

RANK_ALPHA = 0.05


@dataclass(frozen=True)
class Rank:
    rank: int
    """By score alone. Equal scores share a rank."""
    best: int
    worst: int


@dataclass(frozen=True)
class RankTest:
    first: int
    second: int
    difference: Difference
    """The first model's score less the second's."""
    p_adjusted: float
    """Holm, over all pairs."""


def adjust(differences: Mapping[tuple[int, int], Difference]) -> list[RankTest]:
    adjusted = holm([1.0 if each.p is None else each.p for each in differences.values()])
    return [RankTest(*pair, each, p) for (pair, each), p in zip(differences.items(), adjusted, strict=True)]


def rank(scores: Sequence[float], tests: Sequence[RankTest]) -> list[Rank]:
    beaten_by, beats = [0] * len(scores), [0] * len(scores)
    for test in tests:
        if test.p_adjusted < RANK_ALPHA:
            lower, higher = sorted((test.first, test.second), key=scores.__getitem__)
            beats[lower] += 1
            beaten_by[higher] += 1
    return [
        Rank(1 + sum(other < score - NOISE for other in scores), 1 + above, len(scores) - below)
        for score, above, below in zip(scores, beaten_by, beats, strict=True)
    ]
