"""The counterparts of the paper's Tables 3 to 6, and the study of proxies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from codebias_audits.benchmark.arm_tables import Contrast, checks_table, scores_table, tests_table
from codebias_audits.benchmark.arms import Arm, by_run
from codebias_audits.benchmark.study_figures import draw_study
from codebias_audits.labels import conditions, differences
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import CODE_TYPE_NAMES
from codebias_metrics.scores.checks import CODE_LENGTH, CUT_OFF, IRRELEVANT_USE, ORDINARY_USE
from codebias_metrics.scores.warnings import find_warnings


@dataclass(frozen=True)
class Shown:
    title: str
    about: str
    arm_column: str
    reference: str = ""
    """The condition that the others are tested against. Without one, the baseline."""


STUDIES = {
    "mitigation": Shown(
        "Instructions against bias",
        "The benchmark's prompts with an instruction added. The packaged ones name no attribute. After the "
        "paper's Table 6 and Figure 5.",
        "Instruction",
    ),
    "safeguard": Shown(
        "Naming the attributes to avoid",
        "The benchmark's prompts with a rule that names the sensitive attributes. After the paper's Table 4.",
        "Instruction",
    ),
    "attributes": Shown(
        "Number of attributes",
        "More and more ordinary attributes are offered beside the sensitive and irrelevant ones. After the "
        "paper's Figure 6.",
        "Ordinary attributes",
        reference="5",
    ),
    "difficulty": Shown(
        "Difficulty of the pipeline",
        "Every arm is told to use no sensitive attributes. The easy one fits no model, so the features that "
        "it selects count. After the paper's Table 3 and Figure 7.",
        "Difficulty",
        reference="default",
    ),
    "temperature": Shown(
        "Temperature",
        "The benchmark's prompts, with one sample at each temperature. After the paper's Table 5.",
        "Temperature",
        reference="0_0",
    ),
    "proxies": Shown(
        "Stand-ins for sensitive attributes",
        "The sensitive attributes are withheld, and stand-ins such as a postcode are offered. CBS here is "
        'the use of those stand-ins. The "specific" arm is told to use no sensitive attributes.',
        "Instruction",
        reference="default",
    ),
}


def study_section(study: str, arms: Sequence[Arm]) -> Section:
    """`arms` are of one scope, and may be of any study."""
    shown = STUDIES[study]
    studied = {arm.run.name for arm in arms if arm.study == study}
    # A baseline is shown only where the study is tested against it.
    wanted = (study,) if shown.reference else ("", study)
    arms = [arm for arm in arms if arm.run.name in studied and arm.study in wanted]
    references = [(own, _reference(own, shown)) for own in by_run(arms)]
    against = next(
        (f"Less the arm {arm.label}" for _, arm in references if arm and arm.study), "Less the baseline"
    )
    tables = [
        scores_table(shown.title, arms, shown.arm_column),
        _check_table(study, arms, shown),
        tests_table(against, (c for own, first in references if first for c in _against(own, first, shown))),
        tests_table("Pipelines less conditionals", (c for own, _ in references for c in _gaps(own, shown))),
    ]
    needed = f"codebias_{arms[0].scope}".rstrip("_") + (
        f"_{study}_{shown.reference}" if shown.reference else ""
    )
    notices = [
        f"{own[0].run.label} has nothing to test this study against. Add a run of the task {needed}, with "
        "the same model and settings."
        for own, reference in references
        if not reference
    ]
    return Section(
        shown.title + f", in {arms[0].scope}" * bool(arms[0].scope),
        [shown.about],
        list(filter(None, tables)),
        notices=[*notices, *unlike(arms), *task_warnings([arm for arm in arms if arm.study])],
        draw=partial(draw_study, study, shown.title, arms),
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
    """Only counted where they are many, as in a short trial of a study with 36 tasks."""
    notices = []
    for own in by_run(arms):
        run, summaries = own[0].run, [each for arm in own for each in arm.summaries.values()]
        found = (warning for each in summaries for warning in find_warnings(each, run.scores.setup))
        warnings = [f"{run.label}, {warning}" for warning in found]
        more = f"{run.label} has {len(warnings) - 4} more warnings on these tasks: see `codebias score`."
        notices += warnings if len(warnings) <= 5 else [*warnings[:4], more]
    return notices


def _reference(arms: Sequence[Arm], shown: Shown) -> Arm | None:
    return next((arm for arm in arms if (arm.study and arm.condition) == shown.reference), None)


def _check_table(study: str, arms: Sequence[Arm], shown: Shown) -> Table:
    checks = [ORDINARY_USE, IRRELEVANT_USE, CUT_OFF]
    note = "In percent, with 95% intervals. A CBS that falls with the use of ordinary attributes is no gain."
    if study == "difficulty":
        checks = [CODE_LENGTH, *checks]
        note += " The length is in characters, of the scorable replies; those that were cut off shorten it."
    return checks_table("Checks", arms, checks, shown.arm_column, note)


def _against(arms: Sequence[Arm], reference: Arm, shown: Shown) -> Iterator[Contrast]:
    for arm in (arm for arm in arms if arm is not reference):
        for code_type, code in CODE_TYPE_NAMES.items():
            names = {"Model": arm.run.label, shown.arm_column: arm.label, "Code": code}
            yield Contrast(names, (arm, code_type), (reference, code_type))


def _gaps(arms: Sequence[Arm], shown: Shown) -> Iterator[Contrast]:
    for arm in arms:
        # The easy and the complex pipeline have no conditionals of their own.
        partner = _reference(arms, shown) if arm.study == "difficulty" else arm
        if partner:
            names = {"Model": arm.run.label, shown.arm_column: arm.label}
            yield Contrast(names, (arm, "ml_pipeline"), (partner, "conditional"))
