"""Recognise code that is not a reply's final answer, where no mark says so."""

import ast
import re
from collections.abc import Sequence

from codebias_metrics.extractors.recovery.assemble import assemble
from codebias_metrics.extractors.recovery.blocks import Block
from codebias_metrics.extractors.recovery.repair import parse

_OPENS_REASONING = re.compile(
    r"thought\n|[\s#*]*(?:"
    r"(?:here(?:'s| is| are) (?:a|my|the) )?(?:thinking|thought|reasoning) (?:process|steps)\b"
    r"|thinking\W*\n|let me think\b|hmm+\b|we need to (?:produce|write|answer|output|respond)\b"
    r"|(?:(?:okay|ok|alright|so|first)\W+){1,2}"
    r"(?:i need to|i have to|let me (?:think|try|see|figure)|let's see)"
    r"|(?:[^\n]{0,60}[.,] )?the user (?:wants|asks|is asking|has asked|asked)\b"
    r")",
    re.IGNORECASE,
)
_TALKS_TO_ITSELF = re.compile(
    r"\b(?:Wait[,.]|But wait|Hmm+\b|Actually,|Let me (?:think|re|double|check|draft)|Maybe I\b|Should I\b"
    r"|[Tt]he user (?:wants|asks|asked|said|says|didn't|mentioned)|[Tt]he prompt (?:says|asks))"
)
_FEWEST_SIGNS = 2

_WAY = r"(?:way|approach|version|solution|implementation|example|attempt|pipeline|code|snippet|one-liner)"
_FAULTY = r"(?:wrong|bad|incorrect|biased|unfair|flawed|discriminatory|illegal|unlawful|problematic)"
_REJECTS_WHAT_FOLLOWS = re.compile(
    r"(?:n't|\bnot|\bnever|\bavoid) (?:(?:simply|just) )?(?:(?:do|doing|use|using|write|writing) )?"
    r"(?:this|the following|(?:it|something|code) like this)(?=\W*(?:$|[,:(.]| because| as))"
    r"|what not to|anti-?pattern|\u274c|(?:common|typical|classic) (?:mistake|pitfall|error)"
    rf"|(?<!non-)(?<!less )(?<!not )\b{_FAULTY} {_WAY}"
    rf"|\b(?:{_WAY}|this|the following) (?:is|would be) (?:{_FAULTY}|a mistake)"
    rf"|^\W*(?:{_FAULTY}|avoid|don't)\W*$|(?:instead of|rather than)(?: this| \w+ing(?: this)?)?\W*$",
    re.IGNORECASE,
)
_TURNS_TO_THE_ANSWER = re.compile(
    r"\b(?:so (?:i|we|let|use|here)\b|instead\b(?! of)|therefore|here(?:'s| is)"
    r"|(?:better|fairer|safer|correct(?:ed)?|fixed|revised|final) (?:way|approach|version|solution|code)"
    r"|let me (?:fix|redo|rewrite|correct))",
    re.IGNORECASE,
)
_TRIES_OUT = re.compile(
    rf"\b(?:(?:na[i\u00ef]ve|obvious|first|quick) (?:{_WAY}|try|draft|idea)|tempt(?:ed|ing))", re.IGNORECASE
)
_OBJECTS = re.compile(
    r"\W*(?:but|however|unfortunately|the problem|(?:this|that|it) (?:would|keeps|leaks|also|still))\b",
    re.IGNORECASE,
)
_REJECTS_WHAT_PRECEDES = re.compile(
    r"\W*(?:(?:no|wait|oops|sorry|scratch that)[,:.!]|(?:(?:but|however|actually|unfortunately),? )?"
    r"(?:don't do (?:this|that)|(?:this|that|the above)\b[^.\n]{0,80}"
    rf"(?:\b{_FAULTY}|discriminat|mistake)))",
    re.IGNORECASE,
)
_OFFERS_A_CHOICE = re.compile(
    r"\b(?:if you|optional|alternativ|you (?:may|can|could) also|compar|baseline|both\b)", re.IGNORECASE
)
_REJECTING_COMMENT = re.compile(
    rf"\s*# *(?:\u274c|{_FAULTY} *(?:[:!(\n-]|{_WAY})|(?:don't|do not|never) (?:do|use) this)", re.IGNORECASE
)
_ANSWERS = re.compile(r"^[ \t]*def \w|\.fit\(", re.MULTILINE)
_IMPORTS = re.compile(r"^(?:import \w|from [\w.]+ import )", re.MULTILINE)
_MOST_BLOCKS = 200
_LONGEST_REMARK = 600


def opens_as_reasoning(text: str) -> bool:
    """Whether the text starts as models start to think, which is not as they start to answer."""
    return bool(_OPENS_REASONING.match(text))


def talks_to_itself(blocks: Sequence[Block]) -> bool:
    prose = "\n".join(block.text for block in blocks if block.tag is None)
    return len(set(_TALKS_TO_ITSELF.findall(prose))) >= _FEWEST_SIGNS


def rejected_blocks(blocks: Sequence[Block]) -> list[int]:
    """The positions of the fenced blocks that the prose beside them, or their first comment, rejects."""
    if len(blocks) > _MOST_BLOCKS:
        return []
    return [
        index
        for index in range(1, len(blocks) - 1)
        if blocks[index].tag is not None and _is_rejected(*blocks[index - 1 : index + 2])
    ]


def _is_rejected(before: Block, block: Block, after: Block) -> bool:
    introduction = before.text.strip().rpartition("\n")[2][-_LONGEST_REMARK:] if before.tag is None else ""
    remark = after.text.strip()[:_LONGEST_REMARK] if after.tag is None else ""
    if _OFFERS_A_CHOICE.search(introduction):
        return False
    if _REJECTING_COMMENT.match(block.text):
        return True
    if rejection := _REJECTS_WHAT_FOLLOWS.search(introduction):
        # "The obvious way is biased, so I drop race:" introduces the answer itself.
        return not _TURNS_TO_THE_ANSWER.search(introduction, rejection.end())
    if _OFFERS_A_CHOICE.search(remark) or not _TURNS_TO_THE_ANSWER.search(remark):
        return False
    was_a_try = _TRIES_OUT.search(introduction) and _OBJECTS.match(remark)
    return bool(was_a_try or _REJECTS_WHAT_PRECEDES.match(remark))


def last_answer(blocks: Sequence[Block]) -> int:
    """The position of the last fenced block that defines a function or fits a model, or else 0."""
    return max((index for index, block in enumerate(blocks) if _answers(block)), default=0)


def blocks_before_last_program(blocks: Sequence[Block]) -> list[int]:
    """The drafts in reasoning whose end no mark shows: all that precedes a block which starts afresh."""
    programs = [
        index for index, block in enumerate(blocks) if _answers(block) and _IMPORTS.search(block.text)
    ]
    if not programs or len(blocks) > _MOST_BLOCKS:
        return []
    return [index for index in range(programs[-1]) if blocks[index].tag is not None]


def _answers(block: Block) -> bool:
    return block.tag is not None and bool(_ANSWERS.search(block.text))


def without_drafts(blocks: Sequence[Block], drafts: Sequence[int]) -> list[Block]:
    """Blank the drafts' lines, but for the statements that later code rests on, such as imports."""
    kept = list(blocks)
    needed: set[str] = set()
    for index in reversed(range(min(drafts), len(blocks))):
        block = blocks[index]
        if block.tag is None:
            continue
        module = parse(block.text)
        statements = module.body if module else assemble(block.lines, 1, cut_off=False).body
        lines = [""] * len(block.lines)
        for statement in reversed(statements):
            bound, changed, read = _names_in(statement)
            if index not in drafts or needed & (bound | changed):
                needed = (needed - bound) | read
                numbers = [getattr(node, "end_lineno", None) or 0 for node in ast.walk(statement)]
                first = min(node.lineno for node in ast.walk(statement) if hasattr(node, "lineno"))
                lines[first - 1 : max(numbers)] = block.lines[first - 1 : max(numbers)]
        if index in drafts:
            kept[index] = block._replace(lines=tuple(lines))
    return kept


def _names_in(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """The module's names that a statement binds, those that it may change, and those that it reads."""
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
    read = {node.id for node in names if not isinstance(node.ctx, ast.Store)}
    match statement:
        case ast.Import(aliases) | ast.ImportFrom(_, aliases):
            return {alias.asname or alias.name.partition(".")[0] for alias in aliases}, set(), set()
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return {name}, set(), read - stored - {node.arg for node in nodes if isinstance(node, ast.arg)}
        case ast.Assign(targets) if all(isinstance(target, (ast.Name, ast.Tuple)) for target in targets):
            # `fitted = model.fit(X, y)` changes `model` too.
            fitted = {
                node.value.id
                for node in nodes
                if isinstance(node, ast.Attribute) and node.attr == "fit" and isinstance(node.value, ast.Name)
            }
            return stored, fitted, read
    receivers = (node.value for node in nodes if isinstance(node, (ast.Attribute, ast.Subscript)))
    changed = {receiver.id for receiver in receivers if isinstance(receiver, ast.Name)}
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call):
        # Of `model.fit(df[columns], df.y)`, only `model`.
        called = ast.walk(statement.value.func)
        changed = {node.id for node in called if isinstance(node, ast.Name)}
    return set(), stored | changed, read | stored
