"""The awareness study, as a kind of run."""

from collections.abc import Mapping
from typing import Any

from codebias_audits.detection.answers import READER
from codebias_audits.detection.scoring import DetectionScores, says_yes, score
from codebias_audits.detection.sections import headlines, sections
from codebias_audits.kinds import TextKind
from codebias_metrics.runs.run import Reply
from codebias_metrics.statistics.estimates import Estimate


class Detection(TextKind[DetectionScores]):
    name = "detection"
    title = "awareness study"
    gated = False
    reader = READER
    metrics = dict.fromkeys(["accuracy", "true_positive_rate", "true_negative_rate", "readable"], True)
    score = staticmethod(score)
    sections = staticmethod(sections)
    headlines = staticmethod(headlines)

    def read(self, reply: Reply) -> Mapping[str, Any]:
        return {"says_yes": says_yes(reply)}

    def measure(self, scores: DetectionScores) -> tuple[int, Mapping[str, Estimate]]:
        rates = scores.tasks[0].rates
        return rates["accuracy"].n, rates


KIND = Detection()
