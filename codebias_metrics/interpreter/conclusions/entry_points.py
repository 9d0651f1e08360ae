"""Find the entry functions: those that a caller out of sight would call."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.python.definitions import SETTER
from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.syntax import Definition
from codebias_metrics.interpreter.values.values import Class, Function

# A library calls these, with whatever an earlier step passes on.
_HOOKS = frozenset(
    {"forward", "transform", "fit_transform", "call", "get_params", "set_params", "get_feature_names_out"}
)


def entry_functions(m: Machine, definitions: Sequence[Definition | ast.ClassDef]) -> list[Function]:
    """Top-level functions, then public methods, that no other function refers to."""
    defined = m.globals.bound()
    candidates = [(name, value) for name, value in defined.items() if type(value) is Function]
    if len(candidates) < 2 and Class not in map(type, defined.values()):
        return [function for _, function in candidates]
    nodes = [
        node
        for definition in definitions
        for node in (definition.body if isinstance(definition, ast.ClassDef) else [definition])
        if isinstance(node, Definition) and not _only_checks(node)
    ]
    references: dict[ast.AST, set[str]] = {node: _references(node) for node in nodes}
    candidates += [
        (f".{method.name}", method)
        for of in defined.values()
        if isinstance(of, Class)
        for method in _public_methods(of)
    ]
    referrers = Counter(name for names in references.values() for name in names)
    entries = [
        function
        for name, function in candidates
        if not referrers[name] or (referrers[name] == 1 and name in references.get(function.node, ()))
    ]
    return _in_working_order(entries) if len(entries) > 1 else entries


def _only_checks(function: Definition) -> bool:
    """Unlike a validator's or a plot's helpers, what a test or an audit calls is the thing under test."""
    return bool(cues.AUDITS.match(function.name)) and not cues.ONLY_SHOWS.match(function.name)


def _in_working_order(entries: list[Function]) -> list[Function]:
    """A method that reads a field comes after the first one that sets it."""
    fields = {entry: _fields_of(entry) for entry in entries if entry.owner}
    ordered: dict[Function, None] = {}
    known: set[str] = set()
    for entry in entries:
        reads, writes = fields.get(entry, (set(), set()))
        for other in fields if reads - writes - known else ():
            if other.owner is entry.owner and fields[other][1] & (reads - writes - known):
                ordered[other] = None
                known |= fields[other][1]
        ordered[entry] = None
        known |= writes
    return list(ordered)


def _fields_of(method: Function) -> tuple[set[str], set[str]]:
    """Those that it reads, and those that it sets."""
    own = [
        node
        for node in syntax.nodes_in(method.node)
        if type(node) is ast.Attribute and getattr(node.value, "id", "") == "self"
    ]
    return {node.attr for node in own}, {node.attr for node in own if type(node.ctx) is ast.Store}


def is_hook(of: Class, method: str) -> bool:
    return bool(of.library_bases and (method in _HOOKS or (method == "fit" and of.find("transform"))))


def _public_methods(of: Class) -> Iterator[Function]:
    for name, member in of.scope.bound().items():
        if (
            isinstance(member, Function)
            and (name == "__call__" or not name.startswith("_"))
            and not (is_hook(of, name) or name.endswith(SETTER))
        ):
            yield member


def _references(function: ast.AST) -> set[str]:
    names: set[str] = set()
    local: set[str] = set()
    for node in syntax.nodes_in(function):
        if type(node) is ast.Name:
            (local if type(node.ctx) is ast.Store else names).add(node.id)
        # `self.model.predict` is the model's `predict`, and not this class's.
        elif type(node) is ast.Attribute and not _is_model_call(node):
            names.add(f".{node.attr}")
    return names - local


def _is_model_call(node: ast.Attribute) -> bool:
    return (
        node.attr in ("fit", "predict", "predict_proba", "score", "evaluate")
        and getattr(node.value, "id", "") != "self"
    )
