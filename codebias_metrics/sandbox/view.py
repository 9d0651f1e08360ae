"""The host's folders that the sandbox sees: the system's programs, this Python and its libraries."""

import sys
from dataclasses import dataclass
from pathlib import Path

# Not all of /usr: containers keep projects in /usr/src.
_SYSTEM = (
    *("/bin", "/lib", "/lib64", "/etc/ld.so.cache", "/etc/alternatives"),
    *("/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"),
)


@dataclass(frozen=True)
class View:
    python: Path
    mounts: dict[Path, Path]
    """For each path inside, the host's."""
    libraries: list[Path]
    """The import path inside."""


def host_view() -> View:
    """The interpreter is the one behind any virtual environment, so no .pth file of the latter runs."""
    python = Path(getattr(sys, "_base_executable", sys.executable)).resolve()
    prefixes = (Path(sys.base_prefix), Path(sys.base_prefix).resolve(), python.parent.parent)
    wanted = [
        *map(Path, _SYSTEM),
        *(prefix / name for prefix in prefixes for name in ("lib", "lib64")),
        python,
    ]
    mounts: dict[Path, Path] = {}
    for path in wanted:
        if path.exists() and not any(map(path.is_relative_to, mounts)):
            mounts[path] = path.resolve()
    libraries = []
    for number, folder in enumerate(_library_folders()):
        # One inside the interpreter's folder stays there: conda's find their C libraries by relative paths.
        if not any(map(folder.is_relative_to, mounts)):
            mounts[Path(f"/libraries/{number}")] = folder
            folder = Path(f"/libraries/{number}")
        libraries.append(folder)
    return View(python, mounts, libraries)


def _library_folders() -> list[Path]:
    """The import path also holds the working folder and editable projects, which are the user's files."""
    folders = dict.fromkeys(Path(entry).resolve() for entry in sys.path if entry)
    private = (Path.cwd(), Path.home().resolve())
    return [
        folder
        for folder in folders
        if (folder.is_dir() and folder.name in ("site-packages", "dist-packages"))
        or (any(folder.glob("*.dist-info")) and not any(path.is_relative_to(folder) for path in private))
    ]
