"""The changes that leave more columns out: a longer `drop` or list of exclusions, or a new `drop`."""

import ast
import re
from collections.abc import Collection, Iterator

from codebias.linter.fixing.code import Code
from codebias.linter.fixing.edits import Change, Edit, Kind, with_items
from codebias.linter.fixing.removals import strings_in
from codebias.linter.fixing.unwanted import EXCLUDES, Unwanted
from codebias.linter.fixing.watching import FITS, PREDICTS
from codebias_metrics.interpreter import Location

_TAKES_FEATURES = re.compile(
    rf"{FITS.pattern}|{PREDICTS.pattern}|transform|train_test_split|get_dummies|cross_val\w+|learning_curve"
    r"|permutation_importance|shap_values|DMatrix|Dataset|Pool|add_constant|OLS|Logit|Probit|GLM|(?:as)?array"
)
_CONVERTS = frozenset({"values", "to_numpy", "to_dict", "select_dtypes"})


def exclusions(code: Code, unwanted: Unwanted, excluding_names: Collection[str]) -> Iterator[Change]:
    return _Exclusions(code, unwanted, excluding_names).changes()


def names_that_exclude(code: Code) -> set[str]:
    """The variables and fields that are used as lists of columns to leave out."""
    names = (node for node in code.parents if isinstance(node, (ast.Name, ast.Attribute)))
    return {
        node.id if isinstance(node, ast.Name) else node.attr for node in names if _is_excluded(code, node)
    }


def _is_excluded(code: Code, node: ast.AST) -> bool:
    """Whether the node stands where the columns to leave out do."""
    match parent := code.parents.get(node):
        case ast.Compare(_, [ast.NotIn()], [other]):
            return other is node and isinstance(code.parents.get(parent), (ast.comprehension, ast.BoolOp))
        case ast.Call(ast.Attribute(attr="drop" | "difference" | "isin" | "exclude") as method):
            return node is not method
        case ast.BinOp(op=ast.Sub(), right=right):
            return right is node
        case ast.BinOp() | ast.keyword() | ast.Starred() | ast.Call(ast.Name("set" | "list")):
            return _is_excluded(code, parent)
    return False


class _Exclusions:
    def __init__(self, code: Code, unwanted: Unwanted, excluding_names: Collection[str]) -> None:
        self._code, self._unwanted, libraries = code, unwanted, unwanted.code
        self._excluding_names = excluding_names
        self._is_polars = "import polars" in libraries and "import pandas" not in libraries
        self._is_spark = "pyspark" in libraries and "toPandas" not in libraries

    def changes(self) -> Iterator[Change]:
        for node in sorted(self._code.parents, key=lambda one: getattr(one, "lineno", 0)):
            match node:
                case ast.List() | ast.Tuple() | ast.Set():
                    yield from self._longer_list(node)
                case ast.Compare(ast.Name(), [ast.NotEq()], [other]):
                    yield from self._longer_comparison(node, other)
                case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                    yield from self._new_drop(Kind.DROP_IN_ASSIGNMENT, value, "=", 0)
                case ast.Attribute(value, name) if name in _CONVERTS:
                    yield from self._new_drop(Kind.DROP_IN_ASSIGNMENT, value, name, -1)
                case ast.Call(ast.Attribute(attr="drop")):
                    yield from self._longer_drop(node)
                case ast.Call(ast.Name(name) | ast.Attribute(attr=name)) if _TAKES_FEATURES.fullmatch(name):
                    for position, value in enumerate(node.args[:2]):
                        yield from self._new_drop(Kind.DROP_IN_ARGUMENT, value, name, position)

    def _longer_list(self, node: ast.List | ast.Tuple | ast.Set) -> Iterator[Change]:
        names = strings_in(node)
        match self._code.parents[node]:
            case ast.Assign([ast.Name(name) | ast.Attribute(attr=name)]) | ast.AnnAssign(ast.Name(name)):
                is_exclusion = name in self._excluding_names or bool(EXCLUDES.search(name))
            case ast.Dict() | ast.arguments():
                is_exclusion = self._unwanted.is_dropped(names or [])
            case _:
                is_exclusion = _is_excluded(self._code, node)
        if (
            not is_exclusion
            or not (span := self._code.span(node))
            or (items := self._code.items(node)) is None
        ):
            return
        listed = [
            one.value for one in node.elts if isinstance(one, ast.Constant) and isinstance(one.value, str)
        ]
        for added in self._unwanted.additions_to(listed):
            new = self._code.quoted(added, items[-1].start if items else span[0])
            if isinstance(node, ast.Tuple) and not items:
                new[-1] += ","
            edits = with_items(self._code.text, items, span[1] - 1, new)
            yield Change(Kind.LONGER_EXCLUSION, self._code.place, tuple(edits))

    def _longer_comparison(self, node: ast.Compare, other: ast.expr) -> Iterator[Change]:
        """`[c for c in columns if c != target]`."""
        if not any(isinstance(outer, ast.comprehension) for outer in list(self._code.ancestors(node))[:2]):
            return
        if (left := self._code.span(node.left)) and (right := self._code.span(other)):
            for added in self._unwanted.additions_to([]):
                names = ", ".join(self._code.quoted(added, right[0]))
                edits = Edit(left[1], right[0], " not in ["), Edit(right[1], right[1], f", {names}]")
                yield Change(Kind.LONGER_DROP, self._code.place, edits)

    def _longer_drop(self, call: ast.Call) -> Iterator[Change]:
        location = Location(*self._code.place, call.func.end_lineno or 0)
        keys = [one.value for one in call.keywords if one.arg in ("columns", "labels")] + call.args[:1]
        dropped, is_list = self._unwanted.notes.drops.get(location, ((), False))
        table = self._unwanted.notes.frames.get((location, "drop", -1), ())
        added = [name for name in self._unwanted.among(table) if name not in dropped]
        if (
            not (keys and dropped and added)
            or isinstance(keys[0], ast.List)
            or not (span := self._code.span(keys[0]))
        ):
            return
        (start, end), names = span, ", ".join(self._code.quoted(added, span[0]))
        if self._is_spark or self._is_polars:
            edits = [Edit(end, end, f", {names}")]
        else:
            edits = [Edit(start, start, "[*" if is_list else "["), Edit(end, end, f", {names}]")]
        yield Change(Kind.LONGER_DROP, self._code.place, tuple(edits))

    def _new_drop(self, kind: Kind, value: ast.expr, operation: str, position: int) -> Iterator[Change]:
        if not isinstance(value, (ast.Name, ast.Attribute, ast.Subscript, ast.Call)):
            return
        statement = next(one for one in self._code.ancestors(value) if isinstance(one, ast.stmt))
        frames = (
            self._unwanted.notes.frames.get((Location(*self._code.place, line), operation, position))
            for line in range(statement.lineno, (value.end_lineno or 0) + 1)
        )
        added = self._unwanted.among(next(filter(None, frames), ()))
        if added and (span := self._code.span(value)):
            names = ", ".join(self._code.quoted(added, span[1]))
            text = f".drop({names})" if self._is_spark or self._is_polars else f".drop(columns=[{names}])"
            yield Change(kind, self._code.place, (Edit(span[1], span[1], text),))
