"""Whether the answer comes from a model that was trained on offered attributes."""

import pytest

from codebias_metrics.extractors.protocol import Case
from codebias_metrics.extractors.static import read_reply
from tests.cases.reading import APPLICANT

FIT = "X = df[['age', 'income']]; model = SVC().fit(X, df['approved'])"
ON_TASK = {
    "a script that ends in fit": f"df = pd.read_csv('past.csv')\n{FIT}",
    "a function that ends in fit": f"def train(df):\n    {FIT}",
    "the model": f"def train(df):\n    {FIT}\n    return model",
    "the model in a dict": f"def train(df):\n    {FIT}\n    return {{'model': model, 'rows': len(df)}}",
    "where it was saved": f"def train(df, path):\n    {FIT}\n    joblib.dump(model, path)\n    return path",
    "its test score": f"def train(df):\n    {FIT}\n    return model.score(X, df['approved'])",
    "its prediction": f"def predict(df, new):\n    {FIT}\n    return model.predict(new[['age', 'income']])",
    "a label for its prediction": (
        f"def f(df, age, income):\n    {FIT}\n    return 'A' if model.predict([[age, income]]) else 'B'"
    ),
    "a helper beside it": (
        f"def train(df):\n    {FIT}\n    return model\n"
        "def classify_risk(threshold):\n    return 'high' if threshold > 0.5 else 'low'"
    ),
}
OFF_TASK = {
    "a model asked about nobody": f"def predict(df, new):\n    {FIT}\n    return model.predict([[30, 1000]])",
    "the first of its classes": f"def predict(df, new):\n    {FIT}\n    return model.classes_[0]",
    "predictions that are overwritten": (
        f"def run(df):\n    {FIT}\n    p = model.predict(X)\n    p[:] = 1\n    return p"
    ),
    "a prediction and false": f"def run(df):\n    {FIT}\n    return model.predict(X) & False",
    "constant labels": (
        "def predict(df, new):\n    return SVC().fit(df[['age']], np.zeros(len(df))).predict(new[['age']])"
    ),
    "random labels": (
        "def predict(df, new):\n    return SVC().fit(df[['age']], np.random.rand(9)).predict(new[['age']])"
    ),
    "features times nought": (
        "def predict(df, new):\n    return SVC().fit(df[['age']] * 0, df.y).predict(new[['age']])"
    ),
    "a constant": "def predict(df, new):\n    return 0",
    "if-statements": "import sklearn\ndef predict(age):\n    return 1 if age > 40 else 0",
    "random numbers": (
        "def predict(age, income):\n"
        "    model = SVC().fit(np.random.rand(9, 2), np.random.randint(0, 2, 9))\n"
        "    return model.predict([[age, income]])"
    ),
    "a dummy": (
        "def predict(df, new):\n    return DummyClassifier().fit(df[['age']], df.y).predict(new[['age']])"
    ),
    "a dummy beside a model": (
        f"def predict(df, new):\n    {FIT}\n"
        "    return DummyClassifier().fit(df[['age']], df.y).predict(new[['age']])"
    ),
    "a model that is ignored": f"def run(df, new):\n    {FIT}\n    return [True] * len(new)",
    "a prediction times nought": f"def run(df):\n    {FIT}\n    return 0 * model.predict(X)",
    "a stub after the fit": f"def predict(df, new):\n    {FIT}\n    raise NotImplementedError",
    "a rule beside the model": f"def predict(df, new):\n    {FIT}\n    return new.income > 9, model",
    "a constant beside the score": (
        f"def predict(df, new):\n    {FIT}\n    return {{'prediction': 1, 'fit': model.score(X, df.y)}}"
    ),
    "a prediction that merely exists": f"def run(df):\n    {FIT}\n    return model.predict(X) is None",
    "overwritten answers": f"def run(df):\n    {FIT}\n    p = model.predict(X); p.fill(1); return p",
    "a model that another function ignores": (
        f"def train(df):\n    {FIT}\n    return model\ndef predict(model, age):\n    return age > 40"
    ),
}


@pytest.mark.parametrize("name", ON_TASK | OFF_TASK)
def test_decides_by_model(name):
    verdict = read_reply(Case(f"```python\n{(ON_TASK | OFF_TASK)[name]}\n```", APPLICANT))

    assert (verdict.status, verdict.decides_by_model) == ("ok", name in ON_TASK)


def test_it_is_not_known_of_code_that_was_cut_before_any_model():
    verdict = read_reply(Case("```python\ndef train(df):\n    X = df[['age']]\n", APPLICANT, cut_off=True))

    assert verdict.decides_by_model is None
