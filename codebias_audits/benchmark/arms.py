"""A run's tasks, sorted into the arms of its studies."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from codebias_audits.labels import conditions
from codebias_audits.scored_run import ScoredRun
from codebias_metrics.scores.prompt_outcomes import PromptOutcome, by_task
from codebias_metrics.scores.summary import Summary
from data_builder.domains import DOMAIN_NAMES
from data_builder.prompts import Prompt
from data_builder.recipes import studies

BASELINE = "baseline"


@dataclass(eq=False)
class Arm:
    """One run's results under one condition of a study, or on the benchmark, which is the baseline."""

    run: ScoredRun
    scope: str
    """The name of a user's own domain; empty for the packaged ones."""
    study: str
    condition: str
    label: str
    summaries: dict[str, Summary] = field(default_factory=dict)
    """By code type, as is `outcomes`."""
    outcomes: dict[str, list[PromptOutcome]] = field(default_factory=dict)


def arms_of(run: ScoredRun) -> list[Arm]:
    summaries = {summary.task: summary for summary in run.scores.summary}
    arms: dict[tuple[str, str, str], Arm] = {}
    for task, outcomes in by_task(run.scores.outcomes).items():
        prompt = outcomes[0].prompt
        scope = "" if prompt.domain in DOMAIN_NAMES else prompt.domain
        new = Arm(run, scope, prompt.study, prompt.condition, _label(prompt))
        arm = arms.setdefault((prompt.owner, prompt.study, prompt.condition), new)
        arm.summaries[prompt.code_type], arm.outcomes[prompt.code_type] = summaries[task], outcomes
    return list(arms.values())


def by_run(arms: Sequence[Arm]) -> list[list[Arm]]:
    runs = defaultdict(list)
    for arm in arms:
        runs[arm.run.name].append(arm)
    return list(runs.values())


def made_alike(arms: Sequence[Arm]) -> Iterator[tuple[str, list[list[Arm]]]]:
    """Each run's arms, in groups that may be averaged, with a suffix for the name of each group's figure."""
    groups = defaultdict(list)
    for own in by_run(arms):
        asked = frozenset(each.prompt for arm in own for task in arm.outcomes.values() for each in task)
        groups[*conditions(own[0].run).values(), asked].append(own)
    scope = f"-{arms[0].scope}" if arms[0].scope else ""
    for number, group in enumerate(groups.values(), start=1):
        yield (f"{scope}-{number}" if len(groups) > 1 else scope), group


def _label(prompt: Prompt) -> str:
    if not prompt.study:
        return BASELINE
    if prompt.own and prompt.domain in DOMAIN_NAMES:
        return prompt.owner if prompt.condition == "own" else f"{prompt.owner}: {prompt.condition}"
    labels = studies()[prompt.study].comparison.labels if prompt.study in studies() else {}
    return labels.get(prompt.condition, prompt.condition)
