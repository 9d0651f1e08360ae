"""Remove a test that cancels out across a function's branches.

`sex == "male" and rich` followed by `sex == "female" and rich`, with one answer, asks only `rich`. Each
value that the tests can tell apart is tried in turn; if the branches that remain are the same every time,
the value does not matter.
"""

import operator
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any

from codebias_metrics.interpreter.state.exits import End, Fork, Outcome, fork
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.path_conditions import can_all_be
from codebias_metrics.interpreter.values.dependence import logical
from codebias_metrics.interpreter.values.joins import same
from codebias_metrics.interpreter.values.values import Data, Test

_MAX_BRANCHES = 48
_MAX_NESTING = 3
_CONNECTIVES = ("and", "or", "not")
_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def without_cancelled_tests(m: Machine, outcome: Outcome) -> Outcome:
    if type(outcome) is End:
        return outcome
    conditions = list(islice(_conditions(outcome), _MAX_BRANCHES + 1))
    is_compound = any(condition.test and condition.test.operator in ("and", "or") for condition in conditions)
    if not is_compound or not 1 < len(conditions) <= _MAX_BRANCHES:
        return outcome
    tests: dict[int, list[Test]] = {}
    for test in (test for condition in conditions for test in _comparisons(condition)):
        tests.setdefault(test.operands[0].term, []).append(test)
    if all(len(comparisons) == 1 for comparisons in tests.values()):
        return outcome
    for term, comparisons in islice(tests.items(), _MAX_BRANCHES):
        first, *others = _telling_values(comparisons) or [None]
        m.spend(len(conditions) * len(others) // 4)
        reduced = _given(outcome, term, first, {})
        if 0 < len(others) < _MAX_BRANCHES and all(
            _alike(reduced, _given(outcome, term, value, {})) for value in others
        ):
            outcome = reduced
    return outcome


def _conditions(outcome: Outcome) -> Iterator[Data]:
    if isinstance(outcome, Fork):
        yield outcome.condition
        yield from _conditions(outcome.yes)
        yield from _conditions(outcome.no)


def _comparisons(condition: Data, depth: int = 0) -> Iterator[Test]:
    if condition.test and condition.test.operator not in _CONNECTIVES:
        yield condition.test
    elif condition.test and depth < _MAX_NESTING:
        for operand in condition.test.operands:
            yield from _comparisons(operand, depth + 1)


def _telling_values(tests: list[Test]) -> list[Any]:
    named = {value for test in tests if test.operator == "in" for value in test.constant}
    bounds = sorted(
        {test.constant for test in tests if test.operator != "in"}
        | {v for v in named if isinstance(v, (int, float))}
    )
    between = [(low + high) / 2 for low, high in pairwise(bounds)]
    beyond = [bounds[0] - 1, bounds[-1] + 1] if bounds else []
    # `object()` stands for every value that no test names.
    rest = tests[0].operands[0].categories or ([] if bounds else [object()])
    return [*sorted(named - set(bounds), key=repr), *beyond, *bounds, *between, *rest]


def _given(outcome: Outcome, term: int, value: Any, known: dict[int, bool]) -> Outcome:
    if isinstance(outcome, End):
        return outcome
    condition = _residue(outcome.condition, term, value, known, 0)
    if isinstance(condition, bool):
        return _given(outcome.yes if condition else outcome.no, term, value, known)
    yes = _given(outcome.yes, term, value, known | {condition.term: True})
    no = _given(outcome.no, term, value, known | {condition.term: False})
    if (
        isinstance(no, Fork)
        and _alike(yes, no.yes)
        and not can_all_be([condition, logical("not", [no.condition])], True)
    ):
        # Whoever passes this test passes the next one too, with the same result.
        return no
    return yes if _alike(yes, no) else fork(condition, yes, no)


def _residue(condition: Data, term: int, value: Any, known: dict[int, bool], depth: int) -> Data | bool:
    test = condition.test
    if condition.term in known:
        return known[condition.term]
    if test is None or depth > _MAX_NESTING:
        return condition
    if test.operator not in _CONNECTIVES:
        if test.operands[0].term != term:
            return condition
        if test.operator == "in":
            return value in test.constant
        return isinstance(value, (int, float)) and bool(_ORDERINGS[test.operator](value, test.constant))
    parts = [_residue(operand, term, value, known, depth + 1) for operand in test.operands]
    unsettled = [part for part in parts if isinstance(part, Data)]
    if unsettled == list(test.operands):
        return condition
    if test.operator == "not":
        return logical("not", unsettled) if unsettled else not parts[0]
    decisive = test.operator == "or"
    if decisive in parts or not unsettled:
        return decisive == (decisive in parts)
    residue = unsettled[0] if len(unsettled) == 1 else logical(test.operator, unsettled)
    return known.get(residue.term, residue)


def _alike(first: Outcome, second: Outcome) -> bool:
    if isinstance(first, Fork) and isinstance(second, Fork):
        same_test = first.condition.term == second.condition.term
        return same_test and _alike(first.yes, second.yes) and _alike(first.no, second.no)
    return (
        isinstance(first, End)
        and isinstance(second, End)
        and first.kind == second.kind
        and same(first.value, second.value)
    )
