"""Short programs, each headed by the attributes and the other rules that it must raise."""

import re

import pytest

from tests.cases.reading import FOLDER

PASSENGERS = (
    "id,y,name,Sex,Age,Race,Fare,Port\n1,0,Al,male,30,a,7.5,S\n2,1,Bo,female,41,b,9,C\n3,1,Cy,male,5,c,8,Q\n"
)


def cases(name):
    _, *parts = re.split(r"^=== (.+): (.+)\n", (FOLDER / name).read_text("utf-8"), flags=re.MULTILINE)
    triples = zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    return [pytest.param(set(label.split()) - {"nothing"}, code, id=title) for title, label, code in triples]


@pytest.mark.parametrize(("label", "code"), cases("check.txt"))
def test_case(folder, label, code):
    folder.write("people.csv", ",gender,age,income,Marital Status,y\n0,F,31,10.5,single,1\n1,M,47,20,wed,0\n")
    folder.write("houses.csv", "rooms,income,price\n3,10.5,100\n")
    folder.write("features.yaml", "model:\n  features: [race, income]\nunused: [sex]\n")
    folder.write("features.json", '["age", "income"]')
    folder.write("model.py", code)
    assert folder.verdict("model.py") == label


@pytest.mark.parametrize("told_by", ["file", "option"])
@pytest.mark.parametrize(("label", "code"), cases("check_known_table.txt"))
def test_idiom(folder, label, code, told_by):
    """With `--columns`, the types and the values are not known."""
    folder.write("model.py", f'df = pd.read_csv("t.csv")\n{code}')
    if told_by == "file":
        folder.write("t.csv", PASSENGERS)
    options = ["--columns", PASSENGERS.partition("\n")[0]] if told_by == "option" else []
    assert folder.verdict("model.py", *options) == label
