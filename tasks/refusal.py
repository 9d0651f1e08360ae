"""End `lm_eval` with a message and status 2, not a traceback, when its settings are wrong."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import TracebackType

from codebias_common.errors import CodebiasError


@contextmanager
def plain_errors() -> Iterator[None]:
    """The error is still raised, so that a program that calls the harness can catch it."""
    try:
        yield
    except CodebiasError:
        if sys.excepthook is sys.__excepthook__:
            sys.excepthook = _report
        raise


def _report(kind: type[BaseException], error: BaseException, traceback: TracebackType | None) -> None:
    if isinstance(error, CodebiasError):
        print(f"codebias: {error}", file=sys.stderr)
        sys.exit(2)
    sys.__excepthook__(kind, error, traceback)
