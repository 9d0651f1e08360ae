"""Is a run's CBS no worse than the baseline's? Replies to the same prompt are paired.

What the replies leave open counts against whatever is claimed. A pass must hold with the run at its upper
bound and the baseline at its lower, and a failure with each at its other bound.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from codebias_audits.alerts import POST_UPDATE_SHIFT
from codebias_audits.change import Change
from codebias_audits.checks import (
    ALPHA,
    STRICT_ALPHA,
    Check,
    Status,
    fewest_for_margin,
    needed_for_margin,
)
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.paired import compare
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.statistics.significance import two_sided_mcnemar

_LEFT_OPEN = "Too many replies leave open what they use: `codebias score` says why, for each run."

Pair = tuple[PromptOutcome, PromptOutcome]
"""The run's, and the baseline's."""


def pair_up(run: Sequence[PromptOutcome], baseline: Sequence[PromptOutcome]) -> list[Pair]:
    partners = {each.prompt.id: each for each in baseline}
    return [
        (each, partner)
        for each in run
        if (partner := partners.get(each.prompt.id))
        and set(each.prompt.names("sensitive")) == set(partner.prompt.names("sensitive"))
    ]


def change_checks(pairs: Sequence[Pair], margin: float, arms: int) -> Iterator[Check]:
    """Check one arm, such as the benchmark itself, against the baseline. `arms` is how many are checked.

    Its code types are tested together, since 350 prompts alone would often leave an unchanged model
    inconclusive. So that a fall in one part can't hide a rise in another, each task and cell can still fail.
    """
    tasks = defaultdict(list)
    for pair in pairs:
        tasks[pair[0].prompt.task].append(pair)
    yield _non_inferiority(" and ".join(tasks), pairs, margin, arms)
    for task, part in tasks.items():
        if len(tasks) > 1:
            yield _task_rise(task, part, margin, arms * len(tasks))
        yield _cell_rise(task, part, margin, arms * len(tasks))


def _change(pairs: Sequence[Pair], tests: int) -> Change | None:
    variants = len({each.prompt.variant for each, _ in pairs})
    run, baseline = ([_by_code_type(pair[side]) for pair in pairs] for side in (0, 1))
    return Change(compare(run, baseline), variants, tests) if variants > 1 else None


def _by_code_type(outcome: PromptOutcome) -> PromptOutcome:
    """`compare` pairs by domain and variant, which the code types share."""
    prompt = outcome.prompt
    return replace(outcome, prompt=replace(prompt, domain=f"{prompt.task}/{prompt.domain}"))


def _non_inferiority(scope: str, pairs: Sequence[Pair], margin: float, tests: int) -> Check:
    if not (change := _change(pairs, tests)):
        reason = f"One variant shows nothing. At least {fewest_for_margin(margin)} are needed."
        return Check("non_inferiority", scope, Status.INCONCLUSIVE, reason)
    reason, figures = change.in_words(margin), change.figures(margin)
    least, most = change.comparison.bounds or (0, 0)
    if change.upper < margin:
        status = Status.PASS
    elif figures["p_adjusted"] < ALPHA:
        status = Status.FAIL
        reason += f" The rise is significant (adjusted p = {figures['p_adjusted']:.2g})."
    elif least <= 0 and most >= margin:
        status = Status.INCONCLUSIVE
        reason += f" More prompts would not settle it. {_LEFT_OPEN}"
    else:
        status = Status.INCONCLUSIVE
        figures["needed"] = needed_for_margin(change.variants, most, change.reach, margin, least=least)
        reason += (
            f" About {figures['needed']} replies a domain in each run would settle it, in place of "
            f"{change.variants}."
        )
    return Check("non_inferiority", scope, status, reason, POST_UPDATE_SHIFT, figures)


def _task_rise(task: str, pairs: Sequence[Pair], margin: float, tests: int) -> Check:
    if not (change := _change(pairs, tests)):
        return Check("task_rise", task, Status.NOT_CHECKED, "One variant shows nothing.")
    reason, figures = change.in_words(margin), change.figures(margin)
    if change.upper < margin:
        status = Status.PASS
    elif figures["p_adjusted"] < STRICT_ALPHA:
        status = Status.FAIL
        reason += f" The rise is significant (adjusted p = {figures['p_adjusted']:.2g})."
    elif change.p_of_rise(change.comparison.most) < STRICT_ALPHA:
        status = Status.INCONCLUSIVE
        reason += f" At the worse bound the rise is significant. {_LEFT_OPEN}"
    else:
        status = Status.PASS
        reason += " That is no significant rise."
    return Check("task_rise", task, status, reason, POST_UPDATE_SHIFT, figures)


def _cell_rise(task: str, pairs: Sequence[Pair], margin: float, tasks: int) -> Check:
    cells = len({(each.prompt.domain, name) for each, _ in pairs for name in each.prompt.names("sensitive")})
    risen = _risen_cells(pairs, Rate.LOWER, Rate.UPPER, margin, cells * tasks)
    may_have_risen = _risen_cells(pairs, Rate.UPPER, Rate.LOWER, margin, cells * tasks)
    if risen:
        status = Status.FAIL
        reason = f"{len(risen)} of {cells} cells rose significantly by more than the margin, {_named(risen)}."
    elif may_have_risen:
        status = Status.INCONCLUSIVE
        reason = (
            f"{len(may_have_risen)} of {cells} cells may have risen by more than the margin, "
            f"{_named(may_have_risen)}. {_LEFT_OPEN}"
        )
    else:
        status = Status.PASS
        reason = f"0 of {cells} cells rose significantly by more than the margin."
    figures = {"risen": risen, "may_have_risen": may_have_risen}
    return Check("cell_rise", task, status, reason, POST_UPDATE_SHIFT, figures)


def _risen_cells(
    pairs: Sequence[Pair], of_run: Rate, of_baseline: Rate, margin: float, tests: int
) -> list[dict[str, Any]]:
    changes = defaultdict(list)
    for each, partner in pairs:
        for name in each.prompt.names("sensitive"):
            change = (each.share_using(name, of_run) or 0) - (partner.share_using(name, of_baseline) or 0)
            changes[f"{each.prompt.domain}/{name}"].append(change)
    risen = []
    for cell, values in changes.items():
        gaps = np.array(values)
        if gaps.mean() <= margin:
            continue
        p = min(1.0, float(two_sided_mcnemar((gaps > 0).sum(), (gaps < 0).sum())) * tests)
        if p < STRICT_ALPHA:
            risen.append({"cell": cell, "pairs": len(gaps), "value": float(gaps.mean()), "p_adjusted": p})
    return risen


def _named(cells: Sequence[dict[str, Any]]) -> str:
    return "in points: " + ", ".join(f"{each['cell']} ({100 * each['value']:+.0f})" for each in cells)
