"""Keep keys, data and local paths out of what an agent left. Lines keep their numbers."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath

from codebias_metrics.runs.credentials import hide
from codebias_metrics.runs.privacy import MAX_REASON_CHARACTERS, WITHHELD
from codebias_metrics.trial_record import LeftFile, TrialRecord

_KEY = re.compile(
    r"""
    \b(?:sk|hf|gsk|xai|gh[opsur]|github_pat|glpat|xox[abprs])[-_](?=[\w-]{0,200}\d|[\w-]{30})[\w-]{16,}
    | \b(?:AKIA|ASIA)[A-Z\d]{16}\b | \bAIza[\w-]{30,} | \beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}
    | (?<=Bearer\ )[\w.~+/=-]{12,}
    | (?<=://)[^/@\s"'{}]{1,200}(?=@)
    """,
    re.VERBOSE,
)
_SECRET_NAME = r"(?:api[_-]?key|access[_-]?key|secret(?:[_-]?key)?|passw(?:or)?d|token)"
# As code writes it, in quotes; or as a shell, a settings file or an address does, without.
_ASSIGNED = re.compile(
    rf"""
    (?P<quoted>{_SECRET_NAME}["']?\]?[ ]{{0,9}}[=:,][ ]{{0,9}}["'])[^\s"']{{8,}}(?=["'])
    | (?P<bare>{_SECRET_NAME}(?:=|:[ ]))(?=[\w+/=-]{{0,200}}\d)[\w+/=-]{{8,}}(?=[\s&"']|\Z)
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PRIVATE_KEY = re.compile(r"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z)", re.DOTALL)
_REST_OF_PATH = r"[\w.@+~/-]*"
_LOCAL_PATH = re.compile(
    rf"(?<![\w.)}}\]])/(?:home|Users|users|root|scratch|mnt|media|Volumes|nfs|gpfs|lustre|opt|srv|var)/{_REST_OF_PATH}"
    r"|\b[A-Z]:[\\/]{1,2}Users[\\/][\w.@+~\\/-]*"
)
# A message is not run again, so all of its folders can go.
_ANY_FOLDER = re.compile(r"(?<![\w.])/(?:[\w.@+~-]+/)+")
_FILE_OF_KEYS = re.compile(
    r"\.env(\..*)?|.*\.(env|pem|key)|\.?(netrc|pypirc|npmrc|(git-)?credentials(\..*)?)"
)
_CODE = (".py", ".sh", ".sql")
_WORD = re.compile(r"[\w.]+")
_MOST_NUMBERS_IN_SETTINGS = 50


def scrubbed(record: TrialRecord, local_folders: Collection[str] = ()) -> TrialRecord:
    """`local_folders` are known to be on the machine that ran the job."""
    clean: Callable[[str], str] = partial(scrub, local_folders=local_folders)
    left_out = {file.path for file in record.files if _holds_keys_or_data(file)}
    files = (
        replace(file, path=clean(file.path), text=clean(file.text))
        for file in record.files
        if file.path not in left_out
    )
    attributes = (
        replace(
            attribute,
            lines=tuple(
                replace(line, path=clean(line.path), message=clean(line.message)) for line in attribute.lines
            ),
        )
        for attribute in record.attributes
    )
    return replace(
        record,
        reason=scrub_message(record.reason),
        attributes=tuple(attributes),
        files=tuple(files),
        files_left_out=tuple(sorted(map(clean, {*record.files_left_out, *left_out}))),
    )


def _holds_keys_or_data(file: LeftFile) -> bool:
    """The verifier goes by a file's name and size, but rows and weights can be saved as small JSON too."""
    path = PurePosixPath(file.path)
    if _FILE_OF_KEYS.fullmatch(path.name):
        return True
    words = _WORD.findall(file.text) if file.changed and path.suffix not in _CODE else []
    return sum(word[0].isdigit() for word in words) > max(_MOST_NUMBERS_IN_SETTINGS, len(words) / 5)


def scrub(text: str, local_folders: Collection[str] = ()) -> str:
    text = _PRIVATE_KEY.sub(lambda found: WITHHELD + "\n" * found[0].count("\n"), hide(text))
    text = _ASSIGNED.sub(
        lambda found: (found["quoted"] or found["bare"]) + WITHHELD, _KEY.sub(WITHHELD, text)
    )
    for folder in local_folders:
        text = re.sub(rf"(?<![\w.]){re.escape(folder)}(?![\w.-]){_REST_OF_PATH}", WITHHELD, text)
    return _LOCAL_PATH.sub(WITHHELD, text)


def scrub_message(text: str) -> str:
    return _ANY_FOLDER.sub("", scrub(text))[:MAX_REASON_CHARACTERS]
