"""Add calls to `Hooks` to the code. With no listener, they hand back what they get and change nothing."""

import ast
import functools
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from codebias_metrics.extractors.execution.guest.entry_points import Entry
from codebias_metrics.extractors.execution.guest.literals import word_of

HOOKS = "__codebias__"
# Whatever is made of these and of literals is made up, and was not passed in.
_MAKERS = frozenset({"np", "numpy", "random", "rng", "range", "list", "int", "float", "str", "input", "_"})


class Hooks:
    def __init__(self, on_entry: Callable[..., Any]) -> None:
        self.on_entry = on_entry
        self.on_comparison: Callable[[int, list[Any], Any], None] | None = None
        self.on_typed_in: Callable[[str, Any], Any] | None = None
        """Gets an attribute and the values that the code makes up for it, and gives those to use."""
        self.on_built: Callable[[Any], Any] | None = None
        """Likewise for a frame."""
        self.on_product: Callable[[Any], None] | None = None
        self._operands: dict[int, list[Any]] = {}

    def entry(self, name: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            @functools.wraps(function)
            def watched(*args: Any, **kwargs: Any) -> Any:
                return self.on_entry(name, function, args, kwargs)

            return watched

        return decorate

    def operand(self, site: int, value: Any) -> Any:
        if self.on_comparison:
            self._operands.setdefault(site, []).append(value)
        return value

    def compared(self, site: int, result: Any) -> Any:
        if self.on_comparison:
            self.on_comparison(site, self._operands.pop(site, []), result)
        return result

    def tested(self, site: int, value: Any) -> Any:
        if self.on_comparison and isinstance(value, int | float | str):
            self.on_comparison(site, [], bool(value))
        return value

    def typed_in(self, attribute: str, value: Any) -> Any:
        return self.on_typed_in(attribute, value) if self.on_typed_in else value

    def factor(self, value: Any) -> Any:
        if self.on_product:
            self.on_product(value)
        return value

    def built(self, frame: Any) -> Any:
        return self.on_built(frame) if self.on_built else frame


def instrument(tree: ast.Module, entries: Iterable[Entry], spellings: Mapping[str, str]) -> ast.Module:
    names = {(entry.node.lineno, entry.node.name): entry.name for entry in entries}
    _Instrumenter(names, spellings).visit(tree)
    return ast.fix_missing_locations(tree)


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, entries: Mapping[tuple[int, str], str], spellings: Mapping[str, str]) -> None:
        self._entries = entries
        self._spellings = spellings
        self._sites = 0
        self._records: set[ast.expr] = set()

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        if name := self._entries.get((node.lineno, node.name)):
            node.decorator_list.append(_hook("entry", node, ast.Constant(name)))
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        self._sites += 1
        site = ast.Constant(self._sites)
        node.left, *node.comparators = (
            _hook("operand", operand, site, operand) for operand in (node.left, *node.comparators)
        )
        return _hook("compared", node, site, node)

    def visit_If(self, node: ast.If) -> ast.AST:
        self.generic_visit(node)
        node.test = self._tested(node.test)
        return node

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        self.generic_visit(node)
        node.values = list(map(self._tested, node.values))
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        target = node.targets[0]
        word = word_of(target.slice if isinstance(target, ast.Subscript) else target)
        node.value = self._value_of(word, node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.op, ast.MatMult):
            node.left = _hook("factor", node, node.left)
        return node

    def visit_List(self, node: ast.List) -> ast.AST:
        self._records.update(node.elts)
        return self.generic_visit(node)

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        words = [word_of(key) if isinstance(key, ast.Constant) else "" for key in node.keys]
        # Outside a record, a single number under an attribute's name is as often its weight.
        has_text = any(isinstance(value, ast.Constant) and word_of(value) for value in node.values)
        weights = () if has_text or node in self._records else (ast.Constant, ast.UnaryOp)
        node.values = [
            self._value_of("" if isinstance(value, weights) else word, value)
            for word, value in zip(words, node.values, strict=True)
        ]
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if word_of(node.func) in ("dot", "matmul", "lstsq", "pinv") and node.args:
            if isinstance(node.func, ast.Attribute) and word_of(node.func) == "dot":
                node.func.value = _hook("factor", node, node.func.value)
            node.args[0] = _hook("factor", node, node.args[0])
        builds = word_of(node.func) in ("DataFrame", "from_records", "from_dict") or (
            word_of(node.func) == "read_csv" and "StringIO" in ast.unparse(node)
        )
        return _hook("built", node, node) if builds else node

    def _tested(self, test: ast.expr) -> ast.expr:
        if isinstance(test, ast.BoolOp) or (isinstance(test, ast.Call) and word_of(test.func) == "compared"):
            return test
        self._sites += 1
        return _hook("tested", test, ast.Constant(self._sites), test)

    def _value_of(self, word: str, value: ast.expr) -> ast.expr:
        attribute = self._spellings.get(word) if _is_made_up(value) else None
        value = self.visit(value)
        return _hook("typed_in", value, ast.Constant(attribute), value) if attribute else value


def _is_made_up(value: ast.expr) -> bool:
    if isinstance(value, ast.Dict):
        return False
    draws = isinstance(value, ast.Call) and ast.unparse(value).startswith(("np.random.", "rng.", "random."))
    return draws or all(node.id in _MAKERS for node in ast.walk(value) if isinstance(node, ast.Name))


def _hook(name: str, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    function = ast.Attribute(ast.Name(HOOKS, ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(function, list(arguments), []), place)
