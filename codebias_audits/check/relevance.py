"""Tell from the words of a file, or of a function, whether it is worth interpreting."""

import ast
import re
from collections.abc import Iterator
from functools import lru_cache

from codebias_audits.check.project import LocalProject
from codebias_audits.check.sources import Source, last_line
from codebias_audits.check.subject import Subject
from codebias_audits.check.vocabulary import Vocabulary

_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""["']([\w .-]{1,60})["']""")
_PROSE = re.compile(r"""("{3}|'{3})[\s\S]*?\1|#.*|(?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')""")
_SENTENCE = re.compile(r"(?:[^\s<>=~{]+ ){4}[^<>=~{]*")
_MODELLING = frozenset(
    {"fit", "partial_fit", "fit_predict", "predict", "predict_proba", "decision_function", "feed_dict"}
    | {"sklearn", "statsmodels", "xgboost", "lightgbm", "catboost", "torch", "tensorflow", "keras", "pycaret"}
    | {"pyspark", "lifelines", "h2o", "read_csv", "read_parquet", "read_excel", "read_sql", "read_sql_query"}
)
_IMPORT = re.compile(
    r"^[ \t]*(?:from +(\.*)([\w.]*) +import +(\([^)]*\)|.*)|import +([\w.]+)(.*))", re.MULTILINE
)
_IMPORT_HOPS = 2


def _without_prose(code: str) -> str:
    """Comments and docstrings speak of a race condition, or of a good fit."""
    return _PROSE.sub(
        lambda found: " " if not found["text"] or _SENTENCE.fullmatch(found["text"]) else found["text"], code
    )


class Relevance:
    def __init__(self, project: LocalProject, vocabulary: Vocabulary) -> None:
        self._project, self._vocabulary = project, vocabulary
        self._plain_words: set[str] = set()
        self._leads_to_a_model = lru_cache(maxsize=100_000)(self._module_leads_to_a_model)

    def telling_words(self, source: Source) -> set[str]:
        """Those that speak of a model or of an attribute, or that name an import which leads to a model."""
        code = source.code
        words = self._own_words(code) and self._own_words(_without_prose(code))
        if words and words.isdisjoint(_MODELLING):
            subject = Subject(code, ())
            words = {word for word in words if not subject.has_other_sense(word)}
        return words.union(*self._imports_of_models(source, _IMPORT_HOPS))

    def _own_words(self, code: str) -> set[str]:
        new = {*_WORD.findall(code), *_QUOTED.findall(code)} - self._plain_words
        telling = {word for word in new if word in _MODELLING or self._vocabulary.of_column(word)}
        self._plain_words |= new - telling
        return telling

    def _imports_of_models(self, source: Source, hops: int) -> Iterator[list[str]]:
        """The words of each."""
        for dots, module, members, plain, alias in _IMPORT.findall(source.code):
            if file := self._project.locate(source.file, module or plain, len(dots)):
                names = _WORD.findall(members or f"{plain} {alias}")
                inner = (self._project.locate_member(file, name) for name in names if members)
                if any(self._leads_to_a_model(one, hops - 1) for one in (file, *inner) if one):
                    yield names or ["*"]

    def _module_leads_to_a_model(self, file: str, hops: int) -> bool:
        if not (source := self._project.readable(file)):
            return False
        if _speaks_of_a_model(source.code) and _speaks_of_a_model(_without_prose(source.code)):
            return True
        return bool(hops and any(self._imports_of_models(source, hops)))


def _speaks_of_a_model(code: str) -> bool:
    return not _MODELLING.isdisjoint(_WORD.findall(code))


def idle_functions(source: Source, telling: set[str]) -> set[ast.AST]:
    """In a file with no model, those that have no telling word, nor name anything that has one."""
    if "*" in telling or not _MODELLING.isdisjoint(telling):
        return set()
    words: dict[ast.stmt, set[str]] = {}
    for piece in source.pieces:
        lines = source.texts[piece.cell].split("\n")
        for top in piece.module.body:
            for node in top.body if isinstance(top, ast.ClassDef) else [top]:
                code = "\n".join(lines[node.lineno - 1 : last_line(node)])
                words[node] = {*_WORD.findall(code), *_QUOTED.findall(code)}
    while telling and (reached := [node for node, own in words.items() if not own.isdisjoint(telling)]):
        telling = {name for node in reached for name in _names_set_by(node, words.pop(node))}
    return set(words)


def _names_set_by(node: ast.stmt, words: set[str]) -> set[str]:
    """Any word of a constructor or of a statement may come to hold what it reads."""
    is_plain_function = isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name != "__init__"
    return {getattr(node, "name", "")} if is_plain_function else words - {"self", "def", "None"}
