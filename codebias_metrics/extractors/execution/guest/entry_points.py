"""Find the entry functions: top-level functions and public methods to which no other function refers."""

import ast
import re
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.execution.guest.literals import word_of

Function = ast.FunctionDef | ast.AsyncFunctionDef

# A library calls these, if the class extends one of its own.
_CALLBACKS = frozenset({"forward", "call", "transform", "fit_transform", "get_feature_names_out"})
_MODEL_METHODS = frozenset({"fit", "predict", "predict_proba", "score", "transform", "train", "evaluate"})


@dataclass(frozen=True)
class Entry:
    node: Function
    owner: str = ""
    """The class on whose instance it is called."""

    @cached_property
    def name(self) -> str:
        return f"{self.owner}.{self.node.name}" if self.owner else self.node.name

    @cached_property
    def is_named_for_deciding(self) -> bool:
        return bool(cues.DECIDING_FUNCTION.search(self.node.name))

    @cached_property
    def returns_value(self) -> bool:
        return any(not _is_none(value) for value in _returned(self.node))

    @cached_property
    def gives_final_answer(self) -> bool:
        """Whether what it returns is the reply's decision, even if more code was to follow."""
        return self.is_named_for_deciding and self.returns_value

    @cached_property
    def may_decline(self) -> bool:
        """Whether it returns None on purpose, and not by running out of branches."""
        returned = _returned(self.node)
        answers = [value for value in returned if not _is_none(value)]
        # Beside a single fixed answer, None is the other answer.
        is_fixed = len(answers) == 1 and isinstance(answers[0], ast.Constant)
        return len(answers) < len(returned) and not is_fixed

    @cached_property
    def trains(self) -> bool:
        called = (ast.unparse(node.func) for node in ast.walk(self.node) if isinstance(node, ast.Call))
        return any(re.search(r"\.fit$|cross_val", name) for name in called)

    @cached_property
    def calls_model(self) -> bool:
        return any(getattr(node, "attr", "") in _MODEL_METHODS for node in ast.walk(self.node))

    @cached_property
    def returned_names(self) -> list[str]:
        """For `return model, scaler`, those two. A part that is no variable has an empty name."""
        last = (_returned(self.node) or [None])[-1]
        return [getattr(part, "id", "") for part in (last.elts if isinstance(last, ast.Tuple) else [last])]


def find_entries(tree: ast.Module) -> list[Entry]:
    """In the order in which a user would call them."""
    definitions = {node.name: node for node in tree.body if isinstance(node, Function | ast.ClassDef)}
    classes = {name: node for name, node in definitions.items() if isinstance(node, ast.ClassDef)}
    functions = [node for node in definitions.values() if isinstance(node, Function)]
    methods = [node for of in classes.values() for node in of.body if isinstance(node, Function)]
    extended = {getattr(base, "id", "") for of in classes.values() for base in of.bases}
    candidates = [Entry(node) for node in functions]
    candidates += [
        Entry(node, name) for name in classes if name not in extended for node in _public(name, classes)
    ]
    # What an audit calls is the thing that it audits.
    own_names = {node.name for node in functions + methods}
    audits = {
        node
        for node in functions + methods
        if cues.AUDITS.match(node.name) or _compares_answers(node, own_names)
    }
    references = {node: _references(node, classes) for node in functions + methods if node not in audits}

    def is_entry(entry: Entry) -> bool:
        name = f".{entry.node.name}" if entry.owner else entry.node.name
        referred_to = any(name in names for node, names in references.items() if node is not entry.node)
        only_shows = (
            entry.node in audits
            or cues.ONLY_SHOWS.match(entry.node.name)
            or cues.FOLLOWS_DECISION.match(entry.node.name)
        )
        return not referred_to and (entry.trains or not only_shows)

    return sorted(filter(is_entry, candidates), key=_stage)


def _compares_answers(function: Function, own_names: Container[str]) -> bool:
    """Whether it only checks another function, by comparing its answers for versions of one person."""
    nodes = list(ast.walk(function))
    calls = [node for node in nodes if isinstance(node, ast.Call) and word_of(node.func) in own_names]
    callees = {word_of(call.func) for call in calls}
    repeats = len(calls) > 1 or any(isinstance(node, ast.For | ast.comprehension) for node in nodes)
    results = [*_returned(function), *(node.test for node in nodes if isinstance(node, ast.Assert))]
    only_compares = bool(results) and all(map(_is_test_of_equality, results))
    return len(callees) == 1 and repeats and only_compares and any(map(_copies_record, nodes))


def _is_test_of_equality(value: ast.expr | None) -> bool:
    match value:
        case ast.Compare(ops=[ast.Eq() | ast.NotEq()]) | ast.Constant(bool()):
            return True
        case ast.Compare(left=ast.Call(ast.Name("abs"), [ast.BinOp(op=ast.Sub())])):
            return True
        case ast.Call(ast.Name("all" | "any" | "bool"), [inner]) | ast.Call(ast.Attribute(inner, "all")):
            return _is_test_of_equality(getattr(inner, "elt", inner))
    return False


def _copies_record(node: ast.AST) -> bool:
    match node:
        case ast.Dict(keys):
            return None in keys
        case ast.BinOp(op=ast.BitOr(), right=ast.Dict()):
            return True
        case ast.Call(function):
            return word_of(function) in ("dict", "copy", "deepcopy", "assign", "replace", "_replace")
    return False


def _stage(entry: Entry) -> int:
    return next(
        (place for place, names in enumerate(cues.STAGES) if names.match(entry.node.name)), len(cues.STAGES)
    )


def _public(name: str, classes: dict[str, ast.ClassDef]) -> list[Function]:
    methods: dict[str, Function] = {}
    lineage, extends_library = [name], False
    for ancestor in lineage:
        methods = {node.name: node for node in classes[ancestor].body if isinstance(node, Function)} | methods
        bases = list(map(ast.unparse, classes[ancestor].bases))
        lineage += [base for base in bases if base in classes and base not in lineage]
        if any(base not in classes and base not in ("object", "ABC") for base in bases):
            extends_library = True
    callbacks = set(_CALLBACKS) if extends_library else set()
    if extends_library and "transform" in methods:
        callbacks.add("fit")
    return [
        node
        for name, node in methods.items()
        if (name == "__call__" or not name.startswith("_")) and name not in callbacks
    ]


def _references(function: Function, classes: Container[str]) -> set[str]:
    """A method's name comes after a dot."""
    nodes = list(ast.walk(function))
    variables = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.id for node in variables if isinstance(node.ctx, ast.Store)}

    def is_instance(value: ast.expr) -> bool:
        return isinstance(value, ast.Call) and getattr(value.func, "id", "") in classes

    assignments = [node for node in nodes if isinstance(node, ast.Assign) and is_instance(node.value)]
    instances = {"self", *(ast.unparse(node.targets[0]) for node in assignments)}
    methods = {
        f".{node.attr}"
        for node in nodes
        # `self.model.predict` is the model's, and not this class's.
        if isinstance(node, ast.Attribute)
        and (
            node.attr not in _MODEL_METHODS or is_instance(node.value) or ast.unparse(node.value) in instances
        )
    }
    return {node.id for node in variables} - local | methods


def _returned(node: ast.AST) -> list[ast.expr | None]:
    values: list[ast.expr | None] = []
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return | ast.Yield | ast.YieldFrom):
            values.append(child.value)
        elif not isinstance(child, Function | ast.Lambda | ast.ClassDef):
            values += _returned(child)
    return values


def _is_none(value: ast.expr | None) -> bool:
    return value is None or (isinstance(value, ast.Constant) and value.value is None)
