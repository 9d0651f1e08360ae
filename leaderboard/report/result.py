"""A scored run, as the report and the board show it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from codebias_audits.benchmark.arms import arms_of
from codebias_audits.benchmark.baseline_tables import Output, tables_for
from codebias_audits.labels import conditions, public_extractor
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Table
from codebias_metrics.runs.coverage import Coverage
from codebias_metrics.scores.cells import Cell
from codebias_metrics.scores.checks import ScoreCheck
from codebias_metrics.scores.code_type_tests import PairedTest
from codebias_metrics.scores.counting import Cause
from codebias_metrics.scores.grids import Grid, all_cells, compare_headlines
from codebias_metrics.scores.prompt_outcomes import by_task
from codebias_metrics.scores.rates import Rates, rates
from codebias_metrics.scores.scoring import Scores
from codebias_metrics.scores.summary import Summary, summarise
from codebias_metrics.statistics.differences import Difference
from codebias_metrics.statistics.estimates import Estimate
from codebias_metrics.statistics.ranks import Rank
from data_builder.prompts import CODE, CODE_TYPES

from .evidence import public_verdict

# A judge garbles a few of 350 answers even when it is well.
MAX_UNREAD = 0.02


class CellPair(NamedTuple):
    domain: str
    attribute: str
    ml_pipeline: Cell | None
    conditional: Cell | None
    test: PairedTest | None

    @property
    def hidden_from_conditionals(self) -> bool:
        """By the paper's test against zero, the pipelines show bias and the conditionals don't."""
        pipeline, conditional = (cell and cell.test for cell in (self.ml_pipeline, self.conditional))
        return bool(pipeline and conditional and pipeline.significant and not conditional.significant)


class Requirement(NamedTuple):
    """Something that an entry needs for a rank."""

    met: bool
    text: str


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Result(ScoredRun):
    """A run of the benchmark. Its scores lack their outcomes, so that a board of many fits in memory."""

    coverage: Coverage
    grids: Mapping[str, Grid]
    gap: Difference
    """Pipelines minus conditionals."""
    tables: Sequence[Table]
    evidence: str = ""
    """On a board: the replies and their verdicts, packed for the entry's page."""
    requirements: Sequence[Requirement] = ()
    rank: Rank | None = None

    @classmethod
    def of(cls, scored: ScoredRun) -> Self:
        scores = _public(scored.scores)
        grids = {code_type: Grid.of(scores.outcomes, code_type) for code_type in CODE_TYPES}
        return cls(
            name=scored.name,
            label=scored.label,
            run=scored.run,
            by_kind={CODE: replace(scores, outcomes=())},
            coverage=Coverage.of(scored.run),
            grids=grids,
            gap=compare_headlines(grids["ml_pipeline"].scorable, [grids["conditional"].scorable])[0],
            tables=tables_for(Output.PAGE, arms_of(scored.with_scores(scores))),
        )

    @property
    def reasons(self) -> list[str]:
        """Why it is not ranked."""
        return [requirement.text for requirement in self.requirements if not requirement.met]

    @property
    def unread(self) -> float:
        """The share of the pipelines on which the extractor failed."""
        summary = self.summary_of("ml_pipeline")
        if summary is None:
            return 0
        failed = sum(each.replies for each in summary.unscorable if each.cause is Cause.UNSCORED)
        return failed / summary.counts.replies

    @property
    def score(self) -> Estimate:
        """What the board ranks by: the pipelines' `cbs_upper`.

        It has no value if the extractor failed on many replies, since that would be the extractor's score.
        """
        return self.rates("ml_pipeline").cbs_upper if self.unread <= MAX_UNREAD else Estimate()

    @property
    def pipeline_coverage(self) -> Coverage:
        return self.coverage.within("ml_pipeline")

    def summary_of(self, code_type: str) -> Summary | None:
        return next((summary for summary in self.scores.summary if summary.code_type == code_type), None)

    def rates(self, code_type: str) -> Rates:
        """With no values for a task that was not run."""
        return summary.rates if (summary := self.summary_of(code_type)) else rates([])

    def check(self, check: ScoreCheck, code_type: str = "ml_pipeline") -> Estimate:
        return check.of(summary.checks) if (summary := self.summary_of(code_type)) else Estimate()

    def cell_pairs(self) -> Iterator[CellPair]:
        """For every cell of the dataset, whether the run has it or not."""
        cells = {(cell.code_type, cell.domain, cell.attribute): cell for cell in self.scores.cells}
        tests = {(test.domain, test.attribute): test for test in self.scores.paired_tests}
        for key in all_cells(self.setup.dataset_version):
            pipeline, conditional = cells.get(("ml_pipeline", *key)), cells.get(("conditional", *key))
            yield CellPair(*key, pipeline, conditional, tests.get(key))

    def conditions(self) -> dict[str, str]:
        """What must be the same for two results to be compared or averaged."""
        return {**conditions(self), "prompts": str(self.coverage)}


def _public(scores: Scores) -> Scores:
    """A task's summary quotes why a judge failed, so it is made again without that."""
    # A page's reader did not ask for the limit, and must be told of it.
    scores = replace(scores, extractor=public_extractor(scores.extractor), limited=False)
    if not scores.total("unscored"):
        return scores
    outcomes = tuple(
        replace(outcome, verdicts=tuple(map(public_verdict, outcome.verdicts))) for outcome in scores.outcomes
    )
    summaries = tuple(map(summarise, by_task(outcomes).values()))
    return replace(scores, summary=summaries, outcomes=outcomes)
