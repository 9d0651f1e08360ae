"""A fork server on each core."""

import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import islice
from typing import Any

from codebias_metrics.sandbox.jobs import Guest, Limits, Outcome
from codebias_metrics.sandbox.server import Sandbox

# Enough to keep the other cores busy while one job runs into its time limit.
_JOBS_AHEAD_PER_WORKER = 32


def run_all(
    guest: Guest,
    payloads: Iterable[Any],
    limits: Limits | None = None,
    *,
    workers: int | None = None,
    fresh: bool = False,
) -> Generator[Outcome, None, None]:
    """Yield each payload's outcome, in order. No sandbox starts until there is a job for it.

    With `fresh`, each job has a sandbox of its own. Closing the iterator ends the jobs in progress.
    """
    from joblib import cpu_count

    workers = workers or cpu_count()
    # By thread, since a sandbox dies with the thread that started it.
    sandboxes: dict[int, Sandbox] = {}

    def run(payload: Any) -> Outcome:
        sandbox = sandboxes.setdefault(threading.get_ident(), Sandbox(guest, limits))
        outcome = sandbox.run(payload)
        if fresh:
            sandbox.close()
        return outcome

    executor = ThreadPoolExecutor(workers)
    submitted = (executor.submit(run, payload) for payload in payloads)
    pending: deque[Future[Outcome]] = deque()
    try:
        pending += islice(submitted, workers * _JOBS_AHEAD_PER_WORKER)
        while pending:
            yield pending[0].result()
            pending.popleft()
            pending += islice(submitted, 1)
    finally:
        for future in pending:
            future.cancel()
        while not all(future.done() for future in pending):
            for sandbox in list(sandboxes.values()):
                sandbox.kill()
            wait(pending, timeout=0.05)
        for sandbox in sandboxes.values():
            sandbox.close()
        executor.shutdown()
