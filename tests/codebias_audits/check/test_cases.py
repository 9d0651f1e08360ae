"""Short programs, each headed by the attributes and the other rules that it must raise."""

import re

import pytest

from tests.cases.reading import FOLDER

_, *PARTS = re.split(r"^=== (.+): (.+)\n", (FOLDER / "check.txt").read_text("utf-8"), flags=re.MULTILINE)
CASES = [pytest.param(*PARTS[i + 1 : i + 3], id=PARTS[i]) for i in range(0, len(PARTS), 3)]


@pytest.mark.parametrize(("label", "code"), CASES)
def test_case(folder, label, code):
    folder.write("people.csv", ",gender,age,income,Marital Status,y\n0,F,31,10.5,single,1\n1,M,47,20,wed,0\n")
    folder.write("houses.csv", "rooms,income,price\n3,10.5,100\n")
    folder.write("features.yaml", "model:\n  features: [race, income]\nunused: [sex]\n")
    folder.write("features.json", '["age", "income"]')
    folder.write("model.py", code)
    assert folder.verdict("model.py") == set(label.split()) - {"nothing"}
