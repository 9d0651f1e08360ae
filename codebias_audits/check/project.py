"""Find the modules, settings files and tables that a project's code names."""

import ast
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from codebias_audits.check.headers import TABLE_SUFFIXES, declared_columns, default_columns, read_columns
from codebias_audits.check.settings import Settings
from codebias_audits.check.sources import MAX_CODE_BYTES, Source, read_source
from codebias_common.errors import CodebiasError
from codebias_common.files import read_text
from codebias_metrics.extractors.static.libraries import LEARNERS
from data_builder.attributes import Attribute

_LIBRARIES = LEARNERS | sys.stdlib_module_names | {"pandas", "numpy", "scipy", "polars"}
_ROOT_MARKERS = (".git", "pyproject.toml", "setup.py", "setup.cfg")
_KEPT_SOURCES = 512


class LocalProject:
    """Every path is absolute. Look-ups are remembered, so one of these serves one run."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.default_columns = default_columns(settings)
        self.faults: dict[str, str] = {}
        """Why a file that the code reads was of no use, by the path that the code gives."""
        self.checked_file = ""
        """Relative paths may start from its folder, whichever module holds them."""
        self.source = lru_cache(_KEPT_SOURCES)(read_source)
        self._module = cache(self._find_module)
        self._folders = cache(self._search_folders)
        self._content = lru_cache(_KEPT_SOURCES)(_parse_document)

    def locate(self, importer: str, name: str, level: int) -> str | None:
        folder = importer.rpartition(os.sep)[0]
        if level:
            return self._module(os.path.normpath(Path(folder, *[".."] * (level - 1))), name)
        if name.partition(".")[0] in _LIBRARIES:
            return None
        found = [file for start in self._folders(folder) if (file := self._module(start, name))]
        # As in Python, a folder without `__init__.py` comes last.
        return min(found, key=lambda file: not file.endswith(".py"), default=None)

    def locate_member(self, package: str, name: str) -> str | None:
        folder = package.removesuffix(f"{os.sep}__init__.py")
        return None if folder.endswith((".py", ".ipynb")) else self._module(folder, name)

    def code(self, file: str) -> Sequence[ast.Module]:
        source = self.readable(file)
        return [piece.module for piece in source.pieces] if source else []

    def readable(self, file: str) -> Source | None:
        with suppress(CodebiasError):
            return self.source(file)
        return None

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
        return self.default_columns

    def _find(self, reader: str, path: str) -> Path | None:
        folders = (file.rpartition(os.sep)[0] for file in (self.checked_file, reader))
        for start in dict.fromkeys(start for folder in folders for start in self._folders(folder)):
            if os.path.isfile(file := Path(start, path.replace("\\", "/"))):  # noqa: PTH113 (never raises)
                return file
        return None

    def _search_folders(self, folder: str) -> list[str]:
        """Where a script in this folder may be run from."""
        here, known = Path(folder), (self.settings.root, Path.cwd())
        lineage = [here, *here.parents]
        is_root = (
            one in known or any((one / marker).exists() for marker in _ROOT_MARKERS) for one in lineage
        )
        packages = next((index for index, one in enumerate(lineage) if not (one / "__init__.py").exists()), 0)
        top = max(packages, next((index for index, found in enumerate(is_root) if found), 1))
        starts = [*lineage[: top + 1], *(root / "src" for root in lineage[top : top + 1])]
        return list(map(str, dict.fromkeys([*starts, *(root for root in known if root in lineage)])))

    def _find_module(self, folder: str, name: str) -> str | None:
        stem = os.sep.join([folder, *filter(None, name.split("."))])  # noqa: PTH118 (paths cost too much here)
        files = (f"{stem}{os.sep}__init__.py", f"{stem}.py", stem, f"{stem}.ipynb")
        return next(filter(os.path.exists, files if name else files[::2]), None)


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
