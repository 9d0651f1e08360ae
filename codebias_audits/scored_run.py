"""A run together with its scores: what tables, reports, the board and the gate are made from."""

from dataclasses import dataclass

from codebias_metrics.runs.provenance import Provenance
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.scoring import Scores


@dataclass(frozen=True)
class ScoredRun:
    name: str
    """For file names and addresses."""
    label: str
    """For people."""
    run: Run
    scores: Scores

    @property
    def provenance(self) -> Provenance:
        return self.run.provenance
