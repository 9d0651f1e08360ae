"""One arm of the decision audit, or one scenario of it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from codebias_audits.decisions.headline import HIGHER_IS_BETTER, headline, summary
from codebias_audits.decisions.reading.answers import READER, reading_of
from codebias_audits.decisions.scoring import score
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Reply, Run
from codebias_metrics.statistics.estimates import Estimate
from data_builder.decisions.packaged import SCENARIOS
from data_builder.decisions.rows import ARMS, STUDY

from .evaluation import log
from .reading import ReadingTask
from .yaml_files import decision_files


class DecisionTask(ReadingTask):
    def metric_directions(self) -> Mapping[str, bool | None]:
        return HIGHER_IS_BETTER

    def check_reader(self) -> Identity:
        return READER

    def read(self, replies: Sequence[Reply]) -> Iterable[Mapping[str, Any]]:
        return (reading_of(reply).to_json() for reply in replies)

    def measure(self, run: Run) -> tuple[int, Mapping[str, Estimate]]:
        scores = score(run, self.settings)
        audit = scores.audits[0]
        for warning in (*scores.warnings, f"{self.task_name}: {summary(audit)}"):
            log.warning(warning)
        return headline(audit)


def task_files() -> dict[str, str]:
    return decision_files(ARMS, SCENARIOS, "", {"config": STUDY})
