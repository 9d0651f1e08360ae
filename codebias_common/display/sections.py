"""What a section is made of. All of it is plain text, which each writer escapes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from codebias_common.display.words import Interval, interval_cell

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
class RateLink:
    """A `Link` that shows a rate. A page sets its interval in smaller type."""

    estimate: Interval
    address: str

    def __str__(self) -> str:
        return interval_cell(self.estimate)


Cell = str | Link | RateLink


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    text_columns: int = 1
    """How many columns, from the left, hold words. The others are set to the right."""
    note: str = ""
    records: Sequence[Mapping[str, Any]] | None = None
    """The same, unrounded and flat, for CSV. By default, CSV has the rows as they are shown."""

    def csv_records(self) -> Sequence[Mapping[str, Any]]:
        if self.records is not None:
            return self.records
        return [dict(zip(self.columns, map(str, row), strict=True)) for row in self.rows]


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
