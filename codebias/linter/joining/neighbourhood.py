"""The files around a checked one, searched by their words. Nothing is read until a question needs it."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path

from codebias.linter.joining.paths import shared_start
from codebias.linter.walking import SKIPPED

MOST_CODE_FILES = 800
"""In a larger tree, a file's neighbourhood is the largest folder around it that has no more."""
DOCUMENT_SUFFIXES = (".yaml", ".yml", ".json", ".toml")
_MOST_FOLDERS = 2_000
_MOST_DOCUMENTS = 300
_CODE_SUFFIXES = (".py", ".ipynb")
_OUTPUTS_OF_TOOLS = frozenset({"mlruns", "mlartifacts", "wandb", "multirun", ".hydra", ".dvc", ".zen"})
_TEST = re.compile(r"(?:^|/)(?:tests?/|test_[^/]*\.py$|[^/]*_test\.py$|conftest\.py$)")
_IMPORT = re.compile(r"^[ \t]*(?:from +[\w.]+ +import +(?:\([^)]*\)|.*)|import +.*)", re.MULTILINE)
_HANDLES_TABLES = re.compile(
    r"(?:import (?:\w+(?: as \w+)?, ?)*|from )(?:pandas|polars|pyspark|dask|kedro|duckdb)\b"
)
_USES_A_MODEL = re.compile(r"^[^>#\n]*\.(?:fit|predict\w*|train)\((?!\))", re.MULTILINE)
_WORD = re.compile(r"\w+")


def files_under(folder: str) -> list[str] | None:
    """None if it holds too much code to search."""
    files: list[str] = []
    code_files = 0
    for count, (here, inner, names) in enumerate(os.walk(folder)):
        inner[:] = [] if "pyvenv.cfg" in names else sorted(set(inner) - SKIPPED - _OUTPUTS_OF_TOOLS)
        files += [f"{here}{os.sep}{name}" for name in sorted(names)]
        code_files += sum(name.endswith(_CODE_SUFFIXES) for name in names)
        if code_files > MOST_CODE_FILES:
            return None
        if count == _MOST_FOLDERS:
            break
    return files


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


class Neighbourhood:
    """Tests are no part of it: what they write or configure is made up."""

    def __init__(self, root: str, files: Sequence[str], read: Callable[[str], str]) -> None:
        self.root, self._read = root, read
        self.files = [file for file in files if not is_test(self.relative(file))]
        self._all_files = files
        self._texts: dict[str, str] = {}

    def relative(self, file: str) -> str:
        return file[len(self.root) :].replace(os.sep, "/").lstrip("/")

    def text(self, file: str) -> str:
        if file not in self._texts:
            self._texts[file] = self._read(file)
        return self._texts[file]

    @cached_property
    def code(self) -> list[str]:
        return [file for file in self.files if file.endswith(_CODE_SUFFIXES)]

    @cached_property
    def modules(self) -> list[str]:
        return [file for file in self.code if file.endswith(".py")]

    @cached_property
    def documents(self) -> list[str]:
        """The least deeply nested, if there are very many."""
        found = [file for file in self.files if file.lower().endswith(DOCUMENT_SUFFIXES)]
        return sorted(found, key=lambda file: file.count(os.sep))[:_MOST_DOCUMENTS]

    @cached_property
    def queries(self) -> list[str]:
        return [file for file in self.files if file.lower().endswith(".sql")]

    @cached_property
    def has_tables(self) -> bool:
        """Whether any of its code handles a data frame. If none does, nothing is worth a search."""
        return any(_HANDLES_TABLES.search(self.text(file)) for file in self.code)

    @cached_property
    def has_models(self) -> bool:
        """Whether it also fits or asks a model, outside the examples of its docstrings."""
        texts = (
            text
            for text in map(self.text, self.code)
            if ".fit(" in text or ".predict" in text or ".train(" in text
        )
        return self.has_tables and any(map(_USES_A_MODEL.search, texts))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(word for file in self.modules for word in _WORD.findall(self.text(file)))

    @cached_property
    def has_catalog(self) -> bool:
        return any("catalog" in self.relative(file) for file in self.documents)

    def named(self, name: str) -> list[str]:
        """In any letter case. A test's copy of a table may show its header."""
        return self._by_name.get(name.lower(), [])

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for file in self._all_files:
            files.setdefault(file.rpartition(os.sep)[2].lower(), []).append(file)
        return files

    def mentioning(self, words: Sequence[str], files: Iterable[str]) -> list[str]:
        return [file for file in files if any(map(self.text(file).__contains__, words))]

    def with_importers(self, files: Iterable[str]) -> list[str]:
        """These files, and then the modules that may lead to them by imports."""
        found = list(dict.fromkeys(files))
        known = set(found)
        for file in found:
            path = Path(file)
            new = self._importers.get(path.parent.name if path.stem == "__init__" else path.stem, [])
            found += [one for one in new if one not in known]
            known.update(new)
        return found

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        """By each word of their import statements."""
        importers: dict[str, list[str]] = {}
        for file in self.modules:
            for word in set(_WORD.findall(" ".join(_IMPORT.findall(self.text(file))))):
                importers.setdefault(word, []).append(file)
        return importers


def nearness(file: str, here: str) -> int:
    """How many folders they share."""
    return shared_start(here.split(os.sep)[:-1], file.split(os.sep))  # noqa: PTH206 (paths cost too much here)


def nearest_first(files: Iterable[str], here: str) -> list[str]:
    return sorted(files, key=lambda file: -nearness(file, here))
