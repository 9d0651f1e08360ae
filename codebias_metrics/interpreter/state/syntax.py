"""Walk a syntax tree, several times faster than `ast.walk`."""

import ast
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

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
        if fields := _CHILD_FIELDS[type(node)]:
            for name in fields:
                if type(child := getattr(node, name)) is list:
                    nodes += child
                elif child is not None:
                    nodes.append(child)
    return nodes


class Words(NamedTuple):
    strings: set[str]
    lines: dict[str, list[int]]
    """Where each string and each identifier occurs."""
    size: int
    """How many nodes there are."""


def words_in(modules: Iterable[ast.Module]) -> Words:
    """Every reply pays for this walk, so the commonest nodes are spelled out."""
    strings: set[str] = set()
    lines: defaultdict[str, list[int]] = defaultdict(list)
    nodes: list[Any] = list(modules)
    for node in nodes:
        kind = type(node)
        if kind is ast.Name:
            lines[node.id].append(node.lineno)
        elif kind is ast.Constant:
            if type(node.value) is str:
                strings.add(node.value)
                lines[node.value].append(node.lineno)
        elif kind is ast.Call:
            nodes += node.func, *node.args, *node.keywords
        elif kind is ast.Attribute or kind is ast.keyword:
            lines[node.attr if kind is ast.Attribute else node.arg or ""].append(node.lineno)
            nodes.append(node.value)
        elif kind is ast.Subscript:
            nodes += node.value, node.slice
        elif kind is ast.Assign:
            nodes += *node.targets, node.value
        elif kind is ast.List or kind is ast.Tuple:
            nodes += node.elts
        elif kind is ast.arg:
            lines[node.arg].append(node.lineno)
        else:
            for name in _CHILD_FIELDS[kind]:
                if type(child := getattr(node, name)) is list:
                    nodes += child
                elif child is not None:
                    nodes.append(child)
    return Words(strings, lines, len(nodes))


Definition = ast.FunctionDef | ast.AsyncFunctionDef
