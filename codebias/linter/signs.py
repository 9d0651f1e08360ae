"""The words by which code shows that it may matter to a check, before it is interpreted."""

import keyword
import re
from collections.abc import Iterable
from enum import Flag, auto
from functools import cached_property
from typing import NamedTuple

from codebias.linter.settings import Settings
from codebias.linter.subject import Subject, is_a_term_of_software, without_prose
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.interpreter import catalogue


class Sign(Flag):
    ATTRIBUTE = auto()
    TABLE = auto()
    """A call that brings a table in."""
    MODEL = auto()
    """A call that fits or asks a model."""
    TOOL = auto()
    """A library that makes or holds models and tables."""


_WORDS = {
    Sign.TABLE: """DictReader fetch_openml genfromtxt get_historical_features get_online_features loadtxt
        load_dataset read_csv read_database read_delta read_excel read_feather read_gbq read_hdf read_json
        read_orc read_parquet read_pickle read_sas read_spss read_sql read_sql_query read_sql_table read_stata
        read_table scan_csv scan_parquet toPandas to_dataframe""",
    Sign.MODEL: """InferenceSession backward cross_val_score cross_validate decision_function feed_dict fit
        fit_predict invoke_endpoint partial_fit predict predict_proba pyfunc spark_udf""",
    Sign.TOOL: """DataFrame bentoml cloudpickle joblib kserve load_model mlflow mlserver onnxruntime sagemaker
        spark tritonclient""",
}
_NO_SIGN = Sign(0)
_SEPARATORS = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte == ord("_") else 32 for byte in range(256)
)
_QUOTED = re.compile(r"""["']([\w .-]{1,60})["']""")
_TOP_LEVEL = re.compile(r"\n(?=[\w@])")
_DEFINES = re.compile(r"(?:async +)?(?:def|class) +(\w+)")
_ASSIGNS = re.compile(r"(\w+) *(?::[^=\n]*)?=(?!=)")
_IMPORT = re.compile(r"\n[ \t]*(?:from +(\.*)([\w.]*) +import +(\([^)]*\)|(?:.*\\\n)*.*)|import +(.*))")
_BINDS = re.compile(r"(?:\b(?:def|class|as|for) +(\w+))|\n[ \t]*(\w+(?: *, *\w+)*)(?= *(?:[.\[:]|[+|]?= ))")
_BEFORE_NO_CALL = re.compile(r"(?:\bdef +|\b[A-Z][a-z]\w*\.)$")
"""`Panel.fit(...)` makes an object, and teaches none."""
_RENAMED = re.compile(r"(\w+) +as +(\w+)")


class _Statement(NamedTuple):
    """One of the top level."""

    words: set[str]
    bound: set[str]
    """The names that it may define, assign or change."""
    is_named: bool


def words_in(code: str) -> set[str]:
    """Several times faster than a regular expression."""
    return set(code.encode("utf-8", "replace").translate(_SEPARATORS).decode().split())


def imports_in(code: str) -> Iterable[tuple[str, int, set[str]]]:
    """Each module's name, its leading dots, and what is taken from it."""
    for dots, module, members, plain in _IMPORT.findall(f"\n{code}"):
        if plain:
            yield from ((name, 0, set()) for name in re.findall(r"(?:^|,) *([\w.]+)", plain))
        else:
            yield module, len(dots), words_in(members)


class Lexicon:
    """What each word is a sign of, under a project's settings."""

    def __init__(self, settings: Settings, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._signs = {word: sign for sign, words in _WORDS.items() for word in words.split()}
        self._signs |= dict.fromkeys(catalogue().words_of_learners, Sign.TOOL)
        self._declared = [
            (re.compile(".*".join(map(re.escape, _last_name(call).split("*")))), sign)
            for calls, sign in ((settings.loaders, Sign.TABLE), (settings.predictors, Sign.MODEL))
            for call in calls
        ]
        self._known: set[str] = set()

    def telling(self, words: set[str]) -> dict[str, Sign]:
        new = words - self._known
        self._known |= new
        for word in new:
            if self._vocabulary.of_column(word):
                self._signs[word] = self._signs.get(word, _NO_SIGN) | Sign.ATTRIBUTE
            for pattern, sign in self._declared:
                if pattern.fullmatch(word):
                    self._signs[word] = self._signs.get(word, _NO_SIGN) | sign
        return {word: self._signs[word] for word in self._signs.keys() & words}


def _last_name(call: str) -> str:
    """Of `risk.client.*`, "client"."""
    return call.rstrip(".*").rpartition(".")[2] + ("*" if re.search(r"\w\*$", call) else "")


class Wording:
    """One file's words. Comments and docstrings don't count, but leaving them out is slow, so it waits."""

    def __init__(self, code: str, lexicon: Lexicon) -> None:
        self.code, self._lexicon = code, lexicon

    @cached_property
    def words(self) -> set[str]:
        return _with_quoted(self.code)

    @cached_property
    def possible_signs(self) -> Sign:
        """With those of the comments."""
        signs = _NO_SIGN
        for sign in set(self._lexicon.telling(self.words).values()):
            signs |= sign
        return signs

    def telling(self, signs: Sign) -> set[str]:
        if not self.possible_signs & signs:
            return set()
        return {word for word, sign in self._telling.items() if sign & signs}

    def leading_to(self, telling: set[str], *, for_importers: bool) -> frozenset[str]:
        """The names that may lead to these words.

        A definition or an assignment passes on what it reads by its name. Another statement does so by any of
        its words, but to other modules only by those that it may bind.
        """
        active: set[str] = set()
        new, waiting = telling, self._statements
        while new:
            reached = [one for one in waiting if not one.words.isdisjoint(new)]
            waiting = [one for one in waiting if one.words.isdisjoint(new)]
            new = set().union(*(one.bound if one.is_named or for_importers else one.words for one in reached))
            new = new.difference(active, keyword.kwlist)
            active |= new
        return frozenset(active)

    def uses(self, names: Iterable[str]) -> set[str]:
        """Those of the names that its code has."""
        found = self.words.intersection(names)
        return found and found & self._bare_words

    def definitions(self) -> set[str]:
        """But for those that set a global variable, which any other may read."""
        named = [one for one in self._statements if one.is_named and "global" not in one.words]
        return {name for one in named for name in one.bound}

    def calls(self, name: str) -> bool:
        starts = (found.start() for found in re.finditer(rf"{name}(?<!\w{name})[(.]", self._bare))
        return any(not _BEFORE_NO_CALL.search(self._bare, max(start - 60, 0), start) for start in starts)

    def is_about_software(self) -> bool:
        """Whether all that tells in it is a word such as a cache entry's `age`, which no `dob` is."""
        words = {word.lower().removeprefix("current_") for word in self._telling}
        return all(is_a_term_of_software(word, self.code) for word in words)

    @cached_property
    def _bare(self) -> str:
        return without_prose(self.code)

    @cached_property
    def _bare_words(self) -> set[str]:
        return _with_quoted(self._bare)

    @cached_property
    def _telling(self) -> dict[str, Sign]:
        telling = self._lexicon.telling(self._bare_words)
        if all(sign is Sign.ATTRIBUTE for sign in telling.values()):
            subject = Subject(self.code, ())
            return {word: sign for word, sign in telling.items() if not subject.has_other_sense(word)}
        return telling

    @cached_property
    def _statements(self) -> list[_Statement]:
        statements = []
        for part in _TOP_LEVEL.split(self._bare):
            if named := _DEFINES.match(part) or _ASSIGNS.match(part):
                statements.append(_Statement(_with_quoted(part), {named[1]}, is_named=True))
                continue
            # An import passes on each name by itself, and a library's name to all that is taken from it.
            for _, module, members, plain in _IMPORT.findall(f"\n{part}"):
                statements += [
                    _Statement({old}, {new}, True) for old, new in _RENAMED.findall(members or plain)
                ]
                if library := self._lexicon.telling(words_in(module or plain)):
                    statements.append(_Statement(set(library), words_in(members or plain) - {"as"}, True))
            rest = _IMPORT.sub("", f"\n{part}")
            bound = words_in(" ".join(map(" ".join, _BINDS.findall(rest))))
            statements.append(_Statement(_with_quoted(rest), bound, is_named=False))
        return statements


def _with_quoted(code: str) -> set[str]:
    """A column's name may have spaces."""
    words = words_in(code)
    words.update(_QUOTED.findall(code))
    return words
