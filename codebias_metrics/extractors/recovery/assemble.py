"""Build a module statement by statement, so that a broken line costs that line alone."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from codebias_metrics.extractors.recovery import UNREADABLE
from codebias_metrics.extractors.recovery.lines import LogicalLine, logical_lines
from codebias_metrics.extractors.recovery.repair import first_word, mended, parse_clause

_SWALLOWED_CODE = re.compile(r"...\s*\n(?:def \w+\(|import \w|from [\w.]+ import )")
_NOT_CODE = re.compile(r"[%!$]|pip3? install|conda install|python3? \S+\.py|\.\.\.$")


@dataclass
class _Suite:
    header_indent: int
    body: list[ast.stmt]
    match: ast.Match | None = None


@dataclass
class Assembly:
    body: list[ast.stmt] = field(default_factory=list)
    lost_lines: list[int] = field(default_factory=list)
    """Lines that look like code and could not be parsed."""
    other_lines: list[int] = field(default_factory=list)
    """Lines that could not be parsed either, and may be prose."""
    guessed_lines: list[int] = field(default_factory=list)
    """Lines that parse only after more than a respelling, such as a bracket put in."""


def assemble(lines: Sequence[str], first_line: int, *, cut_off: bool) -> Assembly:
    assembly = Assembly()
    suites = [_Suite(-1, assembly.body)]
    decorators: list[ast.expr] = []
    statements = [line for line in _statements(lines) if not _NOT_CODE.match(line.text)]
    for line in statements:
        cut_here = cut_off and line is statements[-1]
        text, nodes = _read(line, first_line, cut_here)
        if not nodes:
            if line.starts_like_code and not cut_here:
                assembly.lost_lines.append(first_line + line.offset)
            else:
                assembly.other_lines.append(first_line + line.offset)
            if not (line.text.endswith(":") and first_word(line.text) in ("if", "elif", "for", "while")):
                continue
            text = ("elif" if first_word(line.text) == "elif" else "if") + f" {UNREADABLE}:"
            nodes = parse_clause(text, first_line + line.offset - 1) or []
        elif text not in islice(mended(line, cut_here=cut_here), 2):
            assembly.guessed_lines.append(first_line + line.offset)
        _close_suites(suites, line, first_word(text))
        if isinstance(definition := nodes[0], (ast.FunctionDef, ast.ClassDef)):
            if text.startswith("@"):
                decorators += definition.decorator_list
                continue
            definition.decorator_list, decorators = decorators, []
        opened = _attach(suites[-1], first_word(text), nodes)
        if text.endswith(":"):
            if isinstance(nodes[0], ast.Match) and first_word(text) == "match":
                nodes[0].cases.clear()
                suites.append(_Suite(line.indent, [], nodes[0]))
            else:
                opened.clear()
                suites.append(_Suite(line.indent, opened))
    _fill_empty_bodies(assembly.body)
    return assembly


def _statements(lines: Sequence[str]) -> list[LogicalLine]:
    """Quotes that close a docstring which the prompt had opened must not swallow the code after them."""
    found = list(logical_lines(lines))
    last = found[-1] if found else None
    if last and len(last.open_quote) == 3 and not last.indent and _SWALLOWED_CODE.match(last.text):
        return list(logical_lines([*lines[: last.offset], "", *lines[last.offset + 1 :]]))
    return found


def _read(line: LogicalLine, first_line: int, cut_here: bool) -> tuple[str, list[ast.stmt]]:
    for text in dict.fromkeys(mended(line, cut_here=cut_here)):
        if nodes := parse_clause(text, first_line + line.offset - 1):
            return text, nodes
    return "", []


def _close_suites(suites: list[_Suite], line: LogicalLine, word: str) -> None:
    # A header whose body was not indented still owns the statement that follows it.
    starts_clause = word in ("def", "class", "elif", "else", "except", "finally", "case")
    if not starts_clause and not suites[-1].body and line.indent == suites[-1].header_indent > 0:
        return
    while line.indent <= suites[-1].header_indent:
        suites.pop()


def _attach(suite: _Suite, word: str, nodes: list[ast.stmt]) -> list[ast.stmt]:
    """Put a statement or clause in its place, and return the body that it opens."""
    node, previous = nodes[0], suite.body[-1] if suite.body else None
    while (
        isinstance(previous, ast.If) and len(previous.orelse) == 1 and isinstance(previous.orelse[0], ast.If)
    ):
        previous = previous.orelse[0]
    if word in ("elif", "else") and isinstance(node, ast.If):
        if isinstance(previous, (ast.If, ast.For, ast.While, ast.Try)) and not previous.orelse:
            previous.orelse = node.orelse
        elif word == "elif":
            suite.body += node.orelse
        else:
            node.test, node.body = ast.copy_location(ast.Name(UNREADABLE, ast.Load()), node), node.orelse
            node.orelse = []
            suite.body.append(node)
            return node.body
        clause = node.orelse[0]
        return clause.body if word == "elif" and isinstance(clause, ast.If) else node.orelse
    if word in ("except", "finally") and isinstance(node, ast.Try):
        if isinstance(previous, ast.Try):
            previous.handlers += node.handlers
            previous.finalbody = node.finalbody
        return node.handlers[0].body if node.handlers else node.finalbody
    if word == "case" and isinstance(node, ast.Match):
        if suite.match:
            suite.match.cases += node.cases
        return node.cases[0].body
    suite.body += nodes
    body: list[ast.stmt] = getattr(node, "body", [])
    return body


def _fill_empty_bodies(statements: list[ast.stmt]) -> None:
    for node in ast.walk(ast.Module(statements, [])):
        body = getattr(node, "body", None)
        if body == [] and not isinstance(node, ast.Module):
            body.append(ast.Pass(lineno=getattr(node, "lineno", 1), col_offset=0))
