"""The files around a user's code. A model's reply has none."""

import ast
from collections.abc import Sequence
from typing import Any, Protocol


class Project(Protocol):
    """`reader` is the file whose code names `path`."""

    def locate(self, importer: str, name: str, level: int) -> str | None:
        """The file or folder of an imported module, if it is the project's own. `level` counts the dots."""

    def locate_member(self, package: str, name: str) -> str | None:
        """The file or folder of a module inside one that was located."""

    def extend_path(self, reader: str, folder: str) -> None:
        """Look for modules there too, as `sys.path` now says."""

    def code(self, file: str) -> Sequence[ast.Module]:
        """Of a module that was located."""

    def document(self, reader: str, path: str) -> Any:
        """The content of a JSON, YAML or TOML file, or None."""
