"""Find the modules, settings files and tables that a project's code names."""

import ast
import json
import operator
import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from codebias.linter.headers import TABLE_SUFFIXES, declared_columns, default_columns, read_columns
from codebias.linter.published import loaded_by
from codebias.linter.settings import Settings
from codebias.linter.sources import MAX_CODE_BYTES, Source, read_code, read_source
from codebias.linter.walking import SKIPPED
from codebias_common.errors import CodebiasError
from codebias_common.files import read_text
from codebias_metrics.interpreter import catalogue
from data_builder.attributes import Attribute

_ROOT_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_KEPT_SOURCES = 512
_MOST_NAMESAKES = 5
_MOST_SEARCHED_FOLDERS = 2_000


class LocalProject:
    """Every path is absolute. Look-ups are remembered, so one of these serves one run."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.default_columns = default_columns(settings)
        self.faults: dict[str, str] = {}
        """Why a file that the code reads was of no use, by the path that the code gives."""
        self._checked_file = ""
        self._module_path: list[str] = []
        self._module_source = lru_cache(_KEPT_SOURCES)(read_source)
        # A notebook holds its outputs, so few are kept.
        self._notebook_source = lru_cache(2)(read_source)
        self._tables_under = cache(_index_tables)
        self._module = cache(self._find_module)
        self._folders = cache(self._search_folders)
        self._content = lru_cache(_KEPT_SOURCES)(_parse_document)

    def start(self, file: str) -> None:
        """Relative paths may start from the checked file's folder, whichever module holds them."""
        self._checked_file, self._module_path = file, []

    def source(self, file: str) -> Source:
        return (self._notebook_source if file.endswith(".ipynb") else self._module_source)(file)

    def extend_path(self, reader: str, folder: str) -> None:
        self._module_path.append(os.path.normpath(Path(reader).parent / folder))

    def locate(self, importer: str, name: str, level: int) -> str | None:
        folder = importer.rpartition(os.sep)[0]
        if level:
            return self._module(os.path.normpath(Path(folder, *[".."] * (level - 1))), name)
        if name.partition(".")[0] in catalogue().published:
            return None
        starts = [*self._folders(folder), *self._module_path]
        found = [file for start in starts if (file := self._module(start, name))]
        # As in Python, a folder without `__init__.py` comes last.
        return min(found, key=lambda file: not file.endswith(".py"), default=None)

    def locate_member(self, package: str, name: str) -> str | None:
        folder = package.removesuffix(f"{os.sep}__init__.py")
        return None if folder.endswith((".py", ".ipynb")) else self._module(folder, name)

    def code(self, file: str) -> Sequence[ast.Module]:
        with suppress(CodebiasError):
            return [piece.module for piece in self.source(file).pieces]
        return []

    def text(self, file: str) -> str:
        """A module's code, without the cost of parsing it. Empty for a folder."""
        with suppress(CodebiasError):
            return self.source(file).code if file.endswith(".ipynb") else read_code(file)
        return ""

    def document(self, reader: str, path: str) -> Any:
        if path.lower().endswith((".json", ".yaml", ".yml", ".toml")) and (file := self._find(reader, path)):
            return self._content(file)
        return None

    def header(self, reader: str, path: str | None) -> Sequence[Attribute]:
        if path is None or self.settings.ignores_headers:
            return self.default_columns
        if declared := declared_columns(self.settings, path):
            return declared
        if path.lower().endswith(TABLE_SUFFIXES) and (file := self._find(reader, path)):
            try:
                return read_columns(file)
            except CodebiasError as error:
                self.faults[path] = str(error).removeprefix(f"{file}").lstrip(":, ")
        return loaded_by(path) or self.default_columns

    def namesakes(self, path: str) -> Iterator[tuple[Path, Sequence[Attribute]]]:
        """The project's tables with that file name, the likeliest first, each with its header."""
        wanted, here = path.replace("\\", "/").lower().split("/")[::-1], Path(self._checked_file).parent
        root = next((one for one in (here, *here.parents) if _is_root(one)), here)

        def likeness(file: Path) -> tuple[int, int]:
            shared_end = _shared(wanted, [part.lower() for part in file.parts[::-1]])
            return shared_end, _shared(here.parts, file.parts)

        files = self._tables_under(root).get(wanted[0], []) if wanted[0].endswith(TABLE_SUFFIXES) else []
        for file in sorted(files, key=likeness, reverse=True)[:_MOST_NAMESAKES]:
            with suppress(CodebiasError):
                yield file.relative_to(root), read_columns(file)

    def _find(self, reader: str, path: str) -> Path | None:
        folders = (file.rpartition(os.sep)[0] for file in (self._checked_file, reader))
        for start in dict.fromkeys(start for folder in folders for start in self._folders(folder)):
            if os.path.isfile(file := Path(start, path.replace("\\", "/"))):  # noqa: PTH113 (never raises)
                return file
        return None

    def _search_folders(self, folder: str) -> list[str]:
        """Where a script in this folder may be run from."""
        here, known = Path(folder), (self.settings.root, Path.cwd())
        lineage = [here, *here.parents]
        is_root = (one in known or _is_root(one) for one in lineage)
        packages = next((index for index, one in enumerate(lineage) if not (one / "__init__.py").exists()), 0)
        top = max(packages, next((index for index, found in enumerate(is_root) if found), 1))
        starts = [*lineage[: top + 1], *(root / "src" for root in lineage[top : top + 1])]
        return list(map(str, dict.fromkeys([*starts, *(root for root in known if root in lineage)])))

    def _find_module(self, folder: str, name: str) -> str | None:
        stem = os.sep.join([folder, *filter(None, name.split("."))])  # noqa: PTH118 (paths cost too much here)
        files = (f"{stem}{os.sep}__init__.py", f"{stem}.py", stem, f"{stem}.ipynb")
        return next(filter(os.path.exists, files if name else files[::2]), None)


def _shared(first: Sequence[str], second: Sequence[str]) -> int:
    """How many parts they begin with in common."""
    return sum(takewhile(bool, map(operator.eq, first, second)))


def _is_root(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in _ROOT_MARKERS)


def _index_tables(root: Path) -> dict[str, list[Path]]:
    tables: dict[str, list[Path]] = {}
    for folder, inner, names in islice(os.walk(root), _MOST_SEARCHED_FOLDERS):
        inner[:] = sorted(set(inner) - SKIPPED)
        for name in names:
            if name.lower().endswith(TABLE_SUFFIXES):
                tables.setdefault(name.lower(), []).append(Path(folder, name))
    return tables


def _parse_document(file: Path) -> Any:
    """A file that can't be parsed stays unknown, and so do the columns that it picks."""
    with suppress(CodebiasError, OSError, ValueError, RecursionError):
        if file.stat().st_size > MAX_CODE_BYTES:
            return None
        text = read_text(file)
        if file.suffix.lower() == ".json":
            return json.loads(text)
        if file.suffix.lower() == ".toml":
            import tomllib

            return tomllib.loads(text)
        import yaml

        with suppress(yaml.YAMLError):
            return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return None
