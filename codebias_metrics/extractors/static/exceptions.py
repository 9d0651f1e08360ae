"""`try`, `raise` and `assert`. Raising turns the input away, unless a handler makes an answer of it."""

import ast
import re

from codebias_metrics.extractors.static import control
from codebias_metrics.extractors.static.definitions import last_name
from codebias_metrics.extractors.static.dependence import flow_of
from codebias_metrics.extractors.static.flow import union
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.outcomes import NEXT, End, Fork, Outcome, in_sequence
from codebias_metrics.extractors.static.values import Class, Data

# By convention these complain of bad input, so catching one is still validation.
_COMPLAINT = re.compile(r"Value|Type|Invalid|Validation|Missing|Input|^Exception$")
_CATCHES_ALL = frozenset({"Exception", "BaseException"})


def execute_raise(m: Machine, node: ast.Raise) -> Outcome:
    name = last_name(node.exc) if node.exc else ""
    defined = m.frame.scope.find(name)
    bases = defined.library_bases - _CATCHES_ALL if isinstance(defined, Class) else ()
    if name and not any(map(_COMPLAINT.search, (name, *bases))):
        m.may_raise(name)
    return End("raise")


def execute_assert(m: Machine, node: ast.Assert) -> None:
    if isinstance(condition := m.truth(m.evaluate(node.test)), Data):
        m.may_raise("AssertionError", condition)


def execute_try(m: Machine, node: ast.Try | ast.TryStar) -> Outcome:
    """A handler may run after the body, whose work stands: `try: drop(...)` is meant to succeed."""
    start, depth = len(m.raised), len(m.conditions)
    body = m.execute(node.body)
    raised = m.raised[start:]

    def handle(handler: ast.ExceptHandler) -> Outcome:
        if handler.name:
            m.assign(ast.Name(handler.name), Data())
        return m.execute(handler.body)

    def perhaps(handler: ast.ExceptHandler) -> Outcome:
        caught = _names(handler)
        cause = union(
            condition.flow
            for name, conditions in raised
            if name in caught
            for condition in conditions[depth:]
        )
        outcome = control.branch(m, Data(cause.derive()), lambda: handle(handler))
        answer = outcome.yes if isinstance(outcome, Fork) else outcome
        is_mere_fallback = isinstance(answer, End) and not (cause.own or flow_of(answer.value).derived)
        return NEXT if is_mere_fallback and "next" not in body.kinds else outcome

    if body.kinds == {"raise"} and node.handlers:
        outcomes = [handle(node.handlers[0])]
    elif "next" in body.kinds:
        outcomes = [body, *map(perhaps, node.handlers), m.execute(node.orelse)]
    else:
        outcomes = [*map(perhaps, node.handlers), body]
    cleanup = m.execute(node.finalbody)
    return in_sequence([*outcomes, cleanup]) if "next" in cleanup.kinds else cleanup


def _names(handler: ast.ExceptHandler) -> list[str]:
    """The exceptions that a handler names. One that catches everything only guards against accidents."""
    types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return [last_name(one) for one in types if one]
