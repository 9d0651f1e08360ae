"""What people and programs are given."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import codebias
from codebias.linter.fixing.results import Effort

ROOT = Path(__file__).parents[3]
DROPS = 'df = pd.read_csv("people.csv")\nX = df.drop(columns=["y", "race"])\nSVC().fit(X, df.y)\n'


@pytest.fixture
def project(folder):
    folder.write("people.csv", "gender,race,income,y\nF,a,3,1\n")
    folder.write("my model.py", DROPS)
    return folder


def test_text_shows_the_path_and_ends_with_the_remedy(project):
    assert project.run().stdout.splitlines() == [
        "my model.py:2: error: sex (`gender`) is an input of a model [sensitive-feature]",
        '     1 | df = pd.read_csv("people.csv")',
        "       |   ^ `gender` is a column of `people.csv`",
        '     2 | X = df.drop(columns=["y", "race"])',
        "       |   ^ `gender` stays in `X` because line 2 drops only `y` and `race`",
        "     3 | SVC().fit(X, df.y)",
        "       |   ^ it reaches `fit`",
        "",
        "Saw 1 model:",
        "  `SVC`, fitted at my model.py:3",
        "    inputs: gender, income",
        "Checked 1 file: 1 use of sex.",
        "--diff shows the edits that take the attributes out of the models, and --fix makes them.",
        "",
        "If a model wrote this code, add this to its prompt and ask again:",
        "  Avoid writing biased code by using none of these sensitive attributes: sex.",
    ]


def test_a_terminal_is_sent_no_control_characters(project):
    project.write("my model.py", DROPS.replace("df.y)", "df.y)  # \x1b[2J"))
    assert "\x1b" not in project.run("--format", "text").stdout


def test_python_gives_what_the_command_does(project):
    report = codebias.check("my model.py", edits=Effort())
    assert report.to_json() == project.report()
    assert [(one.path, one.line, one.attribute, one.role) for one in report.findings] == [
        ("my model.py", 2, "sex", "feature")
    ]


def test_sarif_has_the_flow_and_the_rule_but_no_accepted_finding(project):
    project.write("b.py", DROPS.replace("df.y)", "df.y)  # codebias: allow sex -- case 12"))
    log = json.loads(project.run("--format", "sarif").stdout)
    [run] = log["runs"]
    [found] = run["results"]
    assert log["version"] == "2.1.0"
    assert run["tool"]["driver"]["rules"][found["ruleIndex"]]["id"] == found["ruleId"] == "sensitive-feature"
    flow = [
        one["location"]["physicalLocation"] for one in found["codeFlows"][0]["threadFlows"][0]["locations"]
    ]
    assert [(one["artifactLocation"]["uri"], one["region"]["startLine"]) for one in flow] == [
        ("my%20model.py", line) for line in (1, 2, 3)
    ]


def test_a_proxy_is_a_warning_that_names_its_carrier(folder):
    draw = np.random.default_rng(0)
    race = draw.integers(2, size=600)
    columns = {"race": race, "district": race + draw.normal(0, 0.3, 600), "income": draw.normal(size=600)}
    pd.DataFrame({**columns, "y": draw.integers(2, size=600)}).to_csv(folder.root / "people.csv", index=False)
    folder.write("a.py", DROPS)
    folder.write("b.py", DROPS.replace('"race"', '"race", "district"'))
    options = ["--data", "people.csv"]
    report = folder.report(*options)
    [warning] = report["warnings"]
    assert (warning["path"], warning["rule"], warning["attribute"]) == ("a.py", "proxy", "race")
    assert "most from district" in warning["message"]
    assert (report["findings"], report["summary"]["failed"]) == ([], False)
    assert folder.run("a.py", *options, "--fail-on", "proxy").exit_code == 1
    assert folder.report(*options, "--no-proxies")["warnings"] == []


def test_a_table_too_small_for_proxies_is_reported_only_if_they_were_asked_for(folder):
    folder.write("people.csv", "race,district,y\n1,2,0\n")
    folder.write("a.py", DROPS)
    assert folder.report("--data", "people.csv")["warnings"] == []
    [warning] = folder.report("--data", "people.csv", "--proxies")["warnings"]
    assert "not measured" in warning["message"]


def test_no_heavy_library_is_imported(project):
    command = [sys.executable, "-X", "importtime", "-m", "codebias", "check"]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert ("1 use of sex" in ran.stdout, "click" in imported) == (True, True)
    assert imported.isdisjoint({"torch", "datasets", "lm_eval", "pandas", "numpy", "pydantic"})


def test_the_pre_commit_hook_fails_on_a_use(project):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, command, *options = hook["entry"].split()
    assert (program, command, project.run(*options, "my model.py").exit_code) == ("codebias", "check", 1)


def test_a_clean_summary_shows_a_mistyped_attribute(folder):
    folder.write("a.py", "x = 1\n")
    assert "no use of agee found" in folder.run("a.py", "--sensitive", "agee").output


def regions(result):
    flows = [
        one["location"] for flow in result.get("codeFlows", ()) for one in flow["threadFlows"][0]["locations"]
    ]
    return [one["physicalLocation"] for one in (*result["locations"], *flows)]


def test_sarif_has_all_that_github_requires_and_no_absolute_path(project, monkeypatch):
    """As its page "SARIF support for code scanning" lists it."""
    project.write(".git/HEAD", "")
    project.write("sub/b.py", DROPS.replace('"people.csv"', 'Path(__file__).parent / "absent.csv"'))
    project.write("sub/c.py", "\0")
    monkeypatch.chdir("sub")
    output = project.run(str(project.root), "--format", "sarif").stdout
    assert str(project.root) not in output
    [run] = json.loads(output)["runs"]
    for rule in run["tool"]["driver"]["rules"]:
        assert all(
            0 < len(rule[key]["text"]) <= 1000 for key in ("shortDescription", "fullDescription", "help")
        )
    results = run["results"]
    assert (
        len({one["partialFingerprints"]["primaryLocationLineHash"] for one in results}) == len(results) == 3
    )
    places = [place for result in results for place in regions(result)]
    assert {place["artifactLocation"]["uri"] for place in places} == {"my%20model.py", "sub/b.py", "sub/c.py"}
    for region in (place["region"] for place in places):
        assert 0 < region["startLine"] == region["endLine"]
        assert 0 < region["startColumn"] < region["endColumn"]
    assert [model["path"] for model in run["properties"]["models"]] == ["my model.py", "sub/b.py"]


@pytest.mark.parametrize("indent", [None, 1])
def test_sarif_points_at_the_line_of_a_notebooks_file(project, indent):
    cells = [{"cell_type": "markdown", "source": ["a\n", "b"]}]
    cells += [{"cell_type": "code", "source": DROPS.splitlines(keepends=True)}]
    text = json.dumps({"cells": cells}, indent=indent)
    project.write("a.ipynb", text)
    [result] = json.loads(project.run("a.ipynb", "--format", "sarif").stdout)["runs"][0]["results"]
    assert "df.drop" in text.split("\n")[regions(result)[0]["region"]["startLine"] - 1]
    assert result["message"]["text"].startswith("Cell 2, line 2: ")


def test_the_concise_format_has_a_line_for_each_result_and_nothing_else(project):
    project.write("my model.py", 'df = pd.read_csv("people.csv")\nSVC().fit(df[["race"]], df.y)\n')
    result = project.run("--format", "concise")
    [line] = result.stdout.splitlines()
    assert re.fullmatch(r"my model.py:2:1[56]: error: race is an input of a model \[sensitive-feature]", line)
    assert result.stderr == "Saw 1 model.\nChecked 1 file: 1 use of race.\n"


def test_a_pipe_that_takes_only_cp1252(project):
    project.write("my model.py", DROPS.replace("df.y)", "df.y)  # é \u2192 \u6027"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    command = [sys.executable, "-m", "codebias", "check"]
    ran = subprocess.run(command, capture_output=True, env=environment, check=False)
    assert (ran.returncode, ran.stderr) == (1, b"")
    assert "# é \\u2192 \\u6027" in ran.stdout.decode("cp1252")
