"""Work out the fixes for a check's findings. Nothing is written here."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from codebias.linter.checking import Checked
from codebias.linter.fixing.changes import possible_changes
from codebias.linter.fixing.code import Code
from codebias.linter.fixing.configs import config_changes
from codebias.linter.fixing.edits import Change, Edit, Place, by_place
from codebias.linter.fixing.files import SavedFile
from codebias.linter.fixing.readings import Scripts, is_same_use, sink_of
from codebias.linter.fixing.results import Effort, Fix, Rewrite
from codebias.linter.fixing.search import Chosen, Outcome, search
from codebias.linter.fixing.serving import Pair, pairs_of, unsure_questions, with_trainers
from codebias.linter.fixing.unwanted import Unwanted
from codebias.linter.fixing.verifying import Fault, Goal, Reading, faults
from codebias.linter.headers import TABLE_SUFFIXES
from codebias.linter.joining.neighbourhood import DOCUMENT_SUFFIXES
from codebias.linter.purposes import is_test
from codebias.linter.results import Finding, Rule, Step
from codebias.linter.settings import Settings
from codebias.linter.sources import CONFIG_SUFFIXES
from codebias.linter.walking import find_files
from codebias_common.errors import CodebiasError
from codebias_metrics.interpreter import Location

POLICY = "a rule is a matter of policy, and is never rewritten"
SHARED = "the same fit also serves a use that is accepted; change this call by hand"
NOT_TRIED = "the search for an edit is left to `codebias check --diff`"
SECONDS_A_FIX = 30
"""Of CPU time."""
_MOST_HELPERS = 8
_ASKS = re.compile(r"\.(?:predict\w*|decision_function|transform)\(")
_SAVES = re.compile(r"(?:dump|save\w*|log_model|to_pickle)\(")
_WRITES_A_TABLE = re.compile(r"\.(?:to|write|sink)_(?:csv|parquet|sql|pickle|feather|excel|json)\(|\.write\.")
_READS_A_TABLE = re.compile(r"\b(?:read|scan)_\w+\(|\.read\.|\.table\(")


class Plan(NamedTuple):
    findings: list[Finding]
    """Each use that counts has a fix, or the reason why not."""
    rewrites: list[Rewrite]


def plan_fixes(
    findings: Sequence[Finding], checked: Mapping[str, Checked], settings: Settings, effort: Effort
) -> Plan:
    """`checked` are the files that the findings came from."""
    accepted = [one for one in findings if one.accepted_by and one.model]
    planner = _Planner(settings, accepted, checked, effort)
    unfixed = [one for one in findings if one.rule is Rule.FEATURE and not one.accepted_by]
    # A finding stands for every way in which its column reaches its model.
    wanted = {(one.column, way) for one in unfixed for way in (one.model, sink_of(one))}
    files = [
        file
        for file, one in checked.items()
        if any(
            use.rule is Rule.FEATURE
            and not wanted.isdisjoint([(use.column, use.model), (use.column, sink_of(use))])
            for use in (trace.finding for trace in one.traces)
        )
    ]
    # A file that only defines functions may be put right by the fix of the one that calls them.
    answers: dict[tuple[Step, ...], Fix | str] = {}
    for file in sorted(files, key=lambda file: not _trains(checked[file])):
        answer = planner.answer(file)
        for trace in checked[file].traces:
            if not isinstance(answers.get(trace.finding.steps), Fix):
                answers[trace.finding.steps] = answer

    def planned(finding: Finding) -> Finding:
        if finding.accepted_by or not finding.role:
            return finding
        if finding.model and any(is_same_use(finding, one) for one in accepted):
            return finding._replace(not_fixed=SHARED)
        answer = POLICY if finding.rule is Rule.DECISION else answers.get(finding.steps, _told(None))
        return finding._replace(fix=answer) if isinstance(answer, Fix) else finding._replace(not_fixed=answer)

    return Plan(list(map(planned, findings)), planner.rewrites())


def _trains(checked: Checked) -> bool:
    return any(sighting.model.fitted for sighting in checked.inventory)


class _Group(NamedTuple):
    """The files that one fix concerns."""

    members: list[str]
    """The one with the finding, and those that train or ask the same saved model. All must come out clean."""
    others: list[str]
    """Those that share a module or a config with them, and must come to no harm."""
    pairs: list[Pair]


class _Planner:
    """Fixes one file's models after another, each on top of the fixes so far."""

    def __init__(
        self, settings: Settings, accepted: Sequence[Finding], checked: Iterable[str], effort: Effort
    ) -> None:
        self._settings, self._accepted, self._checked = settings, accepted, list(checked)
        self._effort, self._end = effort, time.process_time() + effort.seconds
        self._deadline = self._end
        self._scripts = Scripts(settings)
        self._made: Chosen = frozenset()
        self._clean: set[str] = set()
        self._files_tried = 0
        self._saved = cache(self._open)
        self._text = cache(self._scripts.checker.project.text)
        self._project_files = cache(self._files_under)

    def answer(self, file: str) -> Fix | str:
        """The fix, or why there is none."""
        self._files_tried += 1
        if self._files_tried > self._effort.files or time.process_time() >= self._end:
            return NOT_TRIED
        self._deadline = min(self._end, time.process_time() + SECONDS_A_FIX)
        earlier = self._made, set(self._clean)
        try:
            return self._fix(file)
        except TimeoutError:
            reason = NOT_TRIED if self._deadline == self._end else f"{_told(None)} in {SECONDS_A_FIX} seconds"
        except Exception as error:  # One file must not cost the others their findings or their fixes.
            reason = f"codebias failed ({type(error).__name__}: {error}); please report this file"
        finally:
            self._scripts.forget_edited()
        self._made, self._clean = earlier
        return reason

    def rewrites(self) -> list[Rewrite]:
        return [file.rewrite(edits) for file, edits in self._by_file(self._made).items()]

    def _fix(self, file: str) -> Fix | str:
        group = self._group(file)
        files = [*group.members, *group.others]
        before = self._readings(files, frozenset(), group.pairs)
        goals = {one: self._scripts.read(one).goal(self._accepted) for one in files}
        for member in group.members:
            if line := self._unparsed_mention(member, goals[file]):
                return _told(Fault(line, "names the attribute, and can't be parsed"))
        if file not in self._clean:
            outcome = self._search(file, group, before, goals)
            if outcome.changes is None:
                return _told(outcome.obstacle)
            self._made |= outcome.changes
            self._clean.update(group.members)
        consulted = frozenset().union(*(self._scripts.read(one).files for one in group.members))
        edits = self._by_file(one for one in self._made if one.place.file in consulted)
        if not edits:
            return _told(None)
        return Fix(
            self._message(group),
            tuple(one for saved, some in edits.items() for one in saved.replacements(some)),
            tuple(one for saved, some in edits.items() for one in saved.replacements_in_file(some)),
        )

    def _search(
        self, file: str, group: _Group, before: Mapping[str, Reading], goals: Mapping[str, Goal]
    ) -> Outcome:
        must_be_clean = self._clean.union(group.members)

        def judge(chosen: Chosen, moved: Callable[[Location], Location]) -> list[Fault]:
            after = self._readings(before, chosen, group.pairs)
            return [
                fault
                for one in before
                for fault in faults(before[one], after[one], goals[one], moved)
                if one in must_be_clean or not fault.is_use
            ]

        # A model that is trained out of sight would still want the attribute.
        stray = self._question_without_trainer(file, group)
        helpers = [one for one in group.others if goals[one].attributes][:_MOST_HELPERS]
        attributes = frozenset().union(*(goals[one].attributes for one in group.members))
        changes = [
            change
            for one in ([] if stray else [*group.members, *helpers])
            for change in self._changes(one, before[one], Goal(attributes | goals[one].attributes))
        ]
        places = {change.place for change in (*changes, *self._made)}
        texts = {place: saved.texts[place.cell] for place in places if (saved := self._saved(place.file))}
        outcome = search(texts, changes, judge, self._made, self._deadline)
        if outcome.changes is not None:
            return outcome
        if stray:
            return Outcome(
                None, Fault(stray, "asks a model that is trained out of sight; fix its training too")
            )
        consulted = (path for one in group.members for path in sorted(self._scripts.read(one).files))
        locked = next(
            (path for path in consulted if _is_read_only(path) and not path.lower().endswith(TABLE_SUFFIXES)),
            None,
        )
        return Outcome(None, Fault(None, f"{_shown(locked)} is read-only")) if locked else outcome

    def _unparsed_mention(self, file: str, goal: Goal) -> Location | None:
        source = self._scripts.checker.project.source(file)
        for piece in source.pieces:
            for line in piece.lost_lines:
                later = [one.lineno - 1 for one in source.statements(piece.cell) if one.lineno > line]
                text = "\n".join(source.texts[piece.cell].split("\n")[line - 1 : min(later, default=None)])
                if not goal.attributes.isdisjoint(re.findall(r"\w+", text)):
                    return Location(file, piece.cell, line)
        return None

    def _question_without_trainer(self, file: str, group: _Group) -> Location | None:
        script = self._scripts.read(file)
        if script.reading.notes.fitted or any(pair.server == file for pair in group.pairs):
            return None
        sinks = {sink_of(use) for use in script.uses}
        return next((one.location for one in script.reading.notes.questions if one.location in sinks), None)

    def _readings(self, files: Iterable[str], chosen: Chosen, pairs: Sequence[Pair]) -> dict[str, Reading]:
        contents = {file.path: file.edited(edits) for file, edits in self._by_file(chosen).items()}
        readings = {file: self._scripts.read(file, contents).reading for file in files}
        return {file: with_trainers(file, readings, pairs) for file in readings}

    def _group(self, file: str) -> _Group:
        members, pairs = [file], []
        for member in members:
            new = [pair for pair in self._pairs_around(member) if pair not in pairs]
            pairs += new
            members += sorted({one for pair in new for one in (pair.server, pair.trainer)} - set(members))
        others = [one for one in self._sharers(members) if one not in members]
        pairs += [pair for one in others for pair in self._pairs_around(one) if pair not in pairs]
        paired = {one for pair in pairs for one in (pair.server, pair.trainer)}
        return _Group(members, sorted(paired.union(others) - set(members)), pairs)

    def _pairs_around(self, file: str) -> list[Pair]:
        notes = self._scripts.read(file).reading.notes
        if not (notes.questions or (notes.saved and notes.fitted)):
            return []
        near = self._neighbours(file)
        telling = [one for one in near if _SAVES.search(self._text(one)) or _ASKS.search(self._text(one))]
        readings = {one: self._reading(one) for one in (file, *self._with_importers(telling, near))}
        servers = [one for one, reading in readings.items() if reading.notes.questions]
        return [pair for one in servers for pair in pairs_of(one, readings) if file in (one, pair.trainer)]

    def _sharers(self, members: Sequence[str]) -> list[str]:
        """The other files whose reading consults one that may be edited."""
        editable = {path for one in members for path in self._scripts.read(one).files if self._saved(path)}
        near = self._neighbours(members[0])
        # Code may come by a config's name on the command line, or from another config.
        has_config = any(path.lower().endswith(CONFIG_SUFFIXES) for path in editable)
        readers = [
            one for one in near if has_config and re.search("(?i)ya?ml|json|toml|conf", self._text(one))
        ]
        # A later stage, such as an audit, may read a table that one of them writes.
        if any(_WRITES_A_TABLE.search(self._text(path)) for path in editable):
            readers += [one for one in near if _READS_A_TABLE.search(self._text(one))]
        return [
            one
            for one in self._with_importers([*editable, *readers], near)
            if one in near and self._reading(one) and not editable.isdisjoint(self._scripts.read(one).files)
        ]

    def _with_importers(self, files: Iterable[str], near: Iterable[str]) -> list[str]:
        """By their words, so some may not be."""
        found = dict.fromkeys(files)
        new = list(found)
        while new:
            names = {path.parent.name if path.stem == "__init__" else path.stem for path in map(Path, new)}
            new = [
                one for one in near if one not in found and not names.isdisjoint(_imported(self._text(one)))
            ]
            found |= dict.fromkeys(new)
        return list(found)

    def _neighbours(self, file: str) -> dict[str, None]:
        if file in self._effort.only:
            return {}
        project = self._scripts.checker.project
        project.start(file)
        return self._project_files(project.around().root)

    def _files_under(self, root: str) -> dict[str, None]:
        named = (one for one in self._checked if one.startswith(f"{root}{os.sep}"))
        return dict.fromkeys([*find_files([Path(root)], self._settings), *named])

    def _reading(self, file: str) -> Reading:
        if time.process_time() > self._deadline:
            raise TimeoutError
        return self._scripts.read(file).reading

    def _changes(self, file: str, reading: Reading, goal: Goal) -> Iterator[Change]:
        codes, documents = [], []
        for saved in filter(None, map(self._saved, sorted(self._scripts.read(file).files))):
            if saved.path.lower().endswith(DOCUMENT_SUFFIXES):
                documents.append(saved)
                continue
            pieces = self._scripts.checker.project.source(saved.path).pieces
            for cell in sorted({piece.cell for piece in pieces} & saved.texts.keys()):
                modules = [piece.module for piece in pieces if piece.cell == cell]
                codes.append(Code(Place(saved.path, cell), saved.texts[cell], modules))
        whole = "\n".join([*(code.text for code in codes), *(saved.texts[0] for saved in documents)])
        unwanted = Unwanted(reading, goal, whole)
        yield from possible_changes(codes, unwanted)
        for saved in documents:
            yield from config_changes(Place(saved.path), saved.texts[0], unwanted)

    def _open(self, path: str) -> SavedFile | None:
        """None for what is not to be edited, such as a table."""
        is_config = path.lower().endswith(DOCUMENT_SUFFIXES)
        if (path.lower().endswith(CONFIG_SUFFIXES) and not is_config) or "site-packages" in Path(path).parts:
            return None
        if self._effort.only and path not in self._effort.only:
            return None
        with suppress(CodebiasError, OSError, ValueError, LookupError, SyntaxError):
            if not is_config:
                self._scripts.checker.project.source(path)
            if path in self._settings.unsaved:
                return SavedFile(path, self._settings.unsaved[path])
            if not _is_read_only(path):
                return SavedFile(path, Path(path).read_bytes())
        return None

    def _by_file(self, changes: Iterable[Change]) -> dict[SavedFile, dict[int, list[Edit]]]:
        edits: dict[SavedFile, dict[int, list[Edit]]] = defaultdict(dict)
        for place, some in sorted(by_place(changes).items()):
            if saved := self._saved(place.file):
                edits[saved][place.cell] = some
        return edits

    def _message(self, group: _Group) -> str:
        scripts = {file: self._scripts.read(file) for file in group.members}
        columns = {
            use.column: None
            for script in scripts.values()
            for use in script.uses
            if not (use.accepted_by or any(is_same_use(use, one) for one in self._accepted))
        }
        message = f"Take {', '.join(f'`{name}`' for name in columns)} out of the model's inputs."
        after = self._readings([*group.members, *group.others], self._made, group.pairs)
        unknown = sorted(unsure_questions(after, [one for one in group.pairs if one.server in scripts]))
        if unknown := unknown + sorted(self._unread_questions(group.members)):
            places = ", ".join(map(_place, unknown))
            message += f" See that what is passed at {places} changes too, which could not be shown."
        return message

    def _unread_questions(self, members: Sequence[str]) -> Iterator[Location]:
        """Tests and excluded files are never edited, but may ask the model that is saved."""
        saved = {name for one in members for name in self._scripts.read(one).reading.notes.saved} - {""}
        if not saved or not (near := self._neighbours(members[0])):
            return
        root = Path(self._scripts.checker.project.around().root)
        for file in find_files([root], self._settings._replace(exclude=())):
            text = self._text(file)
            is_unread = file not in members and (file not in near or is_test(file, text))
            if is_unread and any(name in text for name in saved) and (asked := _ASKS.search(text)):
                yield Location(file, 0, text.count("\n", 0, asked.start()) + 1)


def _is_read_only(path: str) -> bool:
    """The mode counts for root too, who could write anything."""
    file = Path(path)
    return file.is_file() and not (os.access(file, os.W_OK) and file.stat().st_mode & 0o222)


@cache
def _imported(code: str) -> frozenset[str]:
    statements = re.findall(r"^[ \t]*(?:from|import|%run) (?:[^\n(]*\([^)]*\)|.*)", code, re.MULTILINE)
    return frozenset(re.findall(r"\w+", " ".join(statements)))


def _told(fault: Fault | None) -> str:
    if fault is None:
        return "no safe edit was found"
    if fault.location is None:
        return fault.text
    return f"no safe edit was found: {_place(fault.location)} {fault.text}"


def _place(location: Location) -> str:
    return Step(_shown(location.file), location.cell, location.line).place


def _shown(path: str) -> str:
    return Path(path.removeprefix(f"{Path.cwd()}{os.sep}")).as_posix()
