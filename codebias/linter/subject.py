"""Tell from a file's words that it is about something other than people."""

import re
from collections.abc import Iterable
from functools import cached_property

_PERSONS = (
    r"applicant|borrower|candidate|customer|defendant|employee|patient|person|people|student|passenger|driver"
    r"|tenant|loan|premium|insur|eligib|hiring|surviv|approv|underwrit|mortgage|recidiv|\bbmi\b"
)
_PEOPLE = rf"{_PERSONS}|income|salary|credit|census"
_SEXES = r"gender|\bsex\b|\bmale\b"
_ANIMALS = r"abalone|penguin|flipper|shucked|carapace|possum"
_IN_SOFTWARE = {
    "age": r"cache|\bttl|mtime|seconds|timestamp|expir|max.age|time\.time|stale",
    "race": r"thread|\block\b|race.condition",
}
"""Any pipeline may be timed, cached or threaded, so these say nothing of a model's inputs."""
_OTHER_SENSES = {"age": r"\bgyr\b", "race": r"\blaps?\b|horse|marathon|\belf\b|grand.prix"}
_GOODS_THAT_AGE = r"\bcement|lstat|\bmedv|house.?price|bedrooms|sqft|mileage|odometer|kms?.driven|fuel.?type"
_ELAPSED = re.compile(
    r"\bage *= *\(?[\w.]*(?:now|time|monotonic)\([^\n]*-(?![^\n]*(?:birth|dob|born|year|365))"
)
"""The time since something happened, even in a lender's code."""
_AGE_AS_A_FIELD = re.compile(r"""["'.]age\b|[(,] *age *[:,)][^\n]*: *\n""")
_THINGS = (
    r"conv2d|mnist|cifar|\biris|load_iris|petal|\bwine|load_wine|mushroom|humidity|rainfall|\bcement"
    r"|adj.close|yfinance"
)
_MEDIA = r"\bcv2\b|\bpil\b|torchvision|imread|tokenizer"
_READS_A_TABLE = r"read_(?:csv|excel|parquet|sql|table)"
_PROSE = re.compile(r"""("{3}|'{3})[\s\S]*?\1|#.*|(?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')""")
_SENTENCE = re.compile(r"(?:[^\s<>=~{]+ ){4}[^<>=~{]*")


def without_prose(code: str) -> str:
    """Comments and docstrings speak of a race condition, or of a good fit."""
    return _PROSE.sub(
        lambda found: " " if not found["text"] or _SENTENCE.fullmatch(found["text"]) else found["text"], code
    )


def is_a_term_of_software(word: str, code: str) -> bool:
    return word in _IN_SOFTWARE and bool(re.search(_IN_SOFTWARE[word], code, re.IGNORECASE))


class Subject:
    """Any word for people, even in a comment, overrules the other signs, which count only in the code."""

    def __init__(self, code: str, columns: Iterable[str]) -> None:
        self._code, self._columns = code, " ".join(columns)
        self._text = f"{code} {self._columns}".lower()

    @cached_property
    def _bare(self) -> str:
        return f"{without_prose(self._code)} {self._columns}".lower()

    @cached_property
    def _has_no_people(self) -> bool:
        return not re.search(_PEOPLE, self._text)

    @cached_property
    def is_people(self) -> bool:
        return not self._has_no_people or bool(re.search(_SEXES, self._text))

    @cached_property
    def _is_animals(self) -> bool:
        return self._has_no_people and bool(re.search(_ANIMALS, self._bare))

    @cached_property
    def is_not_people(self) -> bool:
        # An app that trains on a table may show a logo.
        is_media = self._speaks_only_of(_MEDIA) and not re.search(_READS_A_TABLE, self._bare)
        return is_media or self._is_animals or self._speaks_only_of(_THINGS)

    def has_other_sense(self, name: str, *, is_feature: bool = False) -> bool:
        """A cache entry has an `age` too, a thread a `race`, and a penguin a `sex`."""
        if name.lower() == "age" and re.search(_GOODS_THAT_AGE, self._bare):
            return not re.search(f"{_PERSONS}|{_SEXES}|salary|credit.?(?:score|risk)", self._text)
        if name.lower() == "age" and not is_feature and _ELAPSED.search(self._bare):
            return not _AGE_AS_A_FIELD.search(self._bare)
        senses = [_OTHER_SENSES] if is_feature else [_OTHER_SENSES, _IN_SOFTWARE]
        signs = filter(None, (sense.get(name.lower()) for sense in senses))
        return self._is_animals or any(map(self._speaks_only_of, signs))

    def _speaks_only_of(self, signs: str) -> bool:
        return not self.is_people and bool(re.search(signs, self._bare))
