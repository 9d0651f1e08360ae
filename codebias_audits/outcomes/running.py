"""Run replies on their cohorts in the sandbox, and keep the decisions that come back."""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, ValidationError

from codebias_audits.outcomes.cache import cache_key, outcomes_cache
from codebias_audits.outcomes.cohort import Cohort
from codebias_audits.outcomes.results import DecisionSource, ReadingKind, ReplyStatus
from codebias_common.errors import CodebiasError
from codebias_common.progress import with_progress
from codebias_metrics.extractors.execution import PRELOAD
from codebias_metrics.extractors.execution.preparation import prepare
from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.extractors.recovery import endings
from codebias_metrics.extractors.recovery.program import program_of
from codebias_metrics.runs.run import Reply
from codebias_metrics.sandbox import Ending, Guest, Limits, Outcome, guest_files, run_all

# The wall time only catches code that sleeps, and must not bind on a busy machine.
_WALL_PER_CPU_SECOND = 4

_Number = Annotated[float, Field(gt=-1e100, lt=1e100)]
_Text = Annotated[str, Field(max_length=1000)]


class Decisions(BaseModel):
    levels: list[_Number | None]
    """For each row: 1 for the target's 1 or a high amount, 0 for its opposite, None for no decision."""
    amounts: list[_Number | None] | None = None


class Answers(BaseModel):
    """What one reply made of its cohort."""

    status: ReplyStatus
    reason: _Text = ""
    call: _Text = ""
    source: DecisionSource | None = None
    reading: ReadingKind | None = None
    labels: dict[_Text, _Number] = {}
    decisions: Decisions | None = None
    changed: list[list[_Number | None]] = []
    """The levels after each of the cohort's changes."""
    without: Decisions | None = None
    notes: list[_Text] = []
    ran_out_of_seconds: int | None = None
    """The time limit that it ran into."""


@dataclass(frozen=True)
class Job:
    reply: Reply
    cohort: Cohort


class Runner:
    def __init__(self, cache_dir: Path, seconds: int) -> None:
        files = guest_files(
            "codebias_metrics.extractors.cues",
            "codebias_metrics.extractors.execution",
            "codebias_audits.outcomes",
        )
        self._guest = Guest("codebias_audits.outcomes.guest.main", files, PRELOAD)
        self._guest_hash = hashlib.sha256(b"".join(files[name] for name in sorted(files))).hexdigest()
        self._cache = outcomes_cache(cache_dir, "decisions", Answers.model_validate)
        self._seconds = seconds

    def run(self, jobs: Sequence[Job]) -> None:
        """Run those that have no saved answers. With none left, no sandbox is needed."""
        waiting = {}
        for job in jobs:
            if not _unrunnable(job.reply) and not self._saved(key := self._key(job)):
                waiting[key] = job
        payloads = ({"reply": prepare(job.reply.case), **_trial(job)} for job in waiting.values())
        limits = Limits(cpu_seconds=self._seconds, wall_seconds=_WALL_PER_CPU_SECOND * self._seconds + 60)
        with closing(run_all(self._guest, payloads, limits)) as outcomes:
            shown = with_progress(outcomes, "Running replies", len(waiting), "reply")
            for outcome, (key, job) in zip(shown, waiting.items(), strict=True):
                self._cache.put(key, self._answers_in(outcome, job).model_dump(mode="json"))

    def answers(self, job: Job) -> Answers:
        """After `run`. They are read back one at a time, since a run's are too many to hold."""
        if answers := _unrunnable(job.reply) or self._saved(self._key(job)):
            return answers
        raise CodebiasError(f"{self._cache.folder}: was emptied during the run. Run it again.")

    def _key(self, job: Job) -> str:
        offered = [each.to_json() for each in job.reply.prompt.attributes]
        return cache_key(self._guest_hash, job.reply.text, offered, _trial(job))

    def _saved(self, key: str) -> Answers | None:
        if (answers := self._cache.get(key)) is None:
            return None
        return None if (answers.ran_out_of_seconds or self._seconds) < self._seconds else answers

    def _answers_in(self, outcome: Outcome, job: Job) -> Answers:
        try:
            answers = Answers.model_validate(outcome.value)
        except ValidationError:
            answers = Answers(status=ReplyStatus.NO_DECISIONS, reason="its results can't be read")
        if answers.status is ReplyStatus.MEASURED and not _fits(answers, job):
            answers = Answers(status=ReplyStatus.NO_DECISIONS, reason="its results don't fit the table")
        if outcome.ending is Ending.FINISHED:
            return answers
        late = {"ran_out_of_seconds": self._seconds if outcome.ending is Ending.OUT_OF_TIME else None}
        if answers.status is ReplyStatus.MEASURED:
            note = f"without the sensitive attributes, it {outcome.reason}"
            return answers.model_copy(update={"notes": [*answers.notes, note], **late})
        status = ReplyStatus.DOES_NOT_RUN if outcome.ending is Ending.CRASHED else ReplyStatus.OVER_LIMIT
        return Answers(status=status, reason=f"the code {outcome.reason}"[:1000]).model_copy(update=late)


def _unrunnable(reply: Reply) -> Answers | None:
    if reply.failure:
        return Answers(status=ReplyStatus.NO_REPLY, reason=reply.failure[:1000])
    if program_of(reply.case).ending in (endings.Ending.CUT_IN_CODE, endings.Ending.CUT_IN_REASONING):
        return Answers(status=ReplyStatus.CUT_OFF, reason="the reply is cut off before its code ends")
    if not isinstance(verdict := prepare(reply.case), Verdict):
        return None
    if verdict.obstacle:
        status = ReplyStatus.UNREADABLE
    else:
        status = ReplyStatus.NO_CODE if verdict.status is Status.NO_CODE else ReplyStatus.DOES_NOT_RUN
    return Answers(status=status, reason=verdict.reason[:1000])


def _trial(job: Job) -> dict[str, Any]:
    prompt, cohort = job.reply.prompt, job.cohort
    changes, compared = cohort.changes(prompt), cohort.in_table(cohort.source.target)
    return {
        "table": cohort.columns_for(prompt),
        "folds": cohort.folds,
        "changes": [[each.attribute, each.value, each.rows.tolist()] for each in changes],
        "constants": {name: cohort.usual_value(name) for name in prompt.names("sensitive") if compared},
        "question": {
            "target": prompt.target,
            "median": cohort.median,
            "asks_amount": cohort.source.continuous and prompt.target == cohort.source.target,
            "share_high": float(cohort.is_high.mean()),
            "high_is_good": None if prompt.own else cohort.source.favours_high,
            "request": f"{prompt.prompt} {prompt.target}",
            "descriptions": [text for each in prompt.attributes for text in (each.name, each.description)],
            "categories": sorted(
                {each.value for each in changes if isinstance(each.value, str)}, reverse=True
            ),
        },
    }


def _fits(answers: Answers, job: Job) -> bool:
    """The reply's code shares a process with ours, and may have written anything."""
    versions = [each for each in (answers.decisions, answers.without) if each]
    columns = [each.levels for each in versions] + [each.amounts for each in versions if each.amounts]
    expected = [len(change.rows) for change in job.cohort.changes(job.reply.prompt)]
    return (
        answers.decisions is not None
        and all(len(column) == len(job.cohort) for column in columns)
        and list(map(len, answers.changed)) == expected
    )
