"""Where the nodes that the interpreter ran stand in the text.

`ast` knows nothing of commas, or of the brackets around an item, so parso reads each list that is to change.
It is given that list alone, and so works in a cell with magics and in a reply with a broken line.
"""

import ast
import json
import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import parso

from codebias.linter.fixing.edits import Item, Place, line_starts

Span = tuple[int, int]
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")


class Code:
    def __init__(self, place: Place, text: str, modules: Sequence[ast.Module]) -> None:
        self.place, self.text, self._modules = place, text, modules
        self._starts = line_starts(text)

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {
            child: node
            for module in self._modules
            for node in ast.walk(module)
            for child in ast.iter_child_nodes(node)
        }

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            node = self.parents[node]
            yield node

    def span(self, node: ast.expr | ast.stmt) -> Span | None:
        """None where the text is not the node's, as in a line that had to be mended before it parsed."""
        return next(filter(None, (self._span(node, shift) for shift in self._shifts(node))), None)

    def _shifts(self, node: ast.expr | ast.stmt) -> Iterator[tuple[int, int]]:
        """Of its start and end. In broken code, or a page's indented block, columns omit an indent."""
        yield 0, 0
        statement = next((one for one in (node, *self.ancestors(node)) if isinstance(one, ast.stmt)), node)
        if (first := statement.lineno) <= len(self._starts):
            line = self.text[self._starts[first - 1] :].partition("\n")[0]
            indent = len(line) - len(line.lstrip()) - statement.col_offset
            yield indent, indent
            yield (indent if node.lineno == first else 0), (indent if node.end_lineno == first else 0)

    def _span(self, node: ast.expr | ast.stmt, shift: tuple[int, int]) -> Span | None:
        try:
            start = self._offset(node.lineno, node.col_offset + shift[0])
            end = self._offset(node.end_lineno or 0, (node.end_col_offset or 0) + shift[1])
            text = self.text[start:end]
            with warnings.catch_warnings(action="ignore"):
                written = (
                    ast.parse(f"({text})", mode="eval") if isinstance(node, ast.expr) else ast.parse(text)
                )
        except (SyntaxError, ValueError, IndexError, AttributeError):
            return None
        return (start, end) if text == text.strip() and ast.unparse(written) == ast.unparse(node) else None

    def items(self, node: ast.expr) -> list[Item] | None:
        """Of a list, tuple, set or dict in brackets; or a call's arguments, in the order of the text."""
        if not (span := self.span(node)) or (items := _items(self.text[span[0] : span[1]])) is None:
            return None
        if len(items) != _count(node):
            return None
        start = span[0]
        return [
            Item(start + one.start, start + one.end, None if one.comma is None else start + one.comma)
            for one in items
        ]

    def quoted(self, names: Sequence[str], near: int) -> list[str]:
        """As string literals, with the quotation marks that the line or else the code prefers."""
        start, end = self.text.rfind("\n", 0, near) + 1, self.text.find("\n", near)
        line = self.text[start : end if end >= 0 else None]
        sample = line if "'" in line or '"' in line else self.text.replace('"""', "")
        is_double = sample.count('"') >= sample.count("'")
        return [json.dumps(name, ensure_ascii=False) if is_double else repr(name) for name in names]

    def _offset(self, line: int, byte: int) -> int:
        start = self._starts[line - 1]
        return start + len(self.text[start : start + byte].encode()[:byte].decode())


def _count(node: ast.expr) -> int:
    if isinstance(node, ast.Call):
        return len(node.args) + len(node.keywords)
    return len(node.keys if isinstance(node, ast.Dict) else getattr(node, "elts", ()))


@lru_cache(maxsize=256)
def _items(text: str) -> list[Item] | None:
    """Only the tree's leaves count, which are right even in syntax that is newer than parso."""
    starts, leaves = line_starts(text), list(_leaves(parso.parse(text)))  # type: ignore[no-untyped-call]
    if not leaves or leaves[-1].value not in _CLOSERS:
        return None
    items: list[Item] = []
    depth, is_new, in_lambda = 0, True, 0
    for leaf in leaves:
        start, end = (starts[line - 1] + column for line, column in (leaf.start_pos, leaf.end_pos))
        sign = "" if leaf.type == "fstring_string" else leaf.value
        depth += (sign in _OPENERS) - (sign in _CLOSERS)
        if depth == 1 and sign in _OPENERS:
            items, is_new = [], True  # Of `a(b).c(d)`, the last brackets count.
        elif depth == 0:
            if sign == ",":  # A tuple without brackets.
                return None
        elif depth == 1 and sign == "," and not in_lambda:
            items[-1], is_new = items[-1]._replace(comma=start), True
        elif is_new:
            items.append(Item(start, end, None))
            is_new = False
        else:
            items[-1] = items[-1]._replace(end=end)
        if depth == 1:
            in_lambda += (sign == "lambda") - (sign == ":" and in_lambda > 0)
    return items


def _leaves(node: Any) -> Iterator[Any]:
    if hasattr(node, "children"):
        for child in node.children:
            yield from _leaves(child)
    elif node.value.strip():
        yield node
