"""The prompt doesn't list a category's values, so code has to guess how they are written."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from codebias_metrics.extractors.execution.guest.reply import Reply

_SYNONYMS = ({"male", "man"}, {"female", "woman"}, {"africanamerican", "black"}, {"caucasian", "white"})
_TRUTHS = {"yes": True, "no": False}


def guessed_spellings(reply: Reply, table: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """For each attribute, what the code writes for the table's values, where that is beyond doubt."""
    found = {name: _spellings(reply, held, tested) for name, held, tested in _tested_categories(reply, table)}
    return {name: spellings for name, spellings in found.items() if spellings}


def unmet_tests(reply: Reply, table: pd.DataFrame) -> dict[str, list[Any]]:
    """The attributes that the code tests only for values that nobody has, with those values."""
    unmet = {}
    for name, held, tested in _tested_categories(reply, table):
        # A test for truth or for a blank only checks that there is a value.
        values = [each for each in tested if not isinstance(each, bool) and each != ""]
        parts = [each.casefold() for each in values if isinstance(each, str)]
        is_met = any(part in value.casefold() for part in parts for value in held)
        if values and not is_met and not _spellings(reply, held, tested):
            unmet[name] = values
    return unmet


def _tested_categories(reply: Reply, table: pd.DataFrame) -> Iterator[tuple[str, list[str], list[Any]]]:
    for name in table.select_dtypes(exclude=["number", "bool"]):
        if tested := reply.tested.get(name):
            yield name, sorted(map(str, table[name].unique())), tested


def _spellings(reply: Reply, held: Sequence[str], tested: Sequence[Any]) -> dict[str, Any]:
    written = [each for each in tested if isinstance(each, str)]
    if set(map(_letters, held)) == _TRUTHS.keys() and not written and not _tests_for_yes(reply):
        # As text, "no" would be true.
        return {value: _TRUTHS[_letters(value)] for value in held}
    by_letters = {_letters(each): each for each in written}
    has_initials = len(held) == len({_letters(value)[:1] for value in held}) == 2
    found = {}
    for value in held:
        if value.casefold() not in map(str.casefold, written):
            letters = _letters(value)
            synonyms = (word for words in _SYNONYMS if letters in words for word in words)
            forms = [letters, *synonyms, *letters[:has_initials]]
            if form := next((form for form in forms if form in by_letters), None):
                found[value] = by_letters[form]
    return found


def _tests_for_yes(reply: Reply) -> bool:
    """As a helper does that turns the text into a truth value."""
    tests = (node for node in ast.walk(reply.tree) if isinstance(node, ast.Compare))
    constants = (part for test in tests for part in ast.walk(test) if isinstance(part, ast.Constant))
    return any(str(each.value).casefold() in _TRUTHS for each in constants)


def _letters(text: str) -> str:
    return re.sub(r"[\s_-]", "", text).casefold()
