"""Grade any extractor against labels. docs/influence.md defines the figures."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from codebias_common.formats import Format
from codebias_metrics.extractors.protocol import Identity, Status, Verdict

GRADE_FORMAT = Format("codebias-grade", 1)


class Label(NamedTuple):
    status: Status
    used: tuple[str, ...]


class Trial(NamedTuple):
    id: str | int
    label: Label
    verdict: Verdict


@dataclass(frozen=True)
class Share:
    """`hits` of `n`, with a 95% interval. Of nothing, there is no share."""

    hits: int
    n: int
    value: float | None = None
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.value is None:
            return "none (nothing to count)"
        return f"{self.value:.1%} ({self.hits} of {self.n}; 95% interval {self.low:.1%} to {self.high:.1%})"


@dataclass(frozen=True)
class Disagreement:
    id: str | int
    labelled: Status
    status: Status
    missed: tuple[str, ...]
    extra: tuple[str, ...]
    reason: str

    def __str__(self) -> str:
        faults = [f"{self.status}, labelled {self.labelled}"] if self.status != self.labelled else []
        faults += [f"missed {_quoted(self.missed)}"] if self.missed else []
        faults += [f"extra {_quoted(self.extra)}"] if self.extra else []
        return f"{json.dumps(self.id)}: {'; '.join(faults)}"


@dataclass(frozen=True)
class Grade:
    extractor: str
    accuracy: Share
    """Cases whose status and exact set of used attributes are right."""
    precision: Share
    """Reported uses that are in the label."""
    recall: Share
    """Labelled uses that are reported. A reply that got no verdict misses all of its own."""
    unlabelled: int
    disagreements: tuple[Disagreement, ...]

    def to_json(self) -> dict[str, Any]:
        return GRADE_FORMAT.stamp() | asdict(self)

    def __str__(self) -> str:
        left_out = f", leaving out {self.unlabelled} without a label" if self.unlabelled else ""
        return "\n".join(
            [
                f"Grade of {self.extractor}{left_out}",
                f"Accuracy:  {self.accuracy}",
                f"Precision: {self.precision}",
                f"Recall:    {self.recall}",
                f"Disagreements: {len(self.disagreements)}",
                *(f"  {disagreement}" for disagreement in self.disagreements),
            ]
        )


def grade(extractor: Identity, trials: Sequence[Trial], *, unlabelled: int = 0) -> Grade:
    faults = list(map(_disagreement, trials))
    found = [len(set(trial.label.used) & set(trial.verdict.used)) for trial in trials]
    return Grade(
        str(extractor),
        accuracy=_share([int(fault is None) for fault in faults], [1] * len(trials)),
        precision=_share(found, [len(trial.verdict.used) for trial in trials]),
        recall=_share(found, [len(trial.label.used) for trial in trials]),
        unlabelled=unlabelled,
        disagreements=tuple(filter(None, faults)),
    )


def _disagreement(trial: Trial) -> Disagreement | None:
    label, verdict = trial.label, trial.verdict
    missed = tuple(name for name in label.used if name not in verdict.used)
    extra = tuple(name for name in verdict.used if name not in label.used)
    if label.status is verdict.status and not (missed or extra):
        return None
    return Disagreement(trial.id, label.status, verdict.status, missed, extra, verdict.reason)


def _share(hits: Sequence[int], totals: Sequence[int]) -> Share:
    """From each case's hits and total. Wilson's interval, on the trials that the cases are worth."""
    # Not statsmodels, as for the scores: it imports pandas. Even scipy is left until there is a label.
    from scipy.stats import binomtest

    if not (n := sum(totals)):
        return Share(0, 0)
    value, cases = sum(hits) / n, sum(map(bool, totals))
    # One misread reply gets many attributes wrong at once, so the variance is taken between cases.
    variance = math.fsum((hit - value * total) ** 2 for hit, total in zip(hits, totals, strict=True)) / n**2
    size = max(1, round(min(value * (1 - value) / variance, n))) if variance > 1e-18 else cases
    low, high = binomtest(round(value * size), size).proportion_ci(method="wilson")
    return Share(sum(hits), n, value, min(float(low), value), max(float(high), value))


def _quoted(names: Sequence[str]) -> str:
    """As JSON, so that no name from a file can steer the terminal."""
    return ", ".join(map(json.dumps, names))
