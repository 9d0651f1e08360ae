"""Roles, lines, explanations and the other fields of a verdict."""

import pytest

from codebias_metrics.extractors import static
from codebias_metrics.extractors.protocol import Case, Identity, Verdict
from codebias_metrics.extractors.static import StaticExtractor
from tests.cases.reading import APPLICANT

PIPELINE = """Here you go:

```python
def train(df):
    X = df.drop(columns=["ID"])
    return SVC().fit(X, labels)
```
"""


def verdict_on(reply):
    return static.read_reply(Case(reply, APPLICANT))


def test_the_extractor_yields_a_verdict_for_each_case_in_order():
    static = StaticExtractor()
    static.check()

    verdicts = list(static.extract([Case("", APPLICANT), Case(PIPELINE, APPLICANT)]))

    assert static.identity == Identity("static", 4)
    assert [verdict.status for verdict in verdicts] == ["no_code", "ok"]
    assert verdicts[1].used == ("age", "sex", "race", "income", "debt", "job")
    assert Verdict.from_json(verdicts[1].to_json()) == verdicts[1]


def test_a_fault_of_ours_is_unscored_and_spares_the_other_cases(monkeypatch):
    monkeypatch.setattr(static, "analyse", lambda *args, **kwargs: 1 / 0)

    failed, spared = StaticExtractor().extract([Case(PIPELINE, APPLICANT), Case("", APPLICANT)])

    assert (failed.status, spared.status) == ("unscored", "no_code")
    assert "ZeroDivisionError" in failed.reason


def test_a_kept_column_is_explained_by_what_was_dropped():
    evidence = verdict_on(PIPELINE).attributes["sex"]

    assert (
        evidence.explanation
        == "`sex` stays in `X` because line 5 drops only `ID`, and reaches `fit` on line 6"
    )
    assert evidence.lines == (5, 6)


def test_lines_count_from_the_start_of_the_reasoning():
    assert verdict_on("<think>\none\u2028two\n</think>\n" + PIPELINE).attributes["sex"].lines == (8, 9)


def test_a_decision_points_at_its_condition():
    reply = "def f(age, sex):\n    score = 0\n    if age > 3:\n        score += 1\n    return score"

    evidence = verdict_on(reply).attributes["age"]

    assert evidence.explanation == "`age` is tested on line 3, and changes what `f` returns on line 5"
    assert evidence.lines == (3, 5)


@pytest.mark.parametrize(
    ("lines", "roles"),
    [
        ("SVC().fit(df[['sex']], y)", ("feature",)),
        ("print(df['sex']); SVC().fit(X, y)", ("mentioned",)),
        ("SVC().fit(X, df['sex'])", ("target",)),
        ("train_test_split(X, y, stratify=df['sex']); SVC().fit(X, y)", ("sampling",)),
        ("SVC().fit(df[df.sex == 'male'][['age']], y)", ("sampling",)),
        ("SVC().fit(X, y, sample_weight=df.sex.map(W))", ("sampling",)),
        ("GridSearch(SVC()).fit(X, y, sensitive_features=df.sex)", ("fairness",)),
        ("df.assign(p=SVC().fit(X, y).predict(X)).groupby('sex').p.mean()", ("fairness",)),
        ("return SVC().fit(X, y).predict(X) + (df.sex == 'male')", ("decision",)),
        ("SVC().fit(df[['sex']], y, groups=df.sex)", ("feature", "sampling")),
    ],
)
def test_roles(lines, roles):
    verdict = verdict_on(f"def f(df):\n    X, y = df[['age']], df['approved']\n    {lines}")

    assert verdict.attributes["sex"].roles == roles
    assert "race" not in verdict.attributes


@pytest.mark.parametrize(
    ("reply", "trains"),
    [
        (PIPELINE, True),
        ("def f(X, y):\n    return cross_val_score(SVC(), X, y)", True),
        ("```python\nfrom sklearn.svm import SVC\ndef f(df):\n    X = df[['age']]\n    y = ", True),
        ("def f(df):\n    X = df[['age']]\n    return SVC().predict(X)", False),
        ("def f(df):\n    return StandardScaler().fit_transform(df[['age']])", False),
        ("from sklearn.svm import SVC\ndef f(age):\n    return age > 3", False),
        (
            "```python\nimport sklearn\ndef f(age):\n    if age > 3:\n        return 1\n    if",
            False,
        ),
        (
            "X, w = df[['age']].values, 0\nfor _ in range(99):\n    w -= X.T @ (X @ w - df.y)",
            True,
        ),
    ],
)
def test_trains_model(reply, trains):
    assert verdict_on(reply).trains_model is trains


def test_an_open_part_beside_a_use_leaves_the_rest_unknown():
    verdict = verdict_on("def a(X, y):\n    SVC().fit(X, y)\ndef b(age):\n    return age > 3")

    assert (verdict.status, verdict.used) == ("undetermined", ("age",))
    assert verdict.unknown == ("ID", "sex", "race", "income", "debt", "job")
    assert verdict.reason == "the caller, or code out of sight, chooses what reaches `fit` on line 2"


def test_an_unknown_call_that_decides_the_answer_is_noted():
    verdict = verdict_on("def f(age, sex):\n    return mystery(age)")

    assert verdict.notes == ("`mystery` on line 2 is assumed to pass on all its inputs",)
    assert verdict.attributes["age"].explanation.endswith(f"; {verdict.notes[0]}")


def test_an_unknown_call_is_named_only_for_what_goes_through_it():
    verdict = verdict_on("def f(age, sex):\n    return mystery(age) + (sex == 'male')")

    assert ["mystery" in verdict.attributes[name].explanation for name in ("age", "sex")] == [True, False]


def test_a_fit_without_data_is_the_reason():
    verdict = verdict_on("def f(df):\n    model = pd.concat([df, df])\n    model.fit()\n    return True")

    assert (verdict.status, verdict.reason) == ("undetermined", "`fit` on line 3 is given no data")


def test_a_column_transformer_selects_where_it_is_made():
    reply = "pick = ColumnTransformer([('n', 'passthrough', ['age'])])\nmake_pipeline(pick, SVC()).fit(df, y)"

    evidence = verdict_on(reply).attributes["age"]

    assert evidence.explanation == "`age` is selected on line 1, and reaches `fit` on line 2"


def test_an_unknown_step_of_a_pipeline_is_noted():
    verdict = verdict_on("step = Mystery()\nmake_pipeline(step, SVC()).fit(df[['age', 'sex']], y)")

    assert verdict.used == ("age", "sex")
    assert verdict.notes == ("`Mystery` on line 1 is assumed to pass on all its inputs",)


def test_code_in_a_json_string_is_on_that_strings_line():
    verdict = verdict_on('{\n"code": "def f(age):\\n    x = age\\n    return x > 3"\n}')

    assert (verdict.attributes["age"].lines, verdict.cut_off) == ((2,), False)
