"""How the edits reach the disk."""

import json
import os
from pathlib import Path

import pytest

import codebias
from codebias.linter.fixing.files import write_together
from codebias.linter.fixing.results import Rewrite

BEFORE = """\
# Modèle
df = pd.read_csv("people.csv")
left_out = [
    "y",
    "region",  # trop détaillé
]
SVC().fit(df.drop(columns=left_out), df.y)"""
AFTER = BEFORE.replace("é\n]", 'é\n    "age",\n    "sex",\n]')
SAVED_AS = {
    "no last line end": lambda text: text.encode(),
    "CRLF": lambda text: f"{text}\n".replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 2).encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "Latin-1": lambda text: f"# coding: latin-1\n{text}".encode("latin-1"),
    "tabs": lambda text: text.replace("    ", "\t").encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_a_script_stays_as_it_was_saved(project, save):
    project.write("train.py", save(BEFORE))

    assert project.run("--fix").exit_code == 0
    assert Path("train.py").read_bytes() == save(AFTER)


def notebook(text, *, as_lines):
    first, second = f"%matplotlib inline\n{text}".rsplit("\n", 1)
    cells = [{"cell_type": "markdown", "metadata": {}, "source": ['Of "age"']}]
    for code in (first, "", second):
        outputs = [{"output_type": "stream", "name": "stdout", "text": ['    "region",\n', "1.10 é"]}]
        source = code.splitlines(keepends=True) if as_lines else code
        cells.append({"cell_type": "code", "metadata": {"x": 1.5}, "outputs": outputs, "source": source})
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}


NOTEBOOKS = {
    "Jupyter": lambda text: json.dumps(notebook(text, as_lines=True), indent=1, ensure_ascii=False) + "\n",
    "Windows": lambda text: json.dumps(notebook(text, as_lines=True), indent=2).replace("\n", "\r\n"),
    "one line": lambda text: json.dumps(notebook(text, as_lines=False), separators=(",", ":")),
    "CRLF in cells": lambda text: json.dumps(notebook(text.replace("\n", "\r\n"), as_lines=True)),
}


@pytest.mark.parametrize("save", NOTEBOOKS.values(), ids=NOTEBOOKS)
def test_only_a_notebooks_code_changes(project, save):
    project.write("train.ipynb", save(BEFORE).encode())

    assert project.run("--fix").exit_code == 0
    assert Path("train.ipynb").read_bytes() == save(AFTER).encode()


def test_a_link_and_the_permissions_stay(project):
    project.write("real/train.py", BEFORE)
    Path("real/train.py").chmod(0o750)
    Path("train.py").symlink_to("real/train.py")

    codebias.fix("train.py")

    assert Path("train.py").is_symlink()
    assert Path("real/train.py").read_text() == AFTER
    assert Path("real/train.py").stat().st_mode & 0o777 == 0o750


def test_a_file_and_a_link_to_it_are_fixed_once(project):
    project.write("train.py", BEFORE)
    Path("link.py").symlink_to("train.py")

    assert project.run("--fix").exit_code == 0
    assert Path("train.py").read_text() == AFTER


def test_a_read_only_file_is_left_with_the_reason(project):
    project.write("train.py", BEFORE)
    Path("train.py").chmod(0o444)

    result = project.run("--fix")

    assert result.exit_code == 1
    assert "Not fixed: train.py is read-only" in result.stdout
    assert Path("train.py").read_text() == BEFORE


@pytest.fixture
def rewrites(folder):
    for name in "ab":
        folder.write(name, b"old")
    return [Rewrite(name, b"old", b"new", {}) for name in "ab"]


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def test_a_file_that_changed_meanwhile_stops_all_writing(rewrites):
    Path("b").write_bytes(b"the user's")

    with pytest.raises(codebias.CodebiasError, match="b: changed while it was checked"):
        write_together(rewrites)

    assert contents() == {"a": b"old", "b": b"the user's"}


@pytest.mark.parametrize(
    ("fault", "seen"),
    [(PermissionError(13, "Denied"), codebias.CodebiasError), (KeyboardInterrupt, KeyboardInterrupt)],
)
def test_a_fault_halfway_undoes_what_was_written(rewrites, monkeypatch, fault, seen):
    def replace(draft, target):
        if target.name == "b":
            raise fault
        os.rename(draft, target)  # noqa: PTH104

    monkeypatch.setattr(Path, "replace", replace)

    with pytest.raises(seen):
        write_together(rewrites)

    assert contents() == {"a": b"old", "b": b"old"}
