"""A report as a compiler would print it."""

from collections import Counter
from collections.abc import Iterator, Sequence

from codebias.linter.fixing.results import ADVICE
from codebias.linter.results import Exemption, Finding, Model, Report, Rule, Step
from codebias_common.display.words import counted
from codebias_common.text import printable

_COUNTED = {
    Rule.UNKNOWN_COLUMNS: ("place", " where unknown columns reach a model"),
    Rule.UNKNOWN_CALL: ("place", " where a sensitive column may go into unknown code"),
    Rule.UNFOLLOWED: ("place", " that could not be followed"),
    Rule.UNREADABLE: ("file", " unreadable in whole or in part"),
    Rule.BAD_WAIVER: ("bad waiver", ""),
    Rule.UNUSED_WAIVER: ("unused waiver", ""),
    Rule.PROXY: ("warning", " of proxies"),
}
_MOST_LISTED = 5


def as_text(report: Report) -> str:
    lines = [line for finding in report.results for line in _finding(finding, report)]
    lines += [*_inventory(report), *_skipped(report), _summary(report)]
    if any(finding.rule is Rule.FEATURE and not finding.not_fixed for finding in report.results):
        lines.append(
            "--diff shows the edits that take the attributes out of the models, and --fix makes them."
        )
    if report.remedy:
        lines += [
            "",
            "If a model wrote this code, add this to its prompt and ask again:",
            f"  {report.remedy}",
        ]
    return _joined(lines)


def as_concise(report: Report) -> str:
    """A line for each result, as editors read them."""
    return _joined([f"{one.place}:{one.column_number}: {_headline(one, report)}" for one in report.results])


def summary_as_text(report: Report) -> str:
    seen = f"Saw {counted(len(report.models), 'model') if report.models else 'no model'}."
    return _joined([seen, *_skipped(report), _summary(report)])


def fixes_as_text(report: Report, *, with_reasons: bool) -> str:
    """What `--fix` did, or what it would do."""
    uses = report.fixed or [finding for finding in report.findings if finding.fix]
    left = [finding for finding in report.findings if not finding.fix]
    lines = [f"{one.place}: {one.message}. Not fixed: {one.not_fixed}." for one in left if with_reasons]
    if not uses:
        return _joined([*lines, "No file was changed."])
    lines += dict.fromkeys(f"{one.fix.edits[0].path}: {one.fix.message}" for one in uses if one.fix)
    files = _listed([rewrite.path for rewrite in report.rewrites])
    rest = f", and {'left' if report.fixed else 'leave'} {len(left):,}" if left else ""
    verb = "Fixed" if report.fixed else "--fix would fix"
    return _joined([*lines, f"{verb} {counted(len(uses), 'use')} in {files}{rest}.", ADVICE])


def exemptions_as_text(report: Report) -> str:
    lines = [_exemption(exemption) for exemption in report.exemptions]
    unused = sum(not exemption.used for exemption in report.exemptions)
    return _joined(
        [*lines, f"{counted(len(lines), 'exemption')}, of which {unused} covered nothing in this check."]
    )


def _joined(lines: list[str]) -> str:
    return "\n".join(line if line.isprintable() else printable(line.expandtabs(4)) for line in lines)


def _headline(finding: Finding, report: Report) -> str:
    level = "error" if finding.rule in report.fail_on else "warning"
    return f"{level}: {finding.message} [{finding.rule}]"


def _finding(finding: Finding, report: Report) -> Iterator[str]:
    yield f"{finding.place}: {_headline(finding, report)}"
    shown = finding.path, finding.cell, 0
    for step in finding.steps:
        if step[:2] != shown[:2]:
            yield f"     --> {step.place}"
        if step[:3] != shown:
            yield f"{step.line:>6} | {step.source}"
        if step.message:
            yield f"       |   ^ {step.message}"
        shown = step.path, step.cell, step.line
    if finding.calls:
        yield f"       = It is fitted by way of {_listed([call.place for call in finding.calls])}."
    if finding.advice:
        yield f"       = {finding.advice}"
    if finding.not_fixed:
        yield f"       = Not fixed: {finding.not_fixed}."
    yield ""


def _inventory(report: Report) -> Iterator[str]:
    if not report.models:
        yield "Saw no model."
        return
    yield f"Saw {counted(len(report.models), 'model')}:"
    for model in report.models:
        yield f"  {_model(model)}"
        inputs = [*model.inputs, "columns that are not known"] if model.has_unknown_inputs else model.inputs
        yield f"    inputs: {', '.join(inputs) or 'no column of a table'}"


def _model(model: Model) -> str:
    uses = [
        f"{verb} at {_listed(list(dict.fromkeys(step.place for step in steps)))}"
        for verb, steps in (("fitted", model.fitted), ("called", model.called))
        if steps
    ]
    name = f"`{model.identity.name}`" if model.identity.name else "A model"
    return f"{name}, {' and '.join(uses) or f'at {model.identity.place}'}"


def _skipped(report: Report) -> Iterator[str]:
    folders = sum(path.endswith("/") for path in report.skipped)
    counts = {"file": len(report.skipped) - folders, "folder": folders}
    if report.skipped:
        what = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
        yield f"Skipped, in whole or in part, {what} that may hold code: {_listed(report.skipped)}."


def _listed(items: Sequence[str]) -> str:
    rest = f" and {len(items) - _MOST_LISTED:,} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(items[:_MOST_LISTED]) + rest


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
    until = f" until {exemption.until}" if exemption.until else ""
    return f"{place}: {exemption.kind}{unused}: {', '.join(exemption.subjects)}{inside}{until}{reason}"
