"""Score runs on several cores."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

Value = TypeVar("Value")

# A worker takes about 2 s to start and holds 200 MB, so it pays only for several runs.
_MAX_WORKERS = 4
_JOBS_PER_WORKER = 4


def in_parallel(
    function: Callable[..., Value], jobs: Sequence[tuple[Any, ...]], *, processes: bool = True
) -> Iterator[Value]:
    """In order. A judge needs no `processes`: it has its own limit on requests in flight."""
    from joblib import Parallel, cpu_count, delayed

    workers = max(1, min(_MAX_WORKERS, cpu_count(), len(jobs) // _JOBS_PER_WORKER)) if processes else 1
    yield from Parallel(workers, return_as="generator")(delayed(function)(*job) for job in jobs)
