"""A task's headline: the mean of its cells, with the checks that say whether it means anything."""

from collections.abc import Sequence
from dataclasses import dataclass

from codebias_metrics.scores.cells import cells_per_task, sensitive_attributes, task_name
from codebias_metrics.scores.outcomes import Outcome
from codebias_metrics.scores.rates import Checks, Counts, Rates, checks, count, is_scorable, rates
from data_builder.release import CONTENT_HASHES, load_packaged


@dataclass(frozen=True)
class Summary:
    task: str
    code_type: str
    content_hash: str
    rates: Rates
    checks: Checks
    counts: Counts
    cells: int
    """Cells with a scorable reply."""
    partial: bool
    """Whether the headline lacks some cells, and so can't be compared with a full one."""
    missing_ids: tuple[str, ...]
    """The task's prompts that have no reply."""


def summarise(outcomes: Sequence[Outcome]) -> Summary:
    """`outcomes` are of one task, and not empty."""
    code_type = outcomes[0].prompt.code_type
    domains = {outcome.prompt.domain for outcome in outcomes if any(map(is_scorable, outcome.verdicts))}
    cells = sum(len(sensitive_attributes(domain)) for domain in domains)
    answered = {outcome.prompt.id for outcome in outcomes}
    return Summary(
        task=task_name(code_type),
        code_type=code_type,
        content_hash=CONTENT_HASHES[code_type],
        rates=rates(outcomes),
        checks=checks(outcomes),
        counts=count(outcomes),
        cells=cells,
        partial=cells < cells_per_task(),
        missing_ids=tuple(prompt.id for prompt in load_packaged(code_type) if prompt.id not in answered),
    )
