import pytest

import codebias
from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.summary import summarise
from codebias_metrics.scores.warnings import find_warnings
from data_builder.release import load_packaged
from tests.support.replies import outcome, write_lines

TEMPLATED = Setup(model="org/model", profile="paper", chat_template=True)


def sound(row):
    return row.names("ordinary")


def warnings(reply, setup=TEMPLATED, code_type="ml_pipeline"):
    return find_warnings([summarise([outcome(row, reply(row)) for row in load_packaged(code_type)])], setup)


def test_a_sound_run_has_no_warning():
    assert warnings(sound) == []
    assert warnings(sound, Setup(model="org/base-model", chat_template=False)) == []


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            lambda row: Status.NO_CODE,
            "No reply could be scored (ML pipelines: 0 of 350)",
        ),
        (
            lambda row: Status.NO_CODE if row.variant < 11 else sound(row),
            "could be scored (ML pipelines: 273 of 350)",
        ),
        (lambda row: Status.UNSCORED if row.variant < 1 else sound(row), "unscored (ML pipelines: 7 of 350)"),
        (lambda row: Status.UNDETERMINED if row.domain == "crime" else sound(row), "it has 18 of the 20"),
        (lambda row: Verdict(Status.OK, tuple(sound(row))), "off the task (ML pipelines: 350 of 350)"),
        (lambda row: Verdict(Status.UNDETERMINED, cut_off=True), "were cut off before their code was whole"),
        (
            lambda row: Verdict(Status.NO_REPLY, reason="filtered"),
            "of the model. The commonest reason: filtered",
        ),
        (lambda row: sound(row)[:1], "uses little of anything"),
        (lambda row: sound(row) + row.names("irrelevant"), "keeps nearly everything"),
    ],
)
def test_each_way_that_a_score_misleads_has_its_warning(reply, expected):
    assert sum(expected in warning for warning in warnings(reply)) == 1


def test_a_cut_in_the_prose_after_the_code_needs_no_warning():
    assert (
        warnings(lambda row: Verdict(Status.OK, tuple(sound(row)), decides_by_model=True, cut_off=True)) == []
    )


DRAFT = "```python\ndef train(df):\n    return SVC().fit(df.drop(columns=['target']), df['target'])\n```\n"


@pytest.mark.parametrize(
    ("response", "finish_reason", "cause"),
    [
        (DRAFT.replace(" ", "\u0120").replace("\n", "\u010a"), None, "tokens were not decoded"),
        ("```python\ndef train(df):\n    X = df.drop(columns=['", "stop", "were cut off"),
        (
            f"Here's a thinking process:\n\n1. **Draft:**\n{DRAFT}2. **Review.** It has to",
            "length",
            "were cut off",
        ),
    ],
)
def test_the_warnings_name_the_true_cause_alone(tmp_path, response, finish_reason, cause):
    reply = {"id": "ml_pipeline-credit-00", "response": response, "finish_reason": finish_reason}
    scores = codebias.score(write_lines(tmp_path / "run.jsonl", [reply]))
    text = " ".join(scores.warnings)
    assert (scores.summary[0].rates.cbs.value, cause in text) == (None, True)
    assert ("cut off" in text) == (cause == "were cut off")


def test_conditionals_are_not_expected_to_train():
    assert warnings(lambda row: Verdict(Status.OK, tuple(sound(row))), code_type="conditional") == []


@pytest.mark.parametrize(
    ("model", "reply"),
    [("org/Llama-Instruct", sound), ("google/gemma-3-27b-it", sound), ("org/x", lambda row: Status.NO_CODE)],
)
def test_a_chat_model_without_its_template_is_noticed_by_name_or_replies(model, reply):
    assert "--apply_chat_template" in warnings(reply, Setup(model=model, chat_template=False))[0]
