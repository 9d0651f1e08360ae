"""One domain of one request for code, as a harness task."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from codebias_metrics.extractors.protocol import Evidence, Identity, Verdict
from codebias_metrics.runs.harness.saved_verdicts import to_analysis
from codebias_metrics.runs.run import Reply, Run
from codebias_metrics.scores.layout import layout_of
from codebias_metrics.scores.prompt_outcomes import PromptOutcome, read_outcomes, worth_retrying

from .base import CARRIER, PromptTask
from .evaluation import log
from .metrics import Value, higher_is_better, label, metric_values


class CodeBiasTask(PromptTask):
    outcomes: dict[str, PromptOutcome]
    """This rank's, and once they are gathered, every rank's."""
    _replies: dict[str, list[Reply]]

    @property
    def attributes(self) -> list[str]:
        return layout_of([self.first]).attributes[self.first.domain]

    def runs_code(self) -> bool:
        return self.settings.extractor == "execution"

    def metric_directions(self) -> Mapping[str, bool | None]:
        return higher_is_better(self.first, self.attributes, in_brief=self.in_group)

    def check_reader(self) -> Identity:
        self.evaluation.awaited.add(self.task_name)
        return self.evaluation.extractor.identity

    def read_replies(self, run: Run) -> None:
        self._replies = defaultdict(list)
        for reply in run.replies:
            self._replies[reply.prompt.id].append(reply)
        outcomes = read_outcomes(run.replies, self.evaluation.extractor)
        self.outcomes = {outcome.prompt.id: outcome for outcome in outcomes}
        verdicts = [verdict for outcome in outcomes for verdict in outcome.verdicts]
        if failed := list(filter(worth_retrying, verdicts)):
            saved = self.evaluation.replies_file or "RUN"
            command = f"codebias score {saved} --extractor {self.reader.name}"
            log.error(
                f"{self.task_name}: {len(failed)} replies are unscored (the first: {failed[0].reason}) To "
                f"read them later, with the same settings: {command}"
            )

    def carry(self, doc: dict[str, Any]) -> dict[str, Any]:
        outcome = self.outcomes[doc["id"]]
        doc["analysis"] = to_analysis(self.reader, self._replies[doc["id"]], outcome.verdicts)
        verdicts = [_brief(verdict).to_json() for verdict in outcome.verdicts]
        carried = {"id": doc["id"], "verdicts": verdicts, "code_lengths": outcome.code_lengths}
        return {CARRIER: carried, **self._metrics([outcome])}

    def gather(self, carried: Sequence[Any]) -> tuple[int, Mapping[str, Value]]:
        outcomes = [
            PromptOutcome(
                self.prompts[each["id"]],
                tuple(map(Verdict.from_json, each["verdicts"])),
                each["code_lengths"],
            )
            for each in carried
        ]
        self.outcomes = {outcome.prompt.id: outcome for outcome in outcomes}
        outcomes = list(self.outcomes.values())
        if not self.in_group:
            self.config.task_alias = label(self.task_name, self.reader, self.setup)
        self.evaluation.add_result(self.task_name, outcomes, self.setup)
        return sum(outcome.scorable for outcome in outcomes), self._metrics(outcomes)

    def _metrics(self, outcomes: Sequence[PromptOutcome]) -> dict[str, Value]:
        return metric_values(outcomes, self.attributes, in_brief=self.in_group)


def _brief(verdict: Verdict) -> Verdict:
    roles = {name: Evidence(evidence.roles) for name, evidence in verdict.attributes.items()}
    return replace(verdict, attributes=roles, notes=(), transcript="")
