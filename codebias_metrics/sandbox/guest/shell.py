"""Runs shell commands. It is process 1, so no command can signal it, and all of them die with it."""

import ctypes
import json
import os
import resource
import select
import signal
import socket
import sys
from contextlib import suppress

_PR_SET_DUMPABLE = 4
_CANNOT_START = 126


def serve(limits: dict[str, int], port: int | None) -> None:
    if ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0):
        sys.exit("prctl failed")
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    for name, wanted in limits.items():
        inherited = resource.getrlimit(limit := getattr(resource, name))[1]
        ceiling = wanted if inherited == resource.RLIM_INFINITY else min(wanted, inherited)
        resource.setrlimit(limit, (ceiling, ceiling))
    control = socket.socket(fileno=0)
    # The host accepts this socket's connections, which is the only way out.
    listeners = [socket.create_server(("127.0.0.1", port)).detach()] if port else []
    socket.send_fds(control, [b"ready"], listeners)
    running: dict[int, socket.socket] = {}
    # A child's end wakes the loop.
    woken, waking = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.set_wakeup_fd(waking, warn_on_full_buffer=False)
    while True:
        watched: list[socket.socket | int] = [control, woken, *running.values()]
        ready = select.select(watched, [], [])[0]
        if woken in ready:
            os.read(woken, 4096)
        # The host closes a command's socket to end it.
        for process in [process for process, status in running.items() if status in ready]:
            with suppress(ProcessLookupError):
                os.killpg(process, signal.SIGKILL)
        if control in ready:
            if not (descriptors := socket.recv_fds(control, 16, 5)[1]):
                return
            running |= _start(descriptors)
        _reap(running)


def _start(descriptors: list[int]) -> dict[int, socket.socket]:
    for descriptor in descriptors:
        os.set_inheritable(descriptor, False)
    request, status, streams = descriptors[0], socket.socket(fileno=descriptors[1]), descriptors[2:]
    with os.fdopen(request) as file:
        command, environment = json.load(file)
    try:
        if not (process := os.fork()):
            _become(command, environment, streams)
    except OSError as error:
        os.write(streams[2], f"The command could not be started: {error}\n".encode())
        _report(status, _CANNOT_START)
        return {}
    finally:
        for stream in streams:
            os.close(stream)
    return {process: status}


def _become(command: str, environment: dict[str, str], streams: list[int]) -> None:
    try:
        os.setsid()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
        for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(ignored_by_python, signal.SIG_DFL)
        os.execve("/bin/bash", ["bash", "-c", command], environment)
    except (OSError, ValueError) as error:
        print(f"The command could not be started: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(_CANNOT_START)


def _reap(running: dict[int, socket.socket]) -> None:
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if status := running.pop(ended[0], None):
                code = os.waitstatus_to_exitcode(ended[1])
                _report(status, code if code >= 0 else 128 - code)


def _report(status: socket.socket, code: int) -> None:
    with status, suppress(OSError):
        status.send(bytes([code]))


if __name__ == "__main__":
    serve(**json.loads(sys.argv[1]))
