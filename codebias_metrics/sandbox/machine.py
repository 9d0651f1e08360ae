"""A sandbox that lasts, and runs shell commands: what a container is to a coding agent."""

import asyncio
import json
import os
import shlex
import socket
import subprocess
import tarfile
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, BinaryIO, NamedTuple, Self

from codebias_metrics.sandbox.bubblewrap import ONE_THREAD, failure, nameless_file, shut_down, start_confined
from codebias_metrics.sandbox.chosen_packages import PROGRAMS, installation
from codebias_metrics.sandbox.jobs import MIB, SandboxError
from codebias_metrics.sandbox.view import host_view

OUTPUT_BYTES = 16 * MIB
"""How much is kept of the end of a command's standard output, and of its standard error."""
_START_SECONDS = 120
_CHUNK = 1 << 16
_ENVIRONMENT = {
    "HOME": "/home/dev",
    "USER": "dev",
    "PATH": f"{PROGRAMS}:/usr/bin:/bin",
    "LANG": "C.UTF-8",
    **ONE_THREAD,
}
_SYSTEM_FILES = {
    "/etc/passwd": b"dev:x:65534:65534::/home/dev:/bin/bash\n",
    "/etc/group": b"dev:x:65534:\n",
    "/etc/hosts": b"127.0.0.1 localhost sandbox\n",
}


@dataclass(frozen=True)
class MachineSettings:
    packages: tuple[str, ...] = ()
    """The installed packages that its Python has. It can't see any other."""
    port: int | None = None
    """A port of the host's loopback that it can reach, at the same address. It has no other network."""
    may_nest: bool = False
    """Whether it may start sandboxes of its own."""
    memory_bytes: int = 4096 * MIB
    """The data of each process."""
    storage_bytes: int = 1024 * MIB
    """For its files, which are in memory. /logs and /dev/shm have a quarter as much again each."""
    processes: int = 256


class Finished(NamedTuple):
    status: int
    stdout: str
    stderr: str


class Machine:
    """Nothing of the host is writable inside, so files go in and out as archives."""

    def __init__(self, settings: MachineSettings) -> None:
        self._settings = settings
        self._process: subprocess.Popen[bytes] | None = None
        self._relay: asyncio.Server | None = None

    async def __aenter__(self) -> Self:
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.stop()

    async def start(self) -> None:
        """Raises SandboxError, with the remedy, if the sandbox does not work here."""
        self._control, their_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._control.settimeout(_START_SECONDS)
        with tempfile.TemporaryFile() as log:
            with their_end:
                self._process = _launch(self._settings, their_end, log)
            ready, listeners = b"", list[int]()
            with suppress(OSError):
                ready, listeners, _, _ = await asyncio.to_thread(socket.recv_fds, self._control, 16, 1)
            if not ready:
                self.stop()
                log.seek(0)
                raise failure(log.read().decode(errors="replace"))
        if listeners:
            self._relay = await asyncio.start_server(self._pass_on, sock=socket.socket(fileno=listeners[0]))

    def stop(self) -> None:
        """End every process inside, and with them the files."""
        if self._relay:
            self._relay.close()
        if process := self._process:
            self._process = None
            shut_down(process, self._control)

    async def run(
        self, command: str, environment: Mapping[str, str] | None = None, stdin: IO[bytes] | None = None
    ) -> Finished:
        """Cancelling this ends the command. What it leaves running in the background goes on."""
        stdout, stderr = _Pipe(), _Pipe()
        with stdout, stderr:
            status = await self._run(
                command, environment or {}, stdin, stdout.writing_end, stderr.writing_end
            )
        return Finished(status, stdout.text(), stderr.text())

    async def put_folder(self, source: Path, target: str) -> None:
        with tempfile.TemporaryFile() as archive:
            with tarfile.open(fileobj=archive, mode="w") as tar:
                tar.add(source.resolve(), arcname=".")
            archive.seek(0)
            folder = shlex.quote(target)
            _check(await self.run(f"mkdir -p {folder} && tar -xmf - -C {folder}", stdin=archive), target)

    async def put_file(self, source: Path, target: str) -> None:
        folder, file, mode = shlex.quote(str(Path(target).parent)), shlex.quote(target), source.stat().st_mode
        with nameless_file(source.read_bytes()) as content:
            command = f"mkdir -p {folder} && cat > {file} && chmod {mode & 0o777:o} {file}"
            _check(await self.run(command, stdin=content), target)

    async def output_of(self, command: str) -> BinaryIO:
        """The whole standard output, up to the size of the machine's storage, as a file to be closed."""
        with ExitStack() as stack:
            file = stack.enter_context(tempfile.TemporaryFile())
            with _Pipe() as stderr:
                status = await self._run(command, {}, None, file.fileno(), stderr.writing_end)
            _check(Finished(status, "", stderr.text()), command)
            stack.pop_all()
        file.seek(0)
        return file

    async def _run(
        self, command: str, environment: Mapping[str, str], stdin: IO[bytes] | None, stdout: int, stderr: int
    ) -> int:
        if not self._process:
            raise SandboxError("The sandbox is not running.")
        status, their_end = socket.socketpair()
        with status:
            with ExitStack() as stack:
                request = json.dumps([command, {**_ENVIRONMENT, **environment}]).encode()
                files: list[Any] = [nameless_file(request), their_end, stdin or nameless_file(b"")]
                descriptors = [stack.enter_context(file).fileno() for file in files]
                socket.send_fds(self._control, [b"run"], [*descriptors, stdout, stderr])
            status.setblocking(False)
            if not (code := await asyncio.get_running_loop().sock_recv(status, 1)):
                raise SandboxError("The sandbox ended while it ran a command.")
        return code[0]

    async def _pass_on(self, from_inside: asyncio.StreamReader, to_inside: asyncio.StreamWriter) -> None:
        with ExitStack() as stack, suppress(OSError):
            stack.callback(to_inside.close)
            from_host, to_host = await asyncio.open_connection("127.0.0.1", self._settings.port)
            stack.callback(to_host.close)
            await asyncio.gather(_copy(from_inside, to_host), _copy(from_host, to_inside))


class _Pipe:
    """Keeps the end of what is written to it."""

    def __enter__(self) -> Self:
        self._kept = bytearray()
        self._reading_end, self.writing_end = os.pipe()
        # So that the sandbox's user can open it again, as /dev/stderr.
        os.fchmod(self.writing_end, 0o622)
        os.set_blocking(self._reading_end, False)
        asyncio.get_running_loop().add_reader(self._reading_end, self._read)
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.get_running_loop().remove_reader(self._reading_end)
        self._read()
        os.close(self._reading_end)
        os.close(self.writing_end)

    def text(self) -> str:
        return self._kept.decode(errors="replace")

    def _read(self) -> None:
        with suppress(BlockingIOError):
            self._kept += os.read(self._reading_end, MIB)
        del self._kept[:-OUTPUT_BYTES]


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    while chunk := await source.read(_CHUNK):
        target.write(chunk)
        await target.drain()
    target.write_eof()


def _check(finished: Finished, subject: str) -> None:
    if finished.status:
        raise SandboxError(f"Copying failed in the sandbox ({subject}): {finished.stderr.strip()[-300:]}")


def _launch(settings: MachineSettings, control: socket.socket, log: IO[bytes]) -> subprocess.Popen[bytes]:
    installed = installation(host_view(), settings.packages)
    options = [] if settings.may_nest else ["--disable-userns"]
    options += ["--size", str(settings.storage_bytes), "--tmpfs", "/", "--proc", "/proc", "--dev", "/dev"]
    for folder in ("/logs", "/dev/shm"):
        options += ["--size", str(settings.storage_bytes // 4), "--tmpfs", folder]
    options += ["--dir", "/tmp", "--dir", _ENVIRONMENT["HOME"], "--chdir", "/", *installed.options]
    limits = {
        # Not the address space, of which JavaScript engines reserve far more than they use.
        "RLIMIT_DATA": settings.memory_bytes,
        "RLIMIT_FSIZE": settings.storage_bytes,
        "RLIMIT_NPROC": settings.processes,
        "RLIMIT_CORE": 0,
    }
    shell = (Path(__file__).parent / "guest/shell.py").read_bytes()
    return start_confined(
        options,
        {**_SYSTEM_FILES, **installed.files, "/opt/init.py": shell},
        ["/dev", *installed.read_only],
        [installed.python, "-ISB", "/opt/init.py", json.dumps({"limits": limits, "port": settings.port})],
        control,
        log,
    )
