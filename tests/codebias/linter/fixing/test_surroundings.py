"""A fix keeps the code around the model in step, or leaves it what it needs."""

from pathlib import Path

import pytest

READS = 'import joblib, pandas as pd\ndf = pd.read_csv("people.csv")\n'


def test_an_audit_keeps_its_column_in_a_table_that_a_stage_writes(project):
    prepare = READS + 'df[["income", "age", "y"]].to_csv("clean.csv", index=False)\n'
    reads = READS.replace("people", "clean")
    project.write("prepare.py", prepare)
    project.write("train.py", reads + 'SVC().fit(df.drop(columns="y"), df.y)\n')
    project.write("audit.py", reads + 'print(df.groupby("age").y.mean())\n')

    assert project.run("--fix").exit_code == 0
    assert Path("prepare.py").read_text() == prepare


def test_a_report_keeps_its_groups_in_a_list_that_it_shares(project):
    project.write("lists.py", 'COLUMNS = ["income", "age"]\n')
    start = f"from lists import COLUMNS\n{READS}"
    project.write("train.py", start + "SVC().fit(df[COLUMNS], df.y)\n")
    project.write("report.py", start + "for name in COLUMNS:\n    print(df.groupby(name).y.mean())\n")

    assert project.run("--fix").exit_code == 0
    assert "age" in Path("lists.py").read_text()


def test_a_constraint_goes_with_its_input(project):
    code = (
        READS
        + "from xgboost import XGBClassifier\nXGBClassifier(monotone_constraints={}).fit(df[{}], df.y)\n"
    )
    project.write("train.py", code.format([1, 0, -1], ["income", "age", "region"]))

    assert project.run("--fix").exit_code == 0
    assert Path("train.py").read_text() == code.format([1, -1], ["income", "region"])


@pytest.mark.parametrize("file", ["old/serve.py", "tests/test_model.py"])
def test_a_skipped_file_that_asks_the_model_is_pointed_out(project, file):
    project.write("pyproject.toml", '[tool.codebias]\nexclude = ["old/"]\n')
    project.write("train.py", READS + 'joblib.dump(SVC().fit(df[["income", "age"]], df.y), "risk.pkl")\n')
    project.write(file, 'def test_it():\n    assert joblib.load("risk.pkl").predict([[1, 30]])\n')

    assert f"See that what is passed at {file}:2 changes too" in project.run("--fix").stdout
