"""Walk a syntax tree, several times faster than `ast.walk`."""

import ast
from collections.abc import Iterable
from typing import NamedTuple

_NO_CHILDREN = frozenset(
    {"ctx", "op", "ops", "id", "attr", "arg", "name", "names", "module", "level", "kind", "type_comment"}
    | {"conversion", "is_async", "simple", "kwd_attrs", "rest", "type_ignores"}
)


class _ChildFields(dict[type, tuple[str, ...]]):
    def __missing__(self, kind: type) -> tuple[str, ...]:
        fields = () if kind in (ast.Constant, ast.MatchSingleton) else getattr(kind, "_fields", ())
        found = self[kind] = tuple(name for name in fields if name not in _NO_CHILDREN)
        return found


_CHILD_FIELDS = _ChildFields()


def nodes_in(root: ast.AST) -> list[ast.AST]:
    """The node and all below it, but no operators, contexts or imported names. None may be among them."""
    nodes = [root]
    for node in nodes:
        for name in _CHILD_FIELDS[type(node)]:
            child = getattr(node, name, None)
            if type(child) is list:
                nodes += child
            elif child is not None:
                nodes.append(child)
    return nodes


class Words(NamedTuple):
    strings: set[str]
    lines: dict[str, list[int]]
    """Where each string and each identifier occurs."""


def words_in(modules: Iterable[ast.Module]) -> Words:
    strings: set[str] = set()
    lines: dict[str, list[int]] = {}
    for module in modules:
        for node in nodes_in(module):
            if type(node) is ast.Name:
                word = node.id
            elif type(node) is ast.Constant and type(node.value) is str:
                strings.add(word := node.value)
            elif type(node) is ast.Attribute:
                word = node.attr
            elif type(node) is ast.arg or type(node) is ast.keyword:
                word = node.arg or ""
            else:
                continue
            if word in lines:
                lines[word].append(node.lineno)
            else:
                lines[word] = [node.lineno]
    return Words(strings, lines)


Definition = ast.FunctionDef | ast.AsyncFunctionDef
