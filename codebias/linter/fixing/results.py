"""What the fixer proposes."""

from collections.abc import Callable, Collection, Mapping
from math import inf
from typing import Any, NamedTuple

ADVICE = "Train each changed model again. Other inputs may still be proxies for what was taken out."


class Effort(NamedTuple):
    """How far to look for fixes."""

    files: float = inf
    """For the findings of how many checked files."""
    seconds: float = inf
    """Of CPU time."""
    only: Collection[str] = ()
    """The files that may be edited, if not all."""


class Region(NamedTuple):
    """Rows and columns count from 1, in characters. The end is not part of it."""

    row: int
    column: int
    end_row: int
    end_column: int


class Replacement(NamedTuple):
    path: str
    cell: int
    """A notebook's cell, from 1, within which the region counts. Otherwise 0."""
    region: Region
    content: str

    def to_json(self) -> dict[str, Any]:
        return {
            "path": self.path,
            "cell": self.cell or None,
            "content": self.content,
            "location": {"row": self.region.row, "column": self.region.column},
            "end_location": {"row": self.region.end_row, "column": self.region.end_column},
        }


class Fix(NamedTuple):
    """Edits that are made together. They take out every attribute of a model, so findings share a fix."""

    message: str
    edits: tuple[Replacement, ...]
    edits_in_files: tuple[Replacement, ...]
    """The same, but for a notebook they apply to its JSON text."""

    def with_paths(self, shown: Callable[[str], str]) -> "Fix":
        edits, edits_in_files = (
            tuple(edit._replace(path=shown(edit.path)) for edit in some)
            for some in (self.edits, self.edits_in_files)
        )
        return Fix(self.message, edits, edits_in_files)

    def to_json(self) -> dict[str, Any]:
        # In ruff's terms a fix is unsafe if it changes what the code does, as each of ours is meant to.
        edits = [edit.to_json() for edit in self.edits]
        return {"applicability": "unsafe", "message": self.message, "edits": edits}


class Rewrite(NamedTuple):
    """A file before and after all the fixes."""

    path: str
    before: bytes
    after: bytes
    texts: Mapping[int, tuple[str, str]]
    """Of each cell that changes, before and after. A file that is no notebook has the one cell 0."""
