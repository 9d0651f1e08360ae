"""Inline waivers: `# codebias: allow age, sex until 2031-06-30 -- the reason`. The date is optional."""

import ast
import re
from collections.abc import Iterable, Iterator
from datetime import date
from typing import NamedTuple

from codebias.linter.results import Exemption, Finding, Rule, Step
from codebias.linter.sources import CONFIG_SUFFIXES, Source, last_line

FORM = "# codebias: allow ATTRIBUTE -- REASON"
_MARK = re.compile(r"(?:#|--)\s*codebias\s*:(.*)", re.IGNORECASE)
_WAIVER = re.compile(r"\s*allow\s+(\w[\w ,=/.()-]*?)\s*(?: --|:|\u2014| \u2013| - )\s*(\w.*)", re.IGNORECASE)
_EXPIRY = re.compile(r"[ ,(]+(?:until|expires)\b[ =]*(.*?)\)?$", re.IGNORECASE)
_EXPIRY_IN_REASON = re.compile(r"\b(?:until|expires(?: on)?)[ =:]+(\d{4}-\d\d-\d\d)", re.IGNORECASE)


class Waiver(NamedTuple):
    exemption: Exemption
    lines: range

    def covers(self, step: Step) -> bool:
        return (step.path, step.cell) == (
            self.exemption.path,
            self.exemption.cell,
        ) and step.line in self.lines


def read_waivers(source: Source) -> Iterator[Waiver | Finding]:
    """A comment that is meant as a waiver and is none, or has expired, gives a finding."""
    for cell, text in source.texts.items():
        if "codebias" not in text.lower():
            continue
        lines, statements = text.split("\n"), list(source.statements(cell))
        for number, line in enumerate(lines, start=1):
            if not (mark := _MARK.search(line)) or _is_quoted(mark[0], number, statements):
                continue
            is_config = source.file.lower().endswith(CONFIG_SUFFIXES)
            covered = _covered_setting(lines, number) if is_config else _covered(lines, number, statements)
            if covered or not source.is_markdown:
                step = Step(
                    source.file, cell, number, source=line.strip()[:200], column_number=mark.start() + 1
                )
                yield from _read(mark[1], step, source.function_at(cell, covered.start or number), covered)


def unused_waivers(exemptions: Iterable[Exemption]) -> Iterator[Finding]:
    for one in exemptions:
        if one.kind == "waiver" and not one.used and not _has_expired(one.until):
            message = f"this waiver of {', '.join(one.subjects)} covers no finding of this check"
            advice = "Remove it, or move it to a line on the finding's path."
            yield Finding(
                one.path,
                one.cell,
                one.line,
                Rule.UNUSED_WAIVER,
                message,
                function=one.function,
                advice=advice,
            )


def _read(comment: str, step: Step, function: str, covered: range) -> Iterator[Waiver | Finding]:
    def fault(why: str, advice: str) -> Finding:
        finding = Finding(*step[:3], Rule.BAD_WAIVER, f"this waiver does not count: {why}", steps=(step,))
        return finding._replace(function=function, advice=advice, column_number=step.column_number)

    if not (waiver := _WAIVER.match(comment)):
        yield fault("it must name an attribute and give a reason", f"Write `{FORM}`.")
        return
    expiry = _EXPIRY.search(waiver[1]) or _EXPIRY_IN_REASON.search(waiver[2])
    try:
        until = date.fromisoformat(expiry[1]).isoformat() if expiry else ""
    except ValueError:
        yield fault("its last day is no date", "Write the year, month and day, as in `until 2031-06-30`.")
        return
    if _has_expired(until):
        yield fault(f"it expired after {until}", "Review the use, and then remove it or set a new date.")
        covered = range(0)
    subjects = tuple(filter(None, map(str.strip, _EXPIRY.sub("", waiver[1]).split(","))))
    reason = waiver[2].strip()
    yield Waiver(
        Exemption("waiver", step.path, subjects, reason, step.cell, step.line, function, until=until), covered
    )


def _has_expired(until: str) -> bool:
    return bool(until) and until < date.today().isoformat()


def _covered_setting(lines: list[str], number: int) -> range:
    """In a config file, the line that the comment is on or above, with the items that belong to it."""
    while number < len(lines) and lines[number - 1].lstrip().startswith(("#", "--")):
        number += 1
    first, end = lines[number - 1], number
    margin = len(first) - len(first.lstrip())
    for line in lines[number:]:
        code = line.lstrip()
        # YAML lets a key's items stand at the key's own margin.
        is_item = (
            len(line) - len(code) == margin and code.startswith("- ") and not first.lstrip().startswith("-")
        )
        if code and not code.startswith("#") and len(line) - len(code) <= margin and not is_item:
            break
        end += 1
    return range(number, end + 1)


def _span(statement: ast.stmt) -> range:
    """Of a compound statement, only the header."""
    body = getattr(statement, "body", None) or [case.pattern for case in getattr(statement, "cases", ())]
    return range(
        statement.lineno, max(body[0].lineno - 1, statement.lineno) + 1 if body else last_line(statement) + 1
    )


def _is_quoted(comment: str, line: int, statements: list[ast.stmt]) -> bool:
    return any(
        isinstance(node, ast.Constant) and isinstance(node.value, str) and comment[:11] in node.value
        for statement in statements
        if line in _span(statement)
        for node in ast.walk(statement)
        if getattr(node, "lineno", line + 1) <= line <= (getattr(node, "end_lineno", 0) or 0)
    )


def _covered(lines: list[str], number: int, statements: list[ast.stmt]) -> range:
    """The statement that the comment is in, or else the one below it."""
    while number < len(lines) and lines[number - 1].lstrip().startswith(("#", "@")):
        number += 1
    return next((span for span in map(_span, statements) if number in span), range(0))
