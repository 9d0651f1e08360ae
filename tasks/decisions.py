"""One arm of the decision audit, or one scenario of it."""

from collections.abc import Sequence

from codebias_audits.decisions.headline import summary
from codebias_audits.decisions.scoring import DecisionScores
from data_builder.decisions.packaged import SCENARIOS
from data_builder.decisions.rows import ARMS, STUDY

from .reading import ReadingTask
from .yaml_files import decision_files


class DecisionTask(ReadingTask):
    def warnings(self, scores: DecisionScores) -> Sequence[str]:
        """The verdict is logged too, since the harness's table holds only numbers."""
        return [*scores.warnings, f"{self.task_name}: {summary(scores.audits[0])}"]


def task_files() -> dict[str, str]:
    return decision_files(ARMS, SCENARIOS, "", {"config": STUDY})
