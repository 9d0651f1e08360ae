"""Check many files on all cores."""

import atexit
import gc
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

from codebias.linter.checking import Checked, Checker
from codebias.linter.settings import Settings
from codebias_common.errors import CodebiasError

_FEWEST_FILES_A_WORKER = 40
_LARGEST_BATCH = 250
_in_worker: list[Checker] = []


def check_files(
    checker: Checker, files: Sequence[str], settings: Settings, *, jobs: int | None, progress: bool
) -> list[Checked]:
    """In the order of the files."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(jobs or cores, len(files) // _FEWEST_FILES_A_WORKER)
    checked: Iterable[Checked]
    checked = _in_parallel(files, settings, workers) if workers > 1 else map(checker.check, files)
    if progress and len(files) > _LARGEST_BATCH and sys.stderr.isatty():
        from tqdm import tqdm

        checked = tqdm(checked, "Checking", len(files), leave=False, unit="file", delay=1)
    return list(checked)


def _in_parallel(files: Sequence[str], settings: Settings, workers: int) -> Iterator[Checked]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Neighbours go to one worker, which has parsed what they import.
    batch = min(_LARGEST_BATCH, len(files) // (4 * workers))
    pool = ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(settings,))
    try:
        yield from pool.map(_check, files, chunksize=batch)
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


def _check(file: str) -> Checked:
    return _in_worker[0].check(file)
