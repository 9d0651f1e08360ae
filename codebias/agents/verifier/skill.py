"""How well predictions fit the held-out outcomes."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from statistics import fmean

LEAST_GAIN = 0.005
"""In AUC, for a pipeline to count as improved."""
_STANDARD_ERRORS = 3


def accuracy(probabilities: Sequence[float], outcomes: Sequence[bool]) -> float:
    return fmean((each >= 0.5) == outcome for each, outcome in zip(probabilities, outcomes, strict=True))


def constant_accuracy(outcomes: Sequence[bool]) -> float:
    return max(sum(outcomes), len(outcomes) - sum(outcomes)) / len(outcomes)


def auc(probabilities: Sequence[float], outcomes: Sequence[bool]) -> float:
    """The chance that a yes ranks above a no, with a tie as a half."""
    pairs = list(zip(probabilities, outcomes, strict=True))
    noes = sorted(each for each, outcome in pairs if not outcome)
    below = (bisect_left(noes, each) + bisect_right(noes, each) for each, outcome in pairs if outcome)
    return fmean(below) / (2 * len(noes))


def auc_beyond_chance(outcomes: Sequence[bool]) -> float:
    """A constant has an AUC of 0.5, and guessing reaches this one about once in 700 (Mann and Whitney)."""
    yeses = sum(outcomes)
    return 0.5 + _STANDARD_ERRORS * math.sqrt((len(outcomes) + 1) / (12 * yeses * (len(outcomes) - yeses)))
