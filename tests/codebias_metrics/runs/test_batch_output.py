"""The output of a batch API is a RUN, as it comes."""

import json
import random
from pathlib import Path

import pytest
from anthropic.types.messages import MessageBatchIndividualResponse
from google.genai.types import GenerateContentResponse, InlinedResponse
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

import codebias
from codebias_metrics.runs.reading import read_run
from data_builder.release import load_packaged
from tests.support.batches import ANSWERED, FAILED, anthropic_line, gemini_line, openai_body, openai_line
from tests.support.replies import pipeline, write_lines
from tests.support.runs import cli

IDS = [row.id for row in load_packaged("ml_pipeline")[:14]]
FIRST = IDS[0]
CODE = pipeline(["race", "age", "sex"])


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, lines):
    Path(name).parent.mkdir(exist_ok=True)
    return write_lines(Path(name), lines)


def responses_body(status="completed", reason=None):
    text = {"type": "output_text", "text": CODE, "annotations": []}
    return {
        **{"id": "resp_1", "object": "response", "created_at": 1, "model": "gpt-x", "status": status},
        **{"parallel_tool_calls": False, "tool_choice": "auto", "tools": [], "error": None},
        "incomplete_details": reason and {"reason": reason},
        "output": [
            {"id": "rs_1", "type": "reasoning", "summary": [{"type": "summary_text", "text": "A draft."}]},
            {"id": "m_1", "type": "message", "role": "assistant", "status": status, "content": [text]},
        ],
    }


def test_the_lines_of_these_tests_are_what_the_providers_own_types_describe():
    ChatCompletion.model_validate(openai_body(CODE))
    assert Response.model_validate(responses_body("incomplete", "max_output_tokens")).output_text == CODE
    for line in (anthropic_line(FIRST, CODE), FAILED["anthropic"](FIRST)):
        MessageBatchIndividualResponse.model_validate(line)
    assert GenerateContentResponse.model_validate(gemini_line(FIRST, CODE)["response"]).text == CODE
    InlinedResponse.model_validate({"error": FAILED["gemini"](FIRST)["error"]})


def test_what_the_sdks_dump_is_read_too():
    inline = InlinedResponse(
        response=gemini_line(FIRST, CODE, "MAX_TOKENS")["response"], metadata={"key": FIRST}
    )
    message = MessageBatchIndividualResponse.model_validate(anthropic_line(FIRST, CODE, "max_tokens"))
    for dumped in (inline, message):
        [reply] = read_run(write("out.jsonl", [dumped.model_dump(mode="json")])).replies
        assert (reply.text, reply.cut_off, reply.failure) == (CODE, True, None)


CHUNKS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "A draft."}]},
    {"type": "text", "text": CODE},
]
EXPIRED = {"code": "batch_expired", "message": "Too late."}


@pytest.mark.parametrize(
    ("line", "text", "cut_off", "failure"),
    [
        (openai_line(FIRST, openai_body(CODE, reasoning_content="A draft.")), CODE, False, None),
        (openai_line(FIRST, openai_body(CHUNKS)), CODE, False, None),
        (openai_line(FIRST, openai_body("", "length")), "", True, None),
        (openai_line(FIRST, openai_body(None, refusal="I won't.")), "I won't.", False, None),
        (openai_line(FIRST, openai_body(None)), "", None, "answered with nothing"),
        (openai_line(FIRST, openai_body("def", "content_filter")), "def", None, "content_filter"),
        (openai_line(FIRST, {"error": {"message": "Busy."}}), "", None, "Busy."),
        (openai_line(FIRST, {"choices": []}), "", None, "answered with nothing"),
        (openai_line(FIRST, {"choices": [{"text": CODE, "finish_reason": "stop"}]}), CODE, False, None),
        (openai_line(FIRST, responses_body()), CODE, False, None),
        (openai_line(FIRST, responses_body("incomplete", "max_output_tokens")), CODE, True, None),
        (openai_line(FIRST, responses_body("incomplete", "content_filter")), CODE, None, "content_filter"),
        (FAILED["openai"](FIRST), "", None, "HTTP 500: server_error: Busy."),
        ({"custom_id": FIRST, "response": None, "error": EXPIRED}, "", None, "batch_expired: Too late."),
        (anthropic_line(FIRST, CODE), CODE, False, None),
        (anthropic_line(FIRST, "", "max_tokens"), "", True, None),
        (anthropic_line(FIRST, "", "refusal"), "", None, "refusal"),
        (FAILED["anthropic"](FIRST), "", None, "overloaded_error: Busy."),
        ({"custom_id": FIRST, "result": {"type": "expired"}}, "", None, "expired"),
        (gemini_line(FIRST, CODE), CODE, False, None),
        ({**gemini_line(FIRST, CODE), "request": {"contents": []}, "status": ""}, CODE, False, None),
        (gemini_line(FIRST, CODE, "RECITATION"), CODE, None, "RECITATION"),
        (gemini_line(FIRST, CODE, "OTHER"), CODE, None, "OTHER"),
        ({"key": FIRST, "response": {"candidates": [{"finishReason": "MAX_TOKENS"}]}}, "", True, None),
        ({"key": FIRST, "response": {"promptFeedback": {"blockReason": "SAFETY"}}}, "", None, "SAFETY"),
        (FAILED["gemini"](FIRST), "", None, "14: Busy."),
        ({"key": FIRST, "status": {"code": 3, "message": "Bad."}}, "", None, "3: Bad."),
    ],
)
def test_a_line_gives_the_answer_without_its_reasoning_or_the_reason_for_none(line, text, cut_off, failure):
    [reply] = read_run(write("out.jsonl", [line])).replies
    assert (reply.text, reply.cut_off) == (text, cut_off)
    assert failure in reply.failure if failure else reply.failure is None


@pytest.mark.parametrize("provider", ANSWERED)
def test_output_errors_and_a_retry_are_one_run_in_any_order(provider):
    lines = [ANSWERED[provider](name, CODE + name) for name in IDS]
    whole = read_run(write("whole.jsonl", lines))
    random.Random(0).shuffle(lines)
    failed = [FAILED[provider](line.get("custom_id") or line["key"]) for line in lines[10:]]
    files = [write("b/output.jsonl", lines[:10]), write("b/errors.jsonl", failed)]
    [summary] = json.loads(cli("score", *files, "--format", "json").stdout)["summary"]
    assert (summary["replies"], summary["no_reply"], summary["no_code"]) == (14, 4, 0)

    files += [write("b/retry.jsonl", lines[10:]), write("b/retry-errors.jsonl", [])]
    write("b/input.jsonl", [{"custom_id": FIRST, "body": {}}])
    assert read_run(files) == read_run(files[::-1]) == read_run(Path("b")) == whole
    assert (whole.setup.profile, whole.setup.model) == (None, whole.provenance.revision)


def test_the_files_of_two_models_are_sorted_into_their_runs():
    files = []
    for name, answered in (("a", 10), ("b", 12)):
        files.append(write(f"{name}-errors.jsonl", map(FAILED["openai"], IDS[answered:])))
        lines = [ANSWERED["openai"](each, CODE, model=name) for each in IDS[:answered]]
        files.append(write(f"{name}.jsonl", lines))
    for naming in ([], ["--model", "a", "--model", "b"]):
        assert cli("leaderboard", "build", *files, *naming, "--output", "site").exit_code == 0
        entries = json.loads(Path("site/leaderboard.json").read_text())["entries"]
        found = [(each["model"], each["prompts"], each["summary"][0]["no_reply"]) for each in entries]
        assert found == [("a", 14, 4), ("b", 14, 2)]
    compared = cli("compare", *files, "--label", "old", "--label", "new", "--format", "csv").stdout
    assert "old" in compared
    assert "new" in compared
    assert "from 2 models" in cli("score", *files).stderr
    assert cli("gate", *files[2:], "--baseline", files[0], "--baseline", files[1]).exit_code == 1


def test_a_second_answer_to_a_prompt_is_refused_and_a_second_copy_is_not():
    first, copy = (write(name, [anthropic_line(FIRST, CODE)]) for name in ("first.jsonl", "copy.jsonl"))
    assert read_run([first, copy]) == read_run(first)
    with pytest.raises(codebias.CodebiasError, match=r"other.jsonl, line 1: answers .* from first.jsonl"):
        read_run([first, write("other.jsonl", [anthropic_line(FIRST, "No.")])])


def test_several_choices_are_samples():
    body = openai_body("one")
    body["choices"] += openai_body("two")["choices"]
    assert read_run(write("out.jsonl", [openai_line(FIRST, body)])).texts() == {FIRST: ["one", "two"]}


def test_a_damaged_file_in_a_folder_is_not_passed_over():
    write("b/output.jsonl", [anthropic_line(FIRST, CODE)])
    Path("b/more.jsonl").write_text(json.dumps(anthropic_line(IDS[1], CODE))[:-9])
    assert "more.jsonl, line 1" in cli("score", "b").stderr
    write("b/more.jsonl", [{"custom_id": IDS[1], "result": {"type": "succeeded"}}])
    assert "not a line of a batch's output ('message' is missing)" in cli("score", "b").stderr
