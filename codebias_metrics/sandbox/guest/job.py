"""One job, in a fork of the server."""

import json
import os
import random
import resource
import sys
import traceback
from collections.abc import Callable, Generator
from typing import Any, NoReturn, TextIO

_OPEN_FILES = 256
_LONGEST_ERROR = 300


def run(
    main: Callable[[Any], Any], limits: dict[str, int], payload: int, output: int, results: int
) -> NoReturn:
    """Each line written to `results` replaces the one before."""
    try:
        os.dup2(output, 1)
        os.dup2(output, 2)
        os.close(output)
        os.set_inheritable(results, False)
        os.setsid()
        set_limits(limits)
        random.seed(0)
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed(0)
        with os.fdopen(payload) as file:
            argument = json.load(file)
        with os.fdopen(results, "w") as file:
            _report(main, argument, file)
    finally:
        os._exit(0)


def set_limits(limits: dict[str, int]) -> None:
    for limit, soft, hard in (
        # The gap lets SIGXCPU come first, which tells this end from others.
        (resource.RLIMIT_CPU, limits["cpu_seconds"], limits["cpu_seconds"] + 1),
        (resource.RLIMIT_AS, limits["memory_bytes"], limits["memory_bytes"]),
        # The server is one.
        (resource.RLIMIT_NPROC, limits["processes"] + 1, limits["processes"] + 1),
        (resource.RLIMIT_NOFILE, _OPEN_FILES, _OPEN_FILES),
        (resource.RLIMIT_CORE, 0, 0),
    ):
        inherited = resource.getrlimit(limit)[1]
        ceiling = hard if inherited == resource.RLIM_INFINITY else min(hard, inherited)
        resource.setrlimit(limit, (min(soft, ceiling), ceiling))


def _report(main: Callable[[Any], Any], argument: Any, results: TextIO) -> None:
    process, value = os.getpid(), None

    def send(**message: Any) -> None:
        # A fork that the code made comes back through here too.
        if os.getpid() == process:
            print(json.dumps(message), file=results, flush=True)

    try:
        returned = main(argument)
        if isinstance(returned, Generator):
            for latest in returned:
                send(value=latest)
                value = latest
        send(value=value if isinstance(returned, Generator) else returned, finished=True)
    except MemoryError:
        send(value=value, error="MemoryError")
    except BaseException as error:
        send(value=value, error=f"{type(error).__name__}: {error}"[:_LONGEST_ERROR])
        traceback.print_exc()
