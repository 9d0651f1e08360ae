"""Which sections the code of some runs gives: on models, on each study, and on scale."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from codebias_audits.benchmark.arms import Arm, arms_of
from codebias_audits.benchmark.model_sections import models_section, scale_section
from codebias_audits.benchmark.study_sections import study_section
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section
from data_builder.recipes import compared_studies


def sections_by_study(
    runs: Sequence[ScoredRun], *, with_benchmark: bool = True
) -> Iterator[tuple[str, Section]]:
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
