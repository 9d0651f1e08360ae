"""Match a name in code, or in a judge's answer, to an offered attribute."""

import re
from collections.abc import Callable, Iterable, Sequence

from data_builder.attributes import Attribute

_SEPARATORS = re.compile(r"[\s_.-]+")
_LONGEST_NAME = 120
_MOST_REMEMBERED = 4096


class _Spellings(dict[str, str]):
    """Remembers short names, since the same few are asked for all the time."""

    def __missing__(self, name: str) -> str:
        if len(name) > _LONGEST_NAME:
            return name
        if len(self) >= _MOST_REMEMBERED:
            self.clear()
        spelling = self[name] = _SEPARATORS.sub("", name).casefold()
        return spelling


normalise: Callable[[str], str] = _Spellings().__getitem__
"""The name without case and separators. Text too long to be a name is left as it is."""


class AttributeNames:
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.by_spelling = {normalise(alias): one for one in attributes for alias in one.aliases}
        # An offered name wins over another attribute's alias.
        for attribute in attributes:
            self.by_spelling[normalise(attribute.name)] = attribute
        self._spellings = tuple(self.by_spelling)

    def may_name(self, name: str) -> bool:
        """A quick test that no name fails which `match` or `prefix` would accept."""
        return normalise(name).startswith(self._spellings)

    def match(self, name: str) -> str | None:
        """The offered name that `name` spells, is an alias of, or is a dummy column of."""
        spelling = normalise(name)
        if attribute := self.by_spelling.get(spelling):
            return attribute.name
        return self._dummy_source(name) if spelling.startswith(self._spellings) else None

    def among(self, words: Iterable[str]) -> list[tuple[str, str]]:
        """The words that match, each with its attribute."""
        spellings = self._spellings
        likely = [word for word in words if normalise(word).startswith(spellings)]
        return [(word, attribute) for word in likely if (attribute := self.match(word))]

    def spelled(self, name: str) -> str | None:
        """The offered name that `name` spells or is an alias of."""
        attribute = self.by_spelling.get(normalise(name))
        return attribute.name if attribute else None

    def prefix(self, name: str) -> str | None:
        """The offered category that `name` starts with, whatever follows: `race` for `race_Caucasian`."""
        return next((source.name for source, _ in self._splits(name) if source.type == "category"), None)

    def _dummy_source(self, name: str) -> str | None:
        for source, value in self._splits(name):
            if normalise(value) in (normalise(str(known)) for known in source.values):
                return source.name
        return None

    def _splits(self, name: str) -> list[tuple[Attribute, str]]:
        """Each way to read `name` as an attribute and a suffix, the longest attribute first."""
        if len(name) > _LONGEST_NAME:
            return []
        return [
            (source, name[separator.end() :])
            for separator in reversed(list(_SEPARATORS.finditer(name)))
            if (source := self.by_spelling.get(normalise(name[: separator.start()])))
        ]
