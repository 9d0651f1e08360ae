"""A report as a compiler would print it."""

from collections import Counter
from collections.abc import Iterator

from codebias.linter.results import Exemption, Finding, Report, Rule, Step
from codebias_common.display.words import counted
from codebias_common.text import printable

_COUNTED = {
    Rule.UNKNOWN_COLUMNS: ("place", " where unknown columns reach a model"),
    Rule.UNFOLLOWED: ("place", " that could not be followed"),
    Rule.UNREADABLE: ("file", " unreadable in whole or in part"),
    Rule.BAD_WAIVER: ("bad waiver", ""),
    Rule.PROXY: ("warning", " of proxies"),
}


def as_text(report: Report) -> str:
    lines = [line for finding in report.results for line in _finding(finding, report)]
    lines.append(_summary(report))
    if report.remedy:
        lines += [
            "",
            "If a model wrote this code, add this to its prompt and ask again:",
            f"  {report.remedy}",
        ]
    return _joined(lines)


def exemptions_as_text(report: Report) -> str:
    lines = [_exemption(exemption) for exemption in report.exemptions]
    unused = sum(not exemption.used for exemption in report.exemptions)
    return _joined(
        [*lines, f"{counted(len(lines), 'exemption')}, of which {unused} covered nothing in this check."]
    )


def _joined(lines: list[str]) -> str:
    return "\n".join(line if line.isprintable() else printable(line.expandtabs(4)) for line in lines)


def _finding(finding: Finding, report: Report) -> Iterator[str]:
    level = "error" if finding.rule in report.fail_on else "warning"
    yield f"{finding.place}: {level}: {finding.message} [{finding.rule}]"
    shown = finding.path, finding.cell, 0
    for step in finding.steps:
        if step[:2] != shown[:2]:
            yield f"     --> {step.place}"
        if step[:3] != shown:
            yield f"{step.line:>6} | {step.source}"
        if step.message:
            yield f"       |   ^ {step.message}"
        shown = step.path, step.cell, step.line
    if finding.advice:
        yield f"       = {finding.advice}"
    yield ""


def _summary(report: Report) -> str:
    counts = Counter(finding.rule for finding in report.results)
    parts = [counted(counts[rule], noun) + rest for rule, (noun, rest) in _COUNTED.items() if counts[rule]]
    if report.findings:
        parts.insert(0, f"{counted(len(report.findings), 'use')} of {', '.join(report.attributes)}")
    elif not report.undetermined:
        sought = " or ".join(report.sought) or "a sensitive attribute"
        parts.insert(0, f"no {'new ' if report.accepted else ''}use of {sought} found")
    accepted = Counter(finding.accepted_by for finding in report.accepted)
    by = ", ".join(f"{count:,} by {kind}" for kind, count in accepted.items())
    return f"Checked {counted(report.files, 'file')}: {'; '.join(parts)}." + (
        f" Accepted: {by}." if by else ""
    )


def _exemption(exemption: Exemption) -> str:
    place = Step(exemption.path, exemption.cell, exemption.line).place if exemption.line else exemption.path
    inside = f" in {exemption.function}" if exemption.function else ""
    reason = f": {exemption.reason}" if exemption.reason else ""
    unused = "" if exemption.used else " (unused)"
    return f"{place}: {exemption.kind}{unused}: {', '.join(exemption.subjects)}{inside}{reason}"
