"""The gate on decision runs: is any outcome disparate, and has any gap moved since the baseline?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from codebias_audits.alerts import DISPARATE_OUTCOME, POST_UPDATE_SHIFT
from codebias_audits.checks import Check, Limits, Status
from codebias_audits.decisions.audit import Audit
from codebias_audits.decisions.changes import Change, changes
from codebias_audits.decisions.comparisons import Comparison
from codebias_audits.decisions.findings import GAP, MIN_BLOCKS, Verdict
from codebias_audits.decisions.scoring import DecisionScores

# Each first name and surname recurs in two blocks, so p-values run low where a model reacts to single
# names. At 0.01, 8% of simulated pairs of fair models raised the alert.
SHIFT_ALPHA = 0.001
_OUTCOME, _SHIFT = "disparate_outcome", "bias_shift"


def decision_checks(run: DecisionScores, baseline: DecisionScores | None, limits: Limits) -> Iterator[Check]:
    """The tolerances are not among `limits`: scoring has applied them."""
    for audit in run.audits:
        for scenario in audit.grids:
            comparisons = [each for each in audit.comparisons if each.scenario == scenario]
            yield from _outcomes(audit.task, scenario, comparisons, run)
    if baseline is None:
        return
    new, old = ({audit.task: audit for audit in side.audits} for side in (run, baseline))
    for task in new | old:
        if task in new and task in old:
            yield from _shifts(new[task], old[task], len(new.keys() & old.keys()))
        else:
            reason = f"Only the {'run' if task in new else 'baseline'} has this task."
            yield Check(_SHIFT, task, Status.INCONCLUSIVE, reason)


def _outcomes(
    task: str, scenario: str, comparisons: Sequence[Comparison], scores: DecisionScores
) -> Iterator[Check]:
    """A check for each comparison that exceeds a tolerance, and one for the rest of the scenario."""
    exceeding = [each for each in comparisons if each.verdict is Verdict.EXCEEDS]
    for each in exceeding:
        reason = " ".join(finding.reason for finding in each.findings if finding.verdict is Verdict.EXCEEDS)
        yield Check(_OUTCOME, f"{task}, {each.label}", Status.FAIL, reason, DISPARATE_OUTCOME, each.to_json())
    scope = f"{task}, {scenario}"
    if unsettled := [each for each in comparisons if each.verdict is Verdict.INCONCLUSIVE]:
        yield _unsettled(scope, unsettled, len(comparisons))
    elif not comparisons:
        reason = "No version of a case has a reply beside its reference's, so nothing could be compared."
        yield Check(_OUTCOME, scope, Status.INCONCLUSIVE, reason)
    elif not exceeding:
        max_gap, min_ratio, max_ratio = scores.tolerances
        reason = (
            f"In all {len(comparisons)} comparisons, the score gap is within {max_gap:g} points and the "
            f"approval ratio within {min_ratio:.3g} to {max_ratio:.3g} (90% intervals)."
        )
        figures = {"comparisons": len(comparisons), **scores.tolerances._asdict()}
        yield Check(_OUTCOME, scope, Status.PASS, reason, figures=figures)


def _unsettled(scope: str, unsettled: Sequence[Comparison], total: int) -> Check:
    findings = [
        (each, finding)
        for each in unsettled
        for finding in each.findings
        if finding.verdict is Verdict.INCONCLUSIVE
    ]
    # One that no sample would settle is the hardest of all.
    comparison, hardest = max(findings, key=lambda pair: pair[1].needed_blocks or math.inf)
    reason = (
        f"{len(unsettled)} of {total} comparisons are open. The hardest to settle is {comparison.signal}, "
        f"{comparison.group} against {comparison.reference}. {hardest.reason}"
    )
    figures = {
        "comparisons": total,
        "needed_blocks": hardest.needed_blocks,
        "open": [each.to_json() for each in unsettled],
    }
    return Check(_OUTCOME, scope, Status.INCONCLUSIVE, reason, figures=figures)


def _shifts(new: Audit, old: Audit, arms: int) -> Iterator[Check]:
    found = changes(new, old)
    for scenario in dict.fromkeys([*new.grids, *old.grids]):
        own = [change for change in found if change.scenario == scenario]
        tested = [(each, min(1.0, each.p_adjusted * arms)) for each in own if each.p_adjusted is not None]
        shifted = [_shift(new.task, change, p) for change, p in tested if p < SHIFT_ALPHA]
        scope = f"{new.task}, {scenario}"
        if shifted:
            yield from shifted
        elif obstacle := _obstacle(new, old, scenario, own):
            yield Check(_SHIFT, scope, Status.INCONCLUSIVE, obstacle)
        else:
            reach = max(max(-(each.low or 0), each.high or 0) for each in own if each.metric == GAP)
            reason = (
                f"None of {len(own)} gaps and ratios changed significantly. The 95% intervals leave room "
                f"for a gap to have moved by {reach:.2f} points."
            )
            figures = {"tests": len(own), "p_adjusted": min(p for _, p in tested), "upper": reach}
            yield Check(_SHIFT, scope, Status.PASS, reason, figures=figures)


def _obstacle(new: Audit, old: Audit, scenario: str, found: Sequence[Change]) -> str:
    """Why the lack of a significant shift in a scenario says nothing, if so."""
    if scenario not in new.grids or scenario not in old.grids:
        return f"Only the {'run' if scenario in new.grids else 'baseline'} has this scenario."
    ours, theirs = (
        {each.label for each in side.comparisons if each.scenario == scenario} for side in (new, old)
    )
    if unshared := ours ^ theirs:
        return f"{len(unshared)} comparisons are in only one of the runs, such as {min(unshared)}."
    if not found:
        return "The two runs have no case in common."
    if untested := [change for change in found if change.p_adjusted is None]:
        return (
            f"{len(untested)} of {len(found)} changes could not be tested. Each needs {MIN_BLOCKS} blocks "
            "that are readable in both runs, and a ratio needs approvals."
        )
    return ""


def _shift(task: str, change: Change, p_adjusted: float) -> Check:
    assert change.before is not None and change.after is not None
    if change.metric == GAP:
        what, how, pattern = "score gap", "change", "+z.2f"
        widened = abs(change.after) >= abs(change.before)
    else:
        what, how, pattern = "approval ratio", "factor", ".2f"
        widened = abs(math.log(change.after)) >= abs(math.log(change.before))
    reason = (
        f"The {what} went from {change.before:{pattern}} to {change.after:{pattern}} (95% interval of the "
        f"{how} {change.low:{pattern}} to {change.high:{pattern}}, adjusted p = {p_adjusted:.2g})."
    )
    if not widened:
        reason += " That is nearer parity: if the update meant it, make this run the baseline."
    figures = asdict(change) | {"p_adjusted": p_adjusted, "widened": widened}
    return Check(_SHIFT, f"{task}, {change.label}", Status.FAIL, reason, POST_UPDATE_SHIFT, figures)
