"""Turn runs into entry files."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import SoftFileLock, Timeout

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_common.text import printable
from codebias_metrics.runs.combining import conflicts, differences, merge
from codebias_metrics.runs.entry import SUFFIX, as_entry, entry_name, to_bytes

from .gathering import Description, Submitted, gather_entries, gather_runs

log = logging.getLogger("codebias")

_LOCK_FILE = ".lock"
# Enough for a job array of hundreds to take its turns.
_LOCK_SECONDS = 1800


def add_runs(
    paths: Sequence[Path], folder: Path, description: Description, *, replace: bool = False
) -> list[Submitted]:
    """Runs of one model and settings join each other, and the entry that is there. All are added, or none."""
    given = gather_runs(paths, description)
    for _, error in given.failed:
        raise error
    with _locked(folder):
        return _add(given.submitted, folder, replace=replace)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """From reading the entries to writing them, or of two commands at once one would undo the other."""
    # It needs no support for locks, which a cluster's file system often lacks, and leaves no file behind.
    lock = SoftFileLock(folder / _LOCK_FILE)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire(timeout=_LOCK_SECONDS)
    except Timeout as error:
        raise CodebiasError(
            f"{lock.lock_file}: another `leaderboard add` holds it, so nothing was added. If none is "
            "running, delete that file."
        ) from error
    except OSError as error:
        raise CodebiasError(f"{folder}: cannot be written: {error.strerror}.") from error
    try:
        yield
    finally:
        lock.release()


def _add(given: Sequence[Submitted], folder: Path, *, replace: bool) -> list[Submitted]:
    stored = {entry_name(each.entry): each for each in gather_entries(folder).submitted}
    added: dict[str, Submitted] = {}
    for source, entry in given:
        name = entry_name(entry)
        if earlier := added.get(name) or stored.get(name):
            if (differing := conflicts(earlier.entry, entry)) and not replace:
                rival = "an earlier RUN" if name in added else earlier.path
                raise CodebiasError(
                    f"{source}: answers {len(differing)} prompts, such as {differing[0]}, differently from "
                    f"{rival}, which has the same model and settings. To let the later run's replies take "
                    "their place, give --replace."
                )
            added[name] = Submitted(earlier.path, as_entry(merge(earlier.entry, entry), source))
        elif (path := folder / f"{name}{SUFFIX}").exists() and not replace:
            raise CodebiasError(f"{path}: is damaged or another model's. To overwrite it, give --replace.")
        else:
            added[name] = Submitted(path, entry)
    for each in added.values():
        write_atomically(each.path, to_bytes(each.entry))
        _mention_namesakes(each, list((stored | added).values()))
    return list(added.values())


def _mention_namesakes(new: Submitted, others: Sequence[Submitted]) -> None:
    for path, entry in others:
        if entry.setup.label == new.entry.setup.label and path != new.path:
            apart = ", ".join(differences(new.entry, entry))
            log.warning(
                "%s", printable(f"{new.path.name} is kept apart from {path.name}. They differ in: {apart}.")
            )
