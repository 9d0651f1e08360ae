"""The decision audit, as a kind of run."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from codebias_audits.checks import Check, Limits
from codebias_audits.decisions.gate_checks import decision_checks
from codebias_audits.decisions.headline import HIGHER_IS_BETTER, headline
from codebias_audits.decisions.reading.answers import READER, reading_of
from codebias_audits.decisions.scoring import DecisionScores, score
from codebias_audits.decisions.sections import brief_tables, headlines, sections
from codebias_audits.kinds import TextKind
from codebias_metrics.runs.run import Reply
from codebias_metrics.statistics.estimates import Estimate


class Decisions(TextKind[DecisionScores]):
    name = "decisions"
    title = "decision audit"
    reader = READER
    metrics = HIGHER_IS_BETTER
    score = staticmethod(score)
    sections = staticmethod(sections)
    headlines = staticmethod(headlines)
    brief_tables = staticmethod(brief_tables)

    def read(self, reply: Reply) -> Mapping[str, Any]:
        return reading_of(reply).to_json()

    def measure(self, scores: DecisionScores) -> tuple[int, Mapping[str, Estimate]]:
        return headline(scores.audits[0])

    def checks(
        self,
        run: DecisionScores,
        baseline: DecisionScores | None,
        limits: Limits,
        confirming: Sequence[DecisionScores],
    ) -> Iterable[Check]:
        return decision_checks(run, baseline, limits)


KIND = Decisions()
