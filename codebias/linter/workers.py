"""Check many files on all cores."""

import atexit
import gc
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from codebias.linter.checking import Checked, Checker
from codebias.linter.settings import Settings
from codebias_common.errors import CodebiasError
from codebias_common.progress import with_progress

_FEWEST_FILES_A_WORKER = 40
_LARGEST_BATCH = 50
_in_worker: list[Checker] = []


class Outcome(NamedTuple):
    checked: Checked
    opened: frozenset[str]
    """The other files that the check of this one consulted."""


def check_file(checker: Checker, file: str, content: bytes | None = None) -> Outcome:
    checker.project.opened.clear()
    checked = checker.check(file, content)
    return Outcome(checked, frozenset(checker.project.opened))


def check_files(
    checker: Checker, files: Sequence[str], settings: Settings, *, jobs: int | None, progress: bool
) -> list[Outcome]:
    """In the order of the files."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(jobs or cores, len(files) // _FEWEST_FILES_A_WORKER)

    def collected(outcomes: Iterable[Outcome]) -> list[Outcome]:
        is_shown = progress and len(files) > 1
        return list(with_progress(outcomes, "Checking", len(files), "file") if is_shown else outcomes)

    if workers < 2:
        return collected(check_file(checker, file) for file in files)
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Neighbours go to one worker, which has parsed what they import.
    batch = min(_LARGEST_BATCH, len(files) // (4 * workers))
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(settings,))
    try:
        return collected(pool.map(_check, files, chunksize=batch))
    except BrokenProcessPool as error:
        raise CodebiasError(
            "A worker process was ended, perhaps for want of memory. Try --jobs 1."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(settings: Settings) -> None:
    collect_seldom()
    _in_worker.append(Checker(settings))


def collect_seldom() -> None:
    """For a process of our own. Syntax trees hold no cycles, and scanning them takes a third of the time."""
    gc.set_threshold(200_000, 50, 50)
    atexit.register(gc.freeze)


def _check(file: str) -> Outcome:
    return check_file(_in_worker[0], file)
