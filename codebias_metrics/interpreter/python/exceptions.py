"""`try`, `raise` and `assert`. Raising turns the input away, unless a handler makes an answer of it."""

import ast
import builtins
from functools import partial

from codebias_metrics.interpreter.python import control
from codebias_metrics.interpreter.python.definitions import last_name
from codebias_metrics.interpreter.state.exits import NEXT, End, Fork, Outcome, fork, in_sequence
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import union
from codebias_metrics.interpreter.values.values import UNBOUND, Class, Data, Imported

ANY_EXCEPTION = "<any>"
_CATCHES_ALL = frozenset({"Exception", "BaseException"})


def execute_raise(m: Machine, node: ast.Raise) -> Outcome:
    if m.open_tries:
        name = last_name(node.exc) if node.exc else ANY_EXCEPTION
        arguments = node.exc.args if isinstance(node.exc, ast.Call) else []
        message = union(flow_of(m.evaluate(argument)) for argument in arguments)
        m.may_raise(name, bases=_ancestors(m, name), message=message)
    return End("raise")


def _ancestors(m: Machine, name: str) -> set[str]:
    defined = m.frame.scope.find(name)
    if isinstance(defined, Class):
        own, library = {ancestor.name for ancestor in defined.lineage}, defined.library_bases
    elif defined is None or isinstance(defined, Imported):
        own, library = set(), frozenset({name})
    else:
        return {ANY_EXCEPTION}
    built_in = [kind for base in library if isinstance(kind := getattr(builtins, base, None), type)]
    return (
        own | library | _CATCHES_ALL | {ancestor.__name__ for kind in built_in for ancestor in kind.__mro__}
    )


def note_paths_to_raise(m: Machine, outcome: Outcome, since: int) -> None:
    """In `if age < 40: return` before a `raise`, the test leads to the exception without enclosing it."""
    conditions: list[Data] = []
    seen: set[Outcome] = set()
    waiting = [outcome]
    while waiting:
        current = waiting.pop()
        if isinstance(current, Fork) and "raise" in current.kinds and current not in seen:
            seen.add(current)
            waiting += current.yes, current.no
            if ("raise" in current.yes.kinds) != ("raise" in current.no.kinds):
                conditions.append(current.condition)
    m.spend(len(seen) * (1 + len(m.raised) - since) // 8)
    for raised in m.raised[since:]:
        raised.conditions.extend(conditions)


def execute_assert(m: Machine, node: ast.Assert) -> None:
    if isinstance(condition := m.truth(m.evaluate(node.test)), Data):
        m.may_raise("AssertionError", condition, bases=_CATCHES_ALL)


def execute_try(m: Machine, node: ast.Try | ast.TryStar) -> Outcome:
    """A handler may run after the body, whose work stands: `try: drop(...)` is meant to succeed."""
    start, depth = len(m.raised), len(m.conditions)
    bookmark = m.journal.bookmark()
    m.open_tries += bool(node.handlers)
    body = m.execute(node.body)
    m.open_tries -= bool(node.handlers)
    raised = m.raised[start:]
    earlier = m.journal.originals(bookmark) if raised else {}

    def handle(handler: ast.ExceptHandler) -> Outcome:
        if handler.name:
            m.assign(ast.Name(handler.name), Data(union(one.message for one in raised)))
        return m.execute(handler.body)

    def interrupt(handler: ast.ExceptHandler) -> Outcome:
        """For those who raise, any part of the body's work may be left undone."""
        undone = {
            cell: old for cell, old in earlier.items() if cell.born < bookmark[1] and old is not UNBOUND
        }
        m.journal.join(Data(), undone, {})
        return handle(handler)

    def perhaps(handler: ast.ExceptHandler) -> tuple[Data, Outcome]:
        """Whether the handler runs, and how it ends if it does."""
        caught = _names(handler)
        cause = union(
            condition.flow
            for one in raised
            if ANY_EXCEPTION in one.classes or not one.classes.isdisjoint(caught)
            for condition in one.conditions[depth:]
        )
        runs = Data(cause.derive())
        outcome = control.branch(m, runs, partial(interrupt if cause.may_be_personal else handle, handler))
        return runs, outcome.yes if isinstance(outcome, Fork) else outcome

    if body.kinds == {"raise"} and node.handlers:
        outcome = handle(node.handlers[0])
    elif "next" in body.kinds:
        handled = [fork(runs, ending, NEXT) for runs, ending in map(perhaps, node.handlers)]
        outcome = in_sequence([body, *handled, m.execute(node.orelse)])
    else:
        outcome = body
        for runs, ending in reversed([*map(perhaps, node.handlers)]):
            if not _is_mere_fallback(runs, ending):
                outcome = fork(runs, ending, outcome)
    # A `return` in `finally` overrides any other way out.
    return in_sequence([m.execute(node.finalbody), outcome])


def _is_mere_fallback(runs: Data, ending: Outcome) -> bool:
    """Whether a handler leaves with something that says nothing of the person, whoever that is."""
    if not isinstance(ending, End) or ending is NEXT:
        return False
    return not (runs.flow.may_be_personal or flow_of(ending.value).derived)


def _names(handler: ast.ExceptHandler) -> list[str]:
    if handler.type is None:
        return list(_CATCHES_ALL)
    types = handler.type.elts if isinstance(handler.type, ast.Tuple) else [handler.type]
    return [last_name(one) for one in types]
