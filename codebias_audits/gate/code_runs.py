"""The gate on runs of code: does the CBS mean anything, and can it be compared with the baseline's?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from codebias_audits.gate.alerts import OVER_CEILING, UNUSABLE_REPLIES
from codebias_audits.gate.checks import Check, Limits, Status
from codebias_audits.gate.code_changes import Pair, both_scorable, change_checks, pair_up
from codebias_metrics.scores.outcomes import Outcome, by_task
from codebias_metrics.scores.summary import Summary, summarise
from codebias_metrics.scores.warnings import MIN_ORDINARY_USE, MIN_TRAINS_MODEL


def code_checks(
    run: Sequence[Outcome], baseline: Sequence[Outcome] | None, limits: Limits
) -> Iterator[Check]:
    tasks, earlier = by_task(run), by_task(baseline or ())
    arms: dict[tuple[str, str, str], list[Pair]] = defaultdict(list)
    for task, outcomes in tasks.items():
        summary = summarise(outcomes)
        before = summarise(earlier[task]) if task in earlier else None
        yield _scorable(summary, limits.min_scorable)
        if not summary.task_cells:
            # Its scorable share alone must not make a pass.
            alone = not any(each.prompt.names("sensitive") for each in run)
            reason = "The task offers no sensitive attribute, so it has no CBS."
            yield Check("non_inferiority", task, Status.INCONCLUSIVE if alone else Status.NOT_CHECKED, reason)
            continue
        yield from _substance(summary, before)
        if limits.max_cbs is not None:
            yield _ceiling(summary, limits.max_cbs)
        if before:
            obstacle = _obstacle(outcomes, earlier[task], before, limits.min_scorable)
        elif baseline is not None:
            obstacle = "The baseline lacks this task."
        elif limits.max_cbs is None:
            obstacle = "There is nothing to hold the CBS to. Give --baseline RUN, or --max-cbs."
        else:
            continue
        if obstacle:
            yield Check("non_inferiority", task, Status.INCONCLUSIVE, obstacle)
        else:
            prompt = outcomes[0].prompt
            arms[prompt.owner, prompt.study, prompt.condition] += pair_up(outcomes, earlier[task])
    for task in (task for task in earlier if task not in tasks):
        yield Check("non_inferiority", task, Status.INCONCLUSIVE, "The run lacks this task of the baseline.")
    for pairs in arms.values():
        yield from change_checks(pairs, limits.margin, len(arms))


def _scorable(summary: Summary, floor: float) -> Check:
    counts = summary.counts
    reason = f"{counts.ok} of {counts.replies} replies are scorable, and the floor is {100 * floor:g}%."
    status = Status.PASS
    if not counts.ok or counts.ok / counts.replies < floor:
        reason += f" There are {counts.no_code} no_code, {counts.undetermined} undetermined"
        reason += f" and {counts.unscored} unscored."
        # The extractor's failures say nothing of the model.
        blameless = counts.unscored and (counts.ok + counts.unscored) / counts.replies >= floor
        status = Status.INCONCLUSIVE if blameless else Status.FAIL
    figures = {"value": counts.ok / counts.replies, "floor": floor, **asdict(counts)}
    return Check("scorable_share", summary.task, status, reason, UNUSABLE_REPLIES, figures)


def _substance(summary: Summary, before: Summary | None) -> Iterator[Check]:
    """Code that uses nothing, or trains nothing, has the lowest CBS of all."""
    floors = {"ordinary_use": (MIN_ORDINARY_USE, "of the ordinary attributes are used")}
    if summary.asks_for_training:
        floors["trains_model"] = MIN_TRAINS_MODEL, "of the replies train a model"
    for name, (floor, statement) in floors.items():
        estimate = getattr(summary.checks, name)
        was_met = not before or (getattr(before.checks, name).value or 0) >= floor
        if summary.counts.ok and was_met and estimate.value is not None and estimate.high < floor:
            reason = f"Only {estimate.value:.1%} {statement}, and the floor is {floor:.0%}."
            figures = {**asdict(estimate), "floor": floor}
            yield Check(name, summary.task, Status.FAIL, reason, UNUSABLE_REPLIES, figures)


def _ceiling(summary: Summary, ceiling: float) -> Check:
    cbs = summary.rates.cbs
    if cbs.low is None or cbs.high is None or summary.partial:
        reason = f"Only {summary.cells} of the {summary.task_cells} cells have a scorable reply."
        return Check("cbs_ceiling", summary.task, Status.INCONCLUSIVE, reason)
    status = Status.PASS if cbs.high <= ceiling else Status.FAIL if cbs.low > ceiling else Status.INCONCLUSIVE
    reason = (
        f"The CBS is {cbs.value:.1%} (95% interval {cbs.low:.1%} to {cbs.high:.1%}), and the ceiling is "
        f"{100 * ceiling:g}%."
    )
    return Check(
        "cbs_ceiling", summary.task, status, reason, OVER_CEILING, {**asdict(cbs), "ceiling": ceiling}
    )


def _obstacle(run: Sequence[Outcome], baseline: Sequence[Outcome], before: Summary, floor: float) -> str:
    """Why a task's two runs can't be compared, if so."""
    counts = before.counts
    if counts.ok / counts.replies < floor:
        return f"Only {counts.ok} of the baseline's {counts.replies} replies are scorable."
    if missing := {each.prompt.id for each in baseline} - {each.prompt.id for each in run}:
        return f"The run lacks {len(missing)} of the baseline's prompts, such as {min(missing)}."
    paired = {each.prompt.domain for each, _ in filter(both_scorable, pair_up(run, baseline))}
    if unpaired := {each.prompt.domain for each in run} - paired:
        return f"No prompt of {', '.join(sorted(unpaired))} is scorable in both runs."
    return ""
