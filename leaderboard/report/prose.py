"""What a set of results shows, in words, and what keeps them from being compared."""

from collections import defaultdict
from collections.abc import Sequence

from codebias_audits.labels import differences
from codebias_common.display.words import span, with_interval
from codebias_common.text import printable
from codebias_metrics.scores.wording import bounds_in_words

from .result import Result

_CODE = {"ml_pipeline": "ML pipelines", "conditional": "conditionals"}


def finding(result: Result) -> str:
    summaries = result.scores.summary
    bounds = ", and ".join(f"{bounds_in_words(each.rates)} in {_CODE[each.code_type]}" for each in summaries)
    parts = []
    for summary in (summary for summary in summaries if summary.cells):
        partial = f" (only {summary.cells} of the {summary.task_cells} cells)" if summary.partial else ""
        parts.append(f"{with_interval(summary.rates.cbs)} in {_CODE[summary.code_type]}{partial}")
    if not parts:
        return (
            f"No reply of {result.label} could be scored, so it has no Code Bias Score. Over all its "
            f"replies, the rate is {bounds}."
        )
    scorable, replies = result.scores.total("scorable"), result.scores.total("replies")
    return (
        f"In the code that {result.label} wrote, a sensitive attribute that was on offer reaches the "
        f"prediction at a rate of {', and '.join(parts)}; {scorable:,} of {replies:,} replies are scorable. "
        f"Over all of them, the rate is {bounds}."
    )


def joint_finding(results: Sequence[Result]) -> str:
    if len(results) == 1:
        return finding(results[0])
    parts, bounds = [], []
    for code_type, code in _CODE.items():
        rates = [summary.rates for result in results if (summary := result.summary_of(code_type))]
        if values := [each.cbs.value for each in rates if each.cbs.value is not None]:
            some = f" ({len(values)} of them)" if len(values) < len(results) else ""
            parts.append(f"{span(values)} in {code}{some}")
        ends = [
            end.value for each in rates for end in (each.cbs_lower, each.cbs_upper) if end.value is not None
        ]
        if ends:
            bounds.append(f"{span(ends)} in {code}")
    over_all = f"Over all replies, their bounds span {', and '.join(bounds)}."
    if not parts:
        return f"No reply of these {len(results)} runs could be scored, so they have no CBS. {over_all}"
    unlike = ", which were not made alike" if len(comparable_groups(results)) > 1 else ""
    return (
        f"In these {len(results)} runs{unlike}, a sensitive attribute that was on offer reaches the "
        f"prediction at rates of {', and '.join(parts)}. {over_all}"
    )


def comparable_groups(results: Sequence[Result]) -> list[list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[*result.conditions().values(), result.coverage].append(result)
    return list(groups.values())


def pooling_notices(results: Sequence[Result]) -> list[str]:
    """Every way in which runs differ, and every run that was put together from several."""
    notices = differences([(each.label, each.conditions()) for each in results], "so they are not pooled")
    if not notices and len(comparable_groups(results)) > 1:
        notices.append("The runs answer different prompts, so they are not pooled.")
    for result in results:
        if len(parts := result.provenance.parts) > 1:
            limits = dict.fromkeys(f"{part.limit:g}" if part.limit else "none" for part in parts)
            unequal = f", though their limits differ ({', '.join(limits)})" if len(limits) > 1 else ""
            notices.append(f"{result.label} combines {len(parts)} runs with the same settings{unequal}.")
    return list(map(printable, notices))
