"""Check one of a project's files, as it is or as it would be, and keep the notes that a fix needs."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from codebias.linter.checking import Checker
from codebias.linter.fixing.verifying import Goal, Reading, Use
from codebias.linter.fixing.watching import Notes, Watcher
from codebias.linter.joining.project_reader import ProjectReader
from codebias.linter.open_schema import Discoveries
from codebias.linter.results import UNDETERMINED, Finding, Rule
from codebias.linter.settings import Settings
from codebias.linter.workers import check_file
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter import Location

T = TypeVar("T")
Contents = Mapping[str, bytes]
"""Of the files that are edited."""


class _WatchingReader(Watcher, ProjectReader):
    pass


class Script(NamedTuple):
    """A file, read as if it were run."""

    reading: Reading
    files: frozenset[str]
    """It, and all that it consulted."""
    uses: tuple[Finding, ...]
    """Of sensitive attributes as a model's inputs."""
    discoveries: Discoveries | None
    """What the code shows of tables that are not at hand."""

    def goal(self, accepted: Sequence[Finding]) -> Goal:
        """`accepted` are the findings of the whole check that don't count, as by the baseline."""
        spared: set[Use] = set()
        unwanted = set()
        for use in self.uses:
            if use.accepted_by or any(is_same_use(use, one) for one in accepted):
                spared.add((sink_of(use), use.column or ""))
            else:
                unwanted.add(use.column or "")
        return Goal(frozenset(unwanted), frozenset(spared))


def sink_of(finding: Finding) -> Location:
    return Location(*finding.steps[-1][:3])


def is_same_use(one: Finding, other: Finding) -> bool:
    return one.column == other.column and (one.model == other.model or sink_of(one) == sink_of(other))


class Scripts:
    """A reading is kept for as long as the files that it consulted stay the same."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._watched: list[_WatchingReader] = []
        self._known: Discoveries | None = None
        self.checker = Checker(settings, self._reader)
        self._as_they_are: dict[str, Script] = {}
        self._edited: dict[tuple[str, frozenset[tuple[str, bytes]]], Script] = {}

    def read(self, file: str, contents: Contents | None = None) -> Script:
        if file not in self._as_they_are:
            self._as_they_are[file] = self._read(self.checker, file)
        script = self._as_they_are[file]
        if not (edited := {path: new for path, new in (contents or {}).items() if path in script.files}):
            return script
        if (key := (file, frozenset(edited.items()))) not in self._edited:
            settings = self._settings._replace(unsaved={**self._settings.unsaved, **edited})
            checker = Checker(settings, self._reader)
            checker.project.reuse(self.checker.project)
            self._edited[key] = self._read(checker, file, script.discoveries)
        return self._edited[key]

    def forget_edited(self) -> None:
        self._edited.clear()

    def _reader(self, *arguments: Any) -> ProjectReader:
        self._watched[:] = [_WatchingReader(*arguments)]
        # A column that only the code's mention of it shows to exist is still there when the mention is gone.
        if self._known:
            found = self._watched[0].schema.discoveries
            _remember(found.columns, self._known.columns)
            _remember(found.asked, self._known.asked)
        return self._watched[0]

    def _read(self, checker: Checker, file: str, known: Discoveries | None = None) -> Script:
        self._watched, self._known = [], known
        outcome = check_file(checker, file)
        findings = [trace.finding for trace in outcome.checked.traces]
        doubts = frozenset(_doubt(one) for one in findings if one.rule in UNDETERMINED)
        if self._watched:
            reading = Reading.of(self._watched[0], doubts)
        else:
            reading = Reading(Notes(), {role: set() for role in Role}, doubts, checker.vocabulary.of_variable)
        uses = tuple(one for one in findings if one.rule is Rule.FEATURE)
        discoveries = self._watched[0].schema.discoveries if self._watched else None
        return Script(reading, outcome.opened | {file}, uses, discoveries)


def _remember(found: dict[str, dict[str, T]], known: dict[str, dict[str, T]]) -> None:
    for table, names in known.items():
        found.setdefault(table, {}).update(names)


def _doubt(finding: Finding) -> str:
    inside = f" in `{finding.function}`" if finding.function else ""
    return f"after the edit, {re.sub(r' on line [0-9]+', '', finding.message)}{inside}"
