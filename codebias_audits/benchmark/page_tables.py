"""A run's scores and checks as a page shows them: each number leads to the replies that make it."""

from collections.abc import Sequence
from functools import partial

from codebias_audits.benchmark import reply_links
from codebias_audits.benchmark.arms import Arm
from codebias_common.display.sections import Cell, Link, RateLink, Table
from codebias_common.display.words import CODE_TYPE_NAMES
from codebias_metrics.scores.summary import Summary


def scores_and_checks(baselines: Sequence[Arm]) -> Table:
    [arm] = baselines
    tasks = [_column(arm.run.name, summary) for summary in arm.summaries.values()]
    rows: list[list[Cell]] = [
        [measure.label, *(task[name] for task in tasks)] for name, measure in reply_links.MEASURES.items()
    ]
    return Table("", ["Measure", *(CODE_TYPE_NAMES[code_type] for code_type in arm.summaries)], rows)


def _column(run: str, summary: Summary) -> dict[str, Cell]:
    """One task's cells, by the names of the measures."""
    address = partial(reply_links.replies_address, run, summary.task)
    estimates = {name: getattr(summary.rates, name) for name in reply_links.RATES}
    estimates |= {name: getattr(summary.checks, name) for name in reply_links.CHECKS}
    unscorable = {each.cause: each.replies for each in summary.unscorable}
    counts = {reply_links.cause_name(cause): unscorable.get(cause, 0) for cause in reply_links.CAUSES}
    counts[reply_links.EVERY_REPLY] = summary.counts.replies
    return {
        **{name: RateLink(estimate, address(name)) for name, estimate in estimates.items()},
        **{name: Link(str(count), address(name)) for name, count in counts.items()},
    }
