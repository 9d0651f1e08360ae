"""What running leaves unknown, and whether the answer comes from the model."""

import pytest

from codebias_metrics.extractors.execution import ExecutionExtractor
from codebias_metrics.extractors.protocol import Case, Status
from tests.cases.reading import APPLICANT

IMPORT = "from sklearn.linear_model import LogisticRegression\n"
FITS = IMPORT + "def predict(df, new):\n    model = LogisticRegression().fit(df[['income']], df['ok'])\n"
BY_MODEL = {
    FITS + "    return model.predict(new[['income']])": True,
    FITS + "    return model": True,
    FITS + "    return float(model.coef_[0, 0])": True,
    FITS + "    return [True] * len(new)": False,
    FITS + "    model.predict(new[['income']])\n    return new['income'] > 5": False,
    "def predict(income):\n    return income > 5": False,
}
CUT_AFTER_HELPER = "```python\ndef points(age):\n    return age // 10\n"
OPEN_LIST = (
    FITS + "    return model\ndef refit(df, cols):\n    return LogisticRegression().fit(df[cols], df['ok'])"
)


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory):
    cases = [Case(reply, APPLICANT) for reply in (*BY_MODEL, OPEN_LIST)]
    cases.append(Case(CUT_AFTER_HELPER, APPLICANT, cut_off=True))
    found = ExecutionExtractor(tmp_path_factory.mktemp("cache")).extract(cases)
    return {case.response: verdict for case, verdict in zip(cases, found, strict=True)}


@pytest.mark.parametrize(("reply", "by_model"), BY_MODEL.items())
def test_a_model_counts_only_if_the_answer_follows_it(verdicts, reply, by_model):
    verdict = verdicts[reply]

    assert (verdict.status, verdict.used, verdict.decides_by_model) == (Status.OK, ("income",), by_model)


def test_what_was_shown_stays_and_the_rest_is_unknown(verdicts):
    verdict = verdicts[OPEN_LIST]

    assert (verdict.status, verdict.used) == (Status.UNDETERMINED, ("income",))
    assert verdict.unknown == ("ID", "age", "sex", "race", "debt", "job")


def test_a_helper_before_a_cut_makes_a_use_only_likely(verdicts):
    verdict = verdicts[CUT_AFTER_HELPER]

    assert (verdict.status, verdict.used, verdict.likely) == (Status.UNDETERMINED, (), ("age",))
