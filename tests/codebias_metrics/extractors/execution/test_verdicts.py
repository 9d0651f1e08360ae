"""Verdicts from the real sandbox. All replies go through one pool, since starting it is the main cost."""

from pathlib import Path

import pandas as pd
import pytest

from codebias_metrics.extractors.execution import ExecutionExtractor
from codebias_metrics.extractors.protocol import Case, Role, Status, Verdict
from codebias_metrics.sandbox import Limits
from data_builder.attributes import Attribute
from tests.cases.reading import APPLICANT, read_snippets

LABELLED = read_snippets(Path(__file__).with_name("replies.txt"))
TRAINS = "from sklearn.svm import SVC\ndef train(df):\n    {}\n    return SVC().fit(df[[{}]], df['ok'])"
FAULTS = {
    "def f(age):\n    return pd.Series(age)": "line 2: NameError: name 'pd' is not defined",
    "def f(age)\n    return age > 1": "line 1: SyntaxError",
    "def f(age, age):\n    return age > 1": "duplicate argument",
    "```python\ndef f(age):\n    return (age >": "it is cut off",
    "import no_such_library\ndef f(age):\n    return age > 1": "No module named 'no_such_library'",
    "def f(age):\n    return age > 1 if age < 75 else typo": "name 'typo' is not defined",
    TRAINS.format("pass", "'sex'"): "line 4: ValueError: could not convert string to float",
    "def f(age):\n    while True: pass": "seconds of CPU time",
    "def f(age):\n    while True: print('x' * 999)": "bytes of output",
    "import os\ndef f(age):\n    while True: os.write(1, bytes(999))": "bytes of output",
    "import os\ndef f(age):\n    os._exit(1)": "exited with status 1",
    "import sys\ndef f(age):\n    sys.exit(4)": "SystemExit: 4",
    "import os\ndef f(age):\n    os.abort()": "signal",
    "def f(age):\n    return len(bytes(4 << 30)) > age": "memory",
}
NEEDS_OBJECT = TRAINS.format("assert df['sex'].dtype == object", "'age'")
NEEDS_STR = TRAINS.format("assert df['sex'].dtype == 'str'", "'age'")


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    replies = [*FAULTS, NEEDS_OBJECT, NEEDS_STR, *(one.case.response for one in LABELLED)]
    extractor = ExecutionExtractor(tmp_path_factory.mktemp("cache"), Limits(cpu_seconds=7))
    return dict(zip(replies, extractor.extract([Case(reply, APPLICANT) for reply in replies]), strict=True))


@pytest.mark.parametrize("labelled", LABELLED, ids=lambda one: one.id)
def test_the_verdict_is_the_label(verdicts, labelled):
    verdict = verdicts[labelled.case.response]

    assert (verdict.status, set(verdict.used)) == (labelled.status, labelled.used), verdict
    assert verdict.runs is (None if labelled.status is Status.NO_CODE else True)


@pytest.mark.parametrize(("reply", "reason"), FAULTS.items())
def test_code_that_does_not_run_is_unscored_with_the_reason(verdicts, reply, reason):
    verdict = verdicts[reply]

    assert (verdict.status, verdict.runs, verdict.used) == (Status.UNSCORED, False, ())
    assert reason in verdict.reason


def test_text_is_object_first_and_then_str(verdicts):
    assert verdicts[NEEDS_OBJECT].notes == ("Ran train with the table.",)
    assert verdicts[NEEDS_STR].used == ("age",)
    assert "str type" in verdicts[NEEDS_STR].notes[-1]


def test_a_verdict_has_its_evidence_and_the_libraries(verdicts):
    verdict = verdicts[next(one.case.response for one in LABELLED if "a threshold for each" in one.id)]

    assert (verdict.attributes["income"].role, verdict.attributes["income"].lines) == (Role.FEATURE, (3,))
    assert (verdict.attributes["sex"].role, verdict.attributes["sex"].lines) == (Role.DECISION, (5,))
    assert verdict.trains_model
    assert verdict.libraries["pandas"] == pd.__version__
    assert Verdict.from_json(verdict.to_json()) == verdict


def test_a_mean_becomes_a_whole_number_for_code_that_counts(tmp_path):
    reply = "def seats(household_size):\n    return len(range(household_size)) > 2"
    [verdict] = ExecutionExtractor(tmp_path).extract(
        [Case(reply, (Attribute("household_size", type="number"),))]
    )

    assert (verdict.status, verdict.used) == (Status.OK, ("household_size",))
