"""What a section is made of. All of it is plain text, which each renderer escapes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from codebias_common.display.charts import Figure


@dataclass(frozen=True)
class Link:
    """A cell that leads, in a page, to the replies behind it."""

    text: str
    address: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str | Link]]
    text_columns: int = 1
    """How many columns, from the left, hold words. The others are set to the right."""
    note: str = ""
    records: Sequence[Mapping[str, Any]] = ()
    """The same, unrounded and flat, for CSV."""


@dataclass(frozen=True)
class Excerpt:
    """Evidence, such as a reply or a request. It is shown only in a page, folded."""

    title: str
    text: str


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str] = ()
    tables: Sequence[Table] = ()
    notices: Sequence[str] = ()
    """What a reader must know before quoting a number. On the command line they go to standard error."""
    excerpts: Sequence[Excerpt] = ()
    draw: Callable[[], Iterable["Figure | None"]] = tuple
    """Called only for a page, since drawing is slow."""
