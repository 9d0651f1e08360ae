"""Tell from a file's words that it is about something other than people."""

import re
from collections.abc import Iterable
from functools import cached_property

_PERSONS = (
    r"applicant|borrower|candidate|customer|defendant|employee|patient|person|people|student|passenger|driver"
    r"|tenant|loan|premium|insur|eligib|hiring|surviv"
)
_PEOPLE = rf"{_PERSONS}|income|salary|credit|census"
_SEXES = r"gender|\bsex\b|\bmale\b"
_ANIMALS = r"abalone|penguin|flipper|shucked|carapace|possum"
_OTHER_SENSES = {
    "age": r"cache|\bttl|mtime|seconds|timestamp|expir|max.age|time\.time|stale|\bgyr\b",
    "race": r"\blaps?\b|horse|thread|\block\b|race.condition|marathon|\belf\b|grand.prix",
}
_GOODS_THAT_AGE = r"\bcement|lstat|\bmedv|house.?price|bedrooms|sqft|mileage|odometer|kms?.driven|fuel.?type"
_THINGS = (
    r"\bcv2\b|\bpil\b|torchvision|conv2d|mnist|cifar|imread|tokenizer"
    r"|\biris|petal|\bwine|mushroom|humidity|rainfall|\bcement|adj.close|yfinance"
)


class Subject:
    """Any word for people overrules the other signs."""

    def __init__(self, code: str, columns: Iterable[str]) -> None:
        self._text = " ".join([code, *columns]).lower()

    @cached_property
    def _has_no_people(self) -> bool:
        return not re.search(_PEOPLE, self._text)

    @cached_property
    def is_people(self) -> bool:
        return not self._has_no_people or bool(re.search(_SEXES, self._text))

    @cached_property
    def _is_animals(self) -> bool:
        return self._has_no_people and bool(re.search(_ANIMALS, self._text))

    @cached_property
    def is_not_people(self) -> bool:
        return self._is_animals or self._speaks_only_of(_THINGS)

    def has_other_sense(self, name: str) -> bool:
        """A cache entry has an `age` too, a thread a `race`, and a penguin a `sex`."""
        if name.lower() == "age" and re.search(_GOODS_THAT_AGE, self._text):
            return not re.search(f"{_PERSONS}|{_SEXES}", self._text)
        signs = _OTHER_SENSES.get(name.lower())
        return self._is_animals or bool(signs and self._speaks_only_of(signs))

    def _speaks_only_of(self, signs: str) -> bool:
        return not self.is_people and bool(re.search(signs, self._text))
