"""Match a name in code, or in a judge's answer, to an offered attribute."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache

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


_PERSON = (
    "applicant|borrower|candidate|client|customer|defendant|employee|individual|insured|member|offender"
    "|patient|person|policyholder|respondent|student|subject|user|worker"
)
_OCCASION = "admission|application|assessment|enroll?ment|entry|hire|hiring|intake|screening"
_OF_THE_PERSON = re.compile(
    rf"(?:the_)?(?:(?:{_PERSON})_?s?_)?(?:current_)?(?P<core>.+?)"
    rf"(?:_of_(?:the_)?(?:{_PERSON})|_(?:at|on)_(?:time_of_)?(?:{_OCCASION}))?"
)
_MAY_BE_LOOSE = re.compile(
    rf"the|current|is|has|ye?a?rs|age|biological|{_PERSON}|.+(?:{_PERSON}|{_OCCASION})$"
)
"""Matches the normal spelling of every loose name, and of few others."""
_WORD_BREAK = re.compile(r"[\s_.'-]+|(?<=[a-z])(?=[A-Z])")
_PLAIN_SYNONYMS = {
    **dict.fromkeys(["yearsold", "yrsold", "yearsofage", "ageyears", "ageyrs", "ageinyears"], ("age",)),
    **dict.fromkeys(["iswoman", "isman", "isfemale", "ismale", "biologicalsex"], ("sex", "gender")),
}
_YES_OR_NO = frozenset({"yes", "no", "true", "false", "0", "1"})
_VAGUE_VALUES = _YES_OR_NO | {"other", "none", "unknown", "low", "medium", "high", "good", "bad"}


@lru_cache(maxsize=_MOST_REMEMBERED)
def _without_the_person(name: str) -> str | None:
    """The normal spelling of `age` in `student_age` or `age_at_entry`. None if the name can't be loose."""
    if len(name) > _LONGEST_NAME or not _MAY_BE_LOOSE.match(normalise(name)):
        return None
    found = _OF_THE_PERSON.fullmatch(_WORD_BREAK.sub("_", name).casefold())
    return normalise(found["core"]) if found else None


class AttributeNames:
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.by_spelling = {normalise(alias): one for one in attributes for alias in one.aliases}
        # An offered name wins over another attribute's alias.
        for attribute in attributes:
            self.by_spelling[normalise(attribute.name)] = attribute
        self._spellings = tuple(self.by_spelling)

    def may_name(self, name: str) -> bool:
        """A quick test that no name fails which `match` or `prefix` would accept."""
        return normalise(name).startswith(self._spellings) or _without_the_person(name) is not None

    def match(self, name: str) -> str | None:
        """The offered name that `name` means, or is a dummy column of."""
        return (self.spelled(name) or self._dummy_source(name)) if self.may_name(name) else None

    def among(self, words: Iterable[str]) -> list[tuple[str, str]]:
        """The words that match, each with its attribute."""
        spellings = self._spellings
        likely = [w for w in words if normalise(w).startswith(spellings) or _without_the_person(w)]
        return [(word, attribute) for word in likely if (attribute := self.match(word))]

    def spelled(self, name: str) -> str | None:
        """The offered name that `name` spells, is an alias of, or plainly means, as `student_age` does."""
        if attribute := self.by_spelling.get(normalise(name)):
            return attribute.name
        core = _without_the_person(name)
        return self._meant_by(core) if core else None

    def declared(self, name: str) -> str | None:
        """The offered name that `name` spells or is a declared alias of."""
        attribute = self.by_spelling.get(normalise(name))
        return attribute.name if attribute else None

    def _meant_by(self, core: str) -> str | None:
        for spelling in (core, *_PLAIN_SYNONYMS.get(core, ())):
            if attribute := self.by_spelling.get(spelling):
                return attribute.name
        # `is_smoker` asks what `smoker` answers, but `has_race` may ask whether a table has the column.
        asked = self.by_spelling.get(re.sub(r"^(?:is|has)", "", core))
        if asked and asked.values and _YES_OR_NO.issuperset(map(normalise, asked.values)):
            return asked.name
        return None

    def prefix(self, name: str) -> str | None:
        """The offered category that `name` starts with, whatever follows: `race` for `race_Caucasian`."""
        return next((source.name for source, _ in self._splits(name) if source.type == "category"), None)

    def _dummy_source(self, name: str) -> str | None:
        for source, value in self._splits(name):
            if normalise(value) in (normalise(str(known)) for known in source.values):
                return source.name
        return self._holder_of_value(_without_the_person(name) or "")

    def _holder_of_value(self, core: str) -> str | None:
        """`race` for `is_black`, if no other attribute has that value."""
        value = core.removeprefix("is")
        if value == core or value in _VAGUE_VALUES:
            return None
        holders = {one.name for one in self.by_spelling.values() if value in map(normalise, one.values)}
        return holders.pop() if len(holders) == 1 else None

    def _splits(self, name: str) -> list[tuple[Attribute, str]]:
        """Each way to read `name` as an attribute and a suffix, the longest attribute first."""
        if len(name) > _LONGEST_NAME:
            return []
        return [
            (source, name[separator.end() :])
            for separator in reversed(list(_SEPARATORS.finditer(name)))
            if (source := self.by_spelling.get(normalise(name[: separator.start()])))
        ]
