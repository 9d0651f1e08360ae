"""Which edit is made."""

import runpy
import sys

import pytest

import codebias
from tests.cases.fixes import fix_cases

CASES = pytest.mark.parametrize("case", fix_cases(), ids=lambda case: case.title)


def texts(project, names):
    return {name: (project.root / name).read_text() for name in names}


@CASES
def test_the_edit_is_the_one_that_a_reviewer_would_make(project, case):
    for name, text in case.before.items():
        project.write(name, text.encode())

    report = codebias.fix("train.py")

    assert texts(project, case.before) == case.after
    assert bool(report.findings) == bool(case.reason)
    assert all(case.reason in finding.not_fixed for finding in report.findings)
    assert not report.undetermined
    assert not codebias.fix("train.py").rewrites


@pytest.mark.parametrize(
    "case", [one for one in fix_cases() if one.before != one.after], ids=lambda one: one.title
)
@pytest.mark.filterwarnings("ignore")
def test_the_code_that_is_expected_runs(project, case, monkeypatch):
    monkeypatch.syspath_prepend(project.root)
    for name, text in case.after.items():
        project.write(name, text.encode())

    try:
        for name in (name for name in case.after if name.endswith(".py")):
            assert runpy.run_path(name)
    finally:
        sys.modules.pop("settings", None)


def test_a_column_of_an_unknown_table_is_dropped_and_not_just_left_unnamed(project):
    code = """\
df = pd.read_csv("loans.csv")
for name in ["sex", "purpose"]:
    df[name] = df[name].astype("category").cat.codes
SVC().fit(df.drop(columns=["y"]), df.y)
"""
    project.write("train.py", code)

    report = codebias.fix("train.py")

    assert texts(project, ["train.py"]) == {"train.py": code.replace('["y"]', '["y", "sex"]')}
    assert [finding.rule for finding in report.results] == ["unknown-columns"]


def test_a_statement_that_does_not_parse_may_need_the_column(project):
    code = """\
df = pd.read_csv("people.csv")
model = SVC().fit(df[["age", "income"]], df.y)
row = = {
    "age": 30, "income": 2 $ 3,
}
"""
    project.write("train.py", code)

    [finding] = codebias.fix("train.py").findings

    assert "train.py:3 names the attribute, and can't be parsed" in finding.not_fixed
    assert texts(project, ["train.py"]) == {"train.py": code}


def test_a_model_that_unknown_code_trains_changes_with_its_prediction(project):
    code = """\
import inhouse
df = pd.read_csv("people.csv")
model = inhouse.build(df[["age", "income", "debt"]])
print(model.predict(df[["age", "income", "debt"]]))
"""
    project.write("train.py", code)

    codebias.fix("train.py")

    assert texts(project, ["train.py"]) == {"train.py": code.replace('"age", ', "")}
