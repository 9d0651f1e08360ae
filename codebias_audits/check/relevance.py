"""Tell from a file's words whether it is worth interpreting."""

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
    | {"pyspark", "read_parquet", "safe_load", "read_excel", "lifelines", "h2o"}
)
_IMPORT = re.compile(r"^[ \t]*(?:from +(\.*)([\w.]*) +import +\(?([\w, ]*)|import +([\w.]+))", re.MULTILINE)
_IMPORT_HOPS = 2


class Relevance:
    def __init__(self, project: LocalProject, vocabulary: Vocabulary) -> None:
        self._project, self._vocabulary = project, vocabulary
        self._plain_words: set[str] = set()
        self._file_matters = lru_cache(maxsize=100_000)(self._module_matters)

    def matters(self, source: Source, hops: int = _IMPORT_HOPS) -> bool:
        """Whether it, or a module that it imports, speaks of a model or a sensitive attribute."""
        text = source.code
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
