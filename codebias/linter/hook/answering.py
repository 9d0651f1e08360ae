"""Decide what to tell the agent."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, suppress
from pathlib import Path
from typing import Any, NamedTuple

from codebias.linter import api
from codebias.linter.fixing.diffs import as_readable
from codebias.linter.fixing.results import ADVICE, Effort
from codebias.linter.hook.events import Event, Moment
from codebias.linter.hook.memory import Memory
from codebias.linter.joining.neighbourhood import DOCUMENT_SUFFIXES
from codebias.linter.results import Finding, Report, Rule
from codebias.linter.settings import Settings, find_settings
from codebias.linter.sources import REPORT_SUFFIXES, read_code
from codebias.linter.vocabulary import Vocabulary
from codebias.linter.walking import find_files
from codebias_common.errors import CodebiasError
from codebias_common.text import printable

MOST_ATTEMPTS = 3
"""How many edits in a row are refused for the same findings."""
_AFTER_AN_EDIT = Effort(seconds=0.45)
_AT_A_STOP = Effort(seconds=10)
_READ_BY_CODE = (".sql", *DOCUMENT_SUFFIXES)
_SUFFIXES = (".py", ".ipynb", *REPORT_SUFFIXES, *_READ_BY_CODE)
_MOST_FILES_AFTER_AN_EDIT = 20
_DOUBTS = (Rule.UNKNOWN_COLUMNS, Rule.UNKNOWN_CALL)
_MOST_FINDINGS = 20
_LONGEST_DIFF = 6_000
_NO_WAIVER = "If the use is intended, ask the user. Add no waiver yourself, and do not hide the name."


class Reply(NamedTuple):
    output: str = ""
    """JSON for the agent's host."""
    objection: str = ""
    """For standard error, with exit status 2."""


def answer(event: Event, options: Mapping[str, Any]) -> Reply:
    memory = Memory(event.conversation or str(event.folders[0]))
    if event.moment is Moment.PROMPT:
        memory.begin_turn()
        return Reply(json.dumps({"continue": True}) if event.is_cursor else "")
    # Paths are shown, and settings found, from where the agent works.
    with chdir(next(filter(Path.is_dir, event.folders), Path.cwd())):
        if event.moment is Moment.STOP:
            return _at_a_stop(event, memory, options)
        if event.moment is Moment.EDIT and event.file and event.file.name.lower().endswith(_SUFFIXES):
            return _after_an_edit(event, event.file, memory, options)
    return Reply()


def _after_an_edit(event: Event, file: Path, memory: Memory, options: Mapping[str, Any]) -> Reply:
    if not file.is_file():
        return Reply()
    memory.note_edit(file)
    if file.name.lower().endswith(_READ_BY_CODE) and _can_wait(file, options):
        return Reply()
    report = api.check(file, force_exclude=True, edits=_AFTER_AN_EDIT, **options)
    if uses := _uses(report):
        findings = sorted((one.rule, one.function, one.column or "") for one in uses)
        attempts = memory.count_attempt(file, findings, (event.call, file.read_bytes()))
        return Reply(objection=_objection(report, uses) if attempts <= MOST_ATTEMPTS else "")
    memory.forget_attempts(file)
    # What could not be determined is told, but is no ground to refuse the work.
    doubts = [one for one in report.results if one.rule in _DOUBTS and one.rule in report.fail_on]
    if event.is_cursor or not doubts:
        return Reply()
    context = "\n".join(["codebias could not tell whether a sensitive attribute is used:", *_listed(doubts)])
    return Reply(
        json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": context}})
    )


def _can_wait(file: Path, options: Mapping[str, Any]) -> bool:
    """A config or a query is checked through the whole project. For a large one, that is left to the stop."""
    if not _names_an_attribute(file, options):
        return True
    files = find_files([Path.cwd()], _settings([file], options))
    return str(file) not in files and len(files) > _MOST_FILES_AFTER_AN_EDIT


def _names_an_attribute(file: Path, options: Mapping[str, Any]) -> bool:
    settings = _settings([file], options)
    sensitive = options["sensitive"].split(",") if options.get("sensitive") else settings.sensitive
    vocabulary = Vocabulary([name.strip() for name in sensitive], settings.names, settings.extend_sensitive)
    with suppress(CodebiasError):
        return any(map(vocabulary.of_column, set(re.findall(r"\w+", read_code(str(file))))))
    return False


def _settings(paths: Sequence[Path], options: Mapping[str, Any]) -> Settings:
    return find_settings(paths, Path(options["config"]) if options.get("config") else None)


def _at_a_stop(event: Event, memory: Memory, options: Mapping[str, Any]) -> Reply:
    files = [file for file in memory.edited() if file.is_file()]
    if event.may_continue and (began := memory.turn_began()):
        files += _written_since(began, event.folders, options)
    memory.end_turn()
    if files and event.may_continue:
        report = api.check(files, force_exclude=True, with_importers=True, edits=_AT_A_STOP, **options)
        if uses := _uses(report):
            reason = _objection(report, uses)
            fields = (
                {"followup_message": reason} if event.is_cursor else {"decision": "block", "reason": reason}
            )
            return Reply(json.dumps(fields))
    return Reply("{}" if event.is_cursor else "")


def _written_since(began: float, folders: Sequence[Path], options: Mapping[str, Any]) -> Iterator[Path]:
    """A shell command writes files without an event."""
    folders = list(filter(Path.is_dir, folders))
    for file in map(Path, find_files(folders, _settings(folders, options))):
        with suppress(OSError):
            if file.stat().st_mtime > began:
                yield file


def _uses(report: Report) -> list[Finding]:
    return [finding for finding in report.findings if finding.rule in report.fail_on]


def _objection(report: Report, uses: Sequence[Finding]) -> str:
    lines = ["codebias found sensitive attributes that reach a model or a decision:", *_listed(uses), ""]
    if 0 < len(diff := as_readable(report.rewrites, context=1)) <= _LONGEST_DIFF:
        lines += ["This edit takes them out of the model's inputs, and was checked:", diff.rstrip(), ""]
    if report.rewrites:
        paths = shlex.join(dict.fromkeys(printable(one.path) for one in uses if one.fix))
        lines += [*dict.fromkeys(printable(one.fix.message) for one in uses if one.fix)]
        lines += [f"`codebias check --fix {paths}` does that. {ADVICE}"]
    if any(one.rule is Rule.FEATURE and not one.fix for one in uses):
        lines.append("Take each attribute out of the model's inputs, in training and in prediction alike.")
    if any(one.rule is Rule.DECISION for one in uses):
        lines.append("Rewrite each rule so that its result does not depend on the attribute.")
    return "\n".join([*lines, _NO_WAIVER])


def _listed(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings[:_MOST_FINDINGS]:
        advice = f". {finding.advice}" if finding.advice and not finding.role else ""
        yield printable(f"{finding.place}: {finding.message}{advice}")
    if len(findings) > _MOST_FINDINGS:
        yield f"There are {len(findings) - _MOST_FINDINGS:,} more, which `codebias check` lists."
