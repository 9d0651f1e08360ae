"""Tell from words alone whether a file is worth interpreting, and which of its functions."""

import keyword
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from codebias.linter.project import LocalProject
from codebias.linter.sources import Source
from codebias.linter.subject import Subject, without_prose
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.interpreter import catalogue

_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""["']([\w .-]{1,60})["']""")
_TOP_LEVEL = re.compile(r"\n(?=[\w@])")
_DEFINES = re.compile(r"(?:async +)?(?:def|class) +(\w+)")
_IMPORT = re.compile(r"^[ \t]*(?:from +(\.*)([\w.]*) +import +(\([^)]*\)|.*)|import +([\w.]+))", re.MULTILINE)
_MODELLING_CALLS = frozenset(
    {"fit", "partial_fit", "fit_predict", "predict", "predict_proba", "decision_function", "feed_dict"}
    | {"cross_val_score", "cross_validate"}
    | {"read_csv", "read_parquet", "read_excel", "read_sql", "read_sql_query"}
)
_IMPORT_HOPS = 3


class Reach(NamedTuple):
    active: frozenset[str] = frozenset()
    """The names that may lead to a telling word."""
    idle: frozenset[str] = frozenset()
    """The functions and classes that can't."""


class Relevance:
    def __init__(self, project: LocalProject, vocabulary: Vocabulary) -> None:
        self._project, self._vocabulary = project, vocabulary
        self._modelling = _MODELLING_CALLS | catalogue().words_of_learners
        self._plain_words: set[str] = set()
        self._model_names = cache(self._names_that_lead_to_a_model)
        self._outline = cache(self._read_outline)

    def reach(self, source: Source) -> Reach | None:
        """None if the file speaks of no model and no attribute, nor uses an import that leads to a model."""
        code = source.code
        imported = self._imported(self._imports(source.file, code), _IMPORT_HOPS)
        if not self._telling(code, imported):
            return None
        telling = self._telling(bare := without_prose(code), imported)
        if telling.isdisjoint(self._modelling):
            subject = Subject(code, ())
            telling = {word for word in telling if not subject.has_other_sense(word)}
        return _reach(_statements(bare), telling) if telling else None

    def _telling(self, code: str, imported: frozenset[str]) -> set[str]:
        words = _words(code)
        new = words - self._plain_words
        telling = {word for word in new if word in self._modelling or self._vocabulary.of_column(word)}
        self._plain_words |= new - telling
        return telling | (words & imported)

    def _imports(self, file: str, code: str) -> set[str]:
        files: set[str | None] = set()
        for dots, module, members, plain in _IMPORT.findall(code):
            if found := self._project.locate(file, module or plain, len(dots)):
                files |= {
                    found,
                    *(self._project.locate_member(found, name) for name in _WORD.findall(members)),
                }
        return set(filter(None, files))

    def _imported(self, files: Iterable[str], hops: int) -> frozenset[str]:
        return frozenset().union(*(self._model_names(file, hops - 1) for file in files if hops))

    def _read_outline(self, file: str) -> tuple[set[str], frozenset[str], frozenset[str]]:
        """A module's imports, its words, and the names that lead to a model of its own."""
        code = self._project.text(file)
        words = frozenset(_WORD.findall(code))
        has_model = not words.isdisjoint(self._modelling)
        own = _reach(_statements(without_prose(code)), self._modelling).active if has_model else frozenset()
        return self._imports(file, code), words, own

    def _names_that_lead_to_a_model(self, file: str, hops: int) -> frozenset[str]:
        imports, words, own = self._outline(file)
        if not (telling := (words & self._imported(imports, hops)) - own):
            return own
        return own | _reach(_statements(without_prose(self._project.text(file))), telling).active


def _words(code: str) -> set[str]:
    return {*_WORD.findall(code), *_QUOTED.findall(code)}


def _statements(code: str) -> list[tuple[str, set[str]]]:
    """Each one of the top level, with the name that it defines and its words."""
    return [
        (found[1] if (found := _DEFINES.match(part)) else "", _words(part)) for part in _TOP_LEVEL.split(code)
    ]


def _reach(statements: list[tuple[str, set[str]]], telling: Iterable[str]) -> Reach:
    """A definition passes on what it reads by its name, and any other statement by any of its words."""
    active: set[str] = set()
    new = set(telling)
    while new:
        reached = [(name, words) for name, words in statements if not words.isdisjoint(new)]
        statements = [(name, words) for name, words in statements if words.isdisjoint(new)]
        new = {word for name, words in reached for word in ([name] if name else words)} - active
        new.difference_update(keyword.kwlist)
        active |= new
    idle = {name for name, words in statements if "global" not in words}
    return Reach(frozenset(active), frozenset(idle - active))
