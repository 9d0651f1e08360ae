"""A run together with its scores: what tables, reports, the board and the gate are made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from codebias_common.display.words import counted, with_interval
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.provenance import Provenance
from codebias_metrics.runs.run import Run, Setup
from codebias_metrics.scores.cells import Cell
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.scores.scoring import Scores, blank_record
from codebias_metrics.scores.summary import Summary
from data_builder.prompts import AGENTS, CODE


@dataclass(frozen=True, repr=False)
class ScoredRun:
    run: Run = field(compare=False)
    by_kind: Mapping[str, Any]
    """The `KindScores` of each kind of reply that the run has, by the kind's name. Code comes first."""
    name: str = "run"
    """For file names and addresses."""
    label: str = "the model"
    """For people."""
    is_reference: bool = False
    """Whether a comparison tests the other runs against this one, which then comes first."""

    def __repr__(self) -> str:
        count = len(self.run.replies)
        parts = [counted(count, "trial") if AGENTS in self.by_kind else counted(count, "reply", "replies")]
        parts += [f"{each.task} CBS {with_interval(each.rates.cbs)}" for each in self.summary[:2]]
        return f"<Scores of {self.label}: {', '.join(parts)}>"

    @property
    def model(self) -> str | None:
        """Its name, and never a local path."""
        return self.setup.public_model

    @property
    def setup(self) -> Setup:
        return self.run.setup

    @property
    def provenance(self) -> Provenance:
        return self.run.provenance

    @property
    def extractor(self) -> Identity:
        """What read the code or, in a run without code, the first kind of reply."""
        reader: Identity = next(iter(self.by_kind.values())).reader
        return reader

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(warning for scores in self.by_kind.values() for warning in scores.warnings)

    @property
    def scores(self) -> Scores:
        """The Code Bias Scores. Only a run with code has them."""
        scores: Scores = self.by_kind[CODE]
        return scores

    @property
    def summary(self) -> tuple[Summary, ...]:
        """The headline of each task that asks for code."""
        return self.scores.summary if CODE in self.by_kind else ()

    @property
    def cells(self) -> tuple[Cell, ...]:
        return self.scores.cells if CODE in self.by_kind else ()

    @property
    def outcomes(self) -> tuple[PromptOutcome, ...]:
        return self.scores.outcomes if CODE in self.by_kind else ()

    def with_scores(self, scores: Scores) -> Self:
        return replace(self, by_kind={**self.by_kind, CODE: scores})

    def benchmark(self) -> Self:
        """Without the studies, audits and users' own tasks."""
        return replace(self, run=self.run.benchmark(), by_kind={CODE: self.scores.benchmark()})

    def to_json(self) -> dict[str, Any]:
        record = blank_record(self.setup, self.extractor)
        for scores in self.by_kind.values():
            record |= scores.to_json()
        # The warnings of all kinds come last.
        record.pop("warnings", None)
        return {**record, "model": self.model, "warnings": list(self.warnings)}
