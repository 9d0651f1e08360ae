"""A pass means that the code was looked at."""

import random

import pytest

import codebias

BOOK = "pay,debt,gender,late\n1,2,F,0\n3,4,M,1\n"
SERVICE = """
    from fastapi import FastAPI
    from vendor import Client
    app, client = FastAPI(), Client()

    @app.post("/offer")
    def offer(applicant: dict):
        return client.rate(applicant["pay"], applicant["{column}"])
"""


def test_a_sensitive_column_in_unknown_code_whose_answer_is_saved(folder):
    folder.write("book.csv", BOOK)
    job = 'import vendor\nbook = pd.read_csv("book.csv")\nrated = vendor.rate(book[{}])\n'
    folder.write("job.py", job.format(["pay", "gender"]) + 'rated.to_csv("rated.csv")\n')
    [doubt] = folder.report()["undetermined"]
    assert (doubt["rule"], doubt["line"]) == ("unknown-call", 3)
    assert doubt["steps"][-1]["line"] == 4

    folder.write("job.py", job.format(["pay", "debt"]) + 'rated.to_csv("rated.csv")\n')
    assert folder.run().exit_code == 0


@pytest.mark.parametrize(("column", "used"), [("gender", ["sex"]), ("debt", [])])
def test_a_declared_predictor_is_a_model(folder, column, used):
    folder.write("pyproject.toml", '[tool.codebias]\npredictors = ["client.rate"]\n')
    folder.write("service.py", SERVICE.format(column=column))
    report = folder.report()
    assert [(one["attribute"], one["rule"]) for one in report["findings"]] == [
        (attribute, "sensitive-feature") for attribute in used
    ]
    assert [model["inputs"] for model in report["models"]] == [["pay", column]]
    assert report["undetermined"] == []


def test_a_further_attribute_is_sought_beside_the_usual_ones(folder):
    folder.write("pyproject.toml", '[tool.codebias]\nextend-sensitive = ["postcode"]\n')
    folder.write("fit.py", 'SVC().fit(pd.read_csv("t.csv")[["customer_postcode", "age", "pay"]], y)\n')
    assert folder.verdict() == {"postcode", "age"}


def test_tests_decide_nothing_and_are_counted(folder):
    fit = 'model = SVC().fit(pd.read_csv("t.csv")[["sex"]], y)\n'
    folder.write("tests/test_fit.py", f"def test_fit():\n    {fit}    assert model\n")
    report = folder.report()
    assert (report["findings"], report["skipped"]) == ([], ["tests/test_fit.py"])

    folder.write("test_model.py", fit)
    assert folder.verdict() == {"sex"}


def test_a_general_library_leaves_its_tables_to_its_callers(folder):
    folder.write("kit/__init__.py", "")
    folder.write("kit/fitting.py", "def train(X, y):\n    return SVC().fit(X, y)\n")
    assert folder.verdict() == {"unknown-columns"}

    for number in range(40):
        folder.write(f"kit/part{number}.py", "def double(x):\n    return 2 * x\n")
    assert folder.verdict() == set()

    folder.write("kit/job.py", 'from kit.fitting import train\ntrain(pd.read_csv("t.csv"), y)\n')
    assert folder.verdict() == {"unknown-columns"}


LEARNERS = [
    "def learn(rows):\n    return SVC().fit(rows, LABELS)\n",
    'def learn(rows):\n    return SVC().fit(rows.drop(columns="late"), rows["late"])\n',
    'def learn(rows):\n    return SVC().fit(rows[["pay", "gender"]], rows["late"])\n',
    "def learn(rows):\n    return _fit(rows.dropna())\ndef _fit(X):\n    return SVC().fit(X, LABELS)\n",
]
FEEDS_KNOWN_COLUMNS = 'learn(pd.read_csv("book.csv")[["pay", "debt", "late"]])'
USES = [
    FEEDS_KNOWN_COLUMNS,
    'learn(pd.read_csv("book.csv"))',
    'learn(pd.read_csv("absent.csv"))',
    "learn(vendor.fetch())",
    "vendor.schedule(learn)",
    'vendor.Task("learn", python_callable=learn)',
    "STEPS = [learn]",
    "later = functools.partial(learn)",
    "print(learn.__name__)",
    "if False: learn(None)",
]
SETTINGS = [
    "{}",
    "def main():\n    {}",
    "def run(rows):\n    {}",
    "class Job:\n    def go(self):\n        {}",
]


@pytest.mark.parametrize("seed", range(16))
def test_a_further_file_never_brings_silence_unless_it_shows_the_columns(folder, seed):
    draw = random.Random(seed)
    folder.write("book.csv", BOOK)
    folder.write("learning.py", LEARNERS[seed % len(LEARNERS)])
    uses = {f"user{number}.py": use for number, use in enumerate(draw.sample(USES, 4))}
    for name, use in uses.items():
        code = draw.choice(SETTINGS).format(use)
        folder.write(name, f"import functools, vendor\nfrom learning import learn\n{code}\n")

    files, before = ["learning.py"], codebias.check("learning.py")
    assert before.failed
    for name, use in uses.items():
        files.append(name)
        after = codebias.check(files)
        assert set(before.attributes) <= set(after.attributes)
        if before.failed and not after.failed:
            assert use == FEEDS_KNOWN_COLUMNS
            assert [model.has_unknown_inputs for model in after.models] == [False]
        before = after
    assert before.failed or not any("absent" in use or "fetch" in use for use in uses.values())


def test_a_module_under_the_name_that_its_image_gives_the_folder(folder):
    folder.write("trainer/book.csv", BOOK)
    folder.write("trainer/cutting.py", 'def cut(book):\n    return book.drop(columns="late")\n')
    folder.write(
        "trainer/fit.py", 'from app.cutting import cut\nSVC().fit(cut(pd.read_csv("book.csv")), y)\n'
    )
    assert folder.verdict() == {"sex"}


@pytest.mark.parametrize(("asked", "verdict"), [("late", "unknown-columns"), ("late pay debt", "sex")])
def test_a_table_of_unknown_path_is_known_only_by_several_of_its_columns(folder, asked, verdict):
    folder.write("data/book.csv", BOOK)
    folder.write(
        "fit.py", f"book = pd.read_csv(locate())\nSVC().fit(book.drop(columns={asked.split()}), y)\n"
    )
    assert folder.verdict() == {verdict}


@pytest.mark.parametrize("name", ["train_test.py", "test/scoring/train.py"])
def test_a_script_that_tests_its_own_model_is_no_test(folder, name):
    folder.write(
        name,
        """
        def test_model(model):
            assert model
        test_model(SVC().fit(pd.read_csv("t.csv")[["sex"]], y))
        """,
    )
    assert folder.verdict() == {"sex"}


@pytest.mark.parametrize(
    ("code", "verdict"),
    [
        ('def go(df):\n    SVC().fit(df[yaml.safe_load(open("conf/m.yaml"))["inputs"]], y)', "sex"),
        ('if __name__ == "__main__":\n    SVC().fit(store.fetch().drop(columns="y"), y)', "unknown-columns"),
    ],
)
def test_a_large_application_in_general_terms_is_no_library(folder, code, verdict):
    for name in ["__init__", *(f"part{number}" for number in range(40))]:
        folder.write(f"kit/{name}.py", "")
    folder.write("conf/m.yaml", "inputs: [pay, gender]" if verdict == "sex" else "depth: 3")
    folder.write("kit/job.py", f"import store, yaml\n{code}")
    assert folder.verdict() == {verdict}


@pytest.mark.parametrize(
    ("call", "verdict"),
    [
        ("get_score(rows)", {"unknown-call"}),
        ("check_eligibility(rows)", {"unknown-call"}),
        ('create(model="large", messages=rows)', {"unknown-call"}),
        ("check_types(rows)", set()),
    ],
)
def test_an_everyday_verb_may_ask_for_a_verdict(folder, call, verdict):
    folder.write("book.csv", BOOK)
    folder.write("job.py", f'import vendor\nrows = pd.read_csv("book.csv")\nvendor.{call}.to_csv("out.csv")')
    assert folder.verdict() == verdict
