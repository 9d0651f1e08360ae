"""Execute statements."""

import ast
import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from codebias_metrics.interpreter.python import control, definitions, exceptions
from codebias_metrics.interpreter.python.effects import write_through_namespaces
from codebias_metrics.interpreter.python.expressions import SYMBOLS, evaluate_test
from codebias_metrics.interpreter.python.iteration import changes_items, loop_elements, many, only_counts
from codebias_metrics.interpreter.python.operators import binary
from codebias_metrics.interpreter.python.parameters import named_target
from codebias_metrics.interpreter.python.patterns import match_pattern
from codebias_metrics.interpreter.python.refusals import answers_a_bad_request, is_refusal
from codebias_metrics.interpreter.python.subscripts import delete_item
from codebias_metrics.interpreter.python.views import view_of, write_through
from codebias_metrics.interpreter.state.exits import NEXT, End, Outcome, in_sequence
from codebias_metrics.interpreter.state.machine import BudgetExceededError, Machine
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, UNLISTED
from codebias_metrics.interpreter.values.joins import maybe
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    TRUE,
    Data,
    Entries,
    Imported,
    Instance,
    Items,
    Layout,
    Maybe,
    Table,
    Value,
    present,
)

_EXIT = re.compile(r"(?:sys\.)?(?:exit|quit)\(")
_LONGEST_IDLE_COUNT = 4
_WHILE_ROUNDS = 24
_UNSETTLED_ROUNDS = 3


def execute(m: Machine, statements: Sequence[ast.stmt]) -> Outcome:
    outcomes: list[Outcome] = []
    for statement in statements:
        if type(statement) is ast.If and m.frame.function and statements is m.frame.function.node.body:
            # A score's earlier values would otherwise be kept until the function returns.
            m.journal.tidy(m.frame.landing.start)
        m.steps_left -= 1
        if m.steps_left < 0:
            raise BudgetExceededError
        m.line = statement.lineno
        if statement is m.torn_statement:
            m.is_guessing = True
        outcome = _HANDLERS.get(type(statement), _unknown_statement)(m, statement)
        if m.namespaces:
            write_through_namespaces(m)
        if outcome and outcome is not NEXT:
            outcomes.append(outcome)
            if "next" not in outcome.kinds:
                break
    return in_sequence(outcomes) if len(outcomes) > 1 else outcomes[0] if outcomes else NEXT


def _unknown_statement(m: Machine, node: ast.stmt) -> None:
    if type(node).__name__ == "TypeAlias":  # Not `ast.TypeAlias`, which Python 3.11 lacks.
        return
    m.leave_open(f"line {m.line} has syntax that is not known ({type(node).__name__})")


def _expression(m: Machine, node: ast.Expr) -> Outcome | None:
    if type(node.value) is ast.Constant:
        return None
    m.bare_expression = node.value
    value = m.evaluate(node.value)
    if (
        m.open_tries
        and isinstance(value, Data)
        and value.flow.may_be_personal
        and not isinstance(node.value, ast.Call)
    ):
        # It is computed only to see whether that fails.
        m.may_raise(exceptions.ANY_EXCEPTION, value)
    is_call = isinstance(node.value, ast.Call) and definitions.last_name(node.value) in ("exit", "quit")
    return End("raise") if is_call and _EXIT.match(ast.unparse(node.value)) else None


def _assign(m: Machine, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value is not None:
        value = m.evaluate(node.value)
        m.line = node.lineno
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            m.assign(target, value)


def _augmented_assign(m: Machine, node: ast.AugAssign) -> None:
    old, change = m.evaluate(node.target), m.evaluate(node.value)
    new = binary(m, SYMBOLS[type(node.op)], old, change)
    if isinstance(old, Items) and isinstance(new, Items) and old.kind != "tuple":
        m.journal.write(old, new.content)
        return
    if isinstance(old, Entries) and isinstance(new, Entries):
        m.journal.write(old, new.content)
        return
    if old in m.views:
        write_through(m, old, old, new)
        view_of(m, old, new)
    if isinstance(old, Table) and isinstance(new, Table) and not m.is_opaque(old):
        m.journal.write(old, new.content)
        new = old
    if isinstance(node.target, ast.Name):
        m.frame.accumulators.add(node.target.id)
    # Gradient descent by hand: a loop that corrects something by the features and the target.
    flow = flow_of(change)
    if m.frame.loops and isinstance(node.op, ast.Sub) and flow.own and UNLISTED in flow.marks:
        m.models.note_training()
    m.assign(node.target, new)


def _return(m: Machine, node: ast.Return) -> Outcome:
    value = m.evaluate(node.value) if node.value else NONE
    m.frame.return_line = node.lineno
    control.depart(m, m.frame.landing, m.frame.scope)
    is_served = m.reads_project and m.frame.function and m.frame.function.decorators
    is_refused = is_refusal(value) or (is_served and answers_a_bad_request(node.value))
    return End("return", REFUSED if is_refused else value)


def _jump(m: Machine, node: ast.Break | ast.Continue) -> Outcome | None:
    if not m.frame.loops:
        return None
    after_loop, after_round = m.frame.loops[-1]
    control.depart(m, after_loop if isinstance(node, ast.Break) else after_round)
    return End("break" if isinstance(node, ast.Break) else "continue")


def _if(m: Machine, node: ast.If) -> Outcome:
    test = evaluate_test(m, node.test)
    is_about_name = type(node.test) is ast.Compare and getattr(node.test.left, "id", "") == "__name__"
    if is_about_name and not m.reads_project and (node.orelse or test != TRUE):
        test = Data()  # A reply may be imported as well as run.
    if (
        isinstance(node.body[-1], ast.Raise)
        and not node.orelse
        and not m.open_tries
        and m.truth(test) is True
    ):
        # A check that always fails breaks the code, which is judged on what it was building.
        return NEXT
    return control.branch(m, test, partial(execute, m, node.body), partial(execute, m, node.orelse))


def _for(m: Machine, node: ast.For | ast.AsyncFor) -> Outcome:
    def body(element: Value) -> Outcome:
        m.assign(node.target, element)
        return execute(m, node.body)

    iterable = m.evaluate(node.iter)
    rounds = loop_elements(m, iterable, node, node)
    if len(rounds) > _LONGEST_IDLE_COUNT and only_counts(node):
        rounds = many(Data(dtype="number"))
    length = len(iterable.content) if isinstance(iterable, Items) else 0
    record = present(rounds[0]) if rounds else None
    changed = None
    if isinstance(iterable, Table) and isinstance(record, Table) and record.content.is_row:
        changed = _changed_record(m, record, body) if changes_items(node) else None
    outcome = control.loop(m, rounds, body, lambda: execute(m, node.orelse))
    if isinstance(iterable, Items) and "next" in outcome.kinds and (added := iterable.content[length:]):
        # A loop also goes through what it appends to its own list.
        outcome = in_sequence([outcome, control.loop(m, [maybe(one, NO_FLOW) for one in added], body)])
    if isinstance(iterable, Table) and changed:
        m.journal.write(iterable, changed._replace(is_row=False))
    return outcome


def _changed_record(m: Machine, record: Table, body: Callable[[Value], Outcome]) -> Layout | None:
    """What a loop's body makes of each record. The loop itself can't tell, since it may run no round."""
    _, writes = m.attempt(Data(), True, lambda: control.loop(m, [record], body))
    return writes.get(record)


def _while(m: Machine, node: ast.While) -> Outcome:
    rounds = unsettled_rounds = 0

    def body(_: Value) -> Outcome:
        nonlocal rounds, unsettled_rounds
        test = m.evaluate(node.test)
        rounds += 1
        if isinstance(m.truth(test), Data) or isinstance(node.test, ast.Constant):
            unsettled_rounds += 1
        is_last = rounds == _WHILE_ROUNDS or unsettled_rounds == _UNSETTLED_ROUNDS
        return control.branch(m, test, all_further_rounds if is_last else one_round, leave)

    def one_round() -> Outcome:
        return execute(m, node.body)

    def all_further_rounds() -> Outcome:
        # Rounds that may not happen blur the counters and lists, so that the last stands for any other.
        further = control.loop(m, [*many(NONE), Maybe(NONE)], tested_round)
        return in_sequence([further, leave()]) if "next" in further.kinds else further

    def tested_round(_: Value) -> Outcome:
        return control.branch(m, m.evaluate(node.test), one_round)

    def leave() -> Outcome:
        outcome = execute(m, node.orelse)
        return in_sequence([outcome, _jump(m, ast.Break()) or NEXT]) if "next" in outcome.kinds else outcome

    return control.loop(m, [NONE] * _WHILE_ROUNDS, body)


def _with(m: Machine, node: ast.With | ast.AsyncWith) -> Outcome:
    suppressed: list[ast.expr] = []
    managers: list[Instance] = []
    for item in node.items:
        value = m.evaluate(item.context_expr)
        if isinstance(item.context_expr, ast.Call) and definitions.last_name(item.context_expr) == "suppress":
            suppressed += item.context_expr.args
        if isinstance(value, Instance) and value.of.find("__enter__"):
            managers.append(value)
            value = m.call_method(value, "__enter__", [])
        elif isinstance(value, Items) and value.content:
            value = present(value.content[0])  # What a `contextmanager` yields.
        if item.optional_vars:
            m.assign(item.optional_vars, value)
    if suppressed:
        handler = ast.ExceptHandler(ast.Tuple(suppressed), None, [])
        outcome = exceptions.execute_try(m, ast.Try(node.body, [handler], [], []))
    else:
        outcome = execute(m, node.body)
    for manager in reversed(managers):
        m.call_method(manager, "__exit__", [NONE, NONE, NONE])
    return outcome


def _match(m: Machine, node: ast.Match) -> Outcome:
    subject = m.evaluate(node.subject)

    def from_case(index: int) -> Outcome:
        if index == len(node.cases):
            return NEXT
        case = node.cases[index]

        def guarded() -> Value:
            return m.evaluate(case.guard) if case.guard else matched

        matched = match_pattern(m, case.pattern, subject)
        test = m.choose(matched, guarded, lambda: matched)
        return control.branch(m, test, lambda: execute(m, case.body), lambda: from_case(index + 1))

    return from_case(0)


def _import(m: Machine, node: ast.Import | ast.ImportFrom) -> None:
    for alias in node.names:
        if type(node) is ast.ImportFrom:
            name, path = alias.asname or alias.name, f"{node.module or 'project'}.{alias.name}"
        else:
            name = alias.asname or alias.name.partition(".")[0]
            path = alias.name if alias.asname else name
        value = m.import_name(node, alias, path)
        if type(value) is Imported and name.isupper():
            value = named_target(name) or value
        m.journal.write(m.frame.scope.variable(name), value)


def _declare(m: Machine, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        scope = m.frame.scope.parent if isinstance(node, ast.Nonlocal) else None
        while scope and not scope.get(name):
            scope = scope.parent
        m.frame.outer_names[name] = scope or m.frame.scope.outermost


def _delete(m: Machine, node: ast.Delete) -> None:
    for target in node.targets:
        if isinstance(target, ast.Subscript):
            delete_item(m, m.evaluate(target.value), m.evaluate(target.slice))


_HANDLERS: dict[type[ast.stmt], Callable[[Machine, Any], Outcome | None]] = {
    ast.Expr: _expression,
    ast.Assign: _assign,
    ast.AnnAssign: _assign,
    ast.AugAssign: _augmented_assign,
    ast.Return: _return,
    ast.Raise: exceptions.execute_raise,
    ast.Pass: lambda m, node: None,
    ast.Break: _jump,
    ast.Continue: _jump,
    ast.If: _if,
    ast.For: _for,
    ast.AsyncFor: _for,
    ast.While: _while,
    ast.Try: exceptions.execute_try,
    ast.TryStar: exceptions.execute_try,
    ast.With: _with,
    ast.AsyncWith: _with,
    ast.Match: _match,
    ast.Import: _import,
    ast.ImportFrom: _import,
    ast.Global: _declare,
    ast.Nonlocal: _declare,
    ast.Delete: _delete,
    ast.Assert: exceptions.execute_assert,
    ast.FunctionDef: definitions.define_function,
    ast.AsyncFunctionDef: definitions.define_function,
    ast.ClassDef: definitions.define_class,
}
