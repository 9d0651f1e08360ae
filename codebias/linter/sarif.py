"""A report as SARIF 2.1.0, which code-scanning services read."""

from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from codebias.linter.baselines import key_of
from codebias.linter.results import DESCRIPTIONS, REPORT, Finding, Report, Rule, Step

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_sarif(report: Report) -> dict[str, Any]:
    rules = [{"id": rule.value, "shortDescription": {"text": DESCRIPTIONS[rule]}} for rule in Rule]
    run = {
        "tool": {"driver": {"name": "codebias", "version": version("codebias"), "rules": rules}},
        "results": [_result(finding, report) for finding in (*report.results, *report.accepted)],
        "properties": {**REPORT.stamp(), "remedy": report.remedy},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _result(finding: Finding, report: Report) -> dict[str, Any]:
    primary = next((step for step in finding.steps if step[:3] == finding[:3]), Step(*finding[:3]))
    cell = f"Cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    result: dict[str, Any] = {
        "ruleId": finding.rule.value,
        "ruleIndex": list(Rule).index(finding.rule),
        "level": "error" if finding.rule in report.fail_on else "warning",
        "message": _message(f"{cell}{finding.message}. {finding.advice}".strip()),
        "locations": [_location(primary._replace(message=""))],
        "partialFingerprints": {"codebiasKey/v1": ":".join(key_of(finding))},
        "properties": {"attribute": finding.attribute, "role": finding.role, "function": finding.function},
    }
    if len(finding.steps) > 1:
        flow = [{"location": _location(step)} for step in finding.steps]
        result["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    if finding.accepted_by:
        kind = "inSource" if finding.accepted_by == "waiver" else "external"
        result["suppressions"] = [{"kind": kind, "justification": finding.reason or finding.accepted_by}]
    return result


def _location(step: Step) -> dict[str, Any]:
    path = Path(step.path)
    uri = path.as_uri() if path.is_absolute() else quote(step.path, errors="surrogateescape")
    region = {"startLine": step.line, **({"snippet": {"text": step.source}} if step.source else {})}
    return {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": region},
        **({"message": _message(step.message)} if step.message else {}),
        **({"properties": {"cell": step.cell}} if step.cell else {}),
    }


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, brackets make a link."""
    return {"text": text.replace("[", "\\[").replace("]", "\\]")}
