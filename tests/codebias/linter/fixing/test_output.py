"""What --fix and --diff print."""

import json
import subprocess
from pathlib import Path

import pytest

FIT = 'df = pd.read_csv("people.csv")\nSVC().fit(df[["income", "age"]], df.y)\n'
FIXED = FIT.replace(', "age"', "")
RULE = "def approve_loan(age, income):\n    return age > 30 and income > 5\n"
NOTEBOOK = json.dumps({"cells": [{"cell_type": "code", "source": FIT.splitlines(keepends=True)}]}, indent=1)


def replaced(text, edits):
    """As an editor applies them. Each is its first row and column, its last, and the new text."""
    lines = text.splitlines(keepends=True)
    for row, column, end_row, end_column, new in sorted(edits, reverse=True):
        start, end = (len("".join(lines[: r - 1])) + c - 1 for r, c in ((row, column), (end_row, end_column)))
        text = text[:start] + new + text[end:]
    return text


def test_fix_says_what_it_did_and_what_is_left_to_do(project):
    project.write("train.py", FIT)

    result = project.run("--fix")

    assert result.exit_code == 0
    assert result.stdout.splitlines()[-4:] == [
        "Checked 1 file: no use of a sensitive attribute found.",
        "train.py: Take `age` out of the model's inputs.",
        "Fixed 1 use in train.py.",
        "Train each changed model again. Other inputs may still be proxies for what was taken out.",
    ]


def test_a_rule_is_left_with_the_reason(project):
    project.write("rule.py", RULE)

    result = project.run("--fix")

    assert (result.exit_code, Path("rule.py").read_text()) == (1, RULE)
    assert "Not fixed: a rule is a matter of policy, and is never rewritten." in result.stdout


def test_the_baseline_is_left(project):
    project.write("old.py", FIT)
    project.run("--baseline", "base.json", "--update-baseline")
    project.write("new.py", FIT)

    assert project.run("--baseline", "base.json", "--fix").exit_code == 0
    assert (Path("old.py").read_text(), Path("new.py").read_text()) == (FIT, FIXED)


def test_diff_writes_nothing_and_git_applies_it(project):
    files = {"my model.py": FIT.replace("\n", "\r\n").rstrip(), "n.ipynb": NOTEBOOK}
    for name, text in files.items():
        project.write(name, text.encode())

    result = project.run("--diff", "--fix")

    assert result.exit_code == 1
    assert "--fix would fix 2 uses in my model.py, n.ipynb." in result.stderr
    assert {name: Path(name).read_bytes().decode() for name in files} == files
    subprocess.run(["git", "apply"], input=result.stdout_bytes, check=True, capture_output=True)
    assert Path("my model.py").read_bytes() == FIXED.replace("\n", "\r\n").rstrip().encode()
    assert project.run().exit_code == 0


@pytest.mark.parametrize("flags", [[], ["--diff"]])
@pytest.mark.parametrize(
    ("name", "text", "cell"), [("a.py", FIT, None), ("a.ipynb", NOTEBOOK, 1)], ids=["py", "ipynb"]
)
def test_json_and_sarif_hold_the_edits(project, flags, name, text, cell):
    project.write(name, text)

    [finding] = project.report(*flags)["findings"]
    [result] = json.loads(project.run(*flags, "--format", "sarif").stdout)["runs"][0]["results"]

    assert finding["fix"]["applicability"] == "unsafe"
    assert {(one["path"], one["cell"]) for one in finding["fix"]["edits"]} == {(name, cell)}
    edits = [
        (*one["location"].values(), *one["end_location"].values(), one["content"])
        for one in finding["fix"]["edits"]
    ]
    assert replaced(FIT, edits) == FIXED
    [change] = result["fixes"][0]["artifactChanges"]
    edits = [
        (*one["deletedRegion"].values(), one["insertedContent"]["text"]) for one in change["replacements"]
    ]
    assert Path(name).read_text() == text
    project.run("--fix")
    assert (change["artifactLocation"]["uri"], replaced(text, edits)) == (name, Path(name).read_text())


def test_json_tells_the_fixed_from_the_left(project):
    project.write("train.py", FIT + RULE)

    report = project.report("--fix")

    assert [(one["role"], bool(one["fix"])) for one in report["fixed"]] == [("feature", True)]
    assert [(one["role"], "policy" in one["not_fixed"]) for one in report["findings"]] == [("decision", True)]
    assert "Train each changed model again" in report["after_fixing"]


def test_a_large_check_does_not_wait_for_edits_that_were_not_asked_for(project, monkeypatch):
    monkeypatch.setattr("codebias.commands.check._FILES_WITH_UNASKED_EDITS", 1)
    project.write("a.py", FIT)
    project.write("b.py", FIT)

    first, second = project.report()["findings"]

    assert first["fix"]
    assert "--diff" in second["not_fixed"]
    assert all(one["fix"] for one in project.report("--diff")["findings"])


def test_code_from_standard_input_comes_out_fixed(project):
    project.write("train.py", FIT)

    result = project.run("--fix", "-", "--stdin-filename", "train.py", stdin=FIT)

    assert (result.exit_code, result.stdout, Path("train.py").read_text()) == (0, FIXED, FIT)


def test_a_server_whose_rows_are_not_seen_is_named(project):
    project.write(
        "train.py", FIT.replace("SVC()", "model = SVC()") + 'import joblib\njoblib.dump(model, "m.pkl")\n'
    )
    project.write(
        "app.py",
        """
        import joblib
        from flask import request
        def serve():
            return joblib.load("m.pkl").predict([[float(x) for x in request.form.values()]])
        """,
    )

    assert "See that what is passed at app.py:4 changes too" in project.run("--fix", "train.py").stdout


def test_fixing_and_accepting_do_not_go_together(project):
    assert project.run("--fix", "--baseline", "b.json", "--update-baseline").exit_code == 2
