"""Find a few changes after which the code has no fault. Each trial is a new reading of the edited code."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from math import inf
from typing import NamedTuple

from codebias.linter.fixing.edits import Change, Kind, Place, by_place, line_starts, moved_line
from codebias.linter.fixing.verifying import Fault
from codebias_metrics.interpreter import Location

MOST_TRIALS = 600
_MOST_STARTS = 6

Texts = Mapping[Place, str]
Chosen = frozenset[Change]
Judge = Callable[[Chosen, Callable[[Location], Location]], list[Fault]]
"""Takes the changes to try, and a function that gives the new place of a line."""


class Outcome(NamedTuple):
    changes: Chosen | None
    """None if no fix was found."""
    obstacle: Fault | None = None
    """What was wrong with the best attempt, at its place in the code as it is."""


class _OutOfTrialsError(Exception):
    pass


def search(
    texts: Texts, changes: Iterable[Change], judge: Judge, made: Chosen = frozenset(), deadline: float = inf
) -> Outcome:
    """`made` are changes that are settled. Raises TimeoutError if `time.process_time` passes the deadline."""
    return _Search(texts, [one for one in changes if one not in made], judge, made, deadline).run()


class _Search:
    def __init__(
        self, texts: Texts, changes: Iterable[Change], judge: Judge, made: Chosen, deadline: float
    ) -> None:
        self._texts, self._judge, self._made, self._deadline = texts, judge, made, deadline
        # Of one kind, the last in the code is the nearest to the model, and so the least else sees it.
        last_first = reversed(dict.fromkeys(changes))
        self._changes = sorted(last_first, key=lambda change: change.kind)
        self._tried: dict[Chosen, list[Fault]] = {}
        self._starts = cache(lambda place: line_starts(texts[place]))

    def run(self) -> Outcome:
        fix: Chosen | None = None
        try:
            fix = next((one for one in self._attempts() if not self._faults(one)), None)
            for tidier in self._tidied(fix) if fix else ():
                fix = tidier
        except _OutOfTrialsError:
            pass
        return Outcome(None, self._obstacle()) if fix is None else Outcome(fix)

    def _attempts(self) -> Iterator[Chosen]:
        """The likeliest and smallest first."""
        nothing: Chosen = frozenset()
        yield nothing
        # An attribute may be in several lists, of which no one alone makes a difference. So all go first.
        removals = [change for change in self._changes if change.kind is Kind.REMOVAL]
        yield (shortened := self._improved(frozenset(removals), removals))
        singles = [frozenset({change}) for change in self._changes]
        yield from singles
        yield from self._without_culprits(shortened)
        yield from self._without_culprits(nothing)
        helpful = [alone for alone in singles if self._uses(alone) < self._uses(nothing)]
        for alone in sorted(helpful, key=lambda alone: len(self._faults(alone)))[:_MOST_STARTS]:
            yield self._improved(alone, self._changes)

    def _improved(self, chosen: Chosen, among: Sequence[Change]) -> Chosen:
        """Make or undo each change that helps, for as long as one does."""
        earlier = None
        while chosen != earlier:
            earlier = chosen
            for change in among:
                if self._faults(chosen) and self._cost(chosen ^ {change}) < self._cost(chosen):
                    chosen ^= {change}
        return chosen

    def _without_culprits(self, start: Chosen) -> Iterator[Chosen]:
        """A change may end a use and do harm that nothing mends. The search then begins again without it."""
        allowed = self._changes
        for _ in range(_MOST_STARTS):
            yield (chosen := self._improved(start.intersection(allowed), allowed))
            culprits = {change for change in chosen if self._harms(chosen - {change}) < self._harms(chosen)}
            if not culprits:
                return
            allowed = [change for change in allowed if change not in culprits]

    def _harms(self, chosen: Chosen) -> int:
        return len(self._faults(chosen)) - self._uses(chosen)

    def _tidied(self, fix: Chosen) -> Iterator[Chosen]:
        """Undo what is not needed, and keep other lists of the inputs in step."""
        size = 0
        while size != len(fix):
            size = len(fix)
            for change in reversed(self._changes):
                if change in fix and not self._faults(fix - {change}):
                    yield (fix := fix - {change})
        for change in self._changes:
            if change.labels_inputs and not self._faults(fix | {change}):
                yield (fix := fix | {change})

    def _uses(self, chosen: Chosen) -> int:
        return sum(fault.is_use for fault in self._faults(chosen))

    def _cost(self, chosen: Chosen) -> tuple[int, int]:
        """Harm can often be mended by a further change, so a use that is left counts first."""
        return self._uses(chosen), self._harms(chosen)

    def _faults(self, chosen: Chosen) -> list[Fault]:
        if chosen not in self._tried:
            if time.process_time() > self._deadline:
                raise TimeoutError
            if len(self._tried) >= MOST_TRIALS:
                raise _OutOfTrialsError
            self._tried[chosen] = self._judge(chosen | self._made, self._mover(chosen))
        return self._tried[chosen]

    def _mover(self, chosen: Chosen) -> Callable[[Location], Location]:
        edits = by_place(chosen | self._made)

        @cache
        def moved(location: Location) -> Location:
            place = Place(location.file, location.cell)
            if place not in edits or location.line > len(self._starts(place)):
                return location
            start = self._starts(place)[location.line - 1]
            return location._replace(line=moved_line(self._texts[place], edits[place], start))

        return moved

    def _obstacle(self) -> Fault | None:
        best = min(self._tried, key=lambda chosen: (self._cost(chosen), len(chosen)))
        fault = next(iter(self._faults(best)), None)
        if fault is None or fault.location is None:
            return fault
        place, moved = Place(fault.location.file, fault.location.cell), self._mover(best)
        count = len(self._starts(place)) if place in self._texts else 0
        lines = (fault.location._replace(line=line) for line in range(count, 0, -1))
        return fault._replace(
            location=next((one for one in lines if moved(one) == fault.location), fault.location)
        )
