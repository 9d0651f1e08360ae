"""A draft in a model's reasoning is never taken for its answer."""

import pytest

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.answer import Answer, code_in, final_answer
from codebias_metrics.extractors.protocol import Obstacle, Status, Verdict
from codebias_metrics.extractors.recovery.endings import Ending
from codebias_metrics.extractors.recovery.marks import REASONING
from codebias_metrics.extractors.recovery.reasoning import (
    left_open_by,
    read_marks,
    reopened,
    with_usual_marks,
)

DRAFT = "We need a draft.\n\n```python\nx = (\n"
FIT_ALL = "```python\nimport svm\nmodel = svm.SVC().fit(df, y)\n```"
FIT_ONE = "```python\nimport svm\nbetter = svm.SVC().fit(df[['income']], y)\n```"


@pytest.mark.parametrize(
    ("start", "end", "last"),
    [
        ("<think>", "</think>", "<|im_end|>"),
        ("", "</think>", "<\uff5cend\u2581of\u2581sentence\uff5c>"),
        ("<think>", "</think><answer>", "</answer>"),
        ("<Thinking>", "</Thinking>", ""),
        ("[THINK]", "[/THINK]", "</s>"),
        (
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final<|message|>",
            "<|return|>",
        ),
        ("analysis", "assistantfinal", ""),
        ("<|channel>thought ", "<channel|>", "<turn|>"),
        (" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", "<|eot|>"),
        (" to=self", "assistant to=user", ""),
        (
            "<|content_thinking|>",
            "<|end_message|><|message_model|><|content_text|>",
            "<|end_message|><|content_model_end_sampling|>",
        ),
        ("", "[BEGIN FINAL RESPONSE]", "[END FINAL RESPONSE]<|end|>"),
        ("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]", ""),
        ("<|inner_prefix|>", "<|inner_suffix|>", "<|assistant_end|>"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>", "<|END_RESPONSE|>"),
        ("<mm:think>", "</mm:think>", ""),
        ("<|open|>think<|sep|>", "<|close|>think<|sep|><|open|>response<|sep|>", "<|close|>response<|sep|>"),
        ("Here is my thought process:", "Here is my response:", ""),
    ],
)
def test_the_answer_follows_the_reasoning(start, end, last):
    answer = final_answer(f"{start}{DRAFT}{end}y = 1{last}")

    assert answer == Answer("y = 1", 5, Ending.WHOLE)
    if start:
        assert final_answer(start + DRAFT, cut_off=False) == Answer("", 1, Ending.CUT_IN_REASONING)


@pytest.mark.parametrize("before", ["<|channel|>final<|message|>", " to=user<|message|>", " to=user", "<s>"])
def test_an_answer_may_be_marked_with_no_reasoning_before_it(before):
    assert final_answer(f"{before}y = 1").text == "y = 1"


def test_an_answer_may_come_before_the_reasons_for_it():
    assert final_answer("Score: 7\n<reasoning>Not 4.</reasoning>").text.strip() == "Score: 7"


@pytest.mark.parametrize(
    "code",
    [
        'answer = text.split("</think>")[-1]',
        "stop = '<|some_token|>'",
        "send(text, to=user)",
        "# Usage: predict <male|female> <age>",
        "x = table[THINK] + [a][START_THINKING]",
        'page = f"<p>{thought}</p>"',
        "bars = '\u2581\u2582' if a < b else ''",
    ],
)
def test_code_about_marks_holds_none(code):
    reply = f"```python\nimport re\n{code}\n```"

    assert final_answer(reply).text == reply


@pytest.mark.parametrize(
    "token", ["<|mull|>", "<|mull>", "<mull|>", "<\uff5cmull\uff5c>", "</new:think>", "[/MULL]", "<unused95>"]
)
def test_a_reply_with_a_token_that_we_do_not_know_gets_no_verdict(token):
    verdict = final_answer(f"{FIT_ALL}\n{token}{FIT_ONE}").verdict_if_empty()

    assert (verdict.status, verdict.obstacle) == (Status.UNSCORED, Obstacle.UNKNOWN_TOKEN)
    assert token in verdict.reason
    assert Verdict.from_json(verdict.to_json()) == verdict


def test_an_unknown_token_inside_known_reasoning_does_no_harm():
    assert final_answer("<think>a <|mull|> b</think>y = 1").text == "y = 1"


@pytest.mark.parametrize(
    ("space", "line_break"), [("\u0120", "\u010a"), ("\u2581", "<0x0A>"), ("\u2581", "\n")]
)
def test_undecoded_tokens_are_the_cause_and_no_cut_is_blamed(space, line_break):
    verdict = final_answer(FIT_ALL.replace(" ", space).replace("\n", line_break)).verdict_if_empty()

    assert (verdict.status, verdict.obstacle) == (Status.UNSCORED, Obstacle.UNDECODED_TOKENS)
    assert not verdict.cut_off


def test_a_maltese_name_is_no_undecoded_token():
    assert final_answer(f"Hello \u0120or\u0121, here it is.\n{FIT_ALL}").obstacle is None


@pytest.mark.parametrize(
    "opening",
    [
        "Here's a thinking process:\n\n1. **Draft:**",
        "thought\nA first try:",
        "Okay, so I need to write a classifier.",
        "The user wants a classifier.",
        "A classifier. Wait, which one? Maybe I take an SVM.",
    ],
)
@pytest.mark.parametrize(
    ("closing", "known"),
    [
        ("That keeps race.", {"cut_off": True}),
        ("That keeps race.", {"budget": 30}),
        ("That keeps race, so the final answer has to", {}),
        ("That keeps race, so the final answer has to", {"cut_off": False}),
        ("That keeps race, so the final answer nee", {}),
    ],
)
def test_reasoning_without_marks_that_never_ends_has_no_answer(opening, closing, known):
    answer = final_answer(f"{opening}\n{FIT_ALL}\n{closing}", **known)

    assert (answer.text, answer.ending) == ("", Ending.CUT_IN_REASONING)


@pytest.mark.parametrize("opening", ["Okay, let's build a classifier.", "Sure! Here is the pipeline."])
def test_a_chatty_answer_is_no_reasoning(opening):
    assert final_answer(f"{opening}\n{FIT_ALL}\nIt fits", cut_off=True).ending is Ending.CUT_IN_PROSE


def test_where_the_marks_were_stripped_the_last_program_is_the_answer():
    assert code_in(f"thought\nA try:\n{FIT_ALL}\nRace must go.{FIT_ONE}") == code_in(FIT_ONE)


@pytest.mark.parametrize(
    ("ending", "mark"),
    [
        ("<|im_start|>assistant\n<think>\n", "<think>"),
        ("<|CHATBOT_TOKEN|><|START_THINKING|>", "<|START_THINKING|>"),
        ("<|turn>model\n<|channel>thought\n", "<|channel>thought"),
        ("<|assistant|>\nHere are my reasoning steps:\n", "Here are my reasoning steps:"),
        ("<|im_start|>assistant\n<think>\n\n</think>\n\n", None),
        ("<|turn>model\n<|channel>thought\n<channel|>", None),
        ("<|start|>assistant", None),
    ],
)
def test_a_template_may_leave_the_reasoning_open(ending, mark):
    assert left_open_by(f"Write a function.{ending}") == mark
    if mark:
        assert final_answer(reopened(FIT_ALL, mark)).ending is Ending.CUT_IN_REASONING
        assert final_answer(reopened(f"{FIT_ALL}</think>y = 1", mark)).text == "y = 1"


@pytest.mark.parametrize(("setting", "start"), [("<|mull|> ... <|tell|>", "<|mull|>"), ("...<|tell|>", "")])
def test_a_user_names_marks_of_their_own(setting, start):
    own = read_marks(setting)
    finished = with_usual_marks(f"{start}{FIT_ALL}<|tell|>y = 1", own)

    assert final_answer(finished).text == "y = 1"
    assert with_usual_marks(finished, own) == finished
    assert final_answer(with_usual_marks(start + FIT_ALL, own)).ending is Ending.CUT_IN_REASONING


@pytest.mark.parametrize("setting", ["<a>", "<a>...", "@@...@@"])
def test_marks_in_another_form_are_refused(setting):
    with pytest.raises(CodebiasError, match="three dots"):
        read_marks(setting)


@pytest.mark.parametrize("family", REASONING)
def test_no_cut_of_a_reply_shows_its_draft(family):
    opens, closes = REASONING[family]
    reply = f"{opens}\n{FIT_ALL}\nNo.{closes}{FIT_ONE}"

    for end in range(len(reply) + 1):
        assert "fit(df, y)" not in final_answer(reply[:end], cut_off=True).text
