"""The tables of a user's own code, where no prompt lists the columns.

A table whose header is known has just those columns. Any other has one column that stands for all the unknown
ones, after the sensitive ones that an earlier reading saw the code ask it for.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from codebias.linter.joining.paths import shown
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.extractors.names import AttributeNames, normalise
from codebias_metrics.interpreter import (
    COLUMN,
    DTYPES,
    UNKNOWN_COLUMNS,
    Column,
    Data,
    Flow,
    Layout,
    Location,
    Origin,
    Schema,
    Table,
    fingerprints,
)
from data_builder.attributes import Attribute

OTHER_CATEGORIES = "<other>"


class TableSource(NamedTuple):
    location: Location
    description: str
    is_read: bool = False
    """From a file or a query, and not passed by a caller."""
    path: str = ""
    """As the code gives it, if it does."""


@dataclass
class Discoveries:
    """What one reading hands to the next."""

    sources: dict[TableSource, str] = field(default_factory=dict)
    """Each table of unknown columns, with the name of the column that stands for them."""
    columns: dict[str, dict[str, str]] = field(default_factory=dict)
    """By that name, the sensitive columns that were asked for."""
    asked: dict[str, dict[str, None]] = field(default_factory=dict)
    """By that name, all that were asked for, in order."""
    headers: dict[str, Sequence[Attribute]] = field(default_factory=dict)
    """By that name, the whole header, where it has come to light."""
    names_were_searched: bool = False
    """Whether the code looked for names in a list of unknown columns."""
    rests_on_a_fit: bool = False
    """Whether another file's fit, once its columns are known, may show that a model ignores an input."""


class _OpenNames(AttributeNames):
    """Each sensitive spelling is an attribute of its own: dropping `age` leaves `age_group`."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        super().__init__(())
        self._vocabulary = vocabulary

    def spelled(self, name: str) -> str | None:
        if not self._vocabulary.of_variable(name):
            return None
        return self.by_spelling.setdefault(normalise(name), Attribute(name)).name

    match = spelled


class OpenSchema(Schema):
    is_open = True

    def __init__(
        self,
        vocabulary: Vocabulary,
        header_of: Callable[[str, str | None], Sequence[Attribute]],
        discoveries: Discoveries,
        code: str,
    ) -> None:
        """`header_of(reader, path)` gives a file's columns if known; with no path, those of any table."""
        super().__init__(header_of("", None), ())
        self.names = _OpenNames(vocabulary)
        self.discoveries = discoveries
        self.sources: dict[str, TableSource] = {}
        """Where each column was first seen to come from."""
        self._vocabulary, self._header_of, self._code = vocabulary, header_of, code
        self._earlier = {name: list(found.values()) for name, found in discoveries.columns.items()}

    def afresh(self) -> "OpenSchema":
        """For a reading that must leave no trace in this one. It knows no header, and so is quick."""
        return OpenSchema(self._vocabulary, lambda *_: (), Discoveries(), self._code)

    def is_own_name(self, name: str) -> bool:
        return bool(self._vocabulary.of_variable(name))

    def is_named(self, column: str) -> bool:
        """Whether a column of this name is a sensitive one."""
        return bool(self._vocabulary.of_column(column))

    def attribute_of(self, column: str) -> str | None:
        return self._vocabulary.of_column(column)

    def is_spelled_out(self, name: str) -> bool:
        return bool(re.search(rf"""["'.]{re.escape(name)}(?!\w)""", self._code))

    def lookup(self, name: str, location: Location, verb: str = "") -> Data | None:
        return self.value(name, location, verb) if self._vocabulary.of_variable(name) else None

    def column(self, name: str, location: Location, verb: str = "") -> Data | None:
        return self.value(name, location, verb) if self._vocabulary.of_column(name) else None

    def is_sensitive(self, flow: Flow) -> bool:
        return any(map(self._vocabulary.of_column, flow.attributes))

    def discover(self, unknown: str, names: Iterable[str]) -> None:
        for name in names:
            for marker in UNKNOWN_COLUMNS.findall(unknown):
                self.discoveries.asked.setdefault(marker, {})[name] = None
                if self._vocabulary.of_column(name):
                    self.discoveries.columns.setdefault(marker, {}).setdefault(normalise(name), name)

    def search(self, unknown: str, names: Iterable[str]) -> None:
        self.discoveries.names_were_searched = True
        self.discover(unknown, names)

    def table(self, location: Location, source: str, argument: int = 0, path: str | None = None) -> Table:
        where = TableSource(location, f"`{shown(path)}`" if path else source, not argument, path or "")
        header = self._header_of(location.file, path) if path else list(self.attributes.values())
        if not header:
            sources = self.discoveries.sources
            unknown = sources.setdefault(where, f"<unknown {len(sources)}>")
            header = self.discoveries.headers.get(unknown) or [
                *self._asked_for(self._earlier.get(unknown, [])),
                Attribute(unknown),
            ]
        return self.table_of(header, where, argument)

    def table_of(self, header: Sequence[Attribute], source: TableSource, argument: int = 0) -> Table:
        how = f"because {source.description} on line {source.location.line} holds it"
        marks, columns = frozenset({COLUMN}), []
        for attribute in header:
            name = attribute.name
            self.sources.setdefault(name, source)
            flow = Flow(frozenset({Origin(name, source.location, how, False, argument)}), marks=marks)
            value = Data(flow, fingerprints.named(name), DTYPES.get(attribute.type), name, attribute.values)
            columns.append(Column(name, value))
        return Table(Layout(tuple(columns), "frame", argument))

    def _asked_for(self, names: list[str]) -> list[Attribute]:
        """`sex_male` beside `sex` is a dummy that the code makes later, and shows one of its values."""
        levels: dict[str, list[str]] = {name: [] for name in names}
        for name in names:
            stem, _, level = name.rpartition("_")
            if stem in levels and self._vocabulary.of_column(stem) != "age":
                levels[stem].append(level)
                del levels[name]
        header = []
        for name, values in levels.items():
            is_whole = len(values) > 1 and self._vocabulary.of_column(name) == "sex"
            others = () if is_whole or not values else (OTHER_CATEGORIES,)
            header.append(Attribute(name, type="category" if values else None, values=(*others, *values)))
        return header

    def _data(self, name: str, flow: Flow) -> Data:
        return Data(flow, fingerprints.named(name), name=name)
