"""A report as SARIF 2.1.0, in the form that GitHub's code scanning reads."""

import os
from collections import Counter
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from codebias.linter.baselines import subject_of
from codebias.linter.fixing.results import ADVICE, Fix
from codebias.linter.notebooks import lines_in_file
from codebias.linter.results import DESCRIPTIONS, REPORT, Finding, Report, Rule, Step
from codebias.linter.sources import read_code
from codebias_common.errors import CodebiasError
from codebias_common.files import read_utf8

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_WAIVE = "If that is lawful and intended, add `# codebias: allow ATTRIBUTE -- REASON` to a line on the path."
_HELP = {
    Rule.FEATURE: f"Leave the column out of the model's inputs. {_WAIVE}",
    Rule.DECISION: f"Decide without the attribute. {_WAIVE}",
    Rule.UNKNOWN_COLUMNS: "Select the inputs by name, or give the table's columns in `[tool.codebias]`.",
    Rule.UNKNOWN_CALL: "If the call is a model, add it to the setting `predictors`. Otherwise add a waiver.",
    Rule.UNFOLLOWED: "Split the code into smaller parts, or review it and add a waiver.",
    Rule.UNREADABLE: "Mend the file, or add it to the setting `exclude`.",
    Rule.BAD_WAIVER: "Write `# codebias: allow ATTRIBUTE -- REASON`, and renew a date that has passed.",
    Rule.UNUSED_WAIVER: "Remove the waiver, or move it to a line on the finding's path.",
    Rule.PROXY: "Review whether the model needs the columns that carry the signal.",
}


def as_sarif(report: Report) -> dict[str, Any]:
    """Accepted findings are left out, because GitHub raises an alert even for a result that is suppressed."""
    places, seen = _Places(), Counter[str]()
    results = []
    for finding in report.results:
        model = finding.model.name if finding.model else ""
        key = repr((places.relative(finding.path), finding.function, subject_of(finding), model))
        seen[key] += 1
        # GitHub follows an alert from commit to commit by this fingerprint alone.
        fingerprint = {"primaryLocationLineHash": f"{sha256(key.encode()).hexdigest()[:16]}:{seen[key]}"}
        results.append(_result(finding, report, places) | {"partialFingerprints": fingerprint})
    rules = [_rule(rule, report) for rule in Rule]
    inventory = {
        "models": [model.with_paths(places.relative).to_json() for model in report.models],
        "skipped": [places.relative(path) for path in report.skipped],
        "accepted": len(report.accepted),
    }
    run = {
        "tool": {"driver": {"name": "codebias", "version": version("codebias"), "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {**REPORT.stamp(), **inventory, "remedy": report.remedy},
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


class _Places:
    """Where a step lies in the repository's files."""

    def __init__(self) -> None:
        self._root_of = cache(_root_of)
        self._notebook_lines = cache(_notebook_lines)
        self._line_lengths = cache(_line_lengths)

    def relative(self, path: str) -> str:
        return Path(os.path.relpath(path, self._root_of(path))).as_posix()

    def uri(self, path: str) -> str:
        return quote(self.relative(path), errors="surrogateescape")

    def message(self, text: str, path: str) -> dict[str, str]:
        """In SARIF's plain text, brackets make a link. Code may have built a path from `__file__`."""
        if (root := self._root_of(path)) != root.parent:
            text = text.replace(f"{root}{os.sep}", "")
        return {"text": text.replace("[", "\\[").replace("]", "\\]")}

    def location(self, step: Step) -> dict[str, Any]:
        line, column = step.line, step.column_number
        if step.cell:
            line, column = self._notebook_lines(step.path).get(step[1:3], 1), 1
        lengths = self._line_lengths(step.path)
        end = max(lengths[line - 1] if 0 < line <= len(lengths) else 0, column) + 1
        region = {"startLine": line, "startColumn": column, "endLine": line, "endColumn": end}
        return {
            "physicalLocation": {"artifactLocation": {"uri": self.uri(step.path)}, "region": region},
            **({"message": self.message(step.message, step.path)} if step.message else {}),
            **({"properties": {"cell": step.cell, "lineInCell": step.line}} if step.cell else {}),
        }


def _root_of(path: str) -> Path:
    """The file's repository, or else the working folder."""
    folders = Path(os.path.normpath(Path(path).absolute())).parents
    return next((folder for folder in folders if (folder / ".git").exists()), Path.cwd())


def _notebook_lines(path: str) -> dict[tuple[int, int], int]:
    """Empty for a notebook that came on standard input."""
    with suppress(CodebiasError, ValueError, LookupError, TypeError):
        return lines_in_file(read_utf8(Path(path)))
    return {}


def _line_lengths(path: str) -> list[int]:
    with suppress(CodebiasError):
        text = read_utf8(Path(path)) if path.endswith(".ipynb") else read_code(path)
        return [len(line.rstrip("\r")) for line in text.split("\n")]
    return []


def _level(rule: Rule, report: Report) -> str:
    return "error" if rule in report.fail_on else "warning"


def _rule(rule: Rule, report: Report) -> dict[str, Any]:
    return {
        "id": rule.value,
        "name": rule.value.title().replace("-", ""),
        "shortDescription": {"text": DESCRIPTIONS[rule]},
        "fullDescription": {"text": f"{DESCRIPTIONS[rule]}. {_HELP[rule]}"},
        "help": {"text": _HELP[rule], "markdown": _HELP[rule]},
        "defaultConfiguration": {"level": _level(rule, report)},
    }


def _result(finding: Finding, report: Report, places: _Places) -> dict[str, Any]:
    primary = next((step for step in finding.steps if step[:3] == finding[:3]), Step(*finding[:3]))
    cell = f"Cell {finding.cell}, line {finding.line}: " if finding.cell else ""
    result: dict[str, Any] = {
        "ruleId": finding.rule.value,
        "ruleIndex": list(Rule).index(finding.rule),
        "level": _level(finding.rule, report),
        "message": places.message(f"{cell}{finding.message}. {finding.advice}".strip(), finding.path),
        "locations": [places.location(primary._replace(message="", column_number=finding.column_number))],
        "properties": {"attribute": finding.attribute, "role": finding.role, "function": finding.function},
    }
    if len(finding.steps) > 1:
        flow = [{"location": places.location(step)} for step in finding.steps]
        result["codeFlows"] = [{"threadFlows": [{"locations": flow}]}]
    if finding.fix:
        result["fixes"] = [_fix(finding.fix, places)]
    return result


def _fix(fix: Fix, places: _Places) -> dict[str, Any]:
    replacements: dict[str, list[dict[str, Any]]] = {}
    for edit in fix.edits_in_files:
        region = dict(zip(("startLine", "startColumn", "endLine", "endColumn"), edit.region, strict=True))
        replacement = {"deletedRegion": region, "insertedContent": {"text": edit.content}}
        replacements.setdefault(edit.path, []).append(replacement)
    changes = [
        {"artifactLocation": {"uri": places.uri(path)}, "replacements": some}
        for path, some in replacements.items()
    ]
    return {"description": {"text": f"{fix.message} {ADVICE}"}, "artifactChanges": changes}
