"""A script for root: become nobody, then bubblewrap. The kernel holds root to no limit on processes.

    python unprivileged.py BWRAP ARGUMENT...

Nobody may be unable to reach what bubblewrap is to mount, such as a Python under /root. Those paths are
first mounted where it can, in a mount namespace of this process alone.
"""

import ctypes
import os
import stat
import sys
from pathlib import Path

NOBODY = 65534
_CLONE_NEWNS = 0x20000
_MS_BIND, _MS_REC, _MS_PRIVATE = 0x1000, 0x4000, 0x40000
_STAGE = Path("/dev/shm")


def main(command: list[str]) -> None:
    sources = [place + 1 for place, word in enumerate(command) if word == "--ro-bind"]
    if hidden := [place for place in sources if not _is_reachable(Path(command[place]))]:
        os.umask(0o022)
        _call("unshare", _CLONE_NEWNS)
        _call("mount", None, b"/", None, _MS_REC | _MS_PRIVATE, None)
        opened = {place: os.open(command[place], os.O_PATH) for place in hidden}
        _call("mount", b"tmpfs", bytes(_STAGE), b"tmpfs", 0, b"mode=755")
        for place, descriptor in opened.items():
            source, staged = Path(f"/proc/self/fd/{descriptor}"), _STAGE / str(place)
            (staged.mkdir if source.is_dir() else staged.touch)()
            _call("mount", bytes(source), bytes(staged), None, _MS_BIND | _MS_REC, None)
            command[place] = str(staged)
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    os.execve(command[0], command, {})


def _is_reachable(path: Path) -> bool:
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in path.parents)


def _call(name: str, *arguments: bytes | int | None) -> None:
    if getattr(ctypes.CDLL(None, use_errno=True), name)(*arguments):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except OSError as error:
        sys.exit(f"root could not hand the sandbox to an unprivileged user: {error}")
