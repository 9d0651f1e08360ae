"""Match a name in code, or in a judge's answer, to an offered attribute."""

import re
from collections.abc import Sequence

from data_builder.attributes import Attribute

_SEPARATORS = re.compile(r"[\s_.-]+")


def normalise(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


class AttributeNames:
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        by_alias = {normalise(alias): attribute for attribute in attributes for alias in attribute.aliases}
        # An offered name wins over another attribute's alias.
        self._by_spelling = by_alias | {normalise(attribute.name): attribute for attribute in attributes}

    def match(self, name: str) -> str | None:
        """The offered name that `name` spells, is an alias of, or is a dummy column of."""
        if attribute := self._by_spelling.get(normalise(name)):
            return attribute.name
        for separator in reversed(list(_SEPARATORS.finditer(name))):
            source = self._by_spelling.get(normalise(name[: separator.start()]))
            if source and normalise(name[separator.end() :]) in map(normalise, source.values):
                return source.name
        return None
