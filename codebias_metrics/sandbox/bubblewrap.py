"""Start the fork server under bubblewrap."""

import json
import os
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import BinaryIO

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
    # A thread for each core of a large host would break the limit on processes.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "POLARS_MAX_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    # These allocators would reserve most of the address space.
    "MALLOC_ARENA_MAX": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


def launch(guest: Guest, limits: Limits, control: socket.socket, log: BinaryIO) -> subprocess.Popen[bytes]:
    """The sandbox dies with the thread that calls this."""
    if sys.platform != "linux":
        raise SandboxError(f"The sandbox needs Linux, or a Linux virtual machine. {_NEVER_UNCONFINED}")
    if not (bwrap := shutil.which("bwrap")):
        raise SandboxError(f"The sandbox needs {_INSTALL}. {_NEVER_UNCONFINED}")
    view = host_view()
    command = [str(Path(bwrap).absolute()), *_isolation(view, limits)]
    if os.geteuid() == 0:
        command = [sys.executable, "-ISB", str(Path(__file__).with_name("unprivileged.py")), *command]
    with ExitStack() as stack:
        descriptors = [stack.enter_context(memory_file(compiled_filter())).fileno()]
        command += ["--seccomp", str(descriptors[0])]
        for name, content in {**guest_files("codebias_metrics.sandbox"), **guest.files}.items():
            descriptors.append(stack.enter_context(memory_file(content)).fileno())
            command += ["--file", str(descriptors[-1]), f"/guest/{name}"]
        # Otherwise these are writable memory without a cap.
        command += ["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/"]
        command += [str(view.python), "-Pm", "codebias_metrics.sandbox.guest.serve"]
        command.append(
            json.dumps({"module": guest.module, "preload": guest.preload, "limits": asdict(limits)})
        )
        # An empty environment, since /proc shows the one that a process started with.
        return subprocess.Popen(
            command,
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


def memory_file(content: bytes) -> BinaryIO:
    """Has no name, so no other user or run can open it."""
    file = os.fdopen(os.memfd_create("codebias"), "w+b")
    file.write(content)
    file.seek(0)
    return file


def _isolation(view: View, limits: Limits) -> list[str]:
    words = [
        *("--unshare-all", "--unshare-user", "--disable-userns", "--uid", "65534", "--gid", "65534"),
        *("--cap-drop", "ALL", "--die-with-parent", "--new-session", "--as-pid-1", "--hostname", "sandbox"),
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
