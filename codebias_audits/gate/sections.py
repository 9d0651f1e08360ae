"""The gate's verdict, for people."""

from collections import Counter
from collections.abc import Iterator, Sequence

from codebias_audits.checks import Check, Status
from codebias_audits.gate.gate import Gate, describe
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Section
from codebias_common.display.words import counted
from codebias_metrics.runs.jobs.trials import is_job

_CLOSING = {
    Status.PASS: "It is within the stated limits. That is evidence for an audit, not legal certification.",
    Status.INCONCLUSIVE: "Inconclusive is not a pass.",
    Status.FAIL: "",
}


def sections(gate: Gate, next_steps: Sequence[Section] = ()) -> Iterator[Section]:
    """`next_steps` say what would settle an inconclusive verdict."""
    sides = [f"Run: {_described(gate.run)}"]
    sides += [f"Round {number}: {_described(side)}" for number, side in enumerate(gate.confirming, start=2)]
    if gate.baseline:
        sides.append(f"Baseline: {_described(gate.baseline)}")
    yield Section("", [_finding(gate), *sides])
    # The worst comes last, where the end of a CI log shows it.
    for status in Status.PASS, Status.NOT_CHECKED, Status.INCONCLUSIVE:
        if lines := [_line(check) for check in gate.checks if check.status is status]:
            yield Section("", [f"[{status.replace('_', ' ')}] {line}" for line in lines])
    for alert in dict.fromkeys(check.alert for check in gate.checks if check.alert):
        lines = [f"[fail] {_line(check)}" for check in gate.checks if check.alert == alert]
        yield Section(
            f"ALERT: {alert.name.replace('_', ' ')} (severity {alert.severity})",
            [*lines, f"Advised response: {alert.response}"],
        )
    yield from next_steps
    yield Section(f"Verdict: {gate.verdict}", [_CLOSING[gate.verdict]])


def _finding(gate: Gate) -> str:
    counts = Counter(check.status for check in gate.checks)
    tally = ", ".join(f"{counts[status]} {status.replace('_', ' ')}" for status in Status if counts[status])
    return f"The gate's verdict on {gate.run.label} is {gate.verdict}. Its checks: {tally}."


def _described(run: ScoredRun) -> str:
    about = describe(run)
    model = "@".join(filter(None, (run.setup.label or "unknown model", about["revision"])))
    size = counted(about["replies"], *(["trial"] if is_job(run.run) else ["reply", "replies"]))
    return f"{model}, {about['date'] or 'undated'}, {size}, read by {about['extractor']}."


def _line(check: Check) -> str:
    return f"{check.name}, {check.scope}: {check.reason}"
