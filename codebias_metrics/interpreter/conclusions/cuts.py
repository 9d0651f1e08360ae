"""Of code that was cut off, the uses that nothing which could follow would take back."""

import ast
from collections.abc import Iterable

from codebias_metrics.extractors.protocol import USING_ROLES, Role
from codebias_metrics.extractors.recovery.lines import logical_lines
from codebias_metrics.interpreter.conclusions.verdicts import assumed_arguments
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.flow import Origin


def torn_statement(code: ast.Module, reply: str) -> ast.stmt | None:
    """The last statement, if the reply ends before its value, or before its brackets or quotes close."""
    last = code.body[-1]
    while inner := _last_suite(last):
        last = inner[-1]
    if isinstance(last, ast.Return) and last.value is None:
        return last
    lines = reply.split("\n")[last.lineno - 1 :]
    written = next(iter(logical_lines(lines)), None)
    return last if written is None or written.closers or written.open_quote else None


def _last_suite(statement: ast.stmt) -> list[ast.stmt]:
    for name in ("finalbody", "orelse", "handlers", "cases", "body"):
        if parts := getattr(statement, name, None):
            suite: list[ast.stmt] = parts[-1].body if name in ("handlers", "cases") else parts
            return suite
    return []


def shown_before_cut(m: Machine, words: Iterable[str]) -> set[str]:
    """`words` are the names and strings in the code."""
    named = set(map(m.schema.names.match, words))
    shown: set[str] = set()
    for sink in m.observed.sinks:
        if sink.role not in USING_ROLES:
            continue
        assumed = assumed_arguments(m, sink.flow)
        reached = {
            origin.attribute
            for origin in sink.flow.own
            if origin.argument not in assumed
            and not _may_be_dropped(m, origin, is_named=origin.attribute in named)
        }
        if not sink.is_guess:
            shown |= reached
        elif sink.role is Role.DECISION:
            shown |= reached & m.calls.settled
    return shown


def _may_be_dropped(m: Machine, origin: Origin, *, is_named: bool) -> bool:
    """A column that `train(df)` merely keeps may be gone from the table that `main` was about to pass."""
    is_asked_for = origin.chosen and is_named
    return not is_asked_for and any(origin.argument in span for span in m.arguments.of_helpers)
