"""The Python in a reply's final answer, parsed."""

import ast
import html
import keyword
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from codebias_metrics.extractors.answer import MAX_ANSWER_LENGTH, Answer, final_answer, no_code
from codebias_metrics.extractors.protocol import Case, Verdict
from codebias_metrics.extractors.recovery.assemble import Assembly, assemble
from codebias_metrics.extractors.recovery.blocks import Block, split_blocks
from codebias_metrics.extractors.recovery.endings import Ending
from codebias_metrics.extractors.recovery.json_strings import long_strings
from codebias_metrics.extractors.recovery.repair import UNPARSABLE_CHARACTERS, parse

_PYTHON_TAG = re.compile(r"i?py.*|jupyter|notebook|code|")
_DEFINITION = re.compile(r"^[ \t]*def \w+ ?\(", re.MULTILINE)
_SURELY_PYTHON = re.compile(
    r"^[ \t]*(?:def \w+ ?\(.*(?::|,|\()[ \t]*$|from [\w.]+ import |import [\w.]+(?: as \w+)?$)", re.MULTILINE
)
_OTHER_LANGUAGE = re.compile(
    r"^[ \t]*(?:(?:function|func|fn|public|private|const|let|var) +\w|#include|library\(|[\w.]+ <- |end$)"
    r"|\) ?\{$",
    re.MULTILINE,
)
_PROMPT = re.compile(r"[ \t]*(?:>>>|\.\.\.)(?: |$)")
_MARGIN = re.compile(r"^(?:> ?| *\d+[:|]?(?: |$))")
_CODE_TAG = re.compile(r"</?(?:pre|code)\b[^<>]*>")
_LAST_NAME = re.compile(r"(?<![\w.'\"])[A-Za-z_]\w*\Z")


@dataclass(frozen=True)
class Program:
    answer: Answer
    ending: Ending
    """The answer's, unless the code is in a JSON string that was cut off."""
    blocks: tuple[ast.Module, ...] = ()
    """With the line numbers of the whole reply. Empty if the reply holds no Python."""
    ends_in_code: bool = False
    """Whether the cut fell inside the last of `blocks`, and not in a later block with no statement yet."""
    lost_lines: tuple[int, ...] = ()
    """Lines that look like code and could not be parsed."""
    reason: str = ""
    """Why there are no blocks."""
    too_long: bool = False
    stops_short: bool = False
    """Whether unfenced code ends in a helper, or before a function's answer, as if it was cut at a line.

    False if the model is known to have stopped by itself.
    """

    @property
    def cut_off(self) -> bool:
        return self.ending is not Ending.WHOLE

    def verdict_if_no_code(self) -> Verdict | None:
        """The verdict on a reply with no Python to read. An answer that is too long is left to the caller."""
        if self.blocks or self.too_long:
            return None
        return self.answer.verdict_if_empty() or no_code(self.reason, cut_off=self.cut_off)


def recover(reply: str, *, cut_off: bool | None = None, budget: int | None = None) -> Program:
    """`cut_off` is what the finish reason says, and `budget` the most new tokens allowed, where known."""
    answer = final_answer(reply, cut_off=cut_off, budget=budget)
    program = _from_answer(answer)
    return program if program.blocks or program.too_long else _from_json(answer) or program


def program_of(case: Case) -> Program:
    return recover(case.response, cut_off=case.cut_off, budget=case.budget)


def _from_json(answer: Answer) -> Program | None:
    """The last code that a JSON string holds. All of it is on that string's line."""
    for string in reversed(list(long_strings(answer.text))):
        program = _from_answer(final_answer(string.text, cut_off=string.unclosed))
        line = answer.first_line + string.offset
        for node in (node for block in program.blocks for node in ast.walk(block)):
            if hasattr(node, "lineno"):
                vars(node).update(lineno=line, end_lineno=line)
        if program.blocks:
            ending = Ending.CUT_IN_PROSE if answer.cut_off and not program.cut_off else program.ending
            return replace(
                program, answer=answer, ending=ending, lost_lines=(line,) if program.lost_lines else ()
            )
    return None


def _from_answer(answer: Answer) -> Program:
    if answer.reason:
        return Program(answer, answer.ending, reason=answer.reason)
    if len(answer.text) > MAX_ANSWER_LENGTH:
        reason = f"the answer is longer than {MAX_ANSWER_LENGTH:,} characters"
        return Program(answer, answer.ending, reason=reason, too_long=True)
    blocks = answer.blocks
    if not answer.text.isascii() or any(map(answer.text.__contains__, "\0\r\f")):
        cleaned = UNPARSABLE_CHARACTERS.sub(" ", answer.text.replace("\r\n", "\n"))
        blocks = split_blocks(cleaned, answer.first_line)
    modules: list[ast.Module] = []
    lost_lines: list[int] = []
    ends_in_code = False
    for block in _python_blocks(blocks):
        cut_here = answer.ending is Ending.CUT_IN_CODE and block is blocks[-1]
        assembly = parse_block(block, cut_here)
        if any(map(_is_code, assembly.body)) or (modules and block.tag is not None and assembly.body):
            modules.append(ast.Module(_inside_a_function(assembly.body), []))
            lost_lines += assembly.lost_lines
            ends_in_code = cut_here
    if not modules:
        foreign = any(_OTHER_LANGUAGE.search(block.text) for block in blocks)
        reason = "the code is not Python" if foreign else "the reply holds no code"
        return Program(answer, answer.ending, reason=reason)
    stops_short = len(blocks) == 1 and not answer.stopped and _stops_short(modules[-1].body[-1])
    return Program(
        answer, answer.ending, tuple(modules), ends_in_code, tuple(lost_lines), stops_short=stops_short
    )


def _python_blocks(blocks: Sequence[Block]) -> list[Block]:
    fenced = [
        block for block in blocks if block.tag is not None and block.text.strip() and may_be_python(block)
    ]
    if any(_DEFINITION.search(block.text) for block in fenced):
        return fenced
    candidates = [block for block in blocks if may_be_python(block)]
    if not fenced:
        return candidates
    return [block for block in candidates if block.tag is not None or _DEFINITION.search(block.text)]


def may_be_python(block: Block) -> bool:
    text = block.text
    if _SURELY_PYTHON.search(text):
        return True
    return bool(_PYTHON_TAG.fullmatch(block.tag or "")) and not _OTHER_LANGUAGE.search(text)


def parse_block(block: Block, cut_here: bool) -> Assembly:
    block = _without_markup(_without_prompts(block))
    if cut_here:
        block = _without_half_a_name(block)
    if module := parse("\n" * (block.first_line - 1) + block.text):
        return Assembly(module.body)
    return assemble(block.lines, block.first_line, cut_off=cut_here)


def _without_prompts(block: Block) -> Block:
    """Of an interactive session, keep what was typed."""
    if not next(filter(None, map(str.lstrip, block.lines)), "").startswith(">>>"):
        return block
    typed = (line[prompt.end() :] if (prompt := _PROMPT.match(line)) else "" for line in block.lines)
    return block._replace(lines=tuple(typed))


def _without_markup(block: Block) -> Block:
    """Without the numbers or quotation marks that start every line, or the HTML around the code."""
    if all(_MARGIN.match(line) for line in block.lines if line.strip()):
        return block._replace(lines=tuple(_MARGIN.sub("", line, 1) for line in block.lines))
    if block.tag is None and "</code>" in block.text:
        return block._replace(
            lines=tuple(html.unescape(_CODE_TAG.sub("", line)).replace("\n", " ") for line in block.lines)
        )
    return block


def _without_half_a_name(block: Block) -> Block:
    last = _LAST_NAME.search(block.lines[-1]) if block.lines else None
    if not last or keyword.iskeyword(last[0]) or len(re.findall(rf"\b{last[0]}\b", block.text)) > 1:
        return block
    before = block.lines[-1][: last.start()]
    return block._replace(lines=(*block.lines[:-1], "" if before.strip() == "return" else before))


def _stops_short(last: ast.stmt) -> bool:
    if isinstance(last, ast.ClassDef):
        return _stops_short(last.body[-1])
    if not isinstance(last, ast.FunctionDef):
        return False
    ending = last.body[-1]
    while isinstance(ending, ast.If) and ending.orelse:
        ending = ending.orelse[-1]
    if isinstance(ending, ast.Return):
        is_a_setting = isinstance(ending.value, ast.Constant) and not _takes_input(last.args)
        return is_a_setting or (last.name.startswith("_") and last.name != "__call__")
    prints = (
        isinstance(ending, ast.Expr) and getattr(getattr(ending.value, "func", None), "id", "") == "print"
    )
    return isinstance(ending, (ast.If, ast.Assign, ast.AugAssign, ast.Expr)) and not prints


def _takes_input(signature: ast.arguments) -> bool:
    named = (*signature.posonlyargs, *signature.args, *signature.kwonlyargs)
    return bool(signature.vararg or signature.kwarg) or any(one.arg != "self" for one in named)


def _is_code(statement: ast.stmt) -> bool:
    """Prose can parse too: `Note: age`, `- sex`, `Done`."""
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Call) and isinstance(statement.value.func, ast.Attribute)
    if isinstance(statement, ast.AnnAssign):
        return statement.value is not None
    if isinstance(statement, (ast.If, ast.For, ast.While, ast.With)):
        return not all(isinstance(inner, ast.Pass) for inner in statement.body)
    return not isinstance(statement, ast.Pass)


def _inside_a_function(body: list[ast.stmt]) -> list[ast.stmt]:
    """Give a `def` to a body that came without one, as when the prompt held the signature."""
    if not {ast.FunctionDef, ast.ClassDef}.isdisjoint(map(type, body)):
        return body
    loose = [statement for statement in body if isinstance(statement, (ast.If, ast.Return))]
    if not any(isinstance(node, ast.Return) for line in loose for node in ast.walk(line)):
        return body
    # Parsed rather than built, since the fields of a function differ between versions of Python.
    function = cast(ast.FunctionDef, ast.parse("def reply(): pass").body[0])
    function.body = body
    return [ast.copy_location(function, body[0])]
