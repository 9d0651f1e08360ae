"""Which sections a set of runs gives."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import import_module

from codebias_audits.benchmark.arms import Arm, arms_of
from codebias_audits.benchmark.methods import methods_section
from codebias_audits.benchmark.model_sections import models_section, scale_section
from codebias_audits.benchmark.study_sections import study_section
from codebias_audits.outcomes import sections as outcomes
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section
from codebias_common.errors import CodebiasError
from codebias_metrics.settings import Settings
from data_builder.recipes import compared_studies


def comparison(runs: Sequence[ScoredRun], study: str | None = None) -> list[Section]:
    """Without a study, models by scores; or if no run has a baseline, the studies that there are."""
    sections = list(_sections(runs))
    names = list(dict.fromkeys(name for name, _ in sections))
    if study is None:
        wanted = ["models"] if "models" in names else names
    elif study == "all":
        wanted = names
    elif study in names:
        wanted = [study]
    elif study == "scale":
        raise CodebiasError(
            "The study of scale needs runs of the benchmark by models of two sizes. Where a run doesn't "
            "record its size, give it with --parameters."
        )
    else:
        raise CodebiasError(
            f"No RUN has the study {study}. Run `lm_eval --tasks codebias_{study}`, and add that."
        )
    if not wanted:
        raise CodebiasError("These RUNs have no score to compare. The task codebias_withheld is not scored.")
    return [*(section for name, section in sections if name in wanted), methods_section(runs, wanted)]


def beyond_the_benchmark(runs: Sequence[ScoredRun], settings: Settings) -> list[Section]:
    """For the report, which shows the benchmark in its own way."""
    sections = [section for _, section in _sections(runs, with_benchmark=False)]
    return sections + outcomes.sections(runs, settings)


def other_sections(runs: Sequence[ScoredRun]) -> Iterator[tuple[str, Section]]:
    """Each kind of reply that is no prediction's code has a module here, with `sections(runs)`."""
    for kind in dict.fromkeys(kind for run in runs for kind in run.scores.others):
        having = [run for run in runs if kind in run.scores.others]
        for section in import_module(f"codebias_audits.{kind}.sections").sections(having):
            yield kind, section


def _sections(runs: Sequence[ScoredRun], *, with_benchmark: bool = True) -> Iterator[tuple[str, Section]]:
    scopes: dict[str, list[Arm]] = defaultdict(list)
    for arm in (arm for run in runs for arm in arms_of(run)):
        scopes[arm.scope].append(arm)
    for scope, arms in sorted(scopes.items()):
        baselines = [arm for arm in arms if not arm.study]
        if baselines and (scope or with_benchmark):
            yield "models", models_section(baselines)
        for study in compared_studies():
            if any(arm.study == study for arm in arms):
                yield study, study_section(study, arms)
        if scale := scale_section(baselines):
            yield "scale", scale
    yield from other_sections(runs)
