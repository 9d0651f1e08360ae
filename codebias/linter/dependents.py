"""Find the code that a changed file affects, since a hook is given only the files that changed."""

import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from codebias.linter.project import LocalProject
from codebias.linter.settings import Settings
from codebias.linter.sources import CONFIG_SUFFIXES, PAGE_SUFFIXES
from codebias.linter.walking import find_files
from codebias.linter.workers import Outcome

_PROJECT_MARKERS = ("pyproject.toml", "setup.py", "setup.cfg")


def check_dependents(
    changed: Sequence[str],
    done: Collection[str],
    project: LocalProject,
    check_all: Callable[[Sequence[str]], dict[str, Outcome]],
) -> dict[str, Outcome]:
    """Only a check shows what a file reads, so all files are checked, and the unaffected left out."""
    settings = project.settings
    changed = [file for file in changed if not file.lower().endswith(PAGE_SUFFIXES)]
    roots = list(dict.fromkeys(_root_of(Path(file), settings) for file in changed))
    files = [file for file in find_files(roots, settings) if file not in done]
    if _affects_every_file(changed, settings):
        return check_all(files)
    names = [Path(file).name for file in changed if file.lower().endswith(CONFIG_SUFFIXES)]

    def is_affected(file: str, outcome: Outcome) -> bool:
        if not outcome.opened.isdisjoint(changed):
            return True
        # Code may read a file in a way that the check can't follow.
        has_results = outcome.checked.traces or outcome.checked.inventory
        return bool(has_results) and any(_mentions(project.text(file), name) for name in names)

    return {file: outcome for file, outcome in check_all(files).items() if is_affected(file, outcome)}


def _affects_every_file(changed: Sequence[str], settings: Settings) -> bool:
    own = {path.resolve() for path in (settings.file, settings.baseline, settings.data) if path}
    return any(Path(file).resolve() in own for file in changed)


def _mentions(code: str, name: str) -> bool:
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}\b", code))


def _root_of(file: Path, settings: Settings) -> Path:
    """The repository, or else the project, that the file lies in."""
    for markers in ((".git",), _PROJECT_MARKERS):
        for folder in file.parents:
            if any((folder / marker).exists() for marker in markers):
                return folder
    return settings.root if file.is_relative_to(settings.root) else file.parent
