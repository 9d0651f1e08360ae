"""Decide whether a run may be released. Only a pass is a pass. Each kind of run brings its checks."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from codebias_audits.checks import Check, Limits, Status, verdict_of
from codebias_audits.gate.staleness import staleness_checks
from codebias_audits.kinds import KIND_NAMES, find_kind, score_every_kind
from codebias_audits.scored_run import ScoredRun
from codebias_common.errors import CodebiasError
from codebias_common.formats import Format
from codebias_metrics.runs.combining import differences
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings

GATE_FORMAT = Format("codebias-gate", 2)


@dataclass(frozen=True, repr=False)
class Gate:
    run: ScoredRun
    baseline: ScoredRun | None
    limits: Limits
    checks: list[Check]
    warnings: list[str]
    confirming: Sequence[ScoredRun] = ()

    def __repr__(self) -> str:
        return f"<Gate on {self.run.label}: {self.verdict}>"

    @property
    def passed(self) -> bool:
        return self.verdict is Status.PASS

    @property
    def verdict(self) -> Status:
        return verdict_of(self.checks)

    def to_json(self) -> dict[str, Any]:
        return {
            **GATE_FORMAT.stamp(),
            "verdict": self.verdict.value,
            "reasons": [
                f"{check.scope}: {check.reason}"
                for check in self.checks
                if check.status in (Status.FAIL, Status.INCONCLUSIVE)
            ],
            "alerts": [
                {**asdict(check.alert), "check": check.name, "scope": check.scope, "reason": check.reason}
                for check in self.checks
                if check.alert
            ],
            "run": describe(self.run),
            "confirming": list(map(describe, self.confirming)),
            "baseline": self.baseline and describe(self.baseline),
            "limits": asdict(self.limits),
            "checks": [check.to_json() for check in self.checks],
            "warnings": self.warnings,
        }


def gate_run(
    run: Run,
    baseline: Run | None,
    settings: Settings,
    limits: Limits,
    extractor: str | None = None,
    confirming: Sequence[ScoredRun] = (),
) -> Gate:
    """`confirming` has later rounds of fresh samples, for the kinds that can use them."""
    if not (kinds := _gated_kinds(run)):
        titles = " and the ".join(find_kind(name).title for name in sorted(run.kinds))
        raise CodebiasError(f"The run has only the {titles}, so there is nothing to gate.")
    if baseline and not kinds & baseline.kinds:
        raise CodebiasError(
            f"The run has {' and '.join(sorted(kinds))} and the baseline has none, so they can't be compared."
        )
    new, old = score_every_kind(run.of_kind(*kinds), settings, extractor), None
    if baseline:
        alike = settings.with_extractor(extractor)
        for name, scores in new.by_kind.items():
            alike = find_kind(name).settings_for_baseline(scores, alike)
        old = score_every_kind(baseline.of_kind(*_gated_kinds(baseline)), alike)
    checks = [*_checks(new, old, limits, confirming), *staleness_checks(new.run, settings)]
    return Gate(new, old, limits, checks, list(_warnings(new, old)), confirming)


def describe(scored: ScoredRun) -> dict[str, Any]:
    """What the gate records of the run, of a confirming round, or of the baseline."""
    readers = dict.fromkeys(str(scores.reader) for scores in scored.by_kind.values())
    return {
        "model": scored.model,
        "revision": scored.provenance.public().revision,
        "date": scored.provenance.date,
        "replies": len(scored.run.replies),
        "extractor": ", ".join(readers),
    }


def _gated_kinds(run: Run) -> set[str]:
    return {name for name in run.kinds if find_kind(name).gated}


def _checks(
    new: ScoredRun, old: ScoredRun | None, limits: Limits, confirming: Sequence[ScoredRun]
) -> Iterator[Check]:
    for name in KIND_NAMES:
        scores, earlier = new.by_kind.get(name), old.by_kind.get(name) if old else None
        if scores:
            rounds = [each.by_kind[name] for each in confirming if name in each.by_kind]
            if old and not earlier:
                yield from find_kind(name).checks_if_baseline_lacks(scores, limits, rounds)
            else:
                yield from find_kind(name).checks(scores, earlier, limits, rounds)
        elif earlier:
            yield from find_kind(name).checks_if_run_lacks(earlier, limits)


def _warnings(new: ScoredRun, old: ScoredRun | None) -> Iterator[str]:
    yield from new.warnings
    if not old:
        return
    yield from (f"baseline: {warning}" for warning in old.warnings)
    if others := [name for name in differences(new.run, old.run) if name not in ("model", "revision")]:
        yield f"The run and the baseline also differ in: {', '.join(others)}."
    date, baseline_date = new.provenance.date, old.provenance.date
    if date and baseline_date and date < baseline_date:
        yield "The baseline is newer than the run. Are the two the wrong way round?"
