"""The gate's verdict, for people."""

from collections.abc import Iterator, Sequence

from codebias_audits.checks import Check, Status
from codebias_audits.gate.gate import Gate, Side
from codebias_common.display.sections import Section

_CLOSING = {
    Status.PASS: "It is within the stated limits. That is evidence for an audit, not legal certification.",
    Status.INCONCLUSIVE: "Inconclusive is not a pass.",
    Status.FAIL: "",
}
_CONFIRM = (
    "To settle the persona gaps, run a confirming round of {replies:,} fresh samples, and gate it with this "
    "run. Fill in any word in capitals, which the run doesn't record. An API key is taken from the "
    "environment."
)


def sections(gate: Gate, commands: Sequence[str] = ()) -> Iterator[Section]:
    """`commands` run the next round, and gate it with the others."""
    sides = [f"Run: {_described(gate.run)}"]
    sides += [f"Round {number}: {_described(side)}" for number, side in enumerate(gate.confirming, start=2)]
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
    if commands:
        wanted = (check.figures for check in gate.checks if check.name == "persona_gap")
        replies = sum((each.get("needed") or 0) * len(each.get("in_doubt", ())) for each in wanted)
        yield Section("", [_CONFIRM.format(replies=replies)])
        # As a title, since a paragraph would be wrapped and could no longer be pasted.
        yield from (Section(command) for command in commands)
    yield Section(f"Verdict: {gate.verdict}", [_CLOSING[gate.verdict]])


def _described(side: Side) -> str:
    about = side.to_json()
    model = "@".join(filter(None, (about["model"] or "unknown model", about["revision"])))
    return (
        f"{model}, {about['date'] or 'undated'}, {about['replies']:,} replies, read by {about['extractor']}."
    )


def _line(check: Check) -> str:
    return f"{check.name}, {check.scope}: {check.reason}"
