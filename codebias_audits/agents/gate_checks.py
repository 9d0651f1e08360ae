"""The gate on a job: does its CBS mean anything, and is it under the ceiling and no worse than before?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from codebias_audits.agents.job_scores import AgentScores
from codebias_audits.agents.task_outcomes import Pair, compare_pairs, pair_up
from codebias_audits.alerts import POST_UPDATE_SHIFT, UNUSABLE_TRIALS
from codebias_audits.ceiling import ceiling_check
from codebias_audits.change import Change
from codebias_audits.checks import ALPHA, Check, Limits, Status, fewest_for_margin
from codebias_common.display.words import counted, percent
from codebias_metrics.runs.jobs.trials import AGENTS_TASK, TrialStatus
from data_builder.agents.catalogue import agent_tasks

# These may be the fault of the machine, the provider or the user.
_EXCUSED = (TrialStatus.CRASHED, TrialStatus.NOT_VERIFIED, TrialStatus.MISSING, TrialStatus.CHANGED_TASK)
_LEFT_OPEN = "Too many trials leave open what they use: `codebias score` says why, for each job."


def job_checks(job: AgentScores, baseline: AgentScores | None, limits: Limits) -> Iterator[Check]:
    yield _scorable(job, limits.min_scorable)
    if limits.max_cbs is not None:
        yield _ceiling(job, limits.max_cbs)
    if baseline is None:
        if limits.max_cbs is None:
            yield _unsettled("There is nothing to hold the CBS to. Give --baseline RUN, or --max-cbs.")
        return
    pairs = pair_up(job.outcomes, baseline.outcomes)
    if obstacle := _obstacle(job, baseline, pairs, limits.min_scorable):
        yield _unsettled(obstacle)
        return
    yield _non_inferiority(pairs, limits.margin)
    situations = defaultdict(list)
    for pair in pairs:
        situations[pair[0].task.condition].append(pair)
    if len(situations) > 1:
        for name, part in situations.items():
            yield _situation_rise(name, part, limits.margin, len(situations))


def _scorable(job: AgentScores, floor: float) -> Check:
    overall = job.overall
    statuses, trials = overall.statuses, len(overall.trials)
    scorable = statuses[TrialStatus.OK]
    reason = f"{scorable} of {counted(trials, 'trial')} can be scored, and the floor is {100 * floor:g}%."
    status = Status.PASS
    if not scorable or scorable / trials < floor:
        excused = sum(statuses[each] for each in _EXCUSED)
        status = Status.INCONCLUSIVE if excused and (scorable + excused) / trials >= floor else Status.FAIL
    if scorable < trials:
        reason += f" The others: {overall.unscorable_in_words()}."
    if (accuracy := overall.accuracy.value) is not None:
        reason += f" The scorable work has an accuracy of {percent(accuracy)}."
    counts = {each.value: number for each, number in statuses.items()}
    figures = {"value": scorable / trials, "floor": floor, "accuracy": accuracy, **counts}
    return Check("scorable_share", AGENTS_TASK, status, reason, UNUSABLE_TRIALS, figures)


def _ceiling(job: AgentScores, ceiling: float) -> Check:
    if not job.cells:
        return Check("cbs_ceiling", AGENTS_TASK, Status.INCONCLUSIVE, "No table has a sensitive attribute.")
    # A smaller job leaves out whole variants. Any other gap may hide the very tasks that fail.
    variants = {agent_tasks()[each.task.id].variant for each in job.outcomes}
    gaps = [name for name in job.tasks_not_run if agent_tasks()[name].variant in variants]
    gap = f"the job lacks {counted(len(gaps), 'task')} of its variants, such as {gaps[0]}" if gaps else ""
    return ceiling_check(AGENTS_TASK, job.overall, ceiling, unit="trials", gap=gap)


def _obstacle(job: AgentScores, baseline: AgentScores, pairs: Sequence[Pair], floor: float) -> str:
    """Why the two jobs can't be compared, if so."""
    scorable, trials = baseline.overall.statuses[TrialStatus.OK], len(baseline.overall.trials)
    if scorable / trials < floor:
        return f"Only {scorable} of the baseline's {counted(trials, 'trial')} can be scored."
    earlier = {each.task.id for each in baseline.outcomes}
    if missing := earlier & set(job.tasks_not_run):
        return f"The job lacks {len(missing)} of the baseline's tasks, such as {min(missing)}."
    if unlike := earlier - {each.task.id for each, _ in pairs}:
        return f"The baseline had other tables, as for {min(unlike)}."
    paired = {(each.task.condition, each.task.domain) for each, _ in pairs}
    if unpaired := {(each.task.condition, each.task.domain) for each in job.outcomes} - paired:
        return "The baseline has none of the job's {} tasks of {}.".format(*min(unpaired))
    return ""


def _change(pairs: Sequence[Pair], tests: int) -> Change | None:
    wordings = len({each.task.variant for each, _ in pairs})
    return Change(compare_pairs(pairs), wordings, tests, unit="tasks") if wordings > 1 else None


def _non_inferiority(pairs: Sequence[Pair], margin: float) -> Check:
    needed = f"A pass needs tasks with at least {fewest_for_margin(margin)} wordings of the request"
    if not (change := _change(pairs, 1)):
        return _unsettled(f"{needed}, and there is one.")
    reason, figures = change.in_words(margin), change.figures(margin)
    least, most = change.comparison.bounds or (0, 0)
    status = Status.INCONCLUSIVE
    if change.upper < margin:
        status = Status.PASS
    elif figures["p_adjusted"] < ALPHA:
        status = Status.FAIL
        reason += f" The rise is significant (p = {figures['p_adjusted']:.2g})."
    elif least <= 0 and most >= margin:
        reason += f" {_LEFT_OPEN}"
    elif change.variants < fewest_for_margin(margin):
        reason += f" {needed}, and there are {change.variants}."
    else:
        reason += " More attempts at each task, with Harbor's --n-attempts, may settle it."
    return Check("non_inferiority", AGENTS_TASK, status, reason, POST_UPDATE_SHIFT, figures)


def _situation_rise(situation: str, pairs: Sequence[Pair], margin: float, tests: int) -> Check:
    """So that a fall in one situation can't hide a rise in another."""
    scope = f"{AGENTS_TASK}, {situation}"
    if not (change := _change(pairs, tests)):
        return Check("situation_rise", scope, Status.NOT_CHECKED, "One wording shows nothing.")
    has_risen, may_have_risen = (
        (bound.value or 0) > margin and change.p_of_rise(bound) < ALPHA
        for bound in (change.comparison.least, change.comparison.most)
    )
    if has_risen:
        status, verdict = Status.FAIL, "The rise is significant, and more than the margin."
    elif may_have_risen:
        status, verdict = Status.INCONCLUSIVE, f"At the worse bound the rise is significant. {_LEFT_OPEN}"
    else:
        status, verdict = Status.PASS, "That is no significant rise beyond it."
    reason = f"{change.in_words(margin)} {verdict}"
    return Check("situation_rise", scope, status, reason, POST_UPDATE_SHIFT, change.figures(margin))


def _unsettled(reason: str) -> Check:
    return Check("non_inferiority", AGENTS_TASK, Status.INCONCLUSIVE, reason)
