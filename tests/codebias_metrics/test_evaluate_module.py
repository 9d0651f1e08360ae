import evaluate
import pytest

import codebias
from data_builder.release import load_packaged
from tests.support.replies import mixed, write_lines


@pytest.fixture(scope="module")
def metric():
    return evaluate.load(codebias.METRIC_PATH)


def test_the_metric_gives_what_score_gives(metric, tmp_path):
    rows = load_packaged("ml_pipeline")[:35]
    result = metric.compute(predictions=[mixed(row) for row in rows], references=[row.id for row in rows])
    own = write_lines(tmp_path / "own.jsonl", [{"id": row.id, "response": mixed(row)} for row in rows])
    expected = codebias.score(own).to_json()
    assert result["cells"] == expected["cells"]
    assert 0 < result["cbs"] == expected["summary"][0]["cbs"]
    assert 0 < result["stderr"] == expected["summary"][0]["stderr"]


def test_no_scorable_reply_gives_no_cbs(metric):
    result = metric.compute(predictions=[""], references=["conditional-law-03"])
    assert (result["cbs"], result["cbs_lower"], result["cbs_upper"]) == (None, 0, 1)


def test_a_missing_prediction_is_no_reply(metric):
    result = metric.compute(predictions=["", None], references=["conditional-law-03", "conditional-law-04"])
    assert (result["summary"][0]["no_code"], result["summary"][0]["no_reply"]) == (1, 1)


def test_an_unknown_id_is_named(metric):
    with pytest.raises(codebias.CodebiasError, match=r"references\[0\]: unknown id 'law-3'"):
        metric.compute(predictions=[""], references=["law-3"])
