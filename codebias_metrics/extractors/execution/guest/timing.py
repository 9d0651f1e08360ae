"""End one call that hangs, long before the sandbox would end the whole job."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


class OutOfTime(BaseException):
    """Its text says what the code did. Not an Exception, which the code might catch."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    def give_up(*_: object) -> None:
        raise OutOfTime(f"had not ended after {seconds:g} seconds of CPU time")

    signal.signal(signal.SIGVTALRM, give_up)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
