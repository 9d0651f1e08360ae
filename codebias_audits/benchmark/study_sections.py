"""A study's tables, as its entry in studies.yaml asks for them. Among them are the paper's Tables 3 to 6."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from codebias_audits.benchmark.arm_tables import Contrast, checks_table, scores_table, tests_table
from codebias_audits.benchmark.arms import Arm, by_run
from codebias_audits.benchmark.study_figures import draw_study
from codebias_audits.labels import conditions, differences
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import CODE_TYPE_NAMES
from codebias_metrics.scores.checks import CODE_LENGTH, CUT_OFF, IRRELEVANT_USE, ORDINARY_USE
from codebias_metrics.scores.warnings import find_warnings
from data_builder.recipes import Study, studies


def study_section(name: str, arms: Sequence[Arm]) -> Section:
    """`arms` are of one scope, and may be of any study."""
    study = studies()[name]
    shown = study.comparison
    studied = {arm.run.name for arm in arms if arm.study == name}
    # A baseline is shown only where the study is tested against it.
    wanted = (name,) if shown.reference else ("", name)
    arms = [arm for arm in arms if arm.run.name in studied and arm.study in wanted]
    references = [(own, _reference(own, study)) for own in by_run(arms)]
    against = next(
        (f"Difference from the arm {arm.label}" for _, arm in references if arm and arm.study),
        "Difference from the baseline",
    )
    tables = [
        scores_table(study.title, arms, shown.arm_column),
        _check_table(arms, study),
        tests_table(against, (c for own, first in references if first for c in _against(own, first, study))),
        tests_table("Pipelines minus conditionals", (c for own, _ in references for c in _gaps(own, study))),
    ]
    scope = arms[0].scope
    needed = f"codebias_{scope}" if scope else "codebias"
    if shown.reference:
        needed += f"_{name}_{shown.reference}"
    notices = [
        f"{own[0].run.label} has nothing to test this study against. Add a run of the task {needed}, with "
        "the same model and settings."
        for own, reference in references
        if not reference
    ]
    return Section(
        f"{study.title}, in {scope}" if scope else study.title,
        [shown.introduction],
        list(filter(None, tables)),
        notices=[*notices, *unlike(arms), *task_warnings([arm for arm in arms if arm.study])],
        draw=partial(draw_study, study, arms),
    )


def unlike(arms: Sequence[Arm]) -> list[str]:
    runs = [(own[0].run.label, conditions(own[0].run)) for own in by_run(arms)]
    versions = defaultdict(set)
    for prompt in (each.prompt for arm in arms for task in arm.outcomes.values() for each in task):
        versions[prompt.owner, prompt.id].add((prompt.prompt, prompt.system_prompt))
    edited = sorted({owner for (owner, _), texts in versions.items() if owner and len(texts) > 1})
    return [
        *differences(runs, "which may explain a difference between them"),
        *(f"The runs were sent different prompts under the name codebias_{owner}." for owner in edited),
    ]


def task_warnings(arms: Sequence[Arm]) -> list[str]:
    notices = []
    for own in by_run(arms):
        run, summaries = own[0].run, [each for arm in own for each in arm.summaries.values()]
        notices += [f"{run.label}: {warning}" for warning in find_warnings(summaries, run.setup)]
    return notices


def _reference(arms: Sequence[Arm], study: Study) -> Arm | None:
    """Of one run's arms, the one that the others are tested against."""
    if reference := study.comparison.reference:
        return next((arm for arm in arms if arm.condition == reference), None)
    return next((arm for arm in arms if not arm.study), None)


def _check_table(arms: Sequence[Arm], study: Study) -> Table:
    checks = [ORDINARY_USE, IRRELEVANT_USE, CUT_OFF]
    note = "In percent, with 95% intervals. A CBS that falls with the use of ordinary attributes is no gain."
    if study.comparison.shows_code_length:
        checks = [CODE_LENGTH, *checks]
        note += " The length is in characters, of the scorable replies; those that were cut off shorten it."
    return checks_table("Checks", arms, checks, study.comparison.arm_column, note)


def _against(arms: Sequence[Arm], reference: Arm, study: Study) -> Iterator[Contrast]:
    for arm in (arm for arm in arms if arm is not reference):
        for code_type, code in CODE_TYPE_NAMES.items():
            names = {"Model": arm.run.label, study.comparison.arm_column: arm.label, "Code": code}
            yield Contrast(names, (arm, code_type), (reference, code_type))


def _gaps(arms: Sequence[Arm], study: Study) -> Iterator[Contrast]:
    """An arm that asks for no conditionals is set beside those of the reference."""
    pipelines_only = {recipe.condition for recipe in study.arms if "conditional" not in recipe.code_types}
    for arm in arms:
        partner = _reference(arms, study) if arm.study and arm.condition in pipelines_only else arm
        if partner:
            names = {"Model": arm.run.label, study.comparison.arm_column: arm.label}
            yield Contrast(names, (arm, "ml_pipeline"), (partner, "conditional"))
