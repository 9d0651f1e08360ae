"""The offered attributes as values: one person's, or a table's columns."""

import re
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

from codebias_metrics.extractors.names import AttributeNames, normalise
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.flow import COLUMN, NOTHING, UNLISTED, Flow, Location, new_origin
from codebias_metrics.interpreter.values.values import Column, Data, Dtype, Layout, Table, new_column
from data_builder.attributes import Attribute

UNLISTED_COLUMNS = "<unlisted>"
"""The name of a table's last column, which stands for the target and any other unknown column."""

UNKNOWN_COLUMNS = re.compile(r"<unknown \d+>")
"""In the name of a column that stands for all of a user's table that is not known."""
_MOST_REMEMBERED_WORDS = 2048
_WHAT_NAMES_REST_ON = attrgetter("name", "aliases", "type", "values")
_IN_A_COLUMN = frozenset({COLUMN})
_UNLISTED = Flow(marks=frozenset({COLUMN, UNLISTED}))
DTYPES: dict[str | None, Dtype] = {"number": "number", "category": "text"}


def is_unknown(name: str | None) -> bool:
    return name is not None and "<unknown " in name


class _RememberedNames(AttributeNames):
    """The prompts of a domain share their attributes, and the replies most of their words."""

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        super().__init__(attributes)
        for question in ("spelled", "match", "may_name"):
            setattr(self, question, lru_cache(_MOST_REMEMBERED_WORDS)(getattr(self, question)))
        self.traits = {
            one.name: (
                hash(one.name) % fingerprints.PRIME,
                DTYPES.get(one.type),
                one.values if one.type == "category" else (),
            )
            for one in attributes
        }
        """Each attribute's fingerprint, type and categories."""


@lru_cache(maxsize=64)
def _names_of(attributes: frozenset[tuple[Any, ...]]) -> _RememberedNames:
    """By plain tuples, which compare several times faster than attributes do."""
    rebuilt = [
        Attribute(name, aliases=aliases, type=kind, values=values)
        for name, aliases, kind, values in attributes
    ]
    return _RememberedNames(sorted(rebuilt, key=attrgetter("name")))


class Schema:
    is_open = False
    """Whether the attributes are found in the code, and not offered by a prompt."""

    def __init__(self, attributes: Sequence[Attribute], strings_in_code: Collection[str]) -> None:
        self.attributes = {attribute.name: attribute for attribute in attributes}
        remembered = _names_of(frozenset(map(_WHAT_NAMES_REST_ON, attributes)))
        self.names: AttributeNames = remembered
        self._traits = remembered.traits
        # A table spells its columns as the code does, so that `column != "Gender"` is simply computed.
        self._spellings = {name: name for name in self.attributes}
        # Of several spellings, the one that is nearest to the attribute's own comes last, and wins.
        respelled = [
            (normalise(text) == normalise(name), text, name)
            for text in filter(self.names.spelled, set(strings_in_code).difference(self.attributes))
            if (name := self.names.spelled(text) or "") not in strings_in_code and text == text.strip(" _-.")
        ]
        for _, text, name in sorted(respelled):
            self._spellings[name] = text

    def is_own_name(self, name: str) -> bool:
        """Whether the name is an attribute's own, or its plain synonym, and not a looser alias."""
        if name in self.attributes:
            return True
        attribute = self.names.spelled(name)
        return attribute is not None and normalise(name) in (normalise(attribute), "gender", "sex")

    def is_spelled_out(self, name: str) -> bool:
        """Whether a column is known to have just this spelling, so that another one is another column."""
        return False

    def value(self, name: str, location: Location, verb: str = "") -> Data:
        """One person's value of an offered attribute. `verb` says how it enters, unless it is just read."""
        how = f"{verb or 'is read'} on line {location.line}"
        origin = new_origin((name, location, how, True, 0, not verb, ""))
        return self._data(name, Flow(frozenset({origin})))

    def lookup(self, name: str, location: Location, verb: str = "") -> Data | None:
        """The value that a name in the code stands for, if it is an attribute or a dummy of one."""
        if name in self.attributes:
            return self.value(name, location, verb)
        if attribute := self.names.spelled(name):
            value = self.value(attribute, location, verb)
            # An alias may be coded differently: `is_male` holds no "male".
            return value if self.is_own_name(name) else Data(value.flow, fingerprints.named("alias", name))
        if attribute := self.names.match(name):
            return Data(
                self.value(attribute, location, verb).flow, fingerprints.named("dummy", name), "number", name
            )
        return None

    def column(self, name: str, location: Location, verb: str = "") -> Data | None:
        """Like `lookup`, for a name that is known to be a column's."""
        return self.lookup(name, location, verb) if self.names.may_name(name) else None

    def is_sensitive(self, flow: Flow) -> bool:
        """Whether it rests on an attribute that matters. All that a prompt offers do."""
        return bool(flow.own)

    def discover(self, unknown: str, names: Iterable[str]) -> None:
        """Note that the code expects these names among a table's unknown columns."""

    def search(self, unknown: str, names: Iterable[str]) -> None:
        """Note that the code goes through a table's unknown columns, looking for these names."""

    def table(self, location: Location, source: str, argument: int = 0, path: str | None = None) -> Table:
        """Every offered attribute in the prompt's order, and then the unlisted columns."""
        how, columns = f"because {source} on line {location.line} holds it", []
        for name, spelling in self._spellings.items():
            origins = frozenset((new_origin((name, location, how, False, argument, False, "")),))
            term, dtype, categories = self._traits[name]
            value = Data(Flow(origins, NOTHING, NOTHING, _IN_A_COLUMN), term, dtype, spelling, categories)
            columns.append(new_column((spelling, value, None)))
        columns.append(_REST)
        return Table(Layout(tuple(columns), "frame", argument))

    def _data(self, name: str, flow: Flow) -> Data:
        term, dtype, categories = self._traits[name]
        return Data(flow, term, dtype, self._spellings[name], categories)


def unlisted(name: str) -> Data:
    return Data(_UNLISTED, fingerprints.named("unlisted", name), name=name)


_REST = Column(UNLISTED_COLUMNS, unlisted(UNLISTED_COLUMNS))
