"""A scored run in a few lines: each task's finding, its bounds and its counts."""

from codebias_common.display.words import counted, with_interval
from codebias_common.text import printable
from codebias_metrics.scores.scoring import Scores
from codebias_metrics.scores.summary import Summary, in_words
from codebias_metrics.scores.wording import bounds_in_words

# A study has up to 36 tasks, whose lines would bury the benchmark's.
_MOST_TASKS = 4


def headlines(scores: Scores) -> list[str]:
    """A paragraph for each of the first tasks that ask for code."""
    paragraphs = [_headline(summary) for summary in scores.summary[:_MOST_TASKS]]
    if more := scores.summary[_MOST_TASKS:]:
        paragraphs.append(f"The full scores have {counted(len(more), 'more task')}.")
    return paragraphs


def _headline(summary: Summary) -> str:
    counts, rates = summary.counts, summary.rates
    scorable = f"{counts.scorable:,} of {counts.replies:,} replies are scorable"
    if summary.unscorable:
        scorable += f" ({in_words(summary.unscorable)})"
    task = printable(summary.task)
    if not summary.task_cells:
        return f"{task}: no CBS, as no sensitive attribute is offered.\n  {scorable}."
    if rates.cbs.value is None:
        finding = "no CBS, as no reply is scorable"
    else:
        finding = f"CBS {with_interval(rates.cbs)}"
        if summary.partial:
            finding += f", in only {summary.cells} of the {summary.task_cells} cells"
    bounds = f"Over all replies, the rate is {bounds_in_words(rates)}."
    return f"{task}: {finding}.\n  {bounds}\n  {scorable}."
