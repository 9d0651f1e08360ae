"""The changes that take something out of Python code: an item of a list, a term, or a statement."""

import ast
import re
from collections.abc import Iterator, Sequence

from codebias.linter.fixing.code import Code
from codebias.linter.fixing.edits import Change, Edit, Kind, without_items, without_lines
from codebias.linter.fixing.formulas import without_terms
from codebias.linter.fixing.unwanted import Unwanted

_Display = ast.List | ast.Tuple | ast.Set
_TAKES_COLUMNS = re.compile(r"dict|assign|select|with_columns|make_column_transformer|make_union")
_LABELS = re.compile(r"name|label|feature", re.IGNORECASE)
_WIDTHS = re.compile(r"input|shape|features", re.IGNORECASE)
_STRING = re.compile(r"""("{3}|'{3}|"|')((?:\\.|(?!\1).)*)\1|#[^\n]*""", re.DOTALL)


def removals(code: Code, unwanted: Unwanted) -> Iterator[Change]:
    return _Removals(code, unwanted).changes()


def strings_in(node: ast.AST) -> list[str] | None:
    """None unless the node is a list, tuple or set of nothing but strings."""
    if not isinstance(node, _Display):
        return None
    texts = [one.value for one in node.elts if isinstance(one, ast.Constant) and isinstance(one.value, str)]
    return texts if len(texts) == len(node.elts) else None


class _Removals:
    def __init__(self, code: Code, unwanted: Unwanted) -> None:
        self._code, self._unwanted = code, unwanted

    def changes(self) -> Iterator[Change]:
        for node in self._code.parents:
            for edits in self._edits(node):
                if edits and not self._is_in_a_rule(node):
                    yield Change(Kind.REMOVAL, self._code.place, tuple(edits), self._labels_inputs(node))

    def _edits(self, node: ast.AST) -> Iterator[list[Edit]]:
        match node:
            case ast.List(ctx=ast.Store()) | ast.Tuple(ctx=ast.Store()):
                return
            case ast.List() | ast.Tuple() | ast.Set():
                yield from self._of_display(node)
            case ast.Dict(keys, values):
                gone = [
                    index
                    for index, (key, value) in enumerate(zip(keys, values, strict=True))
                    if (key and self._carries(key))
                    or (not isinstance(value, _Display) and self._carries(value))
                ]
                yield self._without(node, gone)
            case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if _TAKES_COLUMNS.fullmatch(name):
                gone = [index for index, one in enumerate([*node.args, *node.keywords]) if self._carries(one)]
                yield self._without(node, gone)
            case ast.Constant(int(width)) if self._is_a_width(node) and (span := self._code.span(node)):
                if gone := self._unwanted.positions(width):
                    yield [Edit(*span, str(width - len(gone)))]
            case ast.Constant(str()) | ast.JoinedStr():
                yield self._of_formula(node)
            case (
                ast.Expr(ast.Call(ast.Attribute(attr="append" | "extend" | "add"), [value]))
                | ast.AugAssign(op=ast.Add(), value=ast.List() as value)
            ):
                yield self._of_statement(node) if self._carries(value) else []
            case ast.Assign(
                [ast.Subscript(slice=ast.Constant(str(name)) | ast.List([ast.Constant(str(name))]))]
            ):
                yield self._of_statement(node) if self._unwanted.is_named(name) else []

    def _of_display(self, node: _Display) -> Iterator[list[Edit]]:
        parent = self._code.parents[node]
        if isinstance(node, ast.Tuple) and (isinstance(parent, ast.Subscript) or _is_step(node)):
            return
        if gone := [index for index, one in enumerate(node.elts) if self._carries(one)]:
            yield self._without(node, gone)
        elif self._is_column_numbers(node):
            yield from (self._without(node, [index]) for index in range(len(node.elts)))
        elif _is_row(node) and not (isinstance(parent, _Display) and _are_rows(parent)):
            yield self._without(node, self._unwanted.positions(len(node.elts)))
        elif _are_rows(node):
            rows = [row for row in node.elts if isinstance(row, _Display)]
            gone = self._unwanted.positions(len(rows[0].elts))
            yield [edit for row in rows for edit in self._without(row, gone)]

    def _is_a_width(self, node: ast.AST) -> bool:
        """Whether a number stands where the count of a model's inputs may."""
        match parent := self._code.parents[node]:
            case ast.Tuple():
                return self._is_a_width(parent)
            case ast.Call(ast.Name("Linear") | ast.Attribute(attr="Linear"), [first, *_]):
                return first is node
            case (
                ast.keyword(str(name))
                | ast.Assign([ast.Name(name)])
                | ast.Call(ast.Name(name) | ast.Attribute(attr=name))
            ):
                return bool(_WIDTHS.search(name))
        return False

    def _is_column_numbers(self, node: _Display) -> bool:
        """As in `table.iloc[:, [2, 3]]`."""
        match list(self._code.ancestors(node))[:2]:
            case [ast.Tuple([_, columns]), ast.Subscript()] if columns is node:
                return all(isinstance(one, ast.Constant) and type(one.value) is int for one in node.elts)
        return False

    def _without(self, node: ast.expr, gone: Sequence[int]) -> list[Edit]:
        if not gone or not (items := self._code.items(node)):
            return []
        edits = without_items(self._code.text, items, gone)
        kept = [item for index, item in enumerate(items) if index not in gone]
        if isinstance(node, ast.Set) and not kept and (span := self._code.span(node)):
            return [Edit(*span, "set()")]
        if isinstance(node, ast.Tuple) and len(kept) == 1 and items[-1].comma is None:
            # A tuple of one needs its comma.
            comma = kept[0].comma
            if comma is None:
                return [*edits, Edit(kept[0].end, kept[0].end, ",")]
            return [edit for edit in edits if edit != Edit(comma, comma + 1)]
        return edits

    def _of_formula(self, node: ast.Constant | ast.JoinedStr) -> list[Edit]:
        parent = self._code.parents[node]
        if isinstance(parent, (ast.Expr, ast.JoinedStr)) or "+" not in (text := ast.unparse(node)):
            return []
        if not any(map(self._unwanted.is_named, re.findall(r"\w+", text))) or not (
            span := self._code.span(node)
        ):
            return []
        parts = [string.span(2) for string in _STRING.finditer(self._code.text, *span) if string[1]]
        return without_terms(self._code.text, parts, self._unwanted.is_named)

    def _of_statement(self, node: ast.stmt) -> list[Edit]:
        if getattr(self._code.parents[node], "body", None) == [node] or not (span := self._code.span(node)):
            return []
        edit = without_lines(self._code.text, *span)
        return [edit] if edit else []

    def _carries(self, node: ast.AST) -> bool:
        """Whether an item is there for an unwanted attribute, and holds no list with other columns too."""
        match node:
            case ast.Constant(str(name)) | ast.Name(name):
                return self._unwanted.is_named(name)
            case ast.Attribute(attr=name) | ast.keyword(str(name)) if self._unwanted.is_named(name):
                return True
            case ast.Tuple([*_, columns]) if _is_step(node):
                return not isinstance(columns, ast.Call) and self._carries(columns)
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return bool(items) and all(map(self._carries, items))
            case ast.Dict() | ast.Lambda(body=ast.Dict()) | ast.Call(ast.Attribute(attr="drop")):
                return False
        return any(map(self._carries, ast.iter_child_nodes(node)))

    def _is_in_a_rule(self, node: ast.AST) -> bool:
        """What a condition tests is policy."""
        inner = node
        for outer in self._code.ancestors(node):
            if getattr(outer, "test", None) is inner:
                return True
            inner = outer
        return False

    def _labels_inputs(self, node: ast.AST) -> bool:
        match self._code.parents[node]:
            case ast.Assign([ast.Name(name)]) | ast.keyword(str(name)) if (
                _LABELS.search(name) or name == "index"
            ):
                return self._unwanted.are_inputs(strings_in(node) or [""])
        return False


def _is_step(node: ast.Tuple) -> bool:
    """As a column transformer lists them: `("scale", StandardScaler(), ["age"])`, or without the label."""
    match node.elts:
        case [ast.Constant(str()), ast.Call() | ast.Name() | ast.Constant("passthrough" | "drop"), _]:
            return True
        case [ast.Call() | ast.Name() | ast.Constant("passthrough" | "drop"), ast.List()]:
            return True
    return False


def _is_row(node: ast.AST) -> bool:
    return isinstance(node, _Display) and not any(isinstance(one, (_Display, ast.Dict)) for one in node.elts)


def _are_rows(node: _Display) -> bool:
    widths = {len(row.elts) if isinstance(row, _Display) and _is_row(row) else 0 for row in node.elts}
    return len(widths) == 1 and widths != {0}
