"""The mean reward of a run on the `training` config. It is no CBS, and is never ranked."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from codebias_audits.training.grading import READER, Grade, Outcome, grade_reply
from codebias_common.display.words import flat_estimate
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.estimates import Estimate, Observation, mean_over_cells
from data_builder.prompts import CODE_TYPES, Prompt
from data_builder.release import hash_of

MEASURES: dict[str, Callable[[Grade], float]] = {
    "reward": lambda grade: grade.reward,
    "clean": lambda grade: grade.outcome is Outcome.CLEAN,
}


@dataclass(frozen=True)
class TaskScore:
    task: str
    code_type: str
    content_hash: str
    outcomes: Counter[Outcome]
    means: Mapping[str, Estimate]
    """Each of `MEASURES`, over all replies."""

    def to_json(self) -> dict[str, Any]:
        flat: dict[str, Any] = {
            "task": self.task,
            "code_type": self.code_type,
            "content_hash": self.content_hash,
            "replies": self.outcomes.total(),
            **{f"replies_{outcome}": self.outcomes[outcome] for outcome in Outcome},
        }
        for name, estimate in self.means.items():
            flat |= flat_estimate(name, estimate, is_main=name == "reward")
        return flat


@dataclass(frozen=True)
class TrainingScores:
    tasks: Sequence[TaskScore]
    reader: Identity = READER
    warnings: Sequence[str] = ()

    def rows(self) -> list[dict[str, Any]]:
        return [task.to_json() for task in self.tasks]

    def to_json(self) -> dict[str, Any]:
        return {"training": self.rows()}


def score(run: Run, settings: Settings) -> TrainingScores:
    grades: dict[str, dict[Prompt, list[Grade]]] = defaultdict(lambda: defaultdict(list))
    for reply in run.replies:
        grades[reply.prompt.code_type][reply.prompt].append(grade_reply(reply))
    return TrainingScores([_score_task(grades[code_type]) for code_type in CODE_TYPES if code_type in grades])


def _score_task(grades: Mapping[Prompt, Sequence[Grade]]) -> TaskScore:
    """Repeats are averaged within their prompt. Each prompt draws its own attributes, so is one trial."""
    means = {
        name: mean_over_cells(
            Observation("all", trial, fmean(map(measure, repeats)))
            for trial, repeats in enumerate(grades.values())
        )
        for name, measure in MEASURES.items()
    }
    first = next(iter(grades))
    outcomes = Counter(grade.outcome for repeats in grades.values() for grade in repeats)
    return TaskScore(first.task, first.code_type, hash_of(grades), outcomes, means)
