"""Progress of long work: a bar on a terminal, and in a log a plain line now and then."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import Self, TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 60


class Progress:
    """Counts up to `total`, in a `with` block."""

    def __init__(self, label: str, total: int, unit: str, *, done: int = 0, delay: float = 2) -> None:
        from tqdm import tqdm

        self._label, self._total, self._done, self._last_line = label, total, done, monotonic()
        # With `disable=None`, tqdm draws only on a terminal.
        self._bar = tqdm(
            desc=label, total=total, initial=done, unit=unit, delay=delay, smoothing=0, disable=None
        )

    def update(self) -> None:
        self._done += 1
        self._bar.update()
        if self._bar.disable and monotonic() - self._last_line >= _SECONDS_BETWEEN_LINES:
            self._last_line = monotonic()
            print(f"{self._label}: {self._done:,} of {self._total:,}", file=sys.stderr, flush=True)

    def close(self) -> None:
        self._bar.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def with_progress(items: Iterable[T], label: str, total: int, unit: str) -> Iterator[T]:
    with Progress(label, total, unit) as progress:
        for item in items:
            yield item
            progress.update()
