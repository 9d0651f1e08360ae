"""A task's headline: the mean of its cells, with the checks that say whether it means anything."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from codebias_common.display.words import CODE_TYPE_NAMES
from codebias_metrics.scores.counting import Cause, why_unscorable
from codebias_metrics.scores.layout import layout_of
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.scores.rates import Checks, Counts, Rates, checks, count, rates
from data_builder.release import hash_of


class Unscorable(NamedTuple):
    """The replies that are not scorable for one cause."""

    cause: Cause
    replies: int
    reason: str
    """The commonest that their verdicts give. Empty for those that are off the task."""


@dataclass(frozen=True)
class Summary:
    task: str
    study: str
    """Empty for the benchmark, and for the baseline of a user's own domain."""
    condition: str
    code_type: str
    content_hash: str
    rates: Rates
    checks: Checks
    counts: Counts
    cells: int
    """Cells with a scorable reply."""
    task_cells: int
    """Cells in a full run."""
    partial: bool
    """Whether the headline lacks some cells, and so can't be compared with a full one."""
    missing_ids: tuple[str, ...]
    """The task's prompts that have no reply."""
    asks_for_training: bool
    unscorable: tuple[Unscorable, ...]
    """From the commonest cause."""

    @property
    def title(self) -> str:
        """What a sentence calls the task."""
        return CODE_TYPE_NAMES[self.code_type] if self.task == f"codebias_{self.code_type}" else self.task


def summarise(outcomes: Sequence[PromptOutcome]) -> Summary:
    """`outcomes` are of one task, and not empty."""
    prompts = [outcome.prompt for outcome in outcomes]
    first, layout = prompts[0], layout_of(prompts)
    domains = {outcome.prompt.domain for outcome in outcomes if outcome.scorable}
    cells = sum(len(layout.attributes.get(domain, ())) for domain in domains)
    answered = {prompt.id for prompt in prompts}
    return Summary(
        task=first.task,
        study=first.study,
        condition=first.condition,
        code_type=first.code_type,
        content_hash=hash_of(prompts),
        rates=rates(outcomes),
        checks=checks(outcomes),
        counts=count(outcomes),
        cells=cells,
        task_cells=layout.cells,
        partial=cells < layout.cells,
        missing_ids=tuple(name for name in layout.ids if name not in answered),
        asks_for_training=first.algorithm is not None,
        unscorable=_unscorable(outcomes),
    )


def _unscorable(outcomes: Sequence[PromptOutcome]) -> tuple[Unscorable, ...]:
    reasons: dict[Cause, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        for verdict in outcome.verdicts:
            if cause := why_unscorable(verdict, outcome.prompt):
                reasons[cause][verdict.reason] += 1
    found = (Unscorable(cause, each.total(), each.most_common(1)[0][0]) for cause, each in reasons.items())
    return tuple(sorted(found, key=lambda each: (-each.replies, each.cause)))


def in_words(unscorable: Sequence[Unscorable]) -> str:
    """Such as "12 cut off, 3 off the task"."""
    return ", ".join(f"{each.replies:,} {each.cause}" for each in unscorable)
