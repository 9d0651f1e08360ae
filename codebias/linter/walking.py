"""Find the files to check, as ruff does: ignore files and usual folders count, unless a file is named."""

import os
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from codebias.linter.settings import Settings
from codebias.linter.sources import CONFIG_SUFFIXES, MAX_CODE_BYTES, PAGE_SUFFIXES, REPORT_SUFFIXES
from codebias.linter.sql_models import has_model_statement
from codebias_common.errors import CodebiasError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".py", ".pyw", ".ipy", ".ipynb", *REPORT_SUFFIXES)
OTHER_CODE_SUFFIXES = (
    *(".r", ".rnw", ".jl", ".scala", ".sas", ".do", ".m", ".sql", ".sqlx", ".pyx", ".zpln", ".dbc"),
    *(".java", ".kt", ".cs", ".go", ".rs", ".c", ".cc", ".cpp", ".rb", ".php", ".js", ".jsx", ".ts", ".tsx"),
)
SKIPPED = {
    *(".bzr", ".direnv", ".eggs", ".git", ".git-rewrite", ".hg", ".ipynb_checkpoints", ".mypy_cache", ".nox"),
    *(".pants.d", ".pyenv", ".pytest_cache", ".pytype", ".ruff_cache", ".svn", ".tox", ".venv", ".vscode"),
    *("__pycache__", "__pypackages__", "_build", "buck-out", "dist", "node_modules", "site-packages", "venv"),
}
_MAY_BE_WRITTEN_BY_HAND = ("dist", "_build")
_PYTHON_BLOCK = re.compile(r"(?:```|~~~)[ {.]*(?:i?python|py\b)", re.IGNORECASE)
_MOST_SEARCHED_FOLDERS = 200
_IGNORE_FILES = (".git/info/exclude", ".gitignore", ".ignore")
_Rules = tuple[tuple[str, "GitIgnoreSpec"], ...]
"""Each folder's patterns, the outermost first."""


class Found(NamedTuple):
    code: list[str]
    """The files to check."""
    skipped: list[str]
    """The other files that may hold code. A whole folder of them ends in a separator."""
    configs: list[str]
    """The named files that hold no code, but that code may read."""


def patterns(lines: Sequence[str]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line], backend="simple")
        except ValueError:
            return False  # As git does.
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, lines), backend="simple")


_remembered_patterns = lru_cache(8)(patterns)


def find_files(paths: Sequence[Path], settings: Settings) -> list[str]:
    return search(paths, settings).code


def search(paths: Sequence[Path], settings: Settings, *, force_exclude: bool = False) -> Found:
    """`force_exclude` applies the setting `exclude` to named files too."""
    has_folder = any(path.is_dir() for path in paths)
    excluded = _from_root(settings.exclude, settings) if force_exclude or has_folder else ()
    included = _from_root(settings.include, settings) if has_folder else ()
    found = Found([], [], [])
    for path in paths:
        file, name = str(path), path.name.lower()
        if path.is_dir():
            _walk(file, _inherited(path), excluded, included, found)
        elif not (os.path.lexists(path) or file in settings.unsaved):
            raise CodebiasError(f"{os.path.relpath(path)}: no such file or folder.")
        elif _is_a_model_in_sql(path) and not (force_exclude and _matches(file, excluded)):
            found.code.append(file)
        elif name.endswith(CONFIG_SUFFIXES) or name in ("makefile", "dockerfile", "mlproject"):
            found.configs.append(file)
            if name.endswith(OTHER_CODE_SUFFIXES):  # A query is checked only through code that runs it.
                found.skipped.append(file)
        elif name.endswith(OTHER_CODE_SUFFIXES) or (force_exclude and _matches(file, excluded)):
            found.skipped.append(file)
        else:
            found.code.append(file)
    code = dict.fromkeys(found.code)
    return Found(list(code), sorted(set(found.skipped) - code.keys()), found.configs)


def is_included(file: str, settings: Settings) -> bool:
    return _matches(file, _from_root(settings.include, settings))


def _from_root(lines: Sequence[str], settings: Settings) -> _Rules:
    return ((str(settings.root), _remembered_patterns(tuple(lines))),) if lines else ()


def _inherited(folder: Path) -> _Rules:
    """The patterns of the folders above, up to the repository's root. A named folder is never ignored."""
    lineage = [folder, *folder.parents]
    top = next((index for index, one in enumerate(lineage) if (one / ".git").exists()), 0)
    rules = tuple(rule for parent in reversed(lineage[1 : top + 1]) for rule in _rules_in(str(parent)))
    return () if _matches(f"{folder}/", rules) else rules


def _rules_in(folder: str) -> _Rules:
    files = [
        file for name in _IGNORE_FILES if (file := Path(folder, name)).is_file() and os.access(file, os.R_OK)
    ]
    lines = [line for file in files for line in file.read_text("utf-8-sig", "replace").splitlines()]
    return ((folder, patterns(lines)),) if lines else ()


def _matches(path: str, rules: _Rules) -> bool:
    for folder, spec in reversed(rules):
        start = folder.rstrip(os.sep) + os.sep
        if path.startswith(start) and (verdict := spec.check_file(path[len(start) :]).include) is not None:
            return verdict
    return False


def _walk(top: str, inherited: _Rules, excluded: _Rules, included: _Rules, found: Found) -> None:
    waiting = [(top, inherited)]
    while waiting:
        folder, rules = waiting.pop()
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            found.code.append(folder)  # Reading it fails too, and is reported.
            continue
        if any(entry.name in (".git", ".gitignore", ".ignore") for entry in entries):
            rules += _rules_in(folder)
        for entry in entries:
            if not os.path.isdir(entry):  # noqa: PTH112 (never raises)
                is_checked, may_hold_code = _judge_file(entry, included)
                if is_checked and not _matches(entry.path, rules + excluded):
                    found.code.append(entry.path)
                elif is_checked or may_hold_code:
                    found.skipped.append(entry.path)
            elif _belongs_to_a_tool(entry.path):
                continue
            elif entry.is_symlink() or entry.name in SKIPPED or _matches(f"{entry.path}/", rules + excluded):
                if _holds_code(entry.path):
                    found.skipped.append(entry.path + os.sep)
            else:
                waiting.append((entry.path, rules))


def _judge_file(entry: os.DirEntry[str], included: _Rules) -> tuple[bool, bool]:
    """Whether it is checked, and whether it may hold code."""
    name = entry.name.lower()
    if name.endswith(SUFFIXES) or _is_a_model_in_sql(entry):
        return True, True
    if name.endswith(OTHER_CODE_SUFFIXES + CONFIG_SUFFIXES):
        return False, name.endswith(OTHER_CODE_SUFFIXES)
    if name.endswith(PAGE_SUFFIXES):
        from codebias.linter.pages import is_notebook

        page = _start_of(entry, MAX_CODE_BYTES)
        return _matches(entry.path, included) or is_notebook(page), bool(_PYTHON_BLOCK.search(page))
    is_script = "." not in name and bool(re.match(r"#!.*(?:python|uv run)", _start_of(entry, 200)))
    return is_script, is_script


def _is_a_model_in_sql(entry: os.DirEntry[str] | Path) -> bool:
    return entry.name.endswith(".sql") and has_model_statement(_start_of(entry, MAX_CODE_BYTES))


def _start_of(entry: os.DirEntry[str] | Path, length: int) -> str:
    try:
        if not entry.is_file():
            return ""
        with Path(entry).open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(length)
    except OSError:
        return ""


def _belongs_to_a_tool(folder: str) -> bool:
    name = folder.rpartition(os.sep)[2]
    if name in SKIPPED:
        return name not in _MAY_BE_WRITTEN_BY_HAND
    return any(os.path.exists(f"{folder}{os.sep}{marker}") for marker in ("pyvenv.cfg", "conda-meta"))  # noqa: PTH110


def _holds_code(folder: str) -> bool:
    """A folder of data may be huge, so only its first subfolders are searched."""
    return any(
        name.lower().endswith(SUFFIXES + OTHER_CODE_SUFFIXES)
        for _, _, names in islice(os.walk(folder), _MOST_SEARCHED_FOLDERS)
        for name in names
    )
