"""The findings that a team has accepted for now. They are keyed without lines, so that code may move."""

import json
import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from codebias.linter.results import Exemption, Finding, Rule
from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_atomically
from codebias_common.formats import Format

BASELINE = Format("codebias-check-baseline", 1)


class Key(NamedTuple):
    path: str
    """Absolute here, and relative to the baseline's folder in the file."""
    function: str
    subject: str
    """The attribute of a use, and otherwise the rule."""


Baseline = dict[Key, str]
"""Each key with the reason that someone may have added."""


def key_of(finding: Finding) -> Key:
    subject = finding.attribute if finding.role else " ".join(filter(None, (finding.rule, finding.attribute)))
    return Key(finding.path, finding.function, subject or "")


def read_baseline(path: Path) -> Baseline:
    if not path.exists():
        raise CodebiasError(f"{path}: no such baseline. Write it with --update-baseline.")
    if not isinstance(entries := read_record(path, BASELINE).get("entries"), list):
        raise CodebiasError(f'{path}: has no list of "entries".')
    baseline = {}
    for number, entry in enumerate(entries, start=1):
        if not (isinstance(entry, dict) and all(isinstance(entry.get(key), str) for key in Key._fields)):
            raise CodebiasError(f'{path}, entry {number}: needs text for "path", "function" and "subject".')
        file = os.path.normpath(path.absolute().parent / entry["path"])
        baseline[Key(file, entry["function"], entry["subject"])] = str(entry.get("reason") or "")
    return baseline


def update_baseline(path: Path, findings: Iterable[Finding], checked: Collection[str]) -> None:
    """Keeps the reasons, and the entries of files that still exist and were not checked."""
    old = read_baseline(path) if path.exists() else {}
    keys = {key_of(one) for one in findings if not one.accepted_by and one.rule is not Rule.BAD_WAIVER}
    keys |= {key for key in old if key.path not in checked and Path(key.path).exists()}
    entries = [
        {
            **key._asdict(),
            "path": Path(os.path.relpath(key.path, path.absolute().parent)).as_posix(),
            "reason": old.get(key, ""),
        }
        for key in sorted(keys)
    ]
    write_atomically(path, json.dumps({**BASELINE.stamp(), "entries": entries}, indent=2) + "\n")


def as_exemptions(baseline: Baseline, used: Collection[Key]) -> list[Exemption]:
    return [
        Exemption("baseline", key.path, (key.subject,), reason, function=key.function, used=key in used)
        for key, reason in baseline.items()
    ]
