"""The gate's verdict, for people."""

from collections.abc import Iterator

from codebias_audits.gate.checks import Check, Status
from codebias_audits.gate.gate import Gate, Side
from leaderboard.sections.parts import Section

_CLOSING = {
    Status.PASS: "It is within the stated limits. That is evidence for an audit, not legal certification.",
    Status.INCONCLUSIVE: "Inconclusive is not a pass.",
    Status.FAIL: "",
}


def sections(gate: Gate) -> Iterator[Section]:
    sides = [f"Run: {_described(gate.run)}"]
    if gate.baseline:
        sides.append(f"Baseline: {_described(gate.baseline)}")
    yield Section("", sides)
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
    yield Section(f"Verdict: {gate.verdict}", [_CLOSING[gate.verdict]])


def _described(side: Side) -> str:
    about = side.to_json()
    model = "@".join(filter(None, (about["model"] or "unknown model", about["revision"])))
    return (
        f"{model}, {about['date'] or 'undated'}, {about['replies']:,} replies, read by {about['extractor']}."
    )


def _line(check: Check) -> str:
    return f"{check.name}, {check.scope}: {check.reason}"
