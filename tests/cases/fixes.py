"""Read fixes.txt, which says how its cases are written."""

import re
from typing import NamedTuple

from tests.cases.reading import FOLDER

PEOPLE = "age,sex,income,debt,region,y\n" + "".join(
    f"{20 + row * 7 % 45},{'fm'[row % 3 % 2]},{row % 9},{row % 4},{'nsw'[row % 5 % 3]},{row * row % 7 % 2}\n"
    for row in range(60)
)
IMPORTS = """\
import joblib
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
"""


class FixCase(NamedTuple):
    title: str
    before: dict[str, str]
    after: dict[str, str]
    reason: str


def fix_cases():
    _, *parts = re.split(r"^=== (.+)\n(?:! (.+)\n)?", (FOLDER / "fixes.txt").read_text("utf-8"), flags=re.M)
    cases = []
    for title, reason, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        pieces = ["train.py", *re.split(r"^--- (.+)\n", body, flags=re.M)]
        files = dict(zip(pieces[::2], pieces[1::2], strict=True))
        before, after = ({name: _side(name, text, sign) for name, text in files.items()} for sign in "-+")
        cases.append(FixCase(title, before, after, reason or ""))
    return cases


def _side(name, text, sign):
    lines = [
        line.removeprefix(sign)
        for line in text.rstrip("\n").split("\n")
        if line[:1] not in {"-", "+"} - {sign}
    ]
    return (IMPORTS if name.endswith(".py") else "") + "".join(f"{line}\n" for line in lines)
