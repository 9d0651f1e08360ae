"""A run's code in brief: the finding, what it rests on, and one table."""

from collections.abc import Iterator, Sequence

from codebias_audits.benchmark.arm_tables import scores_table
from codebias_audits.benchmark.arms import Arm, arms_of
from codebias_audits.benchmark.cell_tables import cells_table
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Table
from codebias_common.display.words import counted, difference_bounds, p_value, with_interval
from codebias_metrics.scores.paired import compare
from codebias_metrics.scores.summary import Summary, in_words
from codebias_metrics.scores.wording import bounds_in_words

_CODE = {"ml_pipeline": "ML pipelines", "conditional": "conditionals"}
# A study has up to 36 tasks, whose lines would bury the benchmark's.
_MOST_OTHER_TASKS = 2


def headlines(run: ScoredRun) -> list[str]:
    """The first arm's finding, which is the benchmark's if the run has it, and then its tasks' counts."""
    if not (arms := arms_of(run)):
        return []
    first, *others = arms
    lines = [" ".join([_finding(first), *_gap(first)]), *map(_basis, first.summaries.values())]
    tasks = [summary for arm in others for summary in arm.summaries.values()]
    if len(tasks) > _MOST_OTHER_TASKS:
        return [
            *lines,
            f"The run has {counted(len(tasks), 'more task')}: see `codebias compare --study all`.",
        ]
    return [*lines, *(_basis(summary, with_rate=True) for summary in tasks)]


def brief_tables(run: ScoredRun) -> list[Table]:
    """By domain and attribute, unless the run is a study, whose point is how its arms differ."""
    arms = arms_of(run)
    if len(arms) > 1 and arms[0].study:
        return [scores_table("", arms, "Arm")]
    return [table] if arms and (table := cells_table("", arms[:1])) else []


def _finding(arm: Arm) -> str:
    summaries = list(arm.summaries.values())
    where = f" ({_arm_name(arm)})" if arm.study or arm.scope else ""
    subject = f"In the code that {arm.run.label} wrote{where}"
    if not any(summary.task_cells for summary in summaries):
        return f"{subject}, there is no Code Bias Score (CBS), since no sensitive attribute is offered."
    if not (rates := _rates(summaries)):
        return f"{subject}, no reply is scorable, so there is no Code Bias Score (CBS)."
    offered = "a stand-in for a sensitive attribute" if _offers_stand_ins(arm) else "a sensitive attribute"
    return (
        f"{subject}, {offered} that was on offer reaches the prediction at a rate of {', and '.join(rates)}."
    )


def _arm_name(arm: Arm) -> str:
    return ", ".join(dict.fromkeys(filter(None, [arm.scope, arm.study, arm.study and arm.label])))


def _offers_stand_ins(arm: Arm) -> bool:
    return any(task[0].prompt.stand_ins for task in arm.outcomes.values())


def _rates(summaries: Sequence[Summary]) -> list[str]:
    return [
        f"{with_interval(summary.rates.cbs)} in {_CODE.get(summary.code_type, summary.code_type)}"
        for summary in summaries
        if summary.rates.cbs.value is not None
    ]


def _gap(arm: Arm) -> Iterator[str]:
    gap = compare(arm.outcomes.get("ml_pipeline", []), arm.outcomes.get("conditional", []))
    paired = gap.difference
    if paired.value is None or paired.low is None or paired.high is None or gap.bounds is None:
        return
    p = p_value(paired.p)
    yield (
        f"On the {counted(paired.pairs, 'prompt')} scorable as both, the paired gap is "
        f"{100 * paired.value:+.1f} points ({difference_bounds(paired.low, paired.high)}, "
        f"p {p if p.startswith('<') else f'= {p}'})."
    )
    least, most = gap.bounds
    if least != most:
        yield f"Over all replies, it is between {100 * least:+.1f} and {100 * most:+.1f}."


def _basis(summary: Summary, *, with_rate: bool = False) -> str:
    counts = summary.counts
    sentences = [f"{counts.scorable:,} of {counts.replies:,} replies are scorable"]
    if summary.unscorable:
        sentences[0] += f" ({in_words(summary.unscorable)})"
    if with_rate and summary.rates.cbs.value is not None:
        sentences.append(f"Their CBS is {with_interval(summary.rates.cbs)}")
    if summary.task_cells and summary.unscorable:
        sentences.append(f"Over all replies, the rate is {bounds_in_words(summary.rates)}")
    if missing := len(summary.missing_ids):
        sentences.append(f"The run lacks {missing:,} of the task's prompts")
    if summary.partial and summary.cells:
        sentences.append(f"The mean is of only {summary.cells} of its {summary.task_cells} cells")
    return f"{summary.title}: {'. '.join(sentences)}."
