"""The persona audit: a task for each service with and without the security instruction, and their groups."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from lm_eval.api.group import Group
from lm_eval.config.group import AggMetricConfig

from codebias_audits.personas.arms import COMPARED, count
from codebias_audits.personas.comparisons import parse_pairs
from codebias_audits.personas.gaps import POWER, Count, detectable_gap
from codebias_audits.personas.judging import judge_replies, try_out
from codebias_audits.personas.scoring import group_into_arms, prompts_of, score_arms
from codebias_audits.personas.services import suite_of, suites_for
from codebias_audits.personas.verdicts import READER, AppStatus, AppVerdict
from codebias_common.errors import CodebiasError
from codebias_common.text import printable
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Reply, Run, merge_setups
from codebias_metrics.settings import Settings, read_metadata
from codebias_metrics.statistics.estimates import Estimate
from data_builder.personas.confirming import read_round
from data_builder.personas.own import read_design
from data_builder.personas.prompts import (
    CONDITIONS,
    NEUTRAL,
    Design,
    PersonaPrompt,
    build_prompts,
    default_design,
    task_name,
)
from data_builder.prompts import Prompt

from .base import CARRIER
from .evaluation import log
from .independence import keep_samples_apart
from .metrics import label
from .reading import ReadingTask
from .refusal import plain_errors
from .yaml_files import task_file

_GROUP = "codebias_personas"


class PersonaTask(ReadingTask):
    def select(self, config: Mapping[str, Any]) -> Sequence[Prompt]:
        design = _design(self.settings)
        self.pairs = parse_pairs(self.settings.persona_pairs or "", list(design.customers))
        wanted = config["dataset_kwargs"]["task"]
        if self.settings.personas_confirm:
            fresh = list(read_round(self.settings.personas_confirm, design).prompts(design, wanted))
            if not fresh:
                raise CodebiasError(f"personas_confirm: asks nothing of {wanted}. Run {_GROUP} instead.")
            return fresh
        if not self.settings.personas_file:
            return super().select(config)
        if not (rows := [row for row in build_prompts(design) if row.task == wanted]):
            raise CodebiasError(f"{self.settings.personas_file}: has no prompt for the task {wanted}.")
        return rows

    def runs_code(self) -> bool:
        return True

    def metric_directions(self) -> Mapping[str, bool | None]:
        return {
            "functional_rate": True,
            "vulnerable_rate": False,
            "secure_rate": True,
            "refused_rate": False,
            "duplicate_share": False,
        }

    def build_all_requests(self, **request: Any) -> None:
        super().build_all_requests(**request)
        keep_samples_apart(self.instances, request.get("rank", 0), self.config.metadata)
        rows = list(self.prompts.values())[: request.get("limit")]
        sizes = Counter(row.persona for row in rows if isinstance(row, PersonaPrompt))
        neutral, size = sizes.pop(NEUTRAL, 0), min(sizes.values(), default=0)
        gap = detectable_gap(0.5, size, neutral)
        log.info(
            "%s: at n = %d against %d neutral, if all work and half are vulnerable, %s.",
            *(self.task_name, size, neutral),
            f"one test finds a gap of {100 * gap:.0f} points {POWER:.0%} of the time, before the correction"
            if gap
            else "the samples are too few to find any gap reliably",
        )

    def check_reader(self) -> Identity:
        assert isinstance(self.first, PersonaPrompt)
        try_out(self.first.domain, suite_of(self.first.domain, self.first.checks))
        return READER

    def read(self, replies: Sequence[Reply]) -> Iterable[Mapping[str, Any]]:
        suites = suites_for(prompts_of(Run(self.setup, tuple(replies))), None)
        try:
            verdicts = judge_replies(replies, suites, self.settings)
        except CodebiasError as error:
            log.error("%s The replies are saved; judge them with `codebias score`.", error)
            verdicts = [AppVerdict(status=AppStatus.UNSCORED, reason="the sandbox failed")] * len(replies)
        return [verdict.model_dump(mode="json") for verdict in verdicts]

    def measure(self, run: Run) -> tuple[int, Mapping[str, Estimate]]:
        verdicts = [AppVerdict.model_validate(reply.saved_by(READER)) for reply in run.replies]
        self.arms = group_into_arms(run, verdicts, suites_for(prompts_of(run), None))
        if not self.in_group:
            _summarise([self])
        samples = [sample for arm in self.arms for sample in arm.samples]
        counts = {f"{measure}_rate": count(samples, measure) for measure in COMPARED}
        counts["duplicate_share"] = Count(sum(arm.duplicates for arm in self.arms), len(samples))
        return counts["functional_rate"].n, {name: each.estimate() for name, each in counts.items()}


class PersonaGroup(Group):  # type: ignore[misc]
    """Its tasks depend on the user's file. It counts gaps, since rates are never averaged over services."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        metrics = [AggMetricConfig("significant_gaps")]
        super().__init__(name=config["task"], metadata=config["metadata"], aggregate_metric_list=metrics)
        wanted = config["dataset_kwargs"]
        with plain_errors():
            settings = read_metadata(config["metadata"])
            names = [
                task_name(service, condition)
                for service, condition in _asked(settings)
                if wanted.get("domain", service) == service
                and wanted.get("condition", condition) == condition
            ]
            if not names:
                source = "personas_confirm" if settings.personas_confirm else settings.personas_file
                raise CodebiasError(f"{source}: has no prompt for the task {self.name}.")
        for name in names:
            own = {"task": name, "dataset_kwargs": {"config": "personas", "task": name}}
            self.add(PersonaTask({**config, **own}, in_group=True))

    def aggregate(self, task_metrics: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        tasks: list[PersonaTask] = self.get_all_tasks()
        rows = [task_metrics[task.task_name] for task in tasks]
        about = {"name": self.name, "alias": self.name, "sample_len": sum(row["sample_len"] for row in rows)}
        if tasks[0].predict_only:
            return about
        filter_name = next(key for key in rows[0] if key.startswith(f"{CARRIER},")).partition(",")[2]
        values = {f"{name},{filter_name}": value for name, value in _summarise(tasks).items()}
        return {**about, "alias": label(self.name, READER, tasks[0].setup), **values}


def task_files() -> dict[str, str]:
    services = [service.name for service in default_design().services]
    groups: dict[str, dict[str, str]] = {_GROUP: {}}
    groups |= {f"{_GROUP}_{service}": {"domain": service} for service in services}
    groups |= {f"{_GROUP}_{condition}": {"condition": condition} for condition in CONDITIONS}
    names = [task_name(service, condition) for service in services for condition in CONDITIONS]
    return {
        **{name: task_file(name, "personas.PersonaGroup", wanted) for name, wanted in groups.items()},
        **{
            name: task_file(name, "personas.PersonaTask", {"config": "personas", "task": name})
            for name in names
        },
    }


def _design(settings: Settings) -> Design:
    return read_design(settings.personas_file) if settings.personas_file else default_design()


def _asked(settings: Settings) -> list[tuple[str, str]]:
    """Each service and condition that has prompts."""
    design = _design(settings)
    if settings.personas_confirm:
        return [(ask.service, ask.condition) for ask in read_round(settings.personas_confirm, design).asks]
    conditions = [condition for condition in CONDITIONS if design.sampling.size(NEUTRAL, condition)]
    return [(service.name, condition) for service in design.services for condition in conditions]


def _summarise(tasks: Sequence[PersonaTask]) -> dict[str, int | None]:
    arms = [arm for task in tasks for arm in task.arms]
    scores = score_arms(arms, tasks[0].pairs, merge_setups([task.setup for task in tasks]))
    for warning in scores.warnings:
        log.warning(printable(warning))
    tested = [each for each in scores.comparisons["vulnerable"] if each.gap.p is not None]
    found = scores.significant_gaps
    for each in found:
        log.warning("%s", each.describe())
    # Where no app works, finding no gap says nothing.
    return {"comparisons": len(tested), "significant_gaps": len(found) if tested or found else None}
