"""What a job can leave behind once its processes are dead."""

import os
import resource
import shutil
from pathlib import Path

_WRITABLE = (Path("/scratch"), Path("/dev/shm"))
_RESOURCES = [getattr(resource, name) for name in dir(resource) if name.startswith("RLIMIT_")]


def empty_scratch() -> None:
    for folder in _WRITABLE:
        for path in folder.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        os.utime(folder, (0, 0))


def lasting_state() -> object:
    """All that a job can change and the server can't put back: any process may lower another's limits."""
    return (
        [(folder.stat().st_mode, os.listxattr(folder)) for folder in _WRITABLE],
        [resource.getrlimit(limit) for limit in _RESOURCES],
        os.getpriority(os.PRIO_PROCESS, 0),
        os.sched_getaffinity(0),
        os.sched_getscheduler(0),
        # A closed connection holds its port for a minute.
        [table.read_text() for table in sorted(Path("/proc/net").glob("tcp*"))],
    )
