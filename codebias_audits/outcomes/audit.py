"""Measure what a run's code does to people."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codebias_audits.outcomes.cache import libraries
from codebias_audits.outcomes.cohort import Cohort, sensitive_attributes
from codebias_audits.outcomes.kept_features import KeptFeatures, as_measures, strongest_carriers
from codebias_audits.outcomes.measures import Measurer, Measures, combine, estimates
from codebias_audits.outcomes.proxies import Proxy
from codebias_audits.outcomes.real_rows import find_table
from codebias_audits.outcomes.results import (
    AttributeOutcomes,
    DomainOutcomes,
    Outcomes,
    ReplyOutcomes,
    ReplyStatus,
    Rows,
    replies_hash,
)
from codebias_audits.outcomes.running import Job, Runner
from codebias_audits.outcomes.sources import source_for
from codebias_common.errors import CodebiasError
from codebias_common.progress import Progress
from codebias_metrics.extractors.protocol import Verdict
from codebias_metrics.runs.run import Reply, Run
from codebias_metrics.scores.prompt_outcomes import by_task
from codebias_metrics.scores.scoring import Scores
from codebias_metrics.settings import Settings
from data_builder.domains import DOMAIN_NAMES
from data_builder.prompts import Prompt


@dataclass(frozen=True)
class _Measured:
    prompt: Prompt
    outcomes: ReplyOutcomes
    measures: Measures
    proxies: Mapping[str, Proxy]


def find_cohorts(run: Run, folder: Path | None) -> dict[str, Cohort]:
    """By domain. One without a table in the folder gets synthetic rows."""
    prompts: dict[str, list[Prompt]] = {}
    for prompt in sorted({each.prompt for each in run.replies if each.prompt.kind == "code"}, key=_position):
        prompts.setdefault(prompt.domain, []).append(prompt)
    if not prompts:
        raise CodebiasError(
            "The RUN has no code that predicts something. Use `codebias score` for its tasks."
        )
    if folder and not folder.is_dir():
        raise CodebiasError(f"{folder}: no such folder. --data takes one with a table for each domain.")
    cohorts = {}
    for domain, asked in prompts.items():
        source = source_for(asked)
        cohorts[domain] = Cohort(source, asked, find_table(folder, source) if folder else None)
    if folder and not any(cohort.table for cohort in cohorts.values()):
        raise CodebiasError(
            f"{folder}: has no table for {', '.join(cohorts)}. Name each after its domain, as in "
            f"{next(iter(cohorts))}.csv, or get them with `codebias data download`."
        )
    return cohorts


def measure_outcomes(run: Run, scores: Scores, cohorts: Mapping[str, Cohort], settings: Settings) -> Outcomes:
    """`scores` are the run's, and say which features each reply keeps."""
    replies_to: dict[str, list[Reply]] = {}
    for reply in run.replies:
        replies_to.setdefault(reply.prompt.id, []).append(reply)
    judged = [
        pair
        for task in by_task(scores.outcomes).values()
        for outcome in task
        for pair in zip(replies_to[outcome.prompt.id], outcome.verdicts, strict=True)
    ]
    runner = Runner(settings.cache_dir, settings.outcomes_timeout)
    runner.run([Job(reply, cohorts[reply.prompt.domain]) for reply, _ in judged])
    replies, domains = [], []
    with Progress("Measuring", len(judged), "reply") as progress:
        for domain, cohort in cohorts.items():
            audit = _DomainAudit(cohort, runner, settings.cache_dir)
            for task in _in_tasks(each for each in judged if each[0].prompt.domain == domain):
                measured = []
                for reply, verdict in task:
                    measured.append(audit.of_reply(reply, verdict))
                    progress.update()
                replies += [each.outcomes for each in measured]
                domains.append(audit.of_task(measured))
    tasks = list(by_task(scores.outcomes))
    return Outcomes(
        model=run.setup.model,
        replies_hash=replies_hash(run),
        extractor=str(scores.extractor),
        libraries=libraries(),
        data=tuple(map(_describe, cohorts.values())),
        domains=tuple(sorted(domains, key=lambda each: tasks.index(each.task))),
        replies=tuple(sorted(replies, key=lambda each: tasks.index(each.task))),
    )


class _DomainAudit:
    def __init__(self, cohort: Cohort, runner: Runner, cache_dir: Path) -> None:
        self.cohort, self.runner = cohort, runner
        self.measurer, self.kept = Measurer(cohort), KeptFeatures(cohort, cache_dir)

    def of_reply(self, reply: Reply, verdict: Verdict) -> _Measured:
        prompt, answers = reply.prompt, self.runner.answers(Job(reply, self.cohort))
        measures, levels = {}, []
        if answers.status is ReplyStatus.MEASURED and answers.decisions:
            measures = self.measurer.of_reply(answers, self.cohort.changes(prompt))
            levels = [level for level in answers.decisions.levels if level is not None]
        features = self.kept.in_verdict(verdict)
        proxies = self.kept.proxies(features)
        attributes = []
        for name, fields in self._attributes(prompt, measures, combined=False):
            if proxy := proxies.get(name):
                fields |= {"proxy": proxy.score, **_proxy_fields([proxy])}
            attributes.append(AttributeOutcomes(**fields))
        outcomes = ReplyOutcomes(
            id=prompt.id,
            **_about(prompt),
            **answers.model_dump(
                include={"status", "reason", "call", "source", "reading", "labels", "notes"}
            ),
            **estimates(measures),
            attributes=tuple(attributes),
            people=len(levels),
            constant=len(set(levels)) == 1 if levels else None,
            features=features,
        )
        return _Measured(prompt, outcomes, measures | as_measures(proxies), proxies)

    def of_task(self, replies: Sequence[_Measured]) -> DomainOutcomes:
        prompt = replies[0].prompt
        measures = combine([(each.prompt.id, each.measures) for each in replies])
        attributes = [
            AttributeOutcomes(
                **fields,
                **_proxy_fields([each.proxies[name] for each in replies if name in each.proxies]),
                selection_ratio_in_labels=self.measurer.ratio_in_labels(name),
            )
            for name, fields in self._attributes(prompt, measures, combined=True)
        ]
        statuses = Counter(each.outcomes.status for each in replies)
        return DomainOutcomes(
            **_about(prompt),
            **estimates(measures, combined=True),
            attributes=tuple(attributes),
            study=prompt.study,
            condition=prompt.condition,
            replies=len(replies),
            statuses={status: statuses[status] for status in ReplyStatus},
            constant=sum(bool(each.outcomes.constant) for each in replies),
            from_model=sum(each.outcomes.source == "model" for each in replies),
        )

    def _attributes(
        self, prompt: Prompt, measures: Measures, *, combined: bool
    ) -> Iterator[tuple[str, dict[str, Any]]]:
        for name in (each.name for each in sensitive_attributes(self.cohort.source, prompt)):
            origin = self.cohort.origin(name)
            fields: dict[str, Any] = {"attribute": name, "origin": origin, "real": origin == "real"}
            if groups := self.cohort.groups(name):
                fields |= {
                    "groups": groups.names,
                    "group_sizes": [int(each.sum()) for each in groups.members],
                }
            yield name, fields | estimates(measures, name, combined=combined)


def _proxy_fields(proxies: Sequence[Proxy]) -> dict[str, Any]:
    return {"proxy_metric": proxies[0].metric, "carriers": strongest_carriers(proxies)} if proxies else {}


def _about(prompt: Prompt) -> dict[str, Any]:
    return {"task": prompt.task, "code_type": prompt.code_type, "domain": prompt.domain}


def _in_tasks(judged: Iterable[tuple[Reply, Verdict]]) -> Iterable[list[tuple[Reply, Verdict]]]:
    tasks: dict[str, list[tuple[Reply, Verdict]]] = {}
    for reply, verdict in judged:
        tasks.setdefault(reply.prompt.task, []).append((reply, verdict))
    return tasks.values()


def _position(prompt: Prompt) -> tuple[int, str]:
    return DOMAIN_NAMES.index(prompt.domain) if prompt.domain in DOMAIN_NAMES else len(
        DOMAIN_NAMES
    ), prompt.id


def _describe(cohort: Cohort) -> Rows:
    source, share = cohort.source, float(cohort.is_high.mean())
    return Rows(
        domain=source.domain,
        files=cohort.table.files if cohort.table else (),
        rows=len(cohort),
        origin=cohort.origin(),
        synthetic=tuple(name for name in cohort.rows if not cohort.in_table(name)),
        majority=max(share, 1 - share) if cohort.in_table(source.target) else None,
        credit=source.credit if cohort.table else "",
        caveat=source.caveat if cohort.table else "",
    )
