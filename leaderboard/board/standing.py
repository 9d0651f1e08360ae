"""The parts of a review that are the same for a model's entry and an agent's."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from codebias_common.display.words import counted
from codebias_metrics.runs.combining import conflicts, differences
from codebias_metrics.runs.coverage import Coverage
from codebias_metrics.runs.entry import entry_name
from codebias_metrics.runs.jobs.trials import is_job
from codebias_metrics.runs.run import Run

from ..report.result import Requirement
from .copies import Overlap
from .gathering import Submitted, precedence


def ranking(requirements: Sequence[Requirement]) -> Iterator[str]:
    is_ranked = all(requirement.met for requirement in requirements)
    yield "It would be ranked." if is_ranked else "It would be listed, but not ranked."
    for requirement in requirements:
        yield f"  {'met    ' if requirement.met else 'NOT MET'} {requirement.text}"


def replacing(submitted: Path, entry: Run, others: Sequence[Submitted]) -> Iterator[str]:
    namesakes = [each for each in others if is_namesake(each.entry, entry)]
    rivals = [each for each in namesakes if entry_name(each.entry) == entry_name(entry)]
    if not rivals:
        yield "It replaces no entry."
    for path, other in rivals:
        differing = conflicts(entry, other)
        if path.name == submitted.name or (differing and precedence(entry) > precedence(other)):
            effect = "replaces"
        else:
            effect = "would be superseded by" if differing else "would be merged with"
        if is_job(other):
            extent = f"has {counted(len(other.texts()), 'task')}; the trials of {len(differing)} differ"
        else:
            extent = f"answers {Coverage.of(other)}; {len(differing)} replies differ"
        yield f"It {effect} {path.name}, which {extent}."
    for path, other in (each for each in namesakes if each not in rivals):
        yield f"It stands beside {path.name}. They differ in: {', '.join(differences(entry, other))}."


def copying(
    copies: Sequence[tuple[Submitted, Overlap]], checked: int, what: str = "replies"
) -> Iterator[str]:
    if not copies:
        yield f"It copies no other model's entry ({checked} checked)."
    for (path, other), (shared, compared) in copies:
        yield f"COPY? {shared} of {compared} {what} match {other.setup.label}'s, in {path.name}."
    yield f"Nothing here proves which model wrote the {what}."


def is_namesake(first: Run, second: Run) -> bool:
    return (first.setup.label or "").casefold() == (second.setup.label or "").casefold()
