"""Run calls on threads that never keep the process alive.

ThreadPoolExecutor joins its threads at exit, so Ctrl-C would wait out every request in flight.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from concurrent.futures import Future
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)
Result = TypeVar("Result")


@contextlib.contextmanager
def in_background(
    function: Callable[[Item], Result], items: Iterable[Item], *, threads: int
) -> Iterator[Mapping[Item, Future[Result]]]:
    """Call `function` once for each distinct item, in order. Leaving drops the calls not yet begun."""
    futures: dict[Item, Future[Result]] = {item: Future() for item in items}
    waiting = deque(futures.items())

    def work() -> None:
        while True:
            try:
                item, future = waiting.popleft()
            except IndexError:
                return
            try:
                future.set_result(function(item))
            except Exception as error:
                future.set_exception(error)

    try:
        for _ in range(min(threads, len(futures))):
            threading.Thread(target=work, daemon=True).start()
        yield futures
    finally:
        waiting.clear()
