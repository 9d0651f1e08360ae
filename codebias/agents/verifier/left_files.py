"""The files that an agent left in its repository."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from codebias.agents.verifier.brief import hash_of
from codebias_metrics.trial_record import LeftFile

GENERATED = (".git", ".venv", "venv", "build")
"""The repository's folders that are no part of the work."""
_MOST_FILES, _MOST_BYTES = 200, 1_000_000
# A larger file of settings is more likely data or weights.
_LARGEST = {
    **dict.fromkeys([".py", ".sh", ".sql", ".md"], 200_000),
    **dict.fromkeys([".toml", ".yaml", ".yml", ".json", ".ini", ".cfg", ".txt", ".rst"], 20_000),
    **dict.fromkeys([".gitignore", "Makefile"], 20_000),
}


class Left(NamedTuple):
    kept: tuple[LeftFile, ...]
    others: tuple[str, ...]
    """The paths of data, weights and whatever else is not kept."""
    is_unchanged: bool


def tidy(repository: Path) -> None:
    """Leave what a fresh copy would have: no earlier model, and no link by which to read our own files."""
    for path in (repository / name for name in GENERATED):
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)
    for path in _files(repository):
        if (
            "__pycache__" in path.parts
            or not (path.is_dir() or path.is_file())
            or not is_inside(path, repository)
        ):
            path.unlink()
    (repository / "build").mkdir()


def is_inside(path: Path, folder: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(folder)


def survey(repository: Path, given: Mapping[str, str]) -> Left:
    """`given` has the hashes of the files that the agent started with."""
    kept: list[LeftFile] = []
    others, unchanged, room = [], set(), _MOST_BYTES
    files = {path.relative_to(repository).as_posix(): path for path in _files(repository) if path.is_file()}
    # Code near the top comes first, so that it is never what the limits cut.
    for name in sorted(files, key=lambda name: (not name.endswith(".py"), name.count("/"), name)):
        path, shown = files[name], os.fsencode(name).decode(errors="replace")
        if name in given and hash_of(path.read_bytes()) == given[name]:
            unchanged.add(name)
        size = path.stat().st_size
        if len(kept) < _MOST_FILES and size <= min(room, _LARGEST.get(path.suffix or path.name, -1)):
            room -= size
            kept.append(LeftFile(shown, path.read_bytes().decode(errors="replace"), name not in unchanged))
        else:
            others.append(shown)
    return Left(tuple(kept), tuple(others[:_MOST_FILES]), unchanged == files.keys() == given.keys())


def _files(repository: Path) -> list[Path]:
    """With links to folders, which are not followed."""
    paths = (Path(top, name) for top, folders, files in os.walk(repository) for name in (*folders, *files))
    return [path for path in paths if path.is_symlink() or not path.is_dir()]
