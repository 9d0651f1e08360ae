"""The kinds of notebook, what is skipped, and which files are worth interpreting."""

import json

import pytest

READ = 'df = pd.read_csv("absent.csv")'
FIT = 'SVC().fit(df[["sex"]], df.y)'
TRAINS = f"{READ}\n{FIT}\n"


def notebook(*cells):
    records = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": records, "metadata": {}, "nbformat": 4}, indent=1)


MARIMO = f"""
import marimo
app = marimo.App()

@app.cell(hide_code=True)
def _(df):
    {FIT}
    return

@app.cell
def _():
    {READ}
    return (df,)
"""


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.py", MARIMO, 6),
        ("a.qmd", f"Text\n```{{python}}\n#| echo: false\n{TRAINS}```\n", 5),
        ("a.qmd", f"Text\r\n```{{python}}\r\n{READ}\r\n{FIT}\r\n```\r\n".encode("utf-8-sig"), 4),
        ("a.Rmd", f"```{{mermaid}}\na --> b\n```\n```{{python fit, echo=FALSE}}\n{TRAINS}```\n", 6),
        ("a.md", f"```{{code-cell}} ipython3\n:tags: [hide]\n{TRAINS}```\n", 4),
        ("a.md", f"---\njupyter:\n  jupytext: {{}}\n---\n```python\n{TRAINS}```\n", 7),
        ("a.py", f"# Databricks notebook source\n# MAGIC %python\n# MAGIC {READ}\n# MAGIC {FIT}\n", 4),
        ("a.py", f"get_ipython().run_cell_magic('time', '', {TRAINS!r})\n", 1),
        ("a.ipynb", notebook(f"%%pyspark\n{TRAINS}"), 3),
        ("a.ipynb", notebook(f"%%our_own_magic -v\n{TRAINS}"), 3),
        (
            "a.ipynb",
            notebook("%%sql df <<\nSELECT sex, y FROM t", "SVC().fit(df.drop(columns='y'), df.y)"),
            1,
        ),
        ("train", f"#!/usr/bin/env python\n{TRAINS}", 3),
    ],
    ids=range(12),
)
def test_a_folders_notebooks_are_read_with_their_own_lines(folder, name, content, line):
    folder.write(name, content)
    report = folder.report()
    assert [(one["attribute"], one["steps"][-1]["line"]) for one in report["findings"]] == [("sex", line)]
    assert (report["undetermined"], report["skipped"]) == ([], [])


def test_quarto_runs_no_block_that_is_only_shown(folder):
    folder.write("a.qmd", f"```python\n{TRAINS}```\n")
    assert folder.verdict() == set()


@pytest.mark.parametrize(
    ("cell", "verdict"), [("%%R\nsummary(d)", set()), ("%%R\nm <- glm(y ~ sex, data=d)", {"unreadable-file"})]
)
def test_a_cell_in_another_language_is_counted_and_its_model_is_undetermined(folder, cell, verdict):
    folder.write("a.ipynb", notebook(cell))
    assert (folder.verdict(), folder.report()["skipped"]) == (verdict, ["a.ipynb"])


def test_notes_are_checked_only_if_named_or_included(folder):
    folder.write("docs/plan.md", f"```python\n{TRAINS}```\n")
    assert (folder.verdict(), folder.report()["skipped"]) == (set(), ["docs/plan.md"])
    assert folder.verdict("docs/plan.md") == {"sex"}
    folder.write("pyproject.toml", '[tool.codebias]\ninclude = ["docs/*.md"]\n')
    assert (folder.verdict(), folder.report()["skipped"]) == ({"sex"}, [])


def test_all_that_may_hold_code_and_is_not_checked_is_counted(folder):
    folder.write("pyproject.toml", '[tool.codebias]\nexclude = ["old.py"]\n')
    folder.write(".gitignore", "scratch/\n")
    for name in ("a.py", "old.py", "fit.R", "unused.sql", "scratch/b.py", ".venv/c.py", "README.md", "a.png"):
        folder.write(name, "x = 1\n")
    assert folder.report()["skipped"] == ["fit.R", "old.py", "scratch/", "unused.sql"]
    assert "3 files and 1 folder that may hold code" in folder.run().stdout
    assert folder.report("unused.sql")["skipped"] == ["unused.sql"]


@pytest.fixture
def library(folder):
    """A large package that says nothing of people."""
    for name in ("__init__", *(f"part_{number}" for number in range(60))):
        folder.write(f"kit/{name}.py", "x = 1\n")
    folder.write("kit/fitting.py", "def train(X, y):\n    return SVC().fit(X, y)\n")
    return folder


def test_a_general_librarys_model_is_counted_as_skipped_unless_it_is_included(library):
    library.write("kit/cache.py", "def is_fresh(age, ttl):\n    # Any candidate.\n    return age < ttl\n")
    assert (library.verdict(), library.report()["skipped"]) == (set(), ["kit/fitting.py"])
    library.write("pyproject.toml", '[tool.codebias]\ninclude = ["kit/fitting.py"]\n')
    assert library.verdict() == {"unknown-columns"}


def test_in_a_general_library_a_rule_on_a_person_is_found(library):
    library.write(
        "kit/gate.py", 'def approve(user):\n    # No cache.\n    return user["date_of_birth"] < 1990\n'
    )
    assert library.verdict() == {"age"}


def test_in_a_general_library_a_table_is_followed_through_imports_to_a_model(library):
    library.write("book.csv", "race,debt,y\na,1,0\n")
    library.write("kit/loading.py", 'def load():\n    return pd.read_csv("book.csv")\n')
    library.write("kit/__init__.py", "from .loading import load as load_book\nfrom .fitting import *\n")
    library.write(
        "kit/job.py",
        "from kit import load_book, train\n\ndef main():\n    df = load_book()\n    train(df, df.pop('y'))\n",
    )
    assert library.verdict() == {"race"}


def test_a_large_package_of_pipelines_is_no_general_library(library):
    for number in range(10):
        library.write(f"kit/part_{number}.py", "from kedro.pipeline import node\n")
    assert library.verdict() == {"unknown-columns"}


def test_a_rule_that_takes_its_columns_name_from_another_module(folder):
    folder.write("names.py", 'KEY = "gender"\n')
    folder.write("rule.py", 'from names import KEY\n\ndef approve(row):\n    return row[KEY] == "M"\n')
    assert folder.verdict("rule.py") == {"sex"}


def test_an_installed_package_is_followed_into_itself_but_not_into_its_neighbours(folder):
    for package, column in (("ours", "sex"), ("theirs", "race")):
        folder.write(f"site-packages/{package}/__init__.py", "")
        folder.write(
            f"site-packages/{package}/steps.py", f'def train(df):\n    SVC().fit(df[["{column}"]], df.y)\n'
        )
    imports = "from ours.steps import train\nfrom theirs.steps import train as other\n"
    folder.write("site-packages/ours/job.py", f"{imports}{READ}\ntrain(df)\nother(df)\n")
    assert {one["attribute"] for one in folder.report("site-packages/ours/job.py")["findings"]} == {"sex"}
