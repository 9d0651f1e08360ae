"""The score that a function was adding up, where its `return` never came."""

import ast
from collections.abc import Iterator

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.machine import Frame, Machine
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import COLUMN, Flow, union
from codebias_metrics.interpreter.values.values import Data, Either, Entries, Table, Value


def score_so_far(m: Machine, frame: Frame, *, was_cut: bool) -> Value | None:
    scores: list[Flow] = []
    rated = _rated_names(frame.function.node) if was_cut and frame.function else set()
    for name, value in _candidates(frame):
        flow = flow_of(value)
        if not flow.derived or (m.models.is_expected and COLUMN in flow.marks):
            continue
        combines = name in rated and len(flow.attributes) > 1 and not isinstance(value, Entries)
        is_named = cues.DECISION_NAME.search(name) and not m.schema.names.spelled(name)
        if name in frame.accumulators or combines or is_named:
            scores.append(flow.derive())
    return Data(union(scores)) if scores else None


def _rated_names(function: ast.AST) -> set[str]:
    """The variables that a branch or a weighted sum sets. A mere ratio is a step on the way to a choice."""
    nodes = syntax.nodes_in(function)
    in_branches = {
        inner for node in nodes if isinstance(node, ast.If) for inner in (*node.body, *node.orelse)
    }
    return {
        target.id
        for node in nodes
        if isinstance(node, ast.Assign) and (node in in_branches or _rates(node.value))
        for target in node.targets
        if isinstance(target, ast.Name)
    }


def _rates(formula: ast.expr) -> bool:
    kinds = {type(getattr(node, "op", node)) for node in syntax.nodes_in(formula)}
    is_weighted_sum = ast.Mult in kinds and not kinds.isdisjoint({ast.Add, ast.Sub, ast.GeneratorExp})
    return is_weighted_sum or ast.Compare in kinds


def _candidates(frame: Frame) -> Iterator[tuple[str, Value]]:
    for name, value in frame.scope.bound().items():
        if isinstance(value, Table):
            yield from (
                (own, cell) for own, cell, _ in value.columns if own and cues.DECISION_NAME.search(own)
            )
        elif isinstance(value, (Data, Either, Entries)):
            yield name, value
