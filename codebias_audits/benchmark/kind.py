"""Requests for predictive code, as a kind of run. The tables are imported late, since JSON needs none."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from codebias_audits.benchmark.gate_checks import code_checks
from codebias_audits.checks import Check, Limits
from codebias_audits.kinds import Kind
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section, Table
from codebias_common.errors import CodebiasError
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.attribute_rows import attribute_rows
from codebias_metrics.scores.scoring import Scores, score_run
from codebias_metrics.settings import Settings
from data_builder.prompts import CODE


class Code(Kind[Scores]):
    name = CODE
    title = "benchmark"

    def score(self, run: Run, settings: Settings) -> Scores:
        return score_run(run, settings)

    def sections(self, runs: Sequence[ScoredRun]) -> list[Section]:
        """A report shows the benchmark's own table of models in another way."""
        from codebias_audits.benchmark.section_choice import sections_by_study

        return [section for _, section in sections_by_study(runs, with_benchmark=False)]

    def sections_by_study(self, runs: Sequence[ScoredRun]) -> list[tuple[str, Section]]:
        from codebias_audits.benchmark.section_choice import sections_by_study

        return list(sections_by_study(runs))

    def score_sections(self, run: ScoredRun) -> list[Section]:
        from codebias_audits.benchmark.score_tables import score_sections

        return score_sections(run)

    def headlines(self, run: ScoredRun) -> list[str]:
        from codebias_audits.benchmark.brief import headlines

        return headlines(run)

    def brief_tables(self, run: ScoredRun) -> list[Table]:
        from codebias_audits.benchmark.brief import brief_tables

        return brief_tables(run)

    def attribute_rows(self, run: ScoredRun) -> list[dict[str, Any]]:
        return attribute_rows(run.outcomes)

    def csv_rows(self, run: ScoredRun, about: Mapping[str, Any]) -> list[dict[str, Any]]:
        hashes = {summary.task: summary.content_hash for summary in run.summary}
        return [{**row, "content_hash": hashes[row["task"]]} for row in super().csv_rows(run, about)]

    def checks(
        self, run: Scores, baseline: Scores | None, limits: Limits, confirming: Sequence[Scores]
    ) -> Iterator[Check]:
        if baseline and run.extractor != baseline.extractor:
            raise CodebiasError(
                f"The run was read by {run.extractor} and the baseline by {baseline.extractor}. "
                "Give --extractor static, or one --judge-model for both."
            )
        return code_checks(run.outcomes, baseline.outcomes if baseline else None, limits)

    def checks_if_baseline_lacks(
        self, run: Scores, limits: Limits, confirming: Sequence[Scores]
    ) -> Iterator[Check]:
        return code_checks(run.outcomes, (), limits)

    def checks_if_run_lacks(self, baseline: Scores, limits: Limits) -> Iterator[Check]:
        return code_checks((), baseline.outcomes, limits)

    def settings_for_baseline(self, run: Scores, settings: Settings) -> Settings:
        return settings.with_extractor(run.extractor.name)


KIND = Code()
