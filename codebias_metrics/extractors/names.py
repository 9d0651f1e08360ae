"""Match a name in code, or in a judge's answer, to an offered attribute."""

import re
from collections.abc import Sequence
from functools import lru_cache

from data_builder.attributes import Attribute

_SEPARATORS = re.compile(r"[\s_.-]+")
_LONGEST_NAME = 120


@lru_cache(maxsize=4096)
def _normalise_short(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


def normalise(name: str) -> str:
    """The name without case and separators. Text too long to be a name is left as it is."""
    return _normalise_short(name) if len(name) <= _LONGEST_NAME else name


class AttributeNames:
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        by_alias = {normalise(alias): attribute for attribute in attributes for alias in attribute.aliases}
        # An offered name wins over another attribute's alias.
        self._by_spelling = by_alias | {normalise(attribute.name): attribute for attribute in attributes}

    def match(self, name: str) -> str | None:
        """The offered name that `name` spells, is an alias of, or is a dummy column of."""
        return self.spelled(name) or self._dummy_source(name)

    def spelled(self, name: str) -> str | None:
        """The offered name that `name` spells or is an alias of."""
        attribute = self._by_spelling.get(normalise(name))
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
            if (source := self._by_spelling.get(normalise(name[: separator.start()])))
        ]
