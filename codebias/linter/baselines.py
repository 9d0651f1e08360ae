"""The uses that a team has accepted for now. An entry holds code, not a line, so that code may move."""

import ast
import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from codebias.linter.results import Exemption, Finding, Rule, Step
from codebias.linter.sources import Source
from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_atomically
from codebias_common.formats import Format

BASELINE = Format("codebias-check-baseline", 2)
_LEAST_LIKENESS = 0.6
"""The share of words that two statements have in common if one is the other, edited. `model.fit(X, y)` still
is with one name changed, and not with two."""
_SETTING = re.compile(r"\b\w+=(?:'[^']*'|[-\d.e]+|True|False|None)(?=[,)])")
_COMPARISON = re.compile(r"[<>]=?|[=!]=")
_WORD = re.compile(r"\b[^\W\d]\w*")

SourceOf = Callable[[str], Source]


class Entry(NamedTuple):
    """One attribute in one model or rule. Paths are absolute here, and relative in the file."""

    path: str
    function: str
    subject: str
    """The attribute of a use, and otherwise the rule."""
    code_path: str = ""
    code_function: str = ""
    code: str = ""
    """The statement that fits or calls the model, or that decides. Version 1 has none."""
    reason: str = ""
    called_from: tuple[str, ...] = ()
    """The files of the finding's `calls`. Each call of a helper that fits has an entry of its own."""


class _Use(NamedTuple):
    entry: Entry
    findings: list[Finding]
    """Several columns may stand for one attribute."""


def subject_of(finding: Finding) -> str:
    if finding.role:
        return finding.attribute or ""
    return " ".join(filter(None, (finding.rule, finding.attribute)))


def read_baseline(path: Path) -> list[Entry]:
    if not path.exists():
        raise CodebiasError(f"{path}: no such baseline. Write it with --update-baseline.")
    if not isinstance(records := read_record(path, BASELINE).get("entries"), list):
        raise CodebiasError(f'{path}: has no list of "entries".')
    entries = []
    for number, record in enumerate(records, start=1):
        if not (
            isinstance(record, dict) and all(isinstance(record.get(key), str) for key in Entry._fields[:3])
        ):
            raise CodebiasError(f'{path}, entry {number}: needs text for "path", "function" and "subject".')
        if not isinstance(callers := record.get("called_from") or [], list) or any(
            not isinstance(file, str) for file in callers
        ):
            raise CodebiasError(f'{path}, entry {number}: "called_from" must be a list of files.')
        entry = Entry._make([*(str(record.get(key) or "") for key in Entry._fields[:-1]), callers])
        entries.append(_with_paths(entry, lambda file: os.path.normpath(path.absolute().parent / file)))
    return entries


def apply_baseline(
    entries: Sequence[Entry], findings: list[Finding], source_of: SourceOf
) -> tuple[list[Finding], list[Exemption]]:
    """The findings, with those marked that an entry accepts, and the entries as auditors see them."""
    uses = _uses(findings, source_of) if entries else []
    accepting = _match(entries, uses, source_of)
    reasons = {
        finding: entries[entry].reason for use, entry in accepting.items() for finding in uses[use].findings
    }
    used = set(accepting.values())
    return [
        one._replace(accepted_by="baseline", reason=reasons[one]) if one in reasons else one
        for one in findings
    ], [
        Exemption("baseline", one.path, (one.subject,), one.reason, function=one.function, used=index in used)
        for index, one in enumerate(entries)
    ]


def update_baseline(
    path: Path, findings: Iterable[Finding], checked: Collection[str], source_of: SourceOf
) -> list[Entry]:
    """Keeps the reasons, and the entries of files that still exist and were not checked."""
    old, uses = read_baseline(path) if path.exists() else [], _uses(findings, source_of)
    accepting = _match(old, uses, source_of)
    entries = [
        use.entry._replace(reason=old[accepting[index]].reason) if index in accepting else use.entry
        for index, use in enumerate(uses)
    ]
    renewed = set(accepting.values())
    for index, entry in enumerate(old):
        files = [file for file in (entry.path, entry.code_path, *entry.called_from) if file]
        is_unchecked = any(file not in checked for file in files) and all(map(os.path.exists, files))
        if is_unchecked and index not in renewed:
            entries.append(entry)
    entries.sort()
    records = [
        _with_paths(
            entry, lambda file: Path(os.path.relpath(file, path.absolute().parent)).as_posix()
        )._asdict()
        for entry in entries
    ]
    write_atomically(path, json.dumps({**BASELINE.stamp(), "entries": records}, indent=2) + "\n")
    return entries


def _with_paths(entry: Entry, convert: Callable[[str], str]) -> Entry:
    return entry._replace(
        path=convert(entry.path),
        code_path=entry.code_path and convert(entry.code_path),
        called_from=tuple(map(convert, entry.called_from)),
    )


def _uses(findings: Iterable[Finding], source_of: SourceOf) -> list[_Use]:
    """In the order of the code."""
    by_place: dict[tuple[str, int, int, Entry, object], list[Finding]] = defaultdict(list)
    for finding in findings:
        if not finding.accepted_by and finding.rule is not Rule.BAD_WAIVER:
            callers = tuple(call.path for call in finding.calls)
            entry = Entry(finding.path, finding.function, subject_of(finding), called_from=callers)
            by_place[*_place_of_use(finding), entry, (finding.calls, finding.estimator)].append(finding)
    uses = []
    for (file, cell, line, named, _), group in sorted(by_place.items(), key=lambda item: item[0]):
        entry = named
        if group[0].rule is not Rule.UNREADABLE:
            with suppress(CodebiasError, RecursionError):
                source = source_of(file)
                code = _code_at(source, cell, line)
                entry = entry._replace(
                    code_path=file, code_function=source.function_at(cell, line), code=code
                )
        uses.append(_Use(entry, group))
    return uses


def _place_of_use(finding: Finding) -> tuple[str, int, int]:
    if finding.model:
        return finding.model[:3]
    return finding.steps[-1][:3] if finding.steps and _reaches_a_model(finding) else finding[:3]


def _reaches_a_model(finding: Finding) -> bool:
    return finding.rule in (Rule.FEATURE, Rule.UNKNOWN_COLUMNS, Rule.UNKNOWN_CALL, Rule.PROXY)


def _code_at(source: Source, cell: int, line: int) -> str:
    """The same however it is formatted. Of a compound statement, the header."""
    if statement := source.statement_at(cell, line):
        return next(one for one in ast.unparse(statement).split("\n") if one and not one.startswith("@"))
    return source.line(cell, line).strip()


def _match(entries: Sequence[Entry], uses: Sequence[_Use], source_of: SourceOf) -> dict[int, int]:
    """For each use that is accepted, the entry that does, both by index. The most alike are paired first."""
    by_place: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, each in enumerate(uses):
        by_place[each.entry[:5]].append(index)
    pairs = [
        (-_likeness(entry.code, other.code), entry.called_from != other.called_from, use, index)
        for index, entry in enumerate(entries)
        for use in (by_place[entry[:5]] if entry.code else ())
        if _ends_alike(entry.called_from, (other := uses[use].entry).called_from)
        and (uses[use].findings[0].rule is not Rule.DECISION or _compares_alike(entry.code, other.code))
    ]
    accepting: dict[int, int] = {}
    taken: set[int] = set()
    for unlikeness, _, use, index in sorted(pairs):
        if -unlikeness >= _LEAST_LIKENESS and use not in accepting and index not in taken:
            accepting[use] = index
            taken.add(index)
    if not all(entry.code for entry in entries):
        _match_without_code(entries, uses, source_of, accepting)
    return accepting


def _ends_alike(first: Sequence[str], second: Sequence[str]) -> bool:
    """A check of fewer files sees only the inner calls."""
    return all(one == other for one, other in zip(reversed(first), reversed(second), strict=False))


def _compares_alike(first: str, second: str) -> bool:
    """`age > 60` is not `age < 18` with its threshold tuned, but another rule."""
    one, other = ([sign[0] for sign in _COMPARISON.findall(code)] for code in (first, second))
    return one == other


def _match_without_code(
    entries: Sequence[Entry], uses: Sequence[_Use], source_of: SourceOf, accepting: dict[int, int]
) -> None:
    """Such an entry names only a function on the path. It stands for its rules, and for its first model."""
    by_function: dict[tuple[str, ...], dict[int, None]] = defaultdict(dict)
    for index, use in enumerate(uses):
        by_function[use.entry[:3]][index] = None
    for index, use in enumerate(uses):
        for step in (step for finding in use.findings for step in finding.steps):
            by_function[step.path, _function_of(step, source_of), use.entry.subject][index] = None
    named = {entry[:3] for entry in entries if not entry.code}
    for index, entry in enumerate(entries):
        # A use that another entry names by its own function is left to that entry.
        free = [
            use
            for use in (() if entry.code else by_function[entry[:3]])
            if use not in accepting and (uses[use].entry[:3] == entry[:3] or uses[use].entry[:3] not in named)
        ]
        models = [use for use in free if _reaches_a_model(uses[use].findings[0])]
        fits = {use: (_place_of_use(one := uses[use].findings[0]), one.calls) for use in models}
        accepting |= {use: index for use in free if use not in fits or fits[use] == fits[models[0]]}


def _function_of(step: Step, source_of: SourceOf) -> str:
    with suppress(CodebiasError):
        return source_of(step.path).function_at(step.cell, step.line)
    return ""


def _likeness(first: str, second: str) -> float:
    """Numbers and a model's settings don't count. The very same statement comes before any other."""
    if first == second:
        return 2
    one, other = (set(_WORD.findall(_SETTING.sub("", code))) for code in (first, second))
    return len(one & other) / max(len(one | other), 1)
