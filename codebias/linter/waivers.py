"""Inline waivers: `# codebias: allow age, sex -- the reason`."""

import ast
import re
from collections.abc import Iterator
from typing import NamedTuple

from codebias.linter.results import Exemption, Finding, Rule, Step
from codebias.linter.sources import Source, last_line

FORM = "# codebias: allow ATTRIBUTE -- REASON"
_MARK = re.compile(r"#\s*codebias\s*:(.*)", re.IGNORECASE)
_WAIVER = re.compile(r"\s*allow\s+(\w[\w ,-]*?)\s*(?: --|:|\u2014| \u2013| - )\s*(\w.*)", re.IGNORECASE)


class Waiver(NamedTuple):
    exemption: Exemption
    lines: range

    def covers(self, step: Step) -> bool:
        return (step.path, step.cell) == (
            self.exemption.path,
            self.exemption.cell,
        ) and step.line in self.lines


def read_waivers(source: Source) -> Iterator[Waiver | Finding]:
    """A comment that is meant as a waiver and is none gives a finding."""
    for cell, text in source.texts.items():
        if not _MARK.search(text):
            continue
        lines, statements = text.split("\n"), list(source.statements(cell))
        for number, line in enumerate(lines, start=1):
            if not (mark := _MARK.search(line)) or _is_quoted(mark[0], number, statements):
                continue
            covered = _covered(lines, number, statements)
            if source.is_markdown and not covered:
                continue
            function = source.function_at(cell, covered.start or number)
            if waiver := _WAIVER.match(mark[1]):
                subjects = tuple(filter(None, map(str.strip, waiver[1].split(","))))
                reason = waiver[2].strip()
                yield Waiver(
                    Exemption("waiver", source.file, subjects, reason, cell, number, function), covered
                )
            else:
                message = "this waiver does not count: it must name an attribute and give a reason"
                step = Step(source.file, cell, number, source=line.strip()[:200])
                finding = Finding(*step[:3], Rule.BAD_WAIVER, message, function=function, steps=(step,))
                yield finding._replace(advice=f"Write `{FORM}`.")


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
