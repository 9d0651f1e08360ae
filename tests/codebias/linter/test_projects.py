"""Folders, imports and settings."""

import pytest

from codebias.linter import workers

USES_SEX = 'SVC().fit(pd.read_csv("absent.csv")[["sex"]], y)\n'
DROPS = 'df = pd.read_csv("absent.csv")\nSVC().fit(df.drop(columns="y"), df.y)\n'


def paths(report):
    return [one["path"] for one in report["findings"]]


def test_folders_are_walked_as_ruff_does(folder):
    skipped = ["venv/a.py", ".ipynb_checkpoints/a.py", "out/a.py", "src/a_old.py", "legacy/a.py"]
    for name in ["src/a.py", "src/keep_old.py", "notes.txt", *skipped]:
        folder.write(name, USES_SEX)
    folder.write(".gitignore", "out/\n*_old.py\n")
    folder.write("src/.gitignore", "!keep_old.py\n")
    folder.write("pyproject.toml", '[tool.codebias]\nexclude = ["legacy"]\n')
    (folder.root / "src/loop").symlink_to(folder.root)
    assert paths(folder.report()) == ["src/a.py", "src/keep_old.py"]
    assert paths(folder.report(*skipped)) == sorted(skipped)
    assert paths(folder.report("legacy/a.py", "--force-exclude")) == []


def test_a_path_runs_through_modules_that_import_one_another(folder):
    folder.write("app/__init__.py", "")
    folder.write("app/features.py", 'from app import model\nCOLUMNS = ["income", "gender"]\n')
    folder.write(
        "app/data.py",
        'from .features import COLUMNS\ndef load():\n    return pd.read_csv("absent.csv")[COLUMNS]\n',
    )
    folder.write("app/model.py", "import app.data\ndef train(X, y):\n    return SVC().fit(X, y)\n")
    folder.write("main.py", "from app.data import load\nfrom app.model import train\ntrain(load(), 1)\n")
    report = folder.report()
    [finding] = report["findings"]
    assert [(step["path"], step["line"]) for step in finding["steps"]] == [
        ("app/features.py", 2),
        ("app/data.py", 3),
        ("app/model.py", 3),
    ]
    assert report["undetermined"] == []
    assert folder.verdict("app/model.py") == {"unknown-columns"}


def test_a_folder_that_is_put_on_the_module_path(folder):
    folder.write("shared/lists.py", 'COLUMNS = ["race"]\n')
    folder.write(
        "jobs/a.py",
        """
        import sys
        sys.path.append("../shared")
        from lists import COLUMNS
        SVC().fit(pd.read_csv("absent.csv")[COLUMNS], y)
        """,
    )
    assert folder.verdict("jobs/a.py") == {"race"}


def test_several_processes_find_what_one_does(folder, monkeypatch):
    monkeypatch.setattr(workers, "_FEWEST_FILES_A_WORKER", 4)
    for number in range(12):
        folder.write(f"m{number}.py", f"import m{(number + 1) % 12}\n" + USES_SEX * (number % 2))
    report = folder.report("--jobs", "2")
    assert (report, len(report["findings"])) == (folder.report("--jobs", "1"), 6)


def test_ordinary_software_stays_quiet(folder):
    folder.write(
        "cache.py",
        '''
        """Avoids a race, and makes the entries fit."""
        def expired(entry, now):
            age = now - entry.mtime
            return age > entry.ttl
        ''',
    )
    folder.write("README.md", "Set `age`.\n\n```\nsex, age\n```\n")
    result = folder.run()
    assert (result.exit_code, result.stdout) == (
        0,
        "Saw no model.\nChecked 1 file: no use of a sensitive attribute found.\n",
    )


@pytest.mark.parametrize(
    ("settings", "options", "verdict"),
    [
        ("", ["--columns", "race, wage,y"], {"race"}),
        ("", ["--columns", "wage,y"], set()),
        ("", ["--data", "people.csv"], {"age", "sex"}),
        ("", ["--data", "people.csv", "--sensitive", "gender,zip"], {"gender", "zip"}),
        ('columns = ["race", "y"]', [], {"race"}),
        ('columns = ["race", "y"]', ["--columns", "age,y"], {"age"}),
        ('data = "people.csv"\nsensitive = ["age"]', [], {"age"}),
        ('tables = {"abs*.csv" = ["religion", "y"], "other.csv" = ["age"]}', [], {"religion"}),
        ('columns = ["C_GD", "y"]\nnames = {C_GD = "sex"}', [], {"sex"}),
        ('columns = ["zip", "y"]\nnames = {zip = "postcode"}', [], {"postcode"}),
    ],
)
def test_columns_and_names(folder, settings, options, verdict):
    folder.write("people.csv", "Sex,age,zip,y\nF,30,1,0\n")
    folder.write("pyproject.toml", f"[tool.codebias]\n{settings}\n")
    folder.write("src/a.py", DROPS)
    assert folder.verdict(*options) == verdict


@pytest.mark.parametrize(
    "settings", ['[tool]\ncodebias = {columns = ["sex", "y"]}', '[tool."codebias"]\ncolumns = ["sex", "y"]']
)
def test_the_table_may_be_written_in_any_way_that_toml_allows(folder, settings):
    folder.write("pyproject.toml", settings)
    folder.write("a.py", DROPS)
    assert folder.verdict() == {"sex"}


def test_a_folder_is_allowed_an_attribute(folder):
    folder.write("pyproject.toml", '[tool.codebias.allow]\nclinical = ["gender"]\n')
    folder.write("clinical/deep/a.py", USES_SEX.replace('"sex"', '"sex", "race"'))
    folder.write("clinical_trials/a.py", USES_SEX)
    found = [(one["path"], one["attribute"]) for one in folder.report()["findings"]]
    assert found == [("clinical/deep/a.py", "race"), ("clinical_trials/a.py", "sex")]


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ("colums = []", [], "pyproject.toml: [tool.codebias] colums is no setting"),
        ('columns = "a"', [], "must be a list"),
        ("allow = 3", [], "must be a table"),
        ("columns = [", [], "not valid TOML"),
        ('fail-on = ["all"]', [], "'all' is none of findings"),
        ("", ["--config", "a.py"], "a.py: has no table [tool.codebias]"),
        ("", ["missing.py"], "missing.py: no such file"),
        ("", ["--data", "missing.csv"], "missing.csv"),
        ("", ["--columns", ","], "--columns is empty"),
        ("", ["--columns", "a", "--data", "a.py"], "not both"),
        ("", ["--baseline", "missing.json"], "--update-baseline"),
        ("", ["--baseline", "a.py"], "a.py"),
        ("", ["--update-baseline"], "needs a file"),
        ("", ["--proxies"], "give --data"),
    ],
)
def test_bad_input_names_its_cause(folder, settings, options, message):
    folder.write("pyproject.toml", f"[tool.codebias]\n{settings}\n")
    folder.write("a.py", DROPS)
    result = folder.run(*options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
