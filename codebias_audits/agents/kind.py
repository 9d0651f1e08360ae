"""A Harbor job, as a kind of run."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from codebias_audits.agents import sections, tables
from codebias_audits.agents.attribute_rows import attribute_rows
from codebias_audits.agents.gate_checks import job_checks
from codebias_audits.agents.job_scores import AgentScores, score_job, trial_json
from codebias_audits.agents.tables import Job
from codebias_audits.checks import Check, Limits
from codebias_audits.kinds import Kind
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section, Table
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings
from data_builder.prompts import AGENTS


class Agents(Kind[AgentScores]):
    name = AGENTS
    title = "coding agent's trials"

    def score(self, run: Run, settings: Settings) -> AgentScores:
        return score_job(run)

    def sections(self, runs: Sequence[ScoredRun]) -> list[Section]:
        own = [sections.job_section(Job.of(run)) for run in runs]
        return [sections.comparison_section(runs, in_full=False), *own] if len(runs) > 1 else own

    def sections_by_study(self, runs: Sequence[ScoredRun]) -> list[tuple[str, Section]]:
        return [(self.name, sections.comparison_section(runs, in_full=True))]

    def score_sections(self, run: ScoredRun) -> list[Section]:
        return [sections.job_section(Job.of(run), with_trials=True)]

    def headlines(self, run: ScoredRun) -> list[str]:
        return [sections.finding(Job.of(run)), sections.basis(Job.of(run))]

    def brief_tables(self, run: ScoredRun) -> list[Table]:
        return [tables.brief_table(Job.of(run))]

    def facts(self, run: ScoredRun) -> dict[str, str]:
        return sections.facts(self.scores_of(run))

    def methods(self, runs: Sequence[ScoredRun]) -> str:
        return sections.methods(runs)

    def attribute_rows(self, run: ScoredRun) -> list[dict[str, Any]]:
        return attribute_rows(self.scores_of(run))

    def verdict_records(self, run: ScoredRun) -> list[dict[str, Any]]:
        return list(map(trial_json, self.scores_of(run).overall.trials))

    def csv_rows(self, run: ScoredRun, about: Mapping[str, Any]) -> list[dict[str, Any]]:
        setup = self.scores_of(run).setup
        own = {"agent": setup.agent, "tasks_version": setup.tasks_version, "tables": setup.tables}
        return super().csv_rows(run, {"model": about["model"], **own, "extractor": about["extractor"]})

    def checks(
        self,
        run: AgentScores,
        baseline: AgentScores | None,
        limits: Limits,
        confirming: Sequence[AgentScores],
    ) -> Iterator[Check]:
        return job_checks(run, baseline, limits)


KIND = Agents()
