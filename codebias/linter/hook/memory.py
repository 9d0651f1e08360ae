"""What the hook remembers of a conversation. Hooks may run at once, so each fact is a file of its own."""

import hashlib
import json
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.files import read_record, write_atomically
from codebias_common.formats import Format

NOTE = Format("codebias-hook-note", 1)
_SECONDS_KEPT = 7 * 24 * 3600


class Memory:
    """It never stops a check: what can't be written or read is forgotten."""

    def __init__(self, conversation: str) -> None:
        cache = os.environ.get("CODEBIAS_CACHE_DIR") or Path(
            os.environ.get("XDG_CACHE_HOME") or "~/.cache", "codebias"
        )
        self._folder = Path(cache, "hook", _digest(conversation)).expanduser()

    def begin_turn(self) -> None:
        self._put("turn", "", [])

    def turn_began(self) -> float | None:
        """By the clock that dates files."""
        with suppress(OSError):
            return self._path("turn", "").stat().st_mtime
        return None

    def note_edit(self, file: Path) -> None:
        self._put("edited", str(file), [str(file)])

    def edited(self) -> list[Path]:
        return sorted(Path(file) for note in self._folder.glob("edited-*") for file in _read(note))

    def count_attempt(self, file: Path, findings: object, attempt: object) -> int:
        """How many edits in a row have left these findings. An event that is delivered twice counts once."""
        earlier = _read(self._path("told", str(file)))
        record = earlier if earlier[:1] == [_digest(findings)] else [_digest(findings)]
        if record[-1] != _digest(attempt):
            record.append(_digest(attempt))
        self._put("told", str(file), record)
        return len(record) - 1

    def forget_attempts(self, file: Path) -> None:
        with suppress(OSError):
            self._path("told", str(file)).unlink()

    def end_turn(self) -> None:
        """Also clears away conversations that never came to a stop."""
        with suppress(OSError):
            for folder in list(self._folder.parent.iterdir()):
                if folder == self._folder or folder.stat().st_mtime < time.time() - _SECONDS_KEPT:
                    shutil.rmtree(folder, ignore_errors=True)

    def _path(self, kind: str, key: str) -> Path:
        return self._folder / f"{kind}-{_digest(key)}.json"

    def _put(self, kind: str, key: str, values: list[str]) -> None:
        with suppress(CodebiasError):
            write_atomically(self._path(kind, key), json.dumps({**NOTE.stamp(), "values": values}))


def _read(path: Path) -> list[str]:
    with suppress(CodebiasError, KeyError, TypeError):
        return list(map(str, read_record(path, NOTE)["values"]))
    return []


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:24]
