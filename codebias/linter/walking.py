"""Find the files to check, as ruff does: ignore files and usual folders count, unless a file is named."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from codebias.linter.settings import Settings
from codebias_common.errors import CodebiasError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".py", ".ipynb", ".md", ".markdown")
SKIPPED = {
    *(".bzr", ".direnv", ".eggs", ".git", ".git-rewrite", ".hg", ".ipynb_checkpoints", ".mypy_cache", ".nox"),
    *(".pants.d", ".pyenv", ".pytest_cache", ".pytype", ".ruff_cache", ".svn", ".tox", ".venv", ".vscode"),
    *("__pycache__", "__pypackages__", "_build", "buck-out", "dist", "node_modules", "site-packages", "venv"),
}
_IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")
_Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]
"""Each folder's patterns, the outermost first."""


def patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line], backend="simple")
        except ValueError:
            return False  # As git does.
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, lines), backend="simple")


def find_files(paths: Sequence[Path], settings: Settings, *, force_exclude: bool = False) -> list[str]:
    """`force_exclude` applies the setting `exclude` to named files too."""
    is_needed = settings.exclude and (force_exclude or any(path.is_dir() for path in paths))
    excluded: _Rules = ((str(settings.root), patterns(settings.exclude)),) if is_needed else ()
    found: list[str] = []
    for path in paths:
        if path.is_dir():
            found += _walk(str(path), _inherited(path), excluded)
        elif not os.path.lexists(path):
            raise CodebiasError(f"{os.path.relpath(path)}: no such file or folder.")
        elif not (force_exclude and _is_ignored(str(path), excluded)):
            found.append(str(path))
    return list(dict.fromkeys(found))


def _inherited(folder: Path) -> _Rules:
    """The patterns of the folders above, up to the repository's root. A named folder is never ignored."""
    lineage = [folder, *folder.parents]
    top = next((index for index, one in enumerate(lineage) if (one / ".git").exists()), 0)
    rules = tuple(rule for parent in reversed(lineage[1 : top + 1]) for rule in _rules_in(str(parent)))
    return () if _is_ignored(f"{folder}/", rules) else rules


def _rules_in(folder: str) -> _Rules:
    files = [
        file for name in _IGNORE_FILES if (file := Path(folder, name)).is_file() and os.access(file, os.R_OK)
    ]
    lines = [line for file in files for line in file.read_text("utf-8-sig", "replace").splitlines()]
    return ((folder, patterns(lines)),) if lines else ()


def _is_ignored(path: str, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        start = folder.rstrip(os.sep) + os.sep
        if path.startswith(start) and (verdict := spec.check_file(path[len(start) :]).include) is not None:
            return verdict
    return False


def _walk(top: str, inherited: _Rules, excluded: _Rules) -> Iterator[str]:
    waiting = [(top, inherited)]
    while waiting:
        folder, rules = waiting.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield folder  # Reading it fails too, and is reported.
            continue
        rules += _rules_in(folder)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if entry.name not in SKIPPED and not _is_ignored(f"{entry.path}/", rules + excluded):
                    waiting.append((entry.path, rules))
            elif entry.name.lower().endswith(SUFFIXES) and not _is_ignored(entry.path, rules + excluded):
                yield entry.path
