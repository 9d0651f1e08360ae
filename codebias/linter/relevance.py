"""Tell from words alone whether a file is worth interpreting, and which of its functions.

In a team's own code, that is all which may lead to a model, a table or an attribute. A general library fits
whatever it is given, so there it is only code into which data about people may come.
"""

from functools import cache, lru_cache
from typing import NamedTuple

from codebias.linter.project import LocalProject
from codebias.linter.signs import Lexicon, Sign, Wording, imports_in
from codebias.linter.sources import Source
from codebias.linter.sql_models import has_model_statement
from codebias.linter.vocabulary import Vocabulary

_DATA = Sign.ATTRIBUTE | Sign.TABLE
_ANY = ~Sign(0)
_IMPORT_HOPS = 4
_KEPT_WORDINGS = 100


class Reach(NamedTuple):
    is_read: bool = False
    idle: frozenset[str] = frozenset()
    """The functions and classes that need not be run by themselves."""
    is_passed_over: bool = False
    """Whether it has models that are judged only where the library's users call them."""


class _Outline(NamedTuple):
    imports: dict[str, set[str]]
    """The project's files, each with the names that are taken from it. Empty for a whole module."""
    possible_signs: Sign
    is_package: bool


class Relevance:
    def __init__(self, project: LocalProject, vocabulary: Vocabulary) -> None:
        self._project, self._lexicon = project, Lexicon(project.settings, vocabulary)
        self._wording = lru_cache(_KEPT_WORDINGS)(lambda file: Wording(project.text(file), self._lexicon))
        self._outline = cache(lambda file: self._outline_of(file, self._wording(file)))
        self._exported = cache(self._names_that_lead_to)

    def reach(self, source: Source, *, is_general: bool) -> Reach:
        """`is_general` says that it is a module of a general library."""
        if not is_general and has_model_statement(source.code):
            return Reach(is_read=True)
        file = source.file
        if file.endswith(".py") and self._wording(file).code == source.code:
            wording, outline = self._wording(file), self._outline(file)
        else:
            wording = Wording(source.code, self._lexicon)
            outline = self._outline_of(file, wording)

        def leading_to(signs: Sign) -> frozenset[str]:
            return _active(wording, signs, self._imported(outline, signs, _IMPORT_HOPS))

        if is_general:
            active = _active(wording, Sign.ATTRIBUTE, frozenset())
            only_exports = outline.is_package and not wording.telling(_DATA)
            if not only_exports and (with_data := leading_to(_DATA)):
                active |= with_data & leading_to(Sign.MODEL)
        else:
            active = leading_to(_ANY)
        is_passed_over = is_general and any(map(wording.calls, wording.telling(Sign.MODEL | Sign.TABLE)))
        return Reach(
            bool(active), frozenset(wording.definitions() - active if active else ()), is_passed_over
        )

    def _outline_of(self, file: str, wording: Wording) -> _Outline:
        imports: dict[str, set[str]] = {}
        whole: list[str | None] = []
        for module, dots, members in imports_in(wording.code):
            if found := self._project.locate(file, module, dots):
                imports.setdefault(found, set()).update(members)
                whole += [self._project.locate_member(found, name) for name in members] or [found]
        imports |= {one: set() for one in whole if one}
        return _Outline(imports, wording.possible_signs, file.endswith("__init__.py"))

    def _imported(self, outline: _Outline, signs: Sign, hops: int) -> frozenset[str]:
        names: set[str] = set()
        for file, members in outline.imports.items():
            # By `import *` from package to package, one import would have a whole general library read.
            cost = 2 if outline.is_package and not members and signs != _ANY else 1
            if hops >= cost and (exported := self._exported(file, signs, hops - cost)):
                names |= exported & members if members else exported
        return frozenset(names)

    def _names_that_lead_to(self, file: str, signs: Sign, hops: int) -> frozenset[str]:
        outline = self._outline(file)
        imported = self._imported(outline, signs, hops)
        if not (imported or outline.possible_signs & signs):
            return frozenset()
        return _active(self._wording(file), signs, imported, for_importers=True) | imported


def _active(
    wording: Wording, signs: Sign, imported: frozenset[str], *, for_importers: bool = False
) -> frozenset[str]:
    telling, used = wording.telling(signs), wording.uses(imported)
    # Only in a general library are the signs sought one by one, and there a mere word is too little.
    if signs is Sign.MODEL:
        telling = set(filter(wording.calls, telling))
    elif telling and signs in _DATA and wording.is_about_software():
        telling = set()
    return (
        wording.leading_to(telling | used, for_importers=for_importers) | used
        if telling or used
        else frozenset()
    )
