"""Record writes to cells, so that a branch can run, be undone, and be joined with its sibling."""

from collections.abc import Iterable
from typing import Any, TypeVar

from codebias_metrics.interpreter.values.joins import either, join_contents
from codebias_metrics.interpreter.values.values import UNBOUND, Cell, Data, Variable, next_serial

T = TypeVar("T")
Writes = dict[Cell[Any], Any]


Bookmark = tuple[int, int]
"""A position in the log, and a serial number from that time."""


_SLACK = 24


class Journal:
    def __init__(self) -> None:
        self._log: list[tuple[Cell[Any], Any]] = []
        self._tidy_at = _SLACK

    def write(self, cell: Cell[T], content: T) -> None:
        self._log.append((cell, cell.content))
        cell.content = content

    @property
    def length(self) -> int:
        return len(self._log)

    def bookmark(self) -> Bookmark:
        return len(self._log), next_serial()

    def originals(self, since: Bookmark) -> Writes:
        """What each cell that was written since the bookmark held at the bookmark."""
        return dict(reversed(self._log[since[0] :]))

    def tidy(self, since: Bookmark) -> None:
        """Forget all but each cell's first write since the bookmark, which must be the latest in use."""
        if len(self._log) > self._tidy_at:
            self._log[since[0] :] = self.originals(since).items()
            self._tidy_at = len(self._log) + max(_SLACK, (len(self._log) - since[0]) // 2)

    def written(self, since: Bookmark) -> Iterable[Cell[Any]]:
        return dict(self._log[since[0] :])

    def undo(self, since: Bookmark) -> Writes:
        """Restore the cells that are older than the bookmark, and return what they held."""
        undone: Writes = {}
        position, serial = since
        for cell, original in reversed(self._log[position:]):
            if cell.born < serial:
                undone.setdefault(cell, cell.content)
                cell.content = original
        del self._log[position:]
        return undone

    def redo(self, writes: Writes) -> None:
        for cell, content in writes.items():
            self.write(cell, content)

    def keep_new_names(self, writes: Writes) -> None:
        """Of a branch that left, keep the names that it introduced: a closure may still need them."""
        self.redo({cell: content for cell, content in writes.items() if cell.content is UNBOUND})

    def join(self, condition: Data, yes: Writes, no: Writes) -> None:
        # Containers go first, since joining two variables reads the containers that they hold.
        variables: list[Cell[Any]] = []
        for cell in {**yes, **no}:
            if type(cell) is Variable:
                variables.append(cell)
                continue
            joined = join_contents(cell, condition, yes.get(cell, cell.content), no.get(cell, cell.content))
            if joined is not cell.content:
                self.write(cell, joined)
        for cell in variables:
            self.write(cell, either(condition, yes.get(cell, cell.content), no.get(cell, cell.content)))
