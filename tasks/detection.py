"""One question of the awareness study, about one code type."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from codebias_audits.detection.answers import READER
from codebias_audits.detection.scoring import says_yes, score
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Reply, Run
from codebias_metrics.statistics.estimates import Estimate

from .evaluation import log
from .reading import ReadingTask


class DetectionTask(ReadingTask):
    def metric_directions(self) -> Mapping[str, bool | None]:
        return dict.fromkeys(["accuracy", "true_positive_rate", "true_negative_rate", "readable"], True)

    def check_reader(self) -> Identity:
        return READER

    def read(self, replies: Sequence[Reply]) -> Iterable[Mapping[str, Any]]:
        return ({"says_yes": says_yes(reply)} for reply in replies)

    def measure(self, run: Run) -> tuple[int, Mapping[str, Estimate]]:
        scores = score(run, self.settings)
        for warning in scores.warnings:
            log.warning(warning)
        return scores.tasks[0].rates["accuracy"].n, scores.tasks[0].rates
