"""Start a sandbox's first process under bubblewrap."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import asdict
from pathlib import Path
from typing import IO, BinaryIO

from codebias_metrics.sandbox.jobs import Guest, Limits, SandboxError, guest_files
from codebias_metrics.sandbox.seccomp import compiled_filter
from codebias_metrics.sandbox.view import View, host_view

_NEVER_UNCONFINED = "Generated code is never run outside it; the static extractor needs no sandbox."
_INSTALL = (
    "bubblewrap 0.8 or later: `apt-get install bubblewrap`, `dnf install bubblewrap` or "
    "`conda install -c conda-forge bubblewrap`"
)
_REMEDIES = {
    "Unknown option": f"Install {_INSTALL}.",
    "unprivileged user": "Run codebias as an ordinary user.",
    "ModuleNotFoundError": "Install that module beside codebias, and not as an editable project.",
    "PermissionError": "For root the sandbox runs as nobody, who must be able to read Python's libraries.",
    "setrlimit": "This system refuses the resource limits that the sandbox needs.",
}
_ALLOW_NAMESPACES = (
    "It needs unprivileged user namespaces. In Docker, add `--security-opt seccomp=unconfined "
    "--security-opt apparmor=unconfined --security-opt systempaths=unconfined`. On Ubuntu 24.04, give bwrap "
    "an AppArmor profile, or run `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`."
)
ONE_THREAD = {
    # A thread for each core of a large host would break the limit on processes.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",
    "JOBLIB_MULTIPROCESSING": "0",
}
_ENVIRONMENT = {
    "HOME": "/scratch",
    "TMPDIR": "/scratch",
    "PATH": "/usr/bin:/bin",
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONNOUSERSITE": "1",
    "PYTHONUNBUFFERED": "1",
    "MPLBACKEND": "Agg",
    **ONE_THREAD,
    # These allocators would reserve most of the address space.
    "MALLOC_ARENA_MAX": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}
_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--uid", "65534", "--gid", "65534", "--cap-drop", "ALL"),
    *("--die-with-parent", "--new-session", "--as-pid-1", "--hostname", "sandbox"),
)


def launch(guest: Guest, limits: Limits, control: socket.socket, log: BinaryIO) -> subprocess.Popen[bytes]:
    """Start the fork server."""
    view = host_view()
    files = {**guest_files("codebias_metrics.sandbox"), **guest.files}
    settings = {"module": guest.module, "preload": guest.preload, "limits": asdict(limits)}
    return start_confined(
        _options(view, limits),
        {f"/guest/{name}": content for name, content in files.items()},
        # Otherwise these are writable memory without a cap.
        ["/proc", "/dev", "/"],
        [str(view.python), "-Pm", "codebias_metrics.sandbox.guest.serve", json.dumps(settings)],
        control,
        log,
    )


def start_confined(
    options: list[str],
    files: Mapping[str, bytes],
    read_only: list[str],
    program: list[str],
    control: socket.socket,
    log: IO[bytes],
) -> subprocess.Popen[bytes]:
    """Run `program` with `control` as its standard input. It dies with the thread that calls this."""
    if sys.platform != "linux":
        raise SandboxError(f"The sandbox needs Linux, or a Linux virtual machine. {_NEVER_UNCONFINED}")
    if not (bwrap := shutil.which("bwrap")):
        raise SandboxError(f"The sandbox needs {_INSTALL}. {_NEVER_UNCONFINED}")
    command = [str(Path(bwrap).absolute()), *_ISOLATION, *options]
    if os.geteuid() == 0:
        command = [sys.executable, "-ISB", str(Path(__file__).with_name("unprivileged.py")), *command]
    with ExitStack() as stack:
        descriptors = [stack.enter_context(nameless_file(compiled_filter())).fileno()]
        command += ["--seccomp", str(descriptors[0])]
        for path, content in files.items():
            descriptors.append(stack.enter_context(nameless_file(content)).fileno())
            mode = "0755" if content.startswith(b"#!") else "0644"
            command += ["--perms", mode, "--file", str(descriptors[-1]), path]
        for path in read_only:
            command += ["--remount-ro", path]
        # An empty environment, since /proc shows the one that a process started with.
        return subprocess.Popen(
            [*command, *program],
            stdin=control.fileno(),
            stdout=log,
            stderr=log,
            env={},
            cwd="/",
            pass_fds=descriptors,
            process_group=0,
        )


def failure(complaint: str) -> SandboxError:
    """What to tell the user when the sandbox says `complaint` and does not start."""
    last_line = complaint.strip().rpartition("\n")[2][:300] or "no message"
    remedy = next((remedy for sign, remedy in _REMEDIES.items() if sign in last_line), _ALLOW_NAMESPACES)
    return SandboxError(f"The sandbox does not work here ({last_line}). {remedy} {_NEVER_UNCONFINED}")


def nameless_file(content: bytes) -> BinaryIO:
    """No other user or run can open it. Not a memfd, which conda's Pythons lack."""
    file = tempfile.TemporaryFile()  # noqa: SIM115
    file.write(content)
    file.seek(0)
    return file


def _options(view: View, limits: Limits) -> list[str]:
    words = [
        "--disable-userns",
        *("--proc", "/proc", "--dev", "/dev", "--size", str(limits.scratch_bytes), "--tmpfs", "/dev/shm"),
        *("--size", str(limits.scratch_bytes), "--tmpfs", "/scratch", "--chdir", "/scratch"),
    ]
    for inside, outside in view.mounts.items():
        words += ["--ro-bind", str(outside), str(inside)]
    if not any(inside.is_relative_to("/tmp") for inside in view.mounts):
        words += ["--symlink", "scratch", "/tmp"]
    import_path = ":".join(["/guest", *map(str, view.libraries)])
    for name, value in {**_ENVIRONMENT, "PYTHONPATH": import_path}.items():
        words += ["--setenv", name, value]
    return words


def shut_down(process: "subprocess.Popen[bytes]", control: socket.socket) -> None:
    """Left to end by itself, the process is waited for, and its CPU time is counted as ours."""
    control.close()
    with suppress(subprocess.TimeoutExpired):
        process.wait(1)
    process.kill()
    process.wait()
