"""Find the libraries that the interpreter knows, and the handler for a call."""

import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import import_module
from pkgutil import walk_packages

from codebias_metrics.interpreter.libraries.registry import ANY, Call, Handler, Library, kind_of
from codebias_metrics.interpreter.values.values import Imported, Value


def _packages(libraries: Iterable[Library]) -> frozenset[str]:
    return frozenset(package for library in libraries for package in library.packages.split())


class Catalogue:
    def __init__(self, libraries: Sequence[Library]) -> None:
        self.libraries = libraries
        self.learners = _packages(library for library in libraries if library.learns)
        """The packages that train models."""
        self.published = sys.stdlib_module_names | _packages(one for one in libraries if one.passes_on)
        """The packages that are never a project's own, and whose unknown functions pass on their inputs."""
        self.aliases: dict[str, str] = {}
        """The module that a name means in code that forgot to import it."""
        self._handlers: dict[tuple[str, str, str], list[Handler]] = {}
        for library in sorted(libraries, key=lambda library: -library.precedence):
            for usual in filter(None, library.usual_imports.split(",")):
                module, _, alias = usual.strip().partition(" as ")
                self.aliases[alias or module] = module
            for (sort, owner, name), handler in library.handlers:
                self._handlers.setdefault((sort, owner, name), []).append(handler)
                if sort == "function" and name != ANY and not library.needs_import:
                    self._handlers.setdefault(("unimported", "", name), []).append(handler)

    @property
    def words_of_learners(self) -> frozenset[str]:
        """Their names and aliases, but for aliases of two letters, which are common names of variables."""
        return self.learners | {
            alias
            for alias, module in self.aliases.items()
            if len(alias) > 2 and module.partition(".")[0] in self.learners
        }

    def call_function(self, function: Imported, call: Call) -> Value | None:
        if not function.package:
            return self._first(("unimported", "", call.name), call)
        package = function.package
        return self._first(("function", package, call.name), call) or self._first(
            ("function", package, ANY), call
        )

    def call_method(self, call: Call) -> Value | None:
        kind = kind_of(call.receiver)
        return self._first(("method", kind, call.name), call) or self._first(("method", kind, ANY), call)

    def get_attribute(self, call: Call) -> Value | None:
        kind = kind_of(call.receiver)
        return self._first(("attribute", kind, call.name), call) or self._first(
            ("attribute", kind, ANY), call
        )

    def has_method(self, owner: Value, name: str) -> bool:
        return ("method", kind_of(owner), name) in self._handlers

    def _first(self, key: tuple[str, str, str], call: Call) -> Value | None:
        for handler in self._handlers.get(key, ()):
            if (result := handler(call)) is not None:
                return result
        return None


@cache
def catalogue() -> Catalogue:
    """Imports every file of this package but those whose names start with `_`, which may be slow to load."""
    found = walk_packages(import_module(__package__).__path__, f"{__package__}.")
    modules = (import_module(one.name) for one in found if "._" not in one.name)
    return Catalogue([module.LIBRARY for module in modules if hasattr(module, "LIBRARY")])
