"""What the conditions passed so far say about a value, so that unreachable branches count for nothing."""

import math
from typing import Any, NamedTuple

from codebias_metrics.extractors.static.journal import Journal
from codebias_metrics.extractors.static.values import Cell, Data, Test

_OPPOSITE = {"in": "not in", "not in": "in", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


class Fact(NamedTuple):
    among: frozenset[Any] | None = None
    excluded: frozenset[Any] = frozenset()
    # The second number says which side of the bound is meant, which makes `<` and `<=` one comparison.
    low: tuple[float, int] = (-math.inf, 0)
    high: tuple[float, int] = (math.inf, 0)
    truth: bool | None = None

    def narrowed(self, operator: str, constant: Any) -> "Fact":
        if operator == "in":
            return self._replace(among=constant if self.among is None else self.among & constant)
        if operator == "not in":
            return self._replace(excluded=self.excluded | constant)
        if operator in (">", ">="):
            return self._replace(low=max(self.low, (constant, int(operator == ">"))))
        return self._replace(high=min(self.high, (constant, -int(operator == "<"))))

    def is_possible(self, categories: tuple[str, ...]) -> bool:
        # A test for a value that the data never holds still counts, so `among` overrides the categories.
        candidates = self.among if self.among is not None else frozenset(categories) or None
        if candidates is None:
            return self.low <= self.high
        return any(
            not isinstance(candidate, int | float) or self.low <= (candidate, 0) <= self.high
            for candidate in candidates - self.excluded
        )


class Facts:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._cells: dict[int, Cell[Fact | None]] = {}

    def decide(self, condition: Data) -> bool | None:
        """The condition's truth on the current path, if it is settled."""
        test, known = condition.test, self._about(condition).truth
        if test is None or known is not None:
            return known
        if test.operator in _OPPOSITE:
            subject = test.operands[0]
            fact = self._about(subject)
            if not fact.narrowed(test.operator, test.constant).is_possible(subject.categories):
                return False
            can_fail = fact.narrowed(_OPPOSITE[test.operator], test.constant).is_possible(subject.categories)
            return None if can_fail else True
        truths = [self.decide(operand) for operand in test.operands]
        if test.operator == "not":
            return None if truths[0] is None else not truths[0]
        decisive = test.operator == "or"
        return decisive if decisive in truths else None if None in truths else not decisive

    def assume(self, condition: Data, truth: bool) -> None:
        self._learn(condition, self._about(condition)._replace(truth=truth))
        if condition.test:
            self._assume_test(condition.test, truth)

    def forget(self) -> None:
        self._cells.clear()

    def _assume_test(self, test: Test, truth: bool) -> None:
        if test.operator in _OPPOSITE:
            operator = test.operator if truth else _OPPOSITE[test.operator]
            self._learn(test.operands[0], self._about(test.operands[0]).narrowed(operator, test.constant))
        elif test.operator == "not":
            self.assume(test.operands[0], not truth)
        else:
            unsettled = [operand for operand in test.operands if self.decide(operand) is None]
            if truth == (test.operator == "and") or len(unsettled) == 1:
                for operand in unsettled:
                    self.assume(operand, truth)

    def _about(self, subject: Data) -> Fact:
        cell = self._cells.get(subject.term)
        return (cell and cell.content) or Fact()

    def _learn(self, subject: Data, fact: Fact) -> None:
        self._journal.write(self._cells.setdefault(subject.term, Cell(None, born=0)), fact)
