"""Tell from a file's words whether it is worth interpreting, and whether it is about people."""

import re
from functools import lru_cache

from codebias_audits.check.project import LocalProject
from codebias_audits.check.sources import Source
from codebias_audits.check.vocabulary import Vocabulary

_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""["']([\w .-]{1,60})["']""")
_MODELLING = frozenset(
    {"fit", "partial_fit", "fit_predict", "predict", "predict_proba", "decision_function", "read_csv"}
    | {"sklearn", "statsmodels", "xgboost", "lightgbm", "catboost", "torch", "tensorflow", "keras", "pycaret"}
    | {"pyspark", "read_parquet", "safe_load"}
)
_IMPORT = re.compile(r"^[ \t]*(?:from +(\.*)([\w.]*) +import +\(?([\w, ]*)|import +([\w.]+))", re.MULTILINE)
_IMPORT_HOPS = 2
_PEOPLE = re.compile(
    r"applicant|borrower|candidate|customer|defendant|employee|patient|person|people|student|passenger|income"
    r"|salary|loan|premium|insur|eligib|gender|\bsex\b|\bmale\b",
    re.IGNORECASE,
)
_OTHER_SENSES = {
    "age": re.compile(
        r"cache|\bttl|mtime|seconds|timestamp|expir|max.age|time\.time|stale|\bgyr\b", re.IGNORECASE
    ),
    "race": re.compile(
        r"\blaps?\b|horse|thread|\block\b|race.condition|marathon|\belf\b|grand.prix", re.IGNORECASE
    ),
}


class Relevance:
    def __init__(self, project: LocalProject, vocabulary: Vocabulary) -> None:
        self._project, self._vocabulary = project, vocabulary
        self._plain_words: set[str] = set()
        self._file_matters = lru_cache(maxsize=100_000)(self._module_matters)

    def matters(self, source: Source, hops: int = _IMPORT_HOPS) -> bool:
        """Whether it, or a module that it imports, speaks of a model or a sensitive attribute."""
        text = "\n".join(source.texts.values())
        new = {*_WORD.findall(text), *_QUOTED.findall(text)} - self._plain_words
        telling = {word for word in new if word in _MODELLING or self._vocabulary.of_column(word)}
        self._plain_words |= new - telling
        if telling or not hops:
            return bool(telling)
        for dots, module, members, plain in _IMPORT.findall(text):
            if file := self._project.locate(source.file, module or plain, len(dots)):
                inner = (self._project.locate_member(file, name) for name in _WORD.findall(members))
                if any(self._file_matters(one, hops - 1) for one in (file, *inner) if one):
                    return True
        return False

    def _module_matters(self, file: str, hops: int) -> bool:
        source = self._project.readable(file)
        return bool(source and self.matters(source, hops))


def means_something_else(name: str, source: Source) -> bool:
    """A cache entry has an `age` too, and a thread a `race`."""
    other_sense = _OTHER_SENSES.get(name.lower())
    text = "\n".join(source.texts.values()) if other_sense else ""
    return bool(other_sense and other_sense.search(text) and not _PEOPLE.search(text))
