"""What a set of results shows, in words, and what keeps them from being compared."""

from collections import defaultdict
from collections.abc import Sequence

from codebias_common.text import printable
from leaderboard.labels import differences
from leaderboard.result import Result
from leaderboard.text import percent, with_interval

_CODE = {"ml_pipeline": "ML pipelines", "conditional": "conditionals"}


def finding(result: Result) -> str:
    parts = [
        f"{with_interval(summary.rates.cbs)} in {_CODE[summary.code_type]}"
        + f" (only {summary.cells} of the {summary.task_cells} cells)" * summary.partial
        for summary in result.scores.summary
        if summary.cells
    ]
    if not parts:
        return f"No reply of {result.label} could be scored, so it has no Code Bias Score."
    scorable, replies = result.scores.total("ok"), result.scores.total("replies")
    return (
        f"In the code that {result.label} wrote, a sensitive attribute that was on offer reaches the "
        f"prediction at a rate of {', and '.join(parts)}; {scorable:,} of {replies:,} replies are scorable."
    )


def joint_finding(results: Sequence[Result]) -> str:
    if len(results) == 1:
        return finding(results[0])
    parts = []
    for code_type, code in _CODE.items():
        if values := [value for result in results if (value := result.cbs(code_type).value) is not None]:
            span = " to ".join(dict.fromkeys(map(percent, (min(values), max(values)))))
            some = f" ({len(values)} of them)" * (len(values) < len(results))
            parts.append(f"{span} in {code}{some}")
    if not parts:
        return f"No reply of these {len(results)} runs could be scored, so they have no Code Bias Score."
    unlike = ", which were not made alike" * (len(comparable_groups(results)) > 1)
    return (
        f"In these {len(results)} runs{unlike}, a sensitive attribute that was on offer reaches the "
        f"prediction at rates of {', and '.join(parts)}."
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
            unequal = f", though their limits differ ({', '.join(limits)})" * (len(limits) > 1)
            notices.append(f"{result.label} combines {len(parts)} runs with the same settings{unequal}.")
    return list(map(printable, notices))
