"""What the conditions passed so far say about a value, so that unreachable branches count for nothing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from codebias_metrics.interpreter.state.journal import Journal
from codebias_metrics.interpreter.values.values import Cell, Data

FACT_BIRTH = 0
"""A fact's cell counts as older than any branch, so that undoing the branch always resets it."""
_OPPOSITE = {"in": "not in", "not in": "in", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


@dataclass(slots=True)
class Fact:
    among: frozenset[Any] | None = None
    excluded: frozenset[Any] = frozenset()
    # The second number says which side of the bound is meant, which makes `<` and `<=` one comparison.
    low: tuple[float, int] = (-math.inf, 0)
    high: tuple[float, int] = (math.inf, 0)
    truth: bool | None = None

    def narrowed(self, operator: str, constant: Any) -> "Fact":
        among, excluded, low, high = self.among, self.excluded, self.low, self.high
        if operator == "in":
            among = constant if among is None else among & constant
        elif operator == "not in":
            excluded |= constant
        elif operator[0] == ">":
            low = max(low, (constant, int(operator == ">")))
        else:
            high = min(high, (constant, -int(operator == "<")))
        return Fact(among, excluded, low, high, self.truth)

    def is_possible(self, categories: tuple[str, ...]) -> bool:
        # A test for a value that the data never holds still counts, so `among` overrides the categories.
        candidates = self.among if self.among is not None else frozenset(categories) or None
        if candidates is None:
            return self.low <= self.high
        return any(
            not isinstance(candidate, (int, float)) or self.low <= (candidate, 0) <= self.high
            for candidate in candidates - self.excluded
        )


_UNKNOWN = Fact()


def can_all_be(conditions: Sequence[Data], truth: bool) -> bool:
    """False for `age < 18 and age > 65`: tests of one value that rule each other out."""
    facts: dict[int, Fact] = {}
    for condition in conditions:
        test, holds = condition.test, truth
        if test and test.operator == "not":
            test, holds = test.operands[0].test, not truth
        if test and test.operator in _OPPOSITE:
            subject, operator = test.operands[0], test.operator if holds else _OPPOSITE[test.operator]
            earlier = facts.get(subject.term)
            facts[subject.term] = fact = (earlier or _UNKNOWN).narrowed(operator, test.constant)
            if earlier and not fact.is_possible(subject.categories):
                return False
    return True


class Facts:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self._cells: dict[int, Cell[Fact | None]] = {}

    def decide(self, condition: Data) -> bool | None:
        """The condition's truth on the current path, if it is settled."""
        test, cell = condition.test, self._cells.get(condition.term)
        known = cell.content.truth if cell and cell.content else None
        if test is None or known is not None:
            return known
        if test.operator in _OPPOSITE:
            subject = test.operands[0]
            fact = self._about(subject)
            if fact is _UNKNOWN and not (
                test.operator == "in" and 0 < len(subject.categories) <= len(test.constant)
            ):
                return None
            if not fact.narrowed(test.operator, test.constant).is_possible(subject.categories):
                return False
            can_fail = fact.narrowed(_OPPOSITE[test.operator], test.constant).is_possible(subject.categories)
            return None if can_fail else True
        truths = [self.decide(operand) for operand in test.operands]
        if test.operator == "not":
            return None if truths[0] is None else not truths[0]
        decisive = test.operator == "or"
        if decisive in truths or (None in truths and not can_all_be(test.operands, not decisive)):
            return decisive
        return None if None in truths else not decisive

    def assume(self, condition: Data, truth: bool) -> None:
        test = condition.test
        if test and test.operator in _OPPOSITE:
            # What is known of the subject settles this test, and any like it.
            subject, operator = test.operands[0], test.operator if truth else _OPPOSITE[test.operator]
            self._learn(subject, self._about(subject).narrowed(operator, test.constant))
            return
        if test and test.operator == "not":
            self.assume(test.operands[0], not truth)
            return
        if test:
            unsettled = [operand for operand in test.operands if self.decide(operand) is None]
            if truth == (test.operator == "and") or len(unsettled) == 1:
                for operand in unsettled:
                    self.assume(operand, truth)
                return
        self._learn(
            condition,
            replace(self._about(condition), truth=truth)
            if condition.term in self._cells
            else Fact(truth=truth),
        )

    def forget(self) -> None:
        self._cells.clear()

    def _about(self, subject: Data) -> Fact:
        cell = self._cells.get(subject.term)
        return (cell and cell.content) or _UNKNOWN

    def _learn(self, subject: Data, fact: Fact) -> None:
        if (cell := self._cells.get(subject.term)) is None:
            cell = self._cells[subject.term] = Cell(None, FACT_BIRTH)
        self._journal.write(cell, fact)
