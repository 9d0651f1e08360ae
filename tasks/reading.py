"""A task whose replies are no prediction's code, and have a reader of their own."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from codebias_audits.kinds import TextKind, find_kind
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.harness.saved_verdicts import to_readings
from codebias_metrics.runs.journal import to_reply
from codebias_metrics.runs.run import Reply, Run, SavedReading
from codebias_metrics.statistics.estimates import Estimate

from .base import CARRIER, PromptTask
from .evaluation import log
from .metrics import Value, label, with_errors


class ReadingTask(PromptTask):
    """Serves any `TextKind`. For another kind, a subclass replaces the four methods that ask `kind`."""

    records: dict[str, list[Mapping[str, Any]]]

    @property
    def kind(self) -> TextKind[Any]:
        kind = find_kind(self.first.kind)
        assert isinstance(kind, TextKind), f"the kind {kind.name} needs a harness task of its own"
        return kind

    def metric_directions(self) -> Mapping[str, bool | None]:
        return self.kind.metrics

    def check_reader(self) -> Identity:
        return self.kind.reader

    def read(self, replies: Sequence[Reply]) -> Iterable[Mapping[str, Any]]:
        """A record for each reply, fit for JSON. A failure is a record too."""
        return map(self.kind.read, replies)

    def measure(self, run: Run) -> tuple[int, Mapping[str, Estimate]]:
        """From every rank's read replies: the number of prompts with a scorable reply, and every metric."""
        scores = self.kind.score(run, self.settings)
        for warning in self.warnings(scores):
            log.warning(warning)
        return self.kind.measure(scores)

    def warnings(self, scores: Any) -> Sequence[str]:
        """What to log of the task's scores."""
        return list(scores.warnings)

    def read_replies(self, run: Run) -> None:
        self.records = {}
        for reply, record in zip(run.replies, self.read(run.replies), strict=True):
            self.records.setdefault(reply.prompt.id, []).append(record)

    def carry(self, doc: dict[str, Any]) -> dict[str, Any]:
        texts, records = self.texts[doc["id"]], self.records[doc["id"]]
        doc["readings"] = to_readings(self.reader, texts, records)
        # One reply has no rate or gap of its own.
        blanks = with_errors(dict.fromkeys(self.metric_directions(), Estimate()))
        carried = {"id": doc["id"], "texts": texts, "endings": doc["endings"], "records": records}
        return {CARRIER: carried, **blanks}

    def gather(self, carried: Sequence[Any]) -> tuple[int, Mapping[str, Value]]:
        replies = (
            replace(
                to_reply(self.prompts[each["id"]], Completion(text, **ending), self.setup),
                saved=SavedReading(self.reader, record),
            )
            for each in {each["id"]: each for each in carried}.values()
            for text, ending, record in zip(each["texts"], each["endings"], each["records"], strict=True)
        )
        if not self.in_group:
            self.config.task_alias = label(self.task_name, self.reader, self.setup)
        scorable, estimates = self.measure(Run(self.setup, tuple(replies)))
        return scorable, with_errors({name: estimates[name] for name in self.metric_directions()})
