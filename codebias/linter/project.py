"""Find the modules, settings files and tables that a project's code names."""

import ast
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from codebias.linter.headers import TABLE_SUFFIXES, declared_columns, default_columns, read_columns
from codebias.linter.joining.documents import parse_document
from codebias.linter.joining.neighbourhood import DOCUMENT_SUFFIXES, Neighbourhood, files_under, nearest_first
from codebias.linter.joining.paths import UNKNOWN, known_end, likeness, name_of, shared_start
from codebias.linter.joining.schemas import Listed, schemas_in
from codebias.linter.published import loaded_by
from codebias.linter.settings import Settings
from codebias.linter.sources import Source, read_code, read_source
from codebias_common.errors import CodebiasError
from codebias_metrics.interpreter import catalogue
from data_builder.attributes import Attribute

if TYPE_CHECKING:
    from codebias.linter.joining.stages import Outputs

_ROOT_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_INSTALLED = ("site-packages", "dist-packages")
_KEPT_SOURCES = 256
_KEPT_NEIGHBOURHOODS = 4
_DEPLOYED_AS = ("app", "src")
"""The names that a container's image may give the folder that it copies."""
_MOST_TABLES = 20
_MOST_NAMESAKES = 5


class LocalProject:
    """Every path is absolute. Look-ups are remembered, so one of these serves one run."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.default_columns = default_columns(settings)
        self.faults: dict[str, str] = {}
        """Why a file that the code reads was of no use, by the path that the code gives."""
        self.opened: set[str] = set()
        """The files whose content was consulted, since the caller last cleared this."""
        self.outputs: dict[str, Outputs] = {}
        """What each file that was read as a stage loads and saves."""
        self.writers: dict[tuple[str, str, bool], list[str]] = {}
        """The files that save a table, or something else, at a place, as seen from a folder."""
        self.made: set[str] = set()
        """The paths that the project writes itself, of those that the checked file's stages read."""
        self._distrusted: set[str] = set()
        self._checked_file = ""
        self._module_path: list[str] = []
        self._module_source = lru_cache(_KEPT_SOURCES)(read_source)
        # A notebook holds its outputs, so few are kept.
        self._notebook_source = lru_cache(2)(read_source)
        self._notebook_code = lru_cache(_KEPT_SOURCES)(lambda *given: self._notebook_source(*given).code)
        self._files_under = cache(files_under)
        self._root_around = cache(self._find_root)
        self._rooted_at = lru_cache(_KEPT_NEIGHBOURHOODS)(self._neighbourhood_under)
        self._schemas = lru_cache(_KEPT_NEIGHBOURHOODS)(schemas_in)
        self._module = cache(self._find_module)
        self._folders = cache(self._search_folders)
        self._content = lru_cache(_KEPT_SOURCES)(lambda file: parse_document(file, self.text(file)))

    def reuse(self, other: "LocalProject") -> None:
        """Take over what holds whatever is unsaved, so that trying an edit parses only the edited files."""
        self._module_source, self._notebook_source = other._module_source, other._notebook_source
        self._notebook_code, self._files_under = other._notebook_code, other._files_under

    def start(self, file: str) -> None:
        """Relative paths may start from the checked file's folder, whichever module holds them."""
        if file != self._checked_file:
            self.made, self._distrusted = set(), set()
        self._checked_file, self._module_path = file, []

    @contextmanager
    def running(self, file: str) -> Iterator[None]:
        """While another stage is read, paths start from its folder."""
        earlier = self._checked_file, self._module_path
        self._checked_file, self._module_path = file, []
        try:
            yield
        finally:
            self._checked_file, self._module_path = earlier

    @contextmanager
    def unrecorded(self) -> Iterator[None]:
        """For a search, whose files the check does not rest on."""
        opened = self.opened.copy()
        try:
            yield
        finally:
            self.opened.intersection_update(opened)

    def around(self) -> Neighbourhood:
        return self._rooted_at(self._root_around(self._checked_file.rpartition(os.sep)[0]))

    def schemas(self) -> list[Listed]:
        return self._schemas(self.around())

    def source(self, file: str) -> Source:
        read = self._notebook_source if file.endswith(".ipynb") else self._module_source
        return read(file, self.settings.unsaved.get(file))

    def extend_path(self, reader: str, folder: str) -> None:
        self._module_path.append(os.path.normpath(Path(reader).parent / folder))

    def locate(self, importer: str, name: str, level: int) -> str | None:
        folder = importer.rpartition(os.sep)[0]
        if level:
            return self._module(os.path.normpath(Path(folder, *[".."] * (level - 1))), name)
        if name.partition(".")[0] in catalogue().published:
            return None
        starts = [*self._folders(folder), *self._module_path]
        # Beside an installed package lie other people's, which are libraries like any other.
        own = f"{name.partition('.')[0]}{os.sep}"
        starts = [
            one
            for one in starts
            if not one.endswith(_INSTALLED) or importer.startswith(f"{one}{os.sep}{own}")
        ]
        found = [file for start in starts if (file := self._module(start, name))]
        package, _, inner = name.partition(".")
        if not found and inner and package in _DEPLOYED_AS:
            found = [file for start in starts if (file := self._module(start, inner))]
        # As in Python, a folder without `__init__.py` comes last.
        return min(found, key=lambda file: not file.endswith(".py"), default=None)

    def locate_member(self, package: str, name: str) -> str | None:
        folder = package.removesuffix(f"{os.sep}__init__.py")
        return None if folder.endswith((".py", ".ipynb")) else self._module(folder, name)

    def code(self, file: str) -> Sequence[ast.Module]:
        self.opened.add(file)
        with suppress(CodebiasError):
            return [piece.module for piece in self.source(file).pieces]
        return []

    def text(self, file: str) -> str:
        """A module's code, without the cost of parsing it. Empty for a folder."""
        with suppress(CodebiasError):
            if file.endswith(".ipynb"):
                return self._notebook_code(file, self.settings.unsaved.get(file))
            return read_code(file, self.settings.unsaved.get(file))
        return ""

    def content(self, file: str) -> Any:
        """Of a settings file. None if it can't be parsed."""
        self.opened.add(file)
        return self._content(file)

    def document(self, reader: str, path: str) -> Any:
        file = self.find_anywhere(reader, path) if path.lower().endswith(DOCUMENT_SUFFIXES) else None
        return self.content(file) if file else None

    def text_at(self, reader: str, path: str) -> str | None:
        return self.text(file) if (file := self.find_anywhere(reader, path)) else None

    def is_at_hand(self, reader: str, path: str) -> bool:
        return self._find(reader, path) is not None

    def is_declared(self, path: str) -> bool:
        return bool(declared_columns(self.settings, path))

    def distrust(self, path: str, why: str) -> None:
        self._distrusted.add(path)
        self.faults[path] = why

    def header(self, reader: str, path: str | None) -> Sequence[Attribute]:
        """The default columns describe raw tables, and none that the project makes."""
        default = () if path in self.made else self.default_columns
        if path is None or (self.settings.ignores_headers and default):
            return default
        if declared := declared_columns(self.settings, path):
            return declared
        return self.header_on_disk(reader, path) or loaded_by(path) or default

    def header_on_disk(self, reader: str, path: str) -> Sequence[Attribute]:
        is_readable = path.lower().endswith(TABLE_SUFFIXES) and path not in self._distrusted
        if is_readable and (file := self._find(reader, path)):
            try:
                return read_columns(Path(file), path)
            except CodebiasError as error:
                self.faults[path] = str(error).removeprefix(file).lstrip(":, ")
        return ()

    def namesakes(self, path: str) -> Iterator[tuple[str, Sequence[Attribute]]]:
        """The project's tables with that file name, the likeliest first, each with its header."""
        if not path.lower().endswith(TABLE_SUFFIXES) or path in self._distrusted:
            return
        around, wanted = self.around(), path.replace("\\", "/").lower().split("/")[::-1]
        files = nearest_first(around.named(wanted[0]), self._checked_file)
        files.sort(key=lambda file: -shared_start(wanted, file.lower().split(os.sep)[::-1]))  # noqa: PTH206
        for file in files[:_MOST_NAMESAKES]:
            self.opened.add(file)
            with suppress(CodebiasError):
                yield around.relative(file), read_columns(Path(file), path)

    def tables(self) -> Iterator[tuple[str, Sequence[Attribute]]]:
        """The nearest of the project's tables, each with its header."""
        around = self.around()
        files = [file for file in around.files if file.lower().endswith(TABLE_SUFFIXES)]
        for file in nearest_first(files, self._checked_file)[:_MOST_TABLES]:
            self.opened.add(file)
            with suppress(CodebiasError):
                yield around.relative(file), read_columns(Path(file), file)

    def _find(self, reader: str, path: str) -> str | None:
        folders = (file.rpartition(os.sep)[0] for file in (self._checked_file, reader))
        for start in dict.fromkeys(start for folder in folders for start in self._folders(folder)):
            file = os.path.normpath(Path(start, known_end(path).replace("\\", "/")))
            if os.path.isfile(file):  # noqa: PTH113 (never raises)
                self.opened.add(file)
                return file
        return None

    def find_anywhere(self, reader: str, path: str) -> str | None:
        """A path that starts in an unknown folder, or on another machine, may end as just one file's does."""
        if (file := self._find(reader, path)) or not path.startswith((UNKNOWN, "/", "..")):
            return file
        around = self.around()
        files = around.named(name_of(path))
        files = [one for one in files if likeness(path, one) or likeness(path, around.relative(one))]
        self.opened.update(files)
        return files[0] if len(files) == 1 else None

    def _find_root(self, folder: str) -> str:
        """The project's root or, in a very large tree, the highest folder that is small enough to search."""
        # An installed package is no part of the project whose environment holds it.
        lineage = [Path(folder), *takewhile(lambda one: one.name != "site-packages", Path(folder).parents)]
        # Kedro's template, for one, has a setup.py in `src`.
        tops = [one for one in lineage if one.name != "src" and not (one / "__init__.py").exists()]
        roots = [one for one in tops if _is_root(one) or one in (self.settings.root, Path.cwd())]
        if not any(map(_is_root, roots)):
            roots = [one for one in tops if one in self.settings.folders] or roots
        root = next(iter(roots or tops), lineage[-1])
        inside = map(str, reversed(lineage[: lineage.index(root) + 1]))
        return next((one for one in inside if self._files_under(one) is not None), folder)

    def _neighbourhood_under(self, root: str) -> Neighbourhood:
        return Neighbourhood(root, self._files_under(root) or [], self.text)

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


def _is_root(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in _ROOT_MARKERS)
