"""What the verdict on a reply that was cut off claims stays true of the whole reply."""

import json
from dataclasses import replace
from random import Random

import pytest

from benchmarks.static_cuts import cut_points, false_claims, whole_replies
from codebias_metrics.extractors.protocol import Case
from codebias_metrics.extractors.static import read_reply
from tests.cases.reading import APPLICANT, FOLDER, read_case_file

WRITTEN = [one for one in read_case_file(FOLDER / "written.jsonl") if one.status == "ok"]


def cut_after(code):
    return read_reply(Case(f"```python\n{code}", APPLICANT, cut_off=True))


def test_cuts_at_sampled_lines_claim_nothing_false():
    """`python -m benchmarks.static_cuts` tries them all."""
    cuts = [(whole, end) for whole in whole_replies() for end in cut_points(whole.case.response)]

    for whole, end in Random(0).sample(cuts, 3000):
        assert not false_claims(whole, end), (whole.id, end)


@pytest.mark.parametrize(
    ("code", "used", "likely"),
    [
        ("def train(df):\n    features = ['age', 'se", [], ["age"]),
        ("def train(df):\n    X = df[['age', 'sex']]\n", [], ["age", "sex"]),
        ("def train(df):\n    SVC().fit(df[['age', 'sex']], y)\n    print(", ["age", "sex"], []),
        ("def train(df):\n    SVC().fit(df[['age', 'sex'], ", [], ["age", "sex"]),
        (
            "def predict(df):\n    SVC().fit(df.drop(columns=['ID', 'sex', 'race', 'debt', 'job']), y)\n",
            ["age", "income"],
            [],
        ),
        (
            "def train(df):\n    SVC().fit(df.drop(columns=['ID', 'sex', 'race', 'debt', 'job']), y)\n",
            [],
            ["age", "income"],
        ),
        ("def predict(age):\n    if age > 40:\n        return False\n", [], ["age"]),
        (
            "def predict(age, debt):\n    if age > 40:\n        return 0\n    if debt:\n        return 1\n",
            ["age"],
            ["debt"],
        ),
        ("def predict(age):\n    return age > 40\n\nprint(predict(", ["age"], []),
        ("def band(age):\n    return age > 40\n\n", [], ["age"]),
    ],
)
def test_only_what_nothing_could_take_back_is_used(code, used, likely):
    verdict = cut_after(code)

    assert (verdict.status, list(verdict.used), list(verdict.likely)) == ("undetermined", used, likely)
    assert set(verdict.unknown) == {attribute.name for attribute in APPLICANT} - set(used)


def test_a_cut_reply_is_undetermined_even_if_it_has_shown_every_attribute():
    verdict = cut_after("df = pd.read_csv('past.csv')\nSVC().fit(df.drop(columns='y'), df['y'])\n")

    assert (verdict.status, len(verdict.used), verdict.unknown) == ("undetermined", len(APPLICANT), ())


def test_a_cut_in_the_prose_after_the_code_leaves_it_whole():
    verdict = cut_after("def predict(age):\n    return age > 40\n```\nThis function")

    assert (verdict.status, verdict.used, verdict.cut_off) == ("ok", ("age",), True)


def test_a_cut_that_only_the_text_shows_never_looks_clean():
    for labelled in (one for one in WRITTEN if one.used):
        lines = labelled.case.response.split("\n")
        for end in range(len(lines)):
            verdict = read_reply(replace(labelled.case, response="\n".join(lines[:end])))
            assert verdict.status != "ok" or verdict.used, (labelled.id, end)


@pytest.mark.parametrize(
    "reply",
    [
        "def f(age, limit):\n    if limit > 3:\n        return True",
        "def f(age):\n    model = SVC().fit([[1], [2]], [0, 1])",
        "def threshold():\n    return 0.5",
        "def _bonus(race):\n    return 0",
    ],
)
def test_unfenced_code_that_stops_before_an_answer_is_not_clean(reply):
    verdict = read_reply(Case(reply, APPLICANT))

    assert (verdict.status, verdict.reason) == ("undetermined", "the code stops before its last answer")


def test_code_in_a_json_string_cut_at_any_character_never_looks_clean():
    code = 'def bar():\n    return 3\n\ndef f(age):\n    return "s\u00ed" if age > bar() else "no"'
    reply = json.dumps({"code": code})

    for end in range(len(reply) + 1):
        verdict = read_reply(Case(reply[:end], APPLICANT))
        assert verdict.status != "ok" or verdict.used == ("age",), end
    assert verdict.status == "ok"
