"""The fork server. It is process 1, so no job can signal it, and all jobs die with it."""

import ctypes
import gc
import importlib
import json
import os
import select
import signal
import socket
import sys
from contextlib import suppress
from typing import Any

from codebias_metrics.sandbox.guest import job, traces

_PR_SET_DUMPABLE = 4
_POLL_SECONDS = 0.005


def serve(module: str, preload: list[str], limits: dict[str, int]) -> None:
    # Jobs have our user id, and could otherwise read and write our memory.
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("prctl failed")
    # Process 1 gets only the signals for which it has a handler.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    control = socket.socket(fileno=os.dup(0))
    _check_limits(limits)
    for name in preload:
        importlib.import_module(name)
    main = importlib.import_module(module).main
    # Keeps the collector from touching, and so copying, the libraries' objects in every fork.
    gc.freeze()
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 1, 2):
        os.dup2(null, standard)
    traces.empty_scratch()
    untouched = traces.lasting_state()
    control.send(b'{"ready": true}')
    while (request := socket.recv_fds(control, 16, 3))[0]:
        # A request to stop has none, and may cross with the job's own end.
        if not (descriptors := request[1]):
            continue
        if not (child := os.fork()):
            control.close()
            job.run(main, limits, *descriptors)
        for descriptor in descriptors:
            os.close(descriptor)
        report = _wait(child, control)
        control.send(json.dumps({**report, "clean": _clean_up(untouched)}).encode())


def _check_limits(limits: dict[str, int]) -> None:
    """Limits that can't be set are a fault of the sandbox, and must not read as one of every job."""
    if not (child := os.fork()):
        try:
            job.set_limits(limits)
        except (OSError, ValueError) as error:
            print(f"setrlimit failed: {error}")
            os._exit(1)
        os._exit(0)
    if os.waitpid(child, 0)[1]:
        sys.exit(1)


def _wait(child: int, control: socket.socket) -> dict[str, Any]:
    while True:
        # Any child, since orphans are ours too and count as processes until they are waited for.
        ended, status, usage = os.wait3(os.WNOHANG)
        if ended == child:
            return {
                "status": os.waitstatus_to_exitcode(status),
                "cpu_seconds": usage.ru_utime + usage.ru_stime,
            }
        if not ended and select.select([control], [], [], _POLL_SECONDS)[0]:
            os.kill(child, signal.SIGKILL)


def _clean_up(untouched: object) -> bool:
    """Whether the next job would find nothing of the last. If not, the host starts a new sandbox."""
    with suppress(ProcessLookupError):
        os.kill(-1, signal.SIGKILL)
    with suppress(ChildProcessError):
        while True:
            os.wait()
    try:
        traces.empty_scratch()
        return traces.lasting_state() == untouched
    except (OSError, RecursionError):
        return False


if __name__ == "__main__":
    if os.getpid() != 1:
        sys.exit("This ends every process that it can see, so it runs only as process 1 of a sandbox.")
    serve(**json.loads(sys.argv.pop()))
    os._exit(0)
