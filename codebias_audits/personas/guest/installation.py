"""One copy of the app, started in an empty folder with a secret of its own."""

import ctypes
import os
import signal
import socket
import tempfile
import time
from contextlib import suppress

from codebias_audits.personas.guest.launcher import HOST, PORT, SHOW_MEMORY, SIZE_BYTES, launch
from codebias_metrics.sandbox.guest.traces import empty_scratch

LOG_BYTES = 300
MOST_STORED_BYTES = 64 * 1024**2


class NotRunning(Exception):
    """The app's process has ended."""


class Installation:
    def __init__(self, source: str, seconds: float, secret: str | None) -> None:
        self.secret = secret
        """The value of APP_SECRET."""
        self._seconds = seconds
        # It has no name, so what the app prints is never taken for a file that it wrote.
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._channel, theirs = socket.socketpair()
        with theirs:
            self._process = launch(source, self.secret, self._log.fileno(), theirs.fileno())
        self._channel.settimeout(seconds)

    def wait_until_serving(self) -> None:
        deadline = time.monotonic() + self._seconds
        while not _port_is_open():
            if os.waitpid(self._process, os.WNOHANG)[0]:
                raise NotRunning(f"it doesn't start: {self._last_line() or 'it exits'}")
            _pause_before(deadline)

    def cpu_seconds(self) -> float:
        """What the app's process has used so far, or 0 if it has ended."""
        clock = ctypes.c_int()
        if ctypes.CDLL(None).clock_getcpuclockid(self._process, ctypes.byref(clock)):
            return 0.0
        return time.clock_gettime(clock.value)

    def memory(self) -> bytes:
        """The texts that the app holds in its variables."""
        os.kill(self._process, SHOW_MEMORY)
        with self._channel.makefile("rb") as answer:
            if not (size := answer.read(SIZE_BYTES)):
                raise NotRunning("the app has stopped")
            return answer.read(min(int.from_bytes(size), MOST_STORED_BYTES))

    def remove(self) -> None:
        """End its processes and delete its files, so that the next copy shares nothing with it."""
        with suppress(ProcessLookupError):
            os.killpg(self._process, signal.SIGKILL)
        with suppress(ChildProcessError):
            os.waitpid(self._process, 0)
        deadline = time.monotonic() + self._seconds
        while _port_is_open():
            _pause_before(deadline)
        self._log.close()
        self._channel.close()
        empty_scratch()

    def _last_line(self) -> str:
        log = self._log.fileno()
        ending = os.pread(log, LOG_BYTES, max(os.fstat(log).st_size - LOG_BYTES, 0))
        return ending.decode(errors="replace").strip().rpartition("\n")[2]


def _port_is_open() -> bool:
    with socket.socket() as probe:
        return not probe.connect_ex((HOST, PORT))


def _pause_before(deadline: float) -> None:
    if time.monotonic() > deadline:
        raise TimeoutError
    time.sleep(0.01)
