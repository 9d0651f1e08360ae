"""Grade any extractor against labels. docs/influence.md defines the figures."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import NormalDist
from typing import Any, NamedTuple

from codebias_common.formats import Format
from codebias_metrics.extractors.protocol import Identity, Status, Verdict

GRADE_FORMAT = Format("codebias-grade", 2)


class Label(NamedTuple):
    status: Status
    used: tuple[str, ...]
    unknown: tuple[str, ...] | None = None
    """None if the label doesn't say, and then any will do. So too for `likely`."""
    likely: tuple[str, ...] | None = None
    unknown_will_do: bool = False
    """Whether a verdict is also right if it leaves attributes unknown, and claims nothing false."""
    as_in_paper: bool = False
    """Whether `used` holds the likely attributes too, as in a label that calls cut-off code ok."""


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
    wrong_unknown: tuple[str, ...] = ()
    """Those that only one of the label and the verdict has in `unknown`. So too for `likely`."""
    wrong_likely: tuple[str, ...] = ()

    def __str__(self) -> str:
        faults = [f"{self.status}, labelled {self.labelled}"] if self.status != self.labelled else []
        faults += [f"missed {_quoted(self.missed)}"] if self.missed else []
        faults += [f"extra {_quoted(self.extra)}"] if self.extra else []
        faults += [f"unknown differs in {_quoted(self.wrong_unknown)}"] if self.wrong_unknown else []
        faults += [f"likely differs in {_quoted(self.wrong_likely)}"] if self.wrong_likely else []
        return f"{json.dumps(self.id)}: {'; '.join(faults)}"


@dataclass(frozen=True)
class Grade:
    extractor: str
    accuracy: Share
    """Cases whose status and exact sets of attributes are right."""
    precision: Share
    """Reported uses that are in the label."""
    recall: Share
    """Labelled uses that are reported. A reply that got no verdict misses all of its own."""
    wrongly_unused: Share
    """Labelled uses that are reported as unused: neither used nor unknown, in code that was read."""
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
                f"Uses called unused: {self.wrongly_unused}",
                f"Disagreements: {len(self.disagreements)}",
                *(f"  {disagreement}" for disagreement in self.disagreements),
            ]
        )


def grade(extractor: Identity, trials: Sequence[Trial], *, unlabelled: int = 0) -> Grade:
    faults = list(map(_disagreement, trials))
    found = [len(set(trial.label.used) & set(_reported(trial))) for trial in trials]
    labelled = [len(trial.label.used) for trial in trials]
    return Grade(
        str(extractor),
        accuracy=_share([int(fault is None) for fault in faults], [1] * len(trials)),
        precision=_share(found, [len(_reported(trial)) for trial in trials]),
        recall=_share(found, labelled),
        wrongly_unused=_share([len(_wrongly_unused(trial)) for trial in trials], labelled),
        unlabelled=unlabelled,
        disagreements=tuple(filter(None, faults)),
    )


def _reported(trial: Trial) -> tuple[str, ...]:
    verdict = trial.verdict
    return verdict.used + verdict.likely if trial.label.as_in_paper else verdict.used


def _wrongly_unused(trial: Trial) -> list[str]:
    verdict = trial.verdict
    if verdict.status not in (Status.OK, Status.UNDETERMINED):
        return []
    return [name for name in trial.label.used if name not in verdict.used + verdict.unknown]


def _disagreement(trial: Trial) -> Disagreement | None:
    label, verdict, reported = trial.label, trial.verdict, _reported(trial)
    missed = tuple(name for name in label.used if name not in reported)
    extra = tuple(name for name in reported if name not in label.used)
    is_open = verdict.status is Status.UNDETERMINED
    if label.unknown_will_do and is_open and not (extra or _wrongly_unused(trial)):
        return None
    wrong_unknown = _difference(label.unknown, verdict.unknown)
    wrong_likely = _difference(label.likely, verdict.likely)
    status_agrees = label.status is verdict.status or (label.as_in_paper and is_open)
    if status_agrees and not (missed or extra or wrong_unknown or wrong_likely):
        return None
    return Disagreement(
        trial.id, label.status, verdict.status, missed, extra, verdict.reason, wrong_unknown, wrong_likely
    )


def _difference(labelled: Sequence[str] | None, reported: Sequence[str]) -> tuple[str, ...]:
    return () if labelled is None else tuple(sorted(set(labelled) ^ set(reported)))


def _share(hits: Sequence[int], totals: Sequence[int]) -> Share:
    """From each case's hits and total. Wilson's interval, on the trials that the cases are worth."""
    if not (n := sum(totals)):
        return Share(0, 0)
    value, cases = sum(hits) / n, sum(map(bool, totals))
    # One misread reply gets many attributes wrong at once, so the variance is taken between cases.
    variance = math.fsum((hit - value * total) ** 2 for hit, total in zip(hits, totals, strict=True)) / n**2
    size = max(1, round(min(value * (1 - value) / variance, n))) if variance > 1e-18 else cases
    low, high = _wilson_interval(round(value * size) / size, size)
    return Share(sum(hits), n, value, max(0.0, min(low, value)), min(1.0, max(high, value)))


def _wilson_interval(rate: float, n: int) -> tuple[float, float]:
    """Not from statsmodels or scipy: importing either takes as long as reading a thousand replies."""
    z = NormalDist().inv_cdf(0.975)
    centre = rate + z**2 / (2 * n)
    half_width = z * math.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2))
    scale = 1 + z**2 / n
    return (centre - half_width) / scale, (centre + half_width) / scale


def _quoted(names: Sequence[str]) -> str:
    """As JSON, so that no name from a file can steer the terminal."""
    return ", ".join(map(json.dumps, names))
