"""Record writes to cells, so that a branch can run, be undone, and be joined with its sibling."""

from typing import Any, NamedTuple, TypeVar

from codebias_metrics.extractors.static.joins import join_contents
from codebias_metrics.extractors.static.values import UNBOUND, Cell, Data, Variable, next_serial

T = TypeVar("T")
Writes = dict[Cell[Any], Any]


class Bookmark(NamedTuple):
    position: int
    serial: int


class Journal:
    def __init__(self) -> None:
        self._log: list[tuple[Cell[Any], Any]] = []

    def write(self, cell: Cell[T], content: T) -> None:
        self._log.append((cell, cell.content))
        cell.content = content

    def bookmark(self) -> Bookmark:
        return Bookmark(len(self._log), next_serial())

    def originals(self, since: Bookmark) -> Writes:
        """What each cell that was written since the bookmark held at the bookmark."""
        return dict(reversed(self._log[since.position :]))

    def undo(self, since: Bookmark) -> Writes:
        """Restore the cells that are older than the bookmark, and return what they held."""
        undone: Writes = {}
        for cell, original in self.originals(since).items():
            if cell.born < since.serial:
                undone[cell], cell.content = cell.content, original
        del self._log[since.position :]
        return undone

    def redo(self, writes: Writes) -> None:
        for cell, content in writes.items():
            self.write(cell, content)

    def keep_new_names(self, writes: Writes) -> None:
        """Of a branch that left, keep the names that it introduced: a closure may still need them."""
        self.redo({cell: content for cell, content in writes.items() if cell.content is UNBOUND})

    def join(self, condition: Data, yes: Writes, no: Writes) -> None:
        # Containers go first, since joining two variables reads the containers that they hold.
        for cell in sorted({**yes, **no}, key=lambda cell: isinstance(cell, Variable)):
            sides = yes.get(cell, cell.content), no.get(cell, cell.content)
            self.write(cell, join_contents(cell, condition, *sides))
