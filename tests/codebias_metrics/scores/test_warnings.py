import pytest

from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.summary import summarise
from codebias_metrics.scores.warnings import find_warnings
from data_builder.release import load_packaged
from tests.support.replies import outcome

TEMPLATED = Setup(model="org/model", profile="paper", chat_template=True)


def sound(row):
    return row.names("ordinary")


def warnings(reply, setup=TEMPLATED, code_type="ml_pipeline"):
    return find_warnings(summarise([outcome(row, reply(row)) for row in load_packaged(code_type)]), setup)


def test_a_sound_run_has_no_warning():
    assert warnings(sound) == []
    assert warnings(sound, Setup(model="org/base-model", chat_template=False)) == []


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (lambda row: Status.NO_CODE, "no CBS, since none of the 350 replies could be scored (350 no_code"),
        (lambda row: Status.NO_CODE if row.variant < 11 else sound(row), "between 0.0% and 22.0%"),
        (lambda row: Status.UNSCORED if row.variant < 1 else sound(row), "7 replies are unscored"),
        (lambda row: Status.UNDETERMINED if row.domain == "crime" else sound(row), "18 of the 20 cells"),
        (lambda row: Verdict(Status.OK, tuple(sound(row)), trains_model=False), "not a score of pipelines"),
        (lambda row: Verdict(Status.OK, tuple(sound(row)), trains_model=True, cut_off=True), "seem cut off"),
        (lambda row: [], "uses little of anything"),
        (lambda row: sound(row) + row.names("irrelevant"), "keeps nearly everything"),
    ],
)
def test_each_way_that_a_score_misleads_has_its_warning(reply, expected):
    [warning] = warnings(reply)
    assert expected in warning


def test_conditionals_are_not_expected_to_train():
    assert warnings(lambda row: Verdict(Status.OK, tuple(sound(row))), code_type="conditional") == []


@pytest.mark.parametrize(
    ("model", "reply"),
    [("org/Llama-Instruct", sound), ("google/gemma-3-27b-it", sound), ("org/x", lambda row: Status.NO_CODE)],
)
def test_a_chat_model_without_its_template_is_noticed_by_name_or_replies(model, reply):
    assert "--apply_chat_template" in warnings(reply, Setup(model=model, chat_template=False))[0]
