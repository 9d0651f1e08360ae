"""What goes into the sandbox, and what comes out."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from importlib import import_module
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError

MIB = 1024**2


class SandboxError(CodebiasError):
    """The sandbox itself does not work, so nothing can be said of the code that it was given."""


@dataclass(frozen=True)
class Guest:
    """Our program inside the sandbox. A job is a call of `main(payload)` in its `module`.

    `main` returns JSON data, or yields it: then the last value is kept, even if the job ends badly.
    """

    module: str
    files: Mapping[str, bytes] = field(default_factory=dict)
    """By relative path. They appear read-only under /guest, which is first on the import path."""
    preload: tuple[str, ...] = ()
    """Modules to import once, before any job, besides `module`."""


def guest_files(*names: str) -> dict[str, bytes]:
    """Each package's `guest/` folder, and each plain module, laid out to keep their import names."""
    found: dict[str, bytes] = {}
    for name in names:
        source, parts = Path(inspect.getfile(import_module(name))), name.split(".")
        if source.name == "__init__.py":
            folder, sources = [*parts, "guest"], sorted(source.parent.glob("guest/*.py"))
        else:
            folder, sources = parts[:-1], [source]
        # Empty, so that they hide the real packages where those are among the installed libraries.
        found |= {"/".join([*folder[: depth + 1], "__init__.py"]): b"" for depth in range(len(folder))}
        found |= {"/".join([*folder, file.name]): file.read_bytes() for file in sources}
    return found


@dataclass(frozen=True)
class Limits:
    """What one job may use before the sandbox stops it."""

    cpu_seconds: int = 30
    """Of each process. Unlike the wall time, it does not depend on how busy the machine is."""
    wall_seconds: float = 120
    memory_bytes: int = 3072 * MIB
    """The address space of each process."""
    processes: int = 32
    """Threads count too."""
    output_bytes: int = MIB
    """Standard output and standard error together."""
    scratch_bytes: int = 64 * MIB
    result_bytes: int = 64 * MIB


class Ending(StrEnum):
    FINISHED = "finished"
    CRASHED = "crashed"
    """An exception, an exit or a signal."""
    OUT_OF_TIME = "out_of_time"
    OUT_OF_MEMORY = "out_of_memory"
    TOO_MUCH_OUTPUT = "too_much_output"


@dataclass(frozen=True)
class Outcome:
    """Untrusted code shares a process with the guest, so `value` is input to be validated."""

    ending: Ending
    value: Any = None
    reason: str = ""
    """Why the job did not finish, as a clause whose subject is the code: "exited with status 3"."""
    output: str = ""
