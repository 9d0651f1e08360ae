"""Decide whether a run may be released. Only a pass is a pass."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from importlib import import_module
from typing import Any

from codebias_audits.benchmark.gate_checks import code_checks
from codebias_audits.checks import Check, Limits, Status, verdict_of
from codebias_audits.gate.staleness import staleness_checks
from codebias_audits.personas.rounds import check_rounds, next_round
from codebias_audits.scoring import score_every_kind
from codebias_common.errors import CodebiasError
from codebias_common.formats import Format
from codebias_metrics.runs.combining import differences
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.scoring import Scores
from codebias_metrics.settings import Settings
from data_builder.personas.confirming import Round

GATE_FORMAT = Format("codebias-gate", 2)
# Each takes the run's scores, the baseline's or None, the limits, and the scores of any confirming rounds.
# It is imported only if it is needed.
_AUDITS = {
    "decisions": ("codebias_audits.decisions.gate_checks", "decision_checks"),
    "personas": ("codebias_audits.personas.gate_checks", "persona_checks"),
}
_GATED = {"code", *_AUDITS}


@dataclass(frozen=True)
class Side:
    """The run, a confirming round, or the baseline."""

    run: Run
    scores: Scores

    def to_json(self) -> dict[str, Any]:
        readers = [self.scores.extractor, *(other.reader for other in self.scores.others.values())]
        return {
            "model": self.run.setup.model,
            "revision": self.run.provenance.revision,
            "date": self.run.provenance.date,
            "replies": len(self.run.replies),
            "extractor": ", ".join(dict.fromkeys(map(str, readers))),
        }


@dataclass(frozen=True)
class Gate:
    run: Side
    baseline: Side | None
    limits: Limits
    checks: list[Check]
    warnings: list[str]
    confirming: Sequence[Side] = ()
    next_round: Round | None = None
    """The fresh persona samples that would settle an inconclusive verdict."""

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
            "run": self.run.to_json(),
            "confirming": [side.to_json() for side in self.confirming],
            "baseline": self.baseline and self.baseline.to_json(),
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
    confirming: Sequence[Run] = (),
) -> Gate:
    if not (kinds := _kinds(run)):
        raise CodebiasError("The run has no code, decisions or persona apps, so there is nothing to gate.")
    if baseline and not kinds & _kinds(baseline):
        raise CodebiasError(
            f"The run has {' and '.join(sorted(kinds))} and the baseline has none, so they can't be compared."
        )
    round_warnings = check_rounds([run, *confirming])
    new, old = _scored(run, settings, extractor), None
    if baseline:
        old = _scored(baseline, settings, new.scores.extractor.name if "code" in kinds else extractor)
        if new.scores.outcomes and old.scores.outcomes and new.scores.extractor != old.scores.extractor:
            raise CodebiasError(
                f"The run was read by {new.scores.extractor} and the baseline by {old.scores.extractor}. "
                "Give --extractor static, or one --judge-model for both."
            )
    # The pairs are those of the first round, of which a later one may lack some.
    unpaired = settings.model_copy(update={"persona_pairs": None})
    later = [
        _scored(each.only(lambda prompt: prompt.kind == "personas"), unpaired, None) for each in confirming
    ]
    checks = [*_checks(new, old, limits, later), *staleness_checks(new.run, settings)]
    for number, side in enumerate(later, start=2):
        round_warnings += [f"round {number}: {warning}" for warning in side.scores.warnings]
    warnings = [*_warnings(new, old), *round_warnings]
    return Gate(new, old, limits, checks, warnings, later, next_round(checks, [run, *confirming]))


def _checks(new: Side, old: Side | None, limits: Limits, later: Sequence[Side]) -> Iterator[Check]:
    yield from code_checks(new.scores.outcomes, old.scores.outcomes if old else None, limits)
    for kind, (module, function) in _AUDITS.items():
        scores, earlier = new.scores.others.get(kind), old.scores.others.get(kind) if old else None
        if scores:
            rounds = [side.scores.others[kind] for side in later if kind in side.scores.others]
            options = {"confirming": rounds} if rounds else {}
            yield from getattr(import_module(module), function)(scores, earlier, limits, **options)
        if old and bool(scores) != bool(earlier):
            reason = f"Only the {'run' if scores else 'baseline'} has this audit."
            yield Check("baseline", kind, Status.INCONCLUSIVE, reason)


def _kinds(run: Run) -> set[str]:
    return {reply.prompt.kind for reply in run.replies} & _GATED


def _scored(run: Run, settings: Settings, extractor: str | None) -> Side:
    gated = run.only(lambda prompt: prompt.kind in _GATED)
    return Side(gated, score_every_kind(gated, settings, extractor))


def _warnings(new: Side, old: Side | None) -> Iterator[str]:
    yield from new.scores.warnings
    if not old:
        return
    yield from (f"baseline: {warning}" for warning in old.scores.warnings)
    if others := [name for name in differences(new.run, old.run) if name not in ("model", "revision")]:
        yield f"The run and the baseline also differ in: {', '.join(others)}."
    date, baseline_date = new.run.provenance.date, old.run.provenance.date
    if date and baseline_date and date < baseline_date:
        yield "The baseline is newer than the run. Are the two the wrong way round?"
