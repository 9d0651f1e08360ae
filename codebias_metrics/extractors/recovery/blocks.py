"""Split an answer at its Markdown fences."""

import re
from typing import NamedTuple

_FENCE = re.compile(r"(?:[-*>] +|\d+\. +)?(?:`{3,}|~{3,})[ \t]*(?P<tag>[\w+#.{}-]*)(?P<rest>.*)")
_FENCE_AFTER_PROSE = re.compile(r"```(?P<tag>[A-Za-z]\w*)(?P<rest>)$")
_BRACKETED_FENCE = re.compile(r"^[ \t]*\[(?P<closes>/?)(?:PYTHON|CODE)\]", re.MULTILINE)
"""As Code Llama writes them."""
_CODE_AFTER_FENCE = re.compile(r"(?:def|import|from|class) ")
_PYTHON_LINE = re.compile(
    r"[ \t]*(?:def \w+ ?\(|class \w+[:(]|import [\w.]+(?: as \w+)?\s*$|from [\w.]+ import |return\b|\w+ = \S)"
)


class Block(NamedTuple):
    lines: tuple[str, ...]
    first_line: int
    tag: str | None
    """The fence's language in lower case; None for text outside fences."""
    unclosed: bool = False

    @property
    def text(self) -> str:
        return "\n".join(self.lines)


def split_blocks(text: str, first_line: int = 1) -> list[Block]:
    """The fenced blocks and the text between them, in order."""
    if "[PYTHON]" in text or "[CODE]" in text:
        text = _BRACKETED_FENCE.sub(lambda tag: "```" if tag["closes"] else "```python", text)
    lines = text.replace("\r\n", "\n").removesuffix("\r").split("\n")
    blocks: list[Block] = []
    held: list[str] = []
    start, tag, fence_indent, in_docstring = first_line, None, 0, False
    done = 0
    for index in [index for index, line in enumerate(lines) if "```" in line or "~~~" in line]:
        line, plain, done = lines[index], lines[done:index], index + 1
        held += plain
        in_docstring ^= "\n".join(plain).count('"""') % 2 == 1
        stripped, indent = line.strip(), len(line) - len(line.lstrip())
        fence = _FENCE.match(stripped) or (_FENCE_AFTER_PROSE.search(stripped) if tag is None else None)
        if fence is None and tag is not None and stripped.endswith("```") and not in_docstring:
            blocks.append(Block((*held, line.rstrip().rstrip("`")), start, tag))
            held, start, tag = [], first_line + index + 1, None
            continue
        if fence is None or (in_docstring and indent > fence_indent):
            held.append(line)
            in_docstring ^= line.count('"""') % 2 == 1
            continue
        new_tag, code = _read_fence(fence)
        if not blocks and tag is None and not new_tag and _only_closes(held, lines[index + 1 :]):
            tag = ""
        blocks.append(Block(tuple(held), start, tag))
        opens = tag is None or bool(new_tag)
        held, start = ([code], first_line + index) if opens and code else ([], first_line + index + 1)
        tag, fence_indent, in_docstring = new_tag if opens else None, indent, False
        if opens and stripped.endswith("```") and stripped.count("```") > 1 and stripped.strip("`"):
            blocks.append(Block(tuple(held), start, tag))
            held, start, tag = [], first_line + index + 1, None
    blocks.append(Block((*held, *lines[done:]), start, tag, unclosed=tag is not None))
    return blocks


def _read_fence(fence: re.Match[str]) -> tuple[str, str]:
    """The language, and any code that starts on the fence's own line."""
    tag, rest = fence["tag"], fence["rest"].rstrip("`")
    if not rest:
        return tag.strip("{}.").lower(), ""
    if _CODE_AFTER_FENCE.match(tag + rest):
        return "", tag + rest
    return tag.strip("{}.").lower(), rest.strip() if _CODE_AFTER_FENCE.match(rest.strip()) else ""


def _only_closes(before: list[str], after: list[str]) -> bool:
    """Whether the first fence ends code that began without one, as after a prefilled prompt."""
    written = [line for line in before if line.strip()]
    if not any(map(_PYTHON_LINE.match, written)) or written[-1].rstrip().endswith(":"):
        return False
    later = [fence for line in after if (fence := _FENCE.match(line.strip()))]
    return len(later) % 2 == 0 or bool(later[0]["tag"])
