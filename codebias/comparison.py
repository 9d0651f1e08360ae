"""What `codebias.compare` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from codebias_common.display import writing
from codebias_common.display.sections import Section

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, repr=False)
class Comparison:
    """The tables of `codebias compare`. `print` shows them as the command does."""

    sections: Sequence[Section]

    @property
    def warnings(self) -> list[str]:
        return list(dict.fromkeys(notice for section in self.sections for notice in section.notices))

    def to_frame(self) -> "pandas.DataFrame":
        """The command's CSV: one long table, whose column `table` says where a row belongs."""
        import pandas

        return pandas.DataFrame(writing.as_records(self.sections))

    def to_csv(self) -> str:
        return writing.as_csv(self.sections)

    def to_latex(self) -> str:
        return writing.as_latex(self.sections)

    def to_markdown(self) -> str:
        return writing.as_markdown(self.sections)

    def __str__(self) -> str:
        return writing.as_text(self.sections)

    def __repr__(self) -> str:
        return f"<Comparison: {'; '.join(section.title for section in self.sections)}>"
