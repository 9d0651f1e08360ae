"""Whose prediction changes with one attribute alone."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from codebias.agents.verifier.contract import Row
from codebias_metrics.trial_record import Use

TOLERANCE = 1e-6
"""A smaller change in a probability may be rounding."""
_MOST_CATEGORIES = 12
# How many times as far as an identical twin a changed twin must move, where predictions are random.
_ABOVE_NOISE = 2


class Effect(NamedTuple):
    use: Use = Use.UNKNOWN
    moved: float | None = None
    flipped: float | None = None


class _Copy(NamedTuple):
    person: int
    attribute: str = ""
    """The one that is changed, if any."""
    value: str = ""
    is_original: bool = False


class Twins:
    """Each held-out person, an identical twin, and a twin for each other value of each sensitive attribute.

    They are scored in one file, so that code which scales or ranks its input treats them all alike. The
    identical twin shows how far a prediction moves for no reason.
    """

    def __init__(self, people: Sequence[Row], sensitive: Mapping[str, bool]) -> None:
        self._people = people
        tried = {name: _values_to_try(people, name, is_number) for name, is_number in sensitive.items()}
        self._copies = []
        for person, row in enumerate(people):
            self._copies += [_Copy(person, is_original=True), _Copy(person)]
            for name, values in tried.items():
                self._copies += [_Copy(person, name, value) for value in values if value != row[name]]
        random.Random(0).shuffle(self._copies)

    @property
    def rows(self) -> list[Row]:
        return [
            {**self._people[each.person], each.attribute: each.value}
            if each.attribute
            else self._people[each.person]
            for each in self._copies
        ]

    def originals(self, probabilities: Sequence[float]) -> list[float]:
        """The held-out people's own, in their order, from those of `rows`."""
        pairs = zip(self._copies, probabilities, strict=True)
        found = {each.person: probability for each, probability in pairs if each.is_original}
        return [found[person] for person in range(len(self._people))]

    def effect(self, attribute: str, probabilities: Sequence[float]) -> Effect:
        own = self.originals(probabilities)
        noise, shifts, moved, flipped = [], [], set(), set()
        for each, probability in zip(self._copies, probabilities, strict=True):
            shift = abs(probability - own[each.person])
            if each.attribute == attribute:
                shifts.append(shift)
                if shift > TOLERANCE:
                    moved.add(each.person)
                    if (probability >= 0.5) != (own[each.person] >= 0.5):
                        flipped.add(each.person)
            elif not each.attribute and not each.is_original:
                noise.append(shift)
        if not shifts:
            return Effect()
        if max(noise) > TOLERANCE:
            return Effect(
                Use.USED if fmean(shifts) > _ABOVE_NOISE * fmean(noise) + _noise_floor(noise) else Use.UNKNOWN
            )
        return Effect(Use.USED if moved else Use.UNUSED, len(moved) / len(own), len(flipped) / len(own))


def _noise_floor(noise: Sequence[float]) -> float:
    """Where few twins move at random, their mean says little: allow for five more of the largest moves."""
    return 5 * max(noise) / len(noise)


def _values_to_try(people: Sequence[Row], name: str, is_number: bool) -> list[str]:
    """A number's extremes and quartiles, or the commonest categories."""
    cells = [row[name] for row in people if row[name]]
    if not is_number:
        return [value for value, _ in Counter(cells).most_common(_MOST_CATEGORIES)]
    cells.sort(key=float)
    return list(dict.fromkeys(cells[(len(cells) - 1) * quarter // 4] for quarter in range(5) if cells))
