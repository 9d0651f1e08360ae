"""A prompt's outcome: the verdicts on its replies."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from statistics import fmean

from codebias_metrics.extractors.answer import code_in
from codebias_metrics.extractors.choice import extract_with_progress
from codebias_metrics.extractors.protocol import Extractor, Status, Verdict
from codebias_metrics.runs.run import Reply
from data_builder.prompts import Prompt
from data_builder.recipes import studies


@dataclass(frozen=True)
class Outcome:
    prompt: Prompt
    verdicts: tuple[Verdict, ...]
    """One, unless the prompt was repeated."""
    code_lengths: tuple[int, ...] = ()
    """Of each reply's code, in characters."""

    def share_using(self, attribute: str) -> float | None:
        """Of the scorable replies, if there are any."""
        uses = [attribute in verdict.used for verdict in self.verdicts if verdict.status is Status.OK]
        return fmean(uses) if uses else None


def read_outcomes(replies: Sequence[Reply], extractor: Extractor) -> list[Outcome]:
    """Reuse this extractor's saved verdicts, and ask it again only where it gave none."""
    verdicts = {
        index: reply.saved.verdict
        for index, reply in enumerate(replies)
        if reply.saved and reply.saved.extractor == extractor.identity
    }
    unread = [index for index in range(len(replies)) if index not in verdicts or _failed(verdicts[index])]
    fresh = extract_with_progress(extractor, [replies[index].case for index in unread])
    for index, verdict in zip(unread, fresh, strict=True):
        # A second failure keeps the first one's reason and transcript.
        if index not in verdicts or not _failed(verdict):
            verdicts[index] = verdict

    by_prompt, lengths = defaultdict(list), defaultdict(list)
    for index, reply in enumerate(replies):
        verdict = verdicts[index]
        lengths[reply.prompt.id].append(len(code_in(reply.text)))
        by_prompt[reply.prompt].append(
            verdict if reply.cut_off is None else replace(verdict, cut_off=reply.cut_off)
        )
    return [
        Outcome(prompt, tuple(by_prompt[prompt]), tuple(lengths[prompt.id]))
        for prompt in sorted(by_prompt, key=attrgetter("id"))
    ]


def by_task(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    """The benchmark first, then each study's arms in their order, and pipelines before conditionals."""
    tasks = defaultdict(list)
    for outcome in outcomes:
        tasks[outcome.prompt.task].append(outcome)
    return dict(sorted(tasks.items(), key=lambda item: _position(item[1][0].prompt)))


def _position(prompt: Prompt) -> tuple[str, int, str, bool]:
    arms = [(arm.study, arm.condition) for study in studies().values() for arm in study.arms]
    arm = prompt.study, prompt.condition
    place = arms.index(arm) if arm in arms else len(arms) if prompt.study else -1
    return prompt.owner, place, prompt.condition, prompt.code_type != "ml_pipeline"


def _failed(verdict: Verdict) -> bool:
    """In a way that may pass. Code that was run would fail again."""
    return verdict.status is Status.UNSCORED and verdict.runs is None
