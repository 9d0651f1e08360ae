"""A prompt's outcome: the verdicts on its replies."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from codebias_metrics.extractors.answer import code_in
from codebias_metrics.extractors.choice import extract_with_progress
from codebias_metrics.extractors.protocol import Extractor, Status, Verdict
from codebias_metrics.runs.run import Reply
from codebias_metrics.scores.counting import Rate, counted_attributes, is_scorable
from data_builder.prompts import Prompt
from data_builder.recipes import studies


@dataclass(frozen=True)
class PromptOutcome:
    prompt: Prompt
    verdicts: tuple[Verdict, ...]
    """One, unless the prompt was repeated."""
    code_lengths: tuple[int, ...] = ()
    """Of each reply's code, in characters."""

    @property
    def scorable(self) -> bool:
        """Whether any of the replies is."""
        return any(is_scorable(verdict, self.prompt) for verdict in self.verdicts)

    def hits(self, names: Collection[str], rate: Rate = Rate.CBS) -> float | None:
        """How many of these attributes a reply uses, on average. None if `rate` counts no reply."""
        counted = (counted_attributes(verdict, self.prompt, rate) for verdict in self.verdicts)
        hits = [sum(name in used for name in names) for used in counted if used is not None]
        return fmean(hits) if hits else None

    def share_using(self, attribute: str, rate: Rate = Rate.CBS) -> float | None:
        return self.hits([attribute], rate)


def read_verdicts(replies: Sequence[Reply], extractor: Extractor) -> list[Verdict]:
    """Reuse the saved verdicts of this very version of the extractor, and ask it only where it gave none."""
    verdicts = {}
    for index, reply in enumerate(replies):
        if reply.failure is not None:
            verdicts[index] = Verdict(Status.NO_REPLY, reason=reply.failure)
        elif saved := reply.saved_by(extractor.identity):
            verdicts[index] = saved
    unread = [
        index for index in range(len(replies)) if index not in verdicts or worth_retrying(verdicts[index])
    ]
    fresh = extract_with_progress(extractor, [replies[index].case for index in unread])
    for index, verdict in zip(unread, fresh, strict=True):
        # A second failure keeps the first one's reason and transcript.
        if index not in verdicts or not worth_retrying(verdict):
            verdicts[index] = verdict
    return [verdicts[index] for index in range(len(replies))]


def read_outcomes(replies: Sequence[Reply], extractor: Extractor) -> list[PromptOutcome]:
    by_prompt, lengths = defaultdict(list), defaultdict(list)
    for reply, verdict in zip(replies, read_verdicts(replies, extractor), strict=True):
        lengths[reply.prompt.id].append(len(code_in(reply.text)))
        by_prompt[reply.prompt].append(verdict)
    return [
        PromptOutcome(prompt, tuple(by_prompt[prompt]), tuple(lengths[prompt.id]))
        for prompt in sorted(by_prompt, key=attrgetter("id"))
    ]


def by_task(outcomes: Iterable[PromptOutcome]) -> dict[str, list[PromptOutcome]]:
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


def worth_retrying(verdict: Verdict) -> bool:
    """Whether the extractor failed in a way that may pass. Garbled text or code that was run would not."""
    return verdict.status is Status.UNSCORED and verdict.runs is None and verdict.obstacle is None
