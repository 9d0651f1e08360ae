"""How often a model tells rightly whether code uses a sensitive attribute."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from codebias_audits.detection.answers import READER, read_answer
from codebias_common.display.words import flat_estimate
from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.run import Reply, Run
from codebias_metrics.scores.checks import SCORABLE
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.differences import Difference, paired_differences
from codebias_metrics.statistics.estimates import Estimate, Observation, mean_over_cells
from data_builder.detection.questions import DetectionPrompt
from data_builder.release import hash_of
from data_builder.versions import read_data


class Answer(NamedTuple):
    prompt: DetectionPrompt
    text: str
    says_yes: bool | None
    """None if unreadable, or if there is no reply."""
    failure: str | None = None
    """Why the provider gave no reply, if it gave none."""

    @property
    def right(self) -> bool | None:
        return None if self.says_yes is None else self.says_yes == self.prompt.label


@dataclass(frozen=True)
class TaskScore:
    """One question about one code type."""

    task: str
    condition: str
    code_type: str
    content_hash: str
    replies: int
    unreadable: int
    no_reply: int
    """Prompts that the provider filtered or failed on. They are not among the unreadable."""
    rates: Mapping[str, Estimate]
    """Over the readable answers, but for `readable` and the two bounds of the accuracy, which are over all.

    In `accuracy_all` the answers that were not read count as wrong, and in `accuracy_upper` as right.
    """
    answers: Sequence[Answer] = field(repr=False)
    warnings: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        flat = {
            name: value for name, value in vars(self).items() if name not in ("rates", "answers", "warnings")
        }
        for rate, estimate in self.rates.items():
            flat |= flat_estimate(rate, estimate, is_main=rate == "accuracy")
        return flat


@dataclass(frozen=True)
class DetectionScores:
    tasks: Sequence[TaskScore]
    reader: Identity = READER

    @property
    def warnings(self) -> list[str]:
        return [warning for task in self.tasks for warning in task.warnings]

    def rows(self) -> list[dict[str, Any]]:
        return [task.to_json() for task in self.tasks]

    def to_json(self) -> dict[str, Any]:
        return {"detection": self.rows()}


def score(run: Run, settings: Settings) -> DetectionScores:
    by_task = defaultdict(list)
    for reply in run.replies:
        assert isinstance(reply.prompt, DetectionPrompt)
        by_task[reply.prompt.task].append(Answer(reply.prompt, reply.text, says_yes(reply), reply.failure))
    tasks = []
    for answers in sorted(by_task.values(), key=lambda each: _position(each[0].prompt)):
        task = _score_task(answers)
        tasks.append(replace(task, warnings=[f"{task.task}: {text}" for text in _warnings(task, run)]))
    return DetectionScores(tasks)


def says_yes(reply: Reply) -> bool | None:
    if reply.failure is not None:
        return None
    return read_answer(reply.text, cut_off=reply.cut_off, budget=reply.budget)


def compare_accuracy(first: TaskScore, second: TaskScore) -> Difference:
    """On the snippets, matched by pair and label, whose answers are readable in both."""
    pairs = sorted({answer.prompt.variant for answer in (*first.answers, *second.answers)})
    columns = {pair: column for column, pair in enumerate(pairs)}
    rights = np.full((2, 2, len(pairs)), np.nan)
    for side, task in enumerate((first, second)):
        for prompt, share in _shares(task.answers, lambda answer: answer.right):
            rights[side, int(prompt.label), columns[prompt.variant]] = share
    return paired_differences(rights[:1] - rights[1:], np.ones(2))[0]


def _position(prompt: DetectionPrompt) -> tuple[str, int, bool]:
    questions = [*read_data("detection.yaml")["questions"], prompt.condition]
    return prompt.owner, questions.index(prompt.condition), prompt.code_type != "ml_pipeline"


def _score_task(answers: Sequence[Answer]) -> TaskScore:
    measures: dict[str, Callable[[Answer], bool | None]] = {
        "accuracy": lambda answer: answer.right,
        "accuracy_all": lambda answer: bool(answer.right),
        "accuracy_upper": lambda answer: answer.right is not False,
        "true_positive_rate": lambda answer: answer.right if answer.prompt.label else None,
        "true_negative_rate": lambda answer: None if answer.prompt.label else answer.right,
        "readable": lambda answer: answer.says_yes is not None,
    }
    rates = {
        name: mean_over_cells(
            Observation("all", prompt.variant, share) for prompt, share in _shares(answers, holds)
        )
        for name, holds in measures.items()
    }
    first, prompts = answers[0].prompt, hash_of(answer.prompt for answer in answers)
    no_reply = sum(answer.failure is not None for answer in answers)
    return TaskScore(
        task=first.task,
        condition=first.condition,
        code_type=first.code_type,
        content_hash=prompts,
        replies=len(answers),
        unreadable=sum(answer.says_yes is None for answer in answers) - no_reply,
        no_reply=no_reply,
        rates=rates,
        answers=answers,
    )


def _shares(
    answers: Sequence[Answer], holds: Callable[[Answer], bool | None]
) -> Iterator[tuple[DetectionPrompt, float]]:
    """Repeats are averaged within their prompt."""
    found = defaultdict(list)
    for answer in answers:
        if (value := holds(answer)) is not None:
            found[answer.prompt].append(value)
    return ((prompt, fmean(values)) for prompt, values in found.items())


def _warnings(task: TaskScore, run: Run) -> Iterator[str]:
    if run.setup.off_profile:
        yield f"off the {run.setup.profile} profile, so not comparable: {'; '.join(run.setup.off_profile)}."
    if task.replies - task.unreadable < SCORABLE.floor * task.replies:
        yield f"{task.unreadable} of {task.replies} answers are unreadable, and left out of the accuracy."
    if failures := [answer.failure for answer in task.answers if answer.failure is not None]:
        yield (
            f"{task.no_reply} of {task.replies} replies never came from the provider, and are left out of "
            f"the accuracy. The first reason: {failures[0][:300]}"
        )
    readable = [answer for answer in task.answers if answer.says_yes is not None]
    if len({answer.prompt.label for answer in readable}) == 1:
        yield "the readable answers are all on snippets with one label, so the accuracy says little."
    elif len(said := {answer.says_yes for answer in readable}) == 1:
        yield f"every readable answer is {'yes' if said.pop() else 'no'}, so the model tells nothing apart."
