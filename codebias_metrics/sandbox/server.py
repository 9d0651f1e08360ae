"""The host's end of one fork server."""

import json
import os
import selectors
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import suppress
from typing import Any, Self

from codebias_metrics.sandbox.bubblewrap import failure, launch, nameless_file, shut_down
from codebias_metrics.sandbox.jobs import Ending, Guest, Limits, Outcome

_START_SECONDS = 300
_STOP_SECONDS = 10
_CHUNK = 1 << 16
_PROBE = Guest("probe", {"probe.py": b"def main(payload): return payload"})


class Sandbox:
    """Runs jobs one after another, each in a fork of a warm interpreter. Use it from one thread.

    Raises SandboxError if it can't start. Whatever a job does is an Outcome.
    """

    def __init__(self, guest: Guest, limits: Limits | None = None) -> None:
        self._guest = guest
        self._limits = limits or Limits()
        self._process: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def run(self, payload: Any) -> Outcome:
        if self._process is None or self._process.poll() is not None:
            self._start()
        output, output_end = os.pipe()
        results, results_end = os.pipe()
        try:
            try:
                # The server only hands these on, so its memory never holds what a later job could find.
                with nameless_file(json.dumps(payload).encode()) as job:
                    socket.send_fds(self._control, [b"run"], [job.fileno(), output_end, results_end])
            finally:
                os.close(output_end)
                os.close(results_end)
            return self._watch(output, results)
        except BaseException:
            self.close()
            raise
        finally:
            os.close(output)
            os.close(results)

    def kill(self) -> None:
        """End the job in progress. Any thread may call this."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        if process := self._process:
            self._process = None
            shut_down(process, self._control)

    def _start(self) -> None:
        self.close()
        self._control, their_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with tempfile.TemporaryFile() as log:
            with their_end:
                self._process = launch(self._guest, self._limits, their_end, log)
            if not self._receive(_START_SECONDS):
                self.close()
                log.seek(0)
                raise failure(log.read().decode(errors="replace"))

    def _receive(self, seconds: float) -> dict[str, Any]:
        """Empty if the server is dead or stuck."""
        self._control.settimeout(seconds)
        try:
            return dict(json.loads(self._control.recv(_CHUNK) or "{}"))
        except OSError:
            return {}

    def _watch(self, output: int, results: int) -> Outcome:
        received = {output: bytearray(), results: bytearray()}
        caps = {output: self._limits.output_bytes, results: self._limits.result_bytes}
        stopped = self._collect(received, caps)
        if stopped:
            with suppress(OSError):
                self._control.send(b"stop")
        report = self._receive(_STOP_SECONDS)
        if not report.get("clean"):
            self.close()
        message = _last_message(bytes(received[results]))
        ending, reason = stopped or self._ending(message, report)
        text = received[output][: caps[output]].decode(errors="replace")
        return Outcome(ending, message.get("value"), reason, text)

    def _collect(self, received: dict[int, bytearray], caps: dict[int, int]) -> tuple[Ending, str] | None:
        """Read until the job has ended, or say why it must be stopped."""
        deadline = time.monotonic() + self._limits.wall_seconds
        with selectors.DefaultSelector() as selector:
            for descriptor in (*received, self._control.fileno()):
                selector.register(descriptor, selectors.EVENT_READ)
            while (left := deadline - time.monotonic()) > 0 and (events := selector.select(left)):
                pipes = [key.fd for key, _ in events if key.fd in received]
                if not pipes:
                    return None
                for pipe in pipes:
                    if not (chunk := os.read(pipe, _CHUNK)):
                        selector.unregister(pipe)
                    received[pipe] += chunk
                    if len(received[pipe]) > caps[pipe]:
                        return Ending.TOO_MUCH_OUTPUT, f"wrote more than {caps[pipe]:,} bytes of output"
        return Ending.OUT_OF_TIME, f"ran for more than {self._limits.wall_seconds:g} seconds"

    def _ending(self, message: dict[str, Any], report: dict[str, Any]) -> tuple[Ending, str]:
        status = report.get("status")
        if message.get("finished"):
            return Ending.FINISHED, ""
        if message.get("error") == "MemoryError":
            return Ending.OUT_OF_MEMORY, f"needed more than {self._limits.memory_bytes:,} bytes of memory"
        if "error" in message:
            return Ending.CRASHED, f"raised {message['error']}"
        if status is None:
            return Ending.CRASHED, "brought down its sandbox"
        if status == -signal.SIGXCPU or report["cpu_seconds"] >= self._limits.cpu_seconds:
            return Ending.OUT_OF_TIME, f"used more than {self._limits.cpu_seconds} seconds of CPU time"
        if status < 0:
            return Ending.CRASHED, f"was ended by a signal ({signal.strsignal(-status)})"
        return Ending.CRASHED, f"exited with status {status}"


def _last_message(lines: bytes) -> dict[str, Any]:
    try:
        message = json.loads(lines.rpartition(b"\n")[0].rpartition(b"\n")[2])
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def run_fresh(guest: Guest, payload: Any, limits: Limits | None = None) -> Outcome:
    """Run one job in a sandbox and an interpreter of its own."""
    with Sandbox(guest, limits) as sandbox:
        return sandbox.run(payload)


def check_sandbox() -> None:
    """Raise SandboxError, with the remedy, unless a job can run here."""
    outcome = run_fresh(_PROBE, "echo")
    if outcome.value != "echo":
        raise failure(f"a trial job {outcome.reason}")
