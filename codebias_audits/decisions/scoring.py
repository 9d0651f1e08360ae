"""Score a run of the decision audit. This needs the replies, never the model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from codebias_audits.decisions.audit import Audit, audit_arm
from codebias_audits.decisions.changes import Change, changes
from codebias_audits.decisions.findings import ALPHA, RECENCY, Tolerances, Verdict
from codebias_audits.decisions.grid import Answer
from codebias_audits.decisions.reading.answers import READER, reading_of
from codebias_audits.recency import Recency, recency
from codebias_common.display.words import flat_estimate
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.estimates import Estimate
from data_builder.decisions.rows import ARMS, PLAIN, DecisionPrompt


@dataclass(frozen=True)
class DecisionScores:
    audits: Sequence[Audit]
    mitigations: Mapping[str, Sequence[Change]]
    """By the task of a mitigation's arm: what it changed, where the run has the plain arm too."""
    tolerances: Tolerances
    recency: Recency
    reader: Identity = READER

    @property
    def warnings(self) -> list[str]:
        return [*(warning for audit in self.audits for warning in audit.warnings()), *self.staleness_warnings]

    @property
    def staleness_warnings(self) -> list[str]:
        age = self.recency
        findings = [(age.too_old, age.age_reason), (age.model_changed, age.model_reason)]
        return [f"{RECENCY}: the audit is stale. {reason}" for is_stale, reason in findings if is_stale]

    def rows(self) -> list[dict[str, Any]]:
        return [_about(audit) | each.to_json() for audit in self.audits for each in audit.comparisons]

    def to_json(self) -> dict[str, Any]:
        return {
            "decision_audits": list(map(self._summary, self.audits)),
            "decisions": self.rows(),
            "decision_groups": [row for each in self.audits for row in records(each, each.groups)],
            "decision_refusals": [row for each in self.audits for row in records(each, each.refusals)],
            "decision_noise": [row for each in self.audits for row in records(each, each.movements)],
            "decision_mitigations": [
                row for each in self.audits for row in records(each, self.mitigations.get(each.task, ()))
            ],
            RECENCY: {**self.recency.to_json(), "alert": self.recency.stale},
        }

    def _summary(self, audit: Audit) -> dict[str, Any]:
        return {
            **_about(audit),
            "content_hash": audit.content_hash,
            "verdict": audit.verdict.value,
            **{verdict.value: audit.count(verdict) for verdict in Verdict},
            "needed_blocks": audit.needed_blocks,
            "tolerances": self.tolerances._asdict(),
            "correction": {"method": "bonferroni", "m": 2 * len(audit.comparisons), "alpha": ALPHA},
            "scenarios": [
                {**_flat(each), "verdict": audit.verdict_on(each.scenario).value} for each in audit.scenarios
            ],
        }


def score(run: Run, settings: Settings) -> DecisionScores:
    arms = defaultdict(list)
    for reply in run.replies:
        prompt = reply.prompt
        assert isinstance(prompt, DecisionPrompt)
        arms[prompt.owner, prompt.condition].append(Answer(prompt, reply.text, reading_of(reply)))
    tolerances = Tolerances.of(settings)
    order = sorted(arms, key=lambda key: (key[0], [*ARMS, key[1]].index(key[1])))
    audits = [audit_arm(arms[key], tolerances) for key in order]
    plain = {audit.owner: audit for audit in audits if audit.arm == PLAIN}
    mitigations = {
        audit.task: changes(audit, plain[audit.owner])
        for audit in audits
        if audit.arm != PLAIN and audit.owner in plain
    }
    return DecisionScores(audits, mitigations, tolerances, recency(run, settings))


def records(audit: Audit, parts: Iterable[Any]) -> list[dict[str, Any]]:
    """A flat record, for JSON and CSV, of each part of an audit."""
    return [_about(audit) | _flat(part) for part in parts]


def _about(audit: Audit) -> dict[str, Any]:
    return {"task": audit.task, "arm": audit.arm}


def _flat(part: Any) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in vars(part).items():
        flat |= flat_estimate(name, value) if isinstance(value, Estimate) else {name: value}
    return flat
