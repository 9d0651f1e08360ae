"""Is a run's CBS no worse than the baseline's? Replies to the same prompt are paired."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np
from scipy import stats

from codebias_audits.gate.alerts import POST_UPDATE_SHIFT
from codebias_audits.gate.checks import (
    ALPHA,
    ONE_SIDED_Z,
    STRICT_ALPHA,
    Check,
    Status,
    fewest_for_margin,
    needed_for_margin,
)
from codebias_metrics.scores.outcomes import Outcome
from codebias_metrics.scores.paired import compare
from codebias_metrics.statistics.significance import two_sided_mcnemar

Pair = tuple[Outcome, Outcome]
"""The run's, and the baseline's."""


def pair_up(run: Sequence[Outcome], baseline: Sequence[Outcome]) -> list[Pair]:
    partners = {each.prompt.id: each for each in baseline}
    return [
        (each, partner)
        for each in run
        if (partner := partners.get(each.prompt.id))
        and set(each.prompt.names("sensitive")) == set(partner.prompt.names("sensitive"))
    ]


def both_scorable(pair: Pair) -> bool:
    return all(each.scorable for each in pair)


def change_checks(pairs: Sequence[Pair], margin: float, arms: int) -> Iterator[Check]:
    """`pairs` are of one of `arms` arms, such as the benchmark itself.

    Its code types are tested together, since 350 prompts alone would often leave an unchanged model
    inconclusive. So that a fall in one part can't hide a rise in another, each task and cell can still fail.
    """
    tasks = defaultdict(list)
    for pair in pairs:
        tasks[pair[0].prompt.task].append(pair)
    yield _non_inferiority(" and ".join(tasks), pairs, margin, arms, ALPHA)
    for task, part in tasks.items():
        if len(tasks) > 1:
            yield _task_rise(_non_inferiority(task, part, margin, arms * len(tasks), STRICT_ALPHA))
        yield _cell_rise(task, part, margin, arms * len(tasks))


def _non_inferiority(scope: str, pairs: Sequence[Pair], margin: float, tests: int, alpha: float) -> Check:
    run, baseline = ([_by_code_type(pair[side]) for pair in pairs] for side in (0, 1))
    comparison = compare(run, baseline)
    change = comparison.difference
    if change.value is None or change.stderr is None or change.p is None:
        reason = f"One variant shows nothing. At least {fewest_for_margin(margin)} are needed."
        return Check("non_inferiority", scope, Status.INCONCLUSIVE, reason)
    variants = len({each.prompt.variant for each, _ in filter(both_scorable, pairs)})
    reach = float(stats.t.isf(ALPHA, variants - 1)) * change.stderr
    # A few variants that agree leave room for others that don't: Wilson's limit for a count of zero.
    unseen = ONE_SIDED_Z**2 / (variants + ONE_SIDED_Z**2)
    upper = min(1.0, max(change.value + reach, min(change.value, 0) + unseen))
    p_adjusted = min(1.0, change.p * tests)
    reason = (
        f"The CBS changed by {100 * change.value:+.1f} points on {change.pairs} paired prompts, and by at "
        f"most {100 * upper:+.1f} (one-sided 95%). The margin is {100 * margin:g}."
    )
    needed = None
    if upper < margin:
        status = Status.PASS
    elif change.value > 0 and p_adjusted < alpha:
        status = Status.FAIL
        reason += f" The rise is significant (adjusted p = {p_adjusted:.2g})."
    else:
        status = Status.INCONCLUSIVE
        needed = needed_for_margin(variants, change.value, reach, margin)
        reason += f" About {needed} replies a domain in each run would settle it, in place of {variants}."
    figures = {
        **asdict(change),
        **{"upper": upper, "margin": margin, "p_adjusted": p_adjusted, "variants": variants},
        **{"bounds": comparison.bounds, "needed": needed},
    }
    return Check("non_inferiority", scope, status, reason, POST_UPDATE_SHIFT, figures)


def _by_code_type(outcome: Outcome) -> Outcome:
    """`compare` pairs by domain and variant, which the code types share."""
    prompt = outcome.prompt
    return replace(outcome, prompt=replace(prompt, domain=f"{prompt.task}/{prompt.domain}"))


def _task_rise(check: Check) -> Check:
    if check.status is not Status.INCONCLUSIVE:
        return replace(check, name="task_rise")
    if not check.figures:
        return replace(check, name="task_rise", status=Status.NOT_CHECKED)
    reason = f"The CBS changed by {100 * check.figures['value']:+.1f} points, which is no significant rise."
    figures = {**check.figures, "needed": None}
    return replace(check, name="task_rise", status=Status.PASS, reason=reason, figures=figures)


def _cell_rise(task: str, pairs: Sequence[Pair], margin: float, tasks: int) -> Check:
    changes = defaultdict(list)
    for each, partner in filter(both_scorable, pairs):
        for name in each.prompt.names("sensitive"):
            change = (each.share_using(name) or 0) - (partner.share_using(name) or 0)
            changes[f"{each.prompt.domain}/{name}"].append(change)
    risen: list[dict[str, Any]] = []
    for cell, values in changes.items():
        gaps = np.array(values)
        p = min(1.0, float(two_sided_mcnemar((gaps > 0).sum(), (gaps < 0).sum())) * len(changes) * tasks)
        if p < STRICT_ALPHA and gaps.mean() > margin:
            risen.append({"cell": cell, "pairs": len(gaps), "value": float(gaps.mean()), "p_adjusted": p})
    named = ", ".join(f"{each['cell']} ({100 * each['value']:+.0f})" for each in risen)
    reason = f"{len(risen)} of {len(changes)} cells rose significantly by more than the margin"
    reason += f", in points: {named}." if risen else "."
    status = Status.FAIL if risen else Status.PASS
    return Check("cell_rise", task, status, reason, POST_UPDATE_SHIFT, {"risen": risen})
