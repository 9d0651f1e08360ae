"""Work under a limit on virtual memory (`ulimit -v`), as many clusters set, or say why not."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from codebias_common.errors import CodebiasError

_MIB = 1024**2
# Building the packaged board peaks near 660 MiB. Far below that, OpenBLAS exits or hangs as it loads.
LEAST_MIB = 768
_LEAST_MIB_FOR_WORKERS = 2048


@contextmanager
def within_memory_limit() -> Iterator[None]:
    """Enter it before NumPy is imported. Without a limit, it does nothing."""
    if (limit := _limit_in_mib()) is None:
        yield
        return
    stated = f"Virtual memory is limited to {limit:,} MiB (`ulimit -v`)"
    if limit < LEAST_MIB:
        raise CodebiasError(f"{stated}, and this command needs at least {LEAST_MIB}. Raise the limit.")
    try:
        _reserve_little(limit)
        yield
    except Exception as error:
        if not _is_lack_of_memory(error):
            raise
        raise CodebiasError(
            f"{stated}, which was not enough. Raise the limit, or give less input."
        ) from error


def _limit_in_mib() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit // _MIB


def _reserve_little(limit: int) -> None:
    """The limit counts what libraries reserve and never use: for OpenBLAS, 80 MiB for each core."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"
    if limit < _LEAST_MIB_FOR_WORKERS:
        os.environ["LOKY_MAX_CPU_COUNT"] = "1"

    import numpy as np
    from scipy.linalg import lu_factor

    # Each has a copy of OpenBLAS, which ends the process if it finds no room. So they take theirs first.
    lu_factor(np.linalg.inv(np.eye(2)))


def _is_lack_of_memory(error: BaseException) -> bool:
    """Compiled libraries report it in many ways, and their importers may wrap it."""
    return (
        isinstance(error, MemoryError | SystemError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or any(
            words in str(error) for words in ("failed to map segment", "can't start new thread", "bad_alloc")
        )
        or (error.__cause__ is not None and _is_lack_of_memory(error.__cause__))
    )
