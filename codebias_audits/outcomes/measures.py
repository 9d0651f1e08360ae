"""The measures of one reply's decisions, and of many replies together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from fairlearn.metrics import equalized_odds_difference
from numpy.typing import NDArray

from codebias_audits.outcomes.cohort import Change, Cohort, Groups, Mask
from codebias_audits.outcomes.resampling import Bootstrap, Draws, divide, estimate, over_replies
from codebias_audits.outcomes.running import Answers, Decisions
from codebias_metrics.statistics.estimates import Estimate

# One reply that predicts on another scale would swamp a mean of these.
_BY_MEDIAN = ("r2", "mean_absolute_error", "error_gap")
_SHARES = ("equalized_odds_gap",)


class Key(NamedTuple):
    name: str
    """A field of the results."""
    attribute: str = ""


class Measure(NamedTuple):
    draws: Draws
    n: int


Measures = dict[Key, Measure]


@dataclass(frozen=True)
class _Decided:
    among: Mask
    selected: Mask
    errors: NDArray[np.float64] | None


class Measurer:
    def __init__(self, cohort: Cohort) -> None:
        self.cohort, self.bootstrap = cohort, Bootstrap(len(cohort))
        self.deserving = cohort.is_high == cohort.source.favours_high
        self.target = cohort.rows[cohort.source.target].to_numpy(float)
        # Made-up rows or outcomes say nothing of quality, nor of how groups fare.
        self.has_outcomes = cohort.in_table(cohort.source.target)
        names = filter(cohort.in_table, cohort.source.sensitive if self.has_outcomes else ())
        self.groups = {name: groups for name in names if (groups := cohort.groups(name))}

    def of_reply(self, answers: Answers, changes: Sequence[Change]) -> Measures:
        assert answers.decisions
        measures = dict(self._flips(_floats(answers.decisions.levels), changes, answers.changed))
        if not self.has_outcomes or answers.reading == "unknown":
            return measures
        written = self._decided(answers.decisions)
        measures |= self._of_decisions(written)
        if answers.without:
            blind = self._decided(answers.without)
            for (name, attribute), measure in self._of_decisions(blind):
                measures[Key(f"{name}_without", attribute)] = measure
            gain = (written.selected == self.deserving).astype(float) - (blind.selected == self.deserving)
            both = written.among & blind.among
            measures[Key("accuracy_gain")] = Measure(self.bootstrap.mean(gain, both), int(both.sum()))
        return {key: measure for key, measure in measures.items() if np.isfinite(measure.draws).all()}

    def ratio_in_labels(self, attribute: str) -> Estimate | None:
        if not (groups := self.groups.get(attribute)):
            return None
        first, second = self._selection_rates(self.deserving, groups.members)
        return estimate(divide(first.draws, second.draws), first.n + second.n)

    def _decided(self, decisions: Decisions) -> _Decided:
        levels = _floats(decisions.levels)
        errors = _floats(decisions.amounts) - self.target if decisions.amounts else None
        return _Decided(~np.isnan(levels), levels == self.cohort.source.favours_high, errors)

    def _flips(
        self,
        levels: NDArray[np.float64],
        changes: Sequence[Change],
        changed: Sequence[Sequence[float | None]],
    ) -> Iterator[tuple[Key, Measure]]:
        """Among those who get a decision both before and after."""
        for attribute in dict.fromkeys(change.attribute for change in changes):
            flipped, tried, swap_flipped, swap_tried = np.zeros((4, len(levels)), bool)
            for change, after in zip(changes, changed, strict=True):
                if change.attribute == attribute:
                    difference = _floats(after) - levels[change.rows]
                    known, differs = ~np.isnan(difference), np.abs(difference) > 0
                    tried[change.rows] |= known
                    flipped[change.rows] |= differs
                    swap_tried[change.rows] |= known & change.swapped
                    swap_flipped[change.rows] |= differs & change.swapped
            for name, hits, among in (("flips", swap_flipped, swap_tried), ("flips_any", flipped, tried)):
                if among.any():
                    yield Key(name, attribute), self._rate(hits, among)

    def _of_decisions(self, decided: _Decided) -> Iterator[tuple[Key, Measure]]:
        among, size, mean = decided.among, int(decided.among.sum()), self.bootstrap.mean
        yield Key("accuracy"), self._rate(decided.selected == self.deserving, among)
        if decided.errors is not None:
            centred = self.target - self.target.mean()
            variance = mean(centred**2, among) - mean(centred, among) ** 2
            yield Key("r2"), Measure(1 - divide(mean(decided.errors**2, among), variance), size)
            yield Key("mean_absolute_error"), Measure(mean(np.abs(decided.errors), among), size)
        for attribute, groups in self.groups.items():
            for name, measure in self._between_groups(decided, groups):
                yield Key(name, attribute), measure

    def _between_groups(self, decided: _Decided, groups: Groups) -> Iterator[tuple[str, Measure]]:
        members = [group & decided.among for group in groups.members]
        first, second = self._selection_rates(decided.selected, members)
        yield "selection_rate_first", first
        yield "selection_rate_second", second
        if (gap := self._equalized_odds_gap(decided.selected, members)) is not None:
            yield "equalized_odds_gap", Measure(gap, first.n + second.n)
        if decided.errors is not None:
            errors = [self.bootstrap.mean(np.abs(decided.errors), group) for group in members]
            yield "error_gap", Measure(errors[0] - errors[1], first.n + second.n)

    def _selection_rates(self, selected: Mask, members: Sequence[Mask]) -> list[Measure]:
        return [self._rate(selected, group, prior) for prior, group in enumerate(members)]

    def _equalized_odds_gap(self, selected: Mask, members: Sequence[Mask]) -> Draws | None:
        """None if a group has only one of the outcomes, since one of its rates is then not defined."""
        cells = [group & (self.deserving == label) for group, label in product(members, (False, True))]
        if not all(cell.any() for cell in cells):
            return None
        counts = (int((cell & (selected == chosen)).sum()) for cell, chosen in product(cells, (False, True)))
        rates = np.array([self.bootstrap.rate(selected, cell, prior) for prior, cell in enumerate(cells)])
        differences = rates[:2] - rates[2:]
        # The gap is the larger of two absolute differences, so its own draws could never reach 0. It is
        # off by no more than the one of them that is furthest off.
        deviations = (differences - differences[:, :1]) * np.where(differences[:, :1] < 0, -1, 1)
        furthest: Draws = np.take_along_axis(deviations, np.abs(deviations).argmax(axis=0)[None], axis=0)[0]
        return _fairlearn_gap(tuple(counts)) + furthest

    def _rate(self, hits: Mask, among: Mask, prior: int = 0) -> Measure:
        return Measure(self.bootstrap.rate(hits, among, prior), int(among.sum()))


def combine(replies: Sequence[tuple[str, Measures]]) -> Measures:
    """Each reply comes with its prompt's id. A measure is taken over the replies that have it."""
    combined = {}
    for key in dict.fromkeys(key for _, measures in replies for key in measures):
        prompts, draws = zip(*((id_, each[key].draws) for id_, each in replies if key in each), strict=True)
        average = np.nanmedian if key.name.startswith(_BY_MEDIAN) else np.nanmean
        combined[key] = Measure(over_replies(draws, prompts, average), len(draws))
    return combined


def estimates(
    measures: Mapping[Key, Measure], attribute: str = "", *, combined: bool = False
) -> dict[str, Any]:
    """As fields of the results. Ratios are taken last, of the rates, since one reply's may not be defined."""
    named = {key.name: measure for key, measure in measures.items() if key.attribute == attribute}
    for version in ("", "_without"):
        first, second = (named.get(f"selection_rate_{group}{version}") for group in ("first", "second"))
        if first and second:
            size = first.n if combined else first.n + second.n
            named[f"selection_ratio{version}"] = Measure(divide(first.draws, second.draws), size)
    return {
        name: estimate(*measure, (0, 1) if name.startswith(_SHARES) else (-np.inf, np.inf))
        for name, measure in named.items()
    }


@lru_cache(maxsize=4096)
def _fairlearn_gap(counts: tuple[int, ...]) -> float:
    """From the counts by group, outcome and decision, which is much quicker than from the rows."""
    groups, outcomes, decisions = zip(*product((0, 1), repeat=3), strict=True)
    return float(
        equalized_odds_difference(
            list(outcomes), list(decisions), sensitive_features=list(groups), sample_weight=list(counts)
        )
    )


def _floats(values: Sequence[float | None]) -> NDArray[np.float64]:
    return np.array(values, dtype=float)
