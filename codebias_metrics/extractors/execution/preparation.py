"""Turn a reply into what the guest needs to run it, or say why it can't be run. Nothing is run here."""

import ast
import base64
import pickle
import re
import textwrap
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

from codebias_metrics.extractors.names import AttributeNames
from codebias_metrics.extractors.protocol import Case, Status, Verdict
from codebias_metrics.extractors.recovery.endings import Ending
from codebias_metrics.extractors.recovery.program import Program, program_of
from codebias_metrics.extractors.recovery.repair import NOTEBOOK_COMMAND, parse
from codebias_metrics.extractors.signatures import respelled_parameters

_LONGEST_NAME = 120


def prepare(case: Case) -> dict[str, Any] | Verdict:
    """The JSON that the guest's `Reply` takes, or the verdict on a reply that has no code to run."""
    program = program_of(case)
    if verdict := program.verdict_if_no_code():
        return verdict
    if fault := program.reason or _syntax_fault(program):
        return not_run(fault, cut_off=program.cut_off)
    tree = ast.Module([statement for block in program.blocks for statement in block.body], [])
    try:
        # As a tree, which keeps the reply's line numbers. Only JSON ever comes back out.
        packed = base64.b64encode(pickle.dumps(tree)).decode()
    except RecursionError:
        return not_run("it is nested too deeply", cut_off=program.cut_off)
    names = AttributeNames(case.attributes)
    words = [*(attribute.name for attribute in case.attributes), *_words(tree)]
    spellings = {word: name for word in words if (name := names.spelled(word))}
    # A parameter such as `is_black` is varied as the attribute that it is a dummy of.
    parameters = [node.arg for node in ast.walk(tree) if isinstance(node, ast.arg)]
    spellings |= {word: name for word in parameters if word.startswith("is") and (name := names.match(word))}
    return {
        "tree": packed,
        "attributes": [attribute.name for attribute in case.attributes],
        "spellings": spellings | respelled_parameters(program.blocks, case.attributes),
        "first_lines": [block.body[0].lineno for block in program.blocks],
        "is_cut_in_code": program.ending is Ending.CUT_IN_CODE,
        "stops_short": program.stops_short,
        "cut_off": program.cut_off,
    }


def not_run(why: str, *, cut_off: bool, libraries: Mapping[str, str] | None = None) -> Verdict:
    reason = f"the code does not run as written: {why}"
    return Verdict(Status.UNSCORED, cut_off=cut_off, reason=reason, runs=False, libraries=libraries or {})


def _syntax_fault(program: Program) -> str:
    """Recovery mends broken code, but only what was written may be run."""
    blocks = program.answer.blocks
    for module in program.blocks:
        first = module.body[0].lineno
        last = max(getattr(node, "end_lineno", None) or first for node in ast.walk(module))
        block = [block for block in blocks if block.first_line <= first][-1]
        if block.text.lstrip().startswith(">>>"):
            continue
        # Code without a fence may have prose around it.
        if block.tag is not None:
            first, last = block.first_line, block.first_line + len(block.lines)
        elif program.ends_in_code:
            last = block.first_line + len(block.lines)
        lines = block.lines[first - block.first_line : last - block.first_line + 1]
        text = NOTEBOOK_COMMAND.sub("", textwrap.dedent("\n".join(lines).replace("\ufeff", "")))
        if program.ends_in_code and module is program.blocks[-1] and text.split()[-1:] == ["return"]:
            return "it is cut off"
        if parse(text) is None:
            if program.ends_in_code and module is program.blocks[-1]:
                return "it is cut off"
            return _syntax_error(text, first)
    return f"line {program.lost_lines[0]}: SyntaxError" if program.lost_lines else ""


def _syntax_error(text: str, first_line: int) -> str:
    """Python's own words on code that can't be parsed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse("\n" * (first_line - 1) + text)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"line {getattr(error, 'lineno', first_line)}: SyntaxError: {getattr(error, 'msg', error)}"
    return f"line {first_line}: SyntaxError"


def _words(tree: ast.Module) -> Iterator[str]:
    """Every name and short string, and the words of a string, such as a formula or a query."""
    for node in ast.walk(tree):
        for _, value in ast.iter_fields(node):
            if isinstance(value, str):
                yield value[:_LONGEST_NAME]
                yield from re.findall(r"\w+", value)
