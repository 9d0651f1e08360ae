"""Tell the code that decides nothing by itself: tests, and the modules of a general library.

Both are still followed wherever other code calls them. What a file is for never depends on which others are
checked with it.
"""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path

from codebias.linter.signs import words_in
from codebias.linter.subject import without_prose

_TEST_FILE = re.compile(r"[/\\](?:test_[^/\\]*|[^/\\]*_tests?\.py|conftest\.py|tests?[/\\].*\.py)$")
_TEST_FRAMEWORK = re.compile(r"^(?:import|from) +(?:pytest|unittest|django\.test)\b", re.MULTILINE)
_TEST = re.compile(r"def (test\w+)\((?:.|\n(?![\w@]))*?\bassert")
_JUDGED_PEOPLE = re.compile(
    r"applicant|borrower|customer|defendant|employee|patient|policyholder|(?<![a-z])(?:tenant|loan)"
    r"|mortgage|underwrit|recidiv|salary|gender|marital|ethnic|(?<![a-z])sex(?![a-z])"
)
_WORKFLOW = re.compile(
    r"\n(?:import|from) +"
    r"(?:airflow|bentoml|dagster|flask|hydra|kedro|kfp|luigi|metaflow|prefect|streamlit|zenml)\b"
    r"|\n\w+ = (?:FastAPI|APIRouter)\("
)
"""These hand functions data that the code does not show."""
_FITS = re.compile(r"(?:\b[a-z_]\w*|\))\.fit\(")
_FOLDERS_OF_SETTINGS = ("conf", "config", "configs", "params")
_FEWEST_MODULES = 40
"""A smaller package may well be one team's pipeline, written in general terms."""
_SAMPLED_MODULES = 40
_SAMPLED_CHARACTERS = 20_000
_MOST_ABOUT_PEOPLE = 1


def is_test(file: str, code: str) -> bool:
    """A script that is called `test_model.py`, and only scores a model, is none."""
    parts = file.split(os.sep)  # noqa: PTH206 (paths cost too much here)
    # A whole project may lie somewhere below a folder of that name.
    if not _TEST_FILE.search(os.sep.join(["", *parts[-4:]])):  # noqa: PTH118
        return False
    # Only a test runner calls a test. A script calls its own `test_model`.
    is_run_by_a_runner = (code.count(f"{name}(") == 1 for name in _TEST.findall(code))
    return bool(_TEST_FRAMEWORK.search(code)) or any(is_run_by_a_runner)


def names_people(code: str) -> bool:
    """Whether the code itself, and not only a comment, speaks of people whom it may judge."""
    # The distinct words are far less to search than the code.
    is_possible = _JUDGED_PEOPLE.search(" ".join(words_in(code)).lower())
    return bool(is_possible and _JUDGED_PEOPLE.search(without_prose(code).lower()))


def _is_of_an_application(code: str) -> bool:
    is_a_job = "\nif __name__" in code and _FITS.search(code)
    return bool(is_a_job or names_people(code) or _WORKFLOW.search(f"\n{code}"))


def _settings_name_people(top: str) -> bool:
    """A team's code may be written in general terms, and leave the columns to its configs."""
    beside = [Path(top).with_name(name) for name in _FOLDERS_OF_SETTINGS]
    files = [
        *(Path(top).parent.glob("*.y*ml")),
        *(
            file
            for folder in (Path(top), *beside)
            for file in islice(folder.rglob("*.y*ml"), _SAMPLED_MODULES)
        ),
    ]
    for file in files:
        with suppress(OSError), file.open(errors="replace") as opened:
            if names_people(opened.read(_SAMPLED_CHARACTERS)):
                return True
    return False


class Packages:
    def __init__(self, text_of: Callable[[str], str]) -> None:
        self._text_of = text_of
        self._top = cache(self._find_top)
        self._is_general = cache(self._sample)

    def is_general(self, file: str, code: str) -> bool:
        """Whether it is a module of a large package that, like the module, hardly speaks of people."""
        top = self._top(file.rpartition(os.sep)[0])
        return bool(top) and self._is_general(top) and not _is_of_an_application(code)

    def _find_top(self, folder: str) -> str:
        if not (folder and os.path.exists(f"{folder}{os.sep}__init__.py")):  # noqa: PTH110
            return ""
        return self._top(folder.rpartition(os.sep)[0]) or folder

    def _sample(self, top: str) -> bool:
        modules = sorted(
            f"{folder}{os.sep}{name}"
            for folder, _, names in os.walk(top)
            for name in names
            if name.endswith(".py") and name != "__init__.py"
        )
        if len(modules) < _FEWEST_MODULES or _settings_name_people(top):
            return False
        sample = modules[:: len(modules) // _SAMPLED_MODULES]
        about_people = sum(
            _is_of_an_application(self._text_of(file)[:_SAMPLED_CHARACTERS]) for file in sample
        )
        return about_people <= _MOST_ABOUT_PEOPLE
