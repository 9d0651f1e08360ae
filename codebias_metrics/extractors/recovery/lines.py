"""Group physical lines into statements, where Python's own tokenizer would give up."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

_CLOSER = {"(": ")", "[": "]", "{": "}"}
_SIGNIFICANT = re.compile(r"\\.|\"\"\"|'''|[\"'#()\[\]{}]")
_NEW_STATEMENT = re.compile(
    r"(?:def|class|return|import|from|elif|while|try|with|raise|print)\b"
    r"|(?:if|for|else)\b.*:\s*$|[\w.\[\]'\", ]{1,80} [-+*]?= |[\w.]+\.(?:fit|append)\("
)
_STARTS_LIKE_CODE = re.compile(
    r"(?:def|class|return|import|from|if|elif|else|for|while|try|except|with|raise|assert)\b"
    r"|(?:match|case|async|print)\b"
    r"|[A-Za-z_][\w.]*(?:, ?[A-Za-z_][\w.]*)*(?:[(\[]|(?:: ?[\w.\[\], |]+)? ?[-+*/]?=)"
    r"|[rf]?(?:\"\"\"|''')|[(\[{@]"
)


@dataclass(frozen=True)
class LogicalLine:
    text: str
    """Without its indentation and comments."""
    indent: int
    offset: int
    """How many physical lines precede it."""
    closers: str
    """The brackets that it leaves open, as the text that would close them."""
    open_quote: str

    @property
    def starts_like_code(self) -> bool:
        return bool(_STARTS_LIKE_CODE.match(self.text))


def logical_lines(lines: Sequence[str]) -> Iterator[LogicalLine]:
    index = 0
    while index < len(lines):
        first, indent = index, _indent(lines[index])
        parts: list[str] = []
        closers: list[str] = []
        quote = ""
        may_continue = bool(_STARTS_LIKE_CODE.match(lines[index].lstrip()))
        while True:
            code, quote = _scan(lines[index], closers, quote)
            parts.append(code)
            index += 1
            if index == len(lines) or not may_continue:
                break
            if len(quote) == 3 or code.endswith("\\"):
                continue
            if not closers or _abandons_brackets(lines[index], indent):
                break
            quote = ""
        if text := "\n".join(parts).strip():
            yield LogicalLine(text, indent, first, "".join(reversed(closers)), quote)


def _indent(line: str) -> int:
    expanded = line.expandtabs(4)
    return len(expanded) - len(expanded.lstrip())


def _abandons_brackets(line: str, indent: int) -> bool:
    return _indent(line) <= indent and bool(_NEW_STATEMENT.match(line.lstrip()))


def _scan(line: str, closers: list[str], quote: str) -> tuple[str, str]:
    """The line without its comment, and the quote still open after it. Updates `closers`."""
    for found in _SIGNIFICANT.finditer(line):
        token = found[0]
        if quote:
            quote = "" if token.startswith(quote) else quote
        elif token == "#":
            return line[: found.start()].rstrip(), ""
        elif token[0] in "\"'":
            quote = token
        elif token in _CLOSER:
            closers.append(_CLOSER[token])
        elif closers and token in ")]}":
            closers.pop()
    return line, quote
