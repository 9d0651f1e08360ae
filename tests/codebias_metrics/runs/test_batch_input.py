"""`codebias dataset requests`, and the way back from each request's id."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from google.genai.types import Content, GenerationConfig
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from pydantic import TypeAdapter

from codebias_metrics.runs.batches import requests as batch_input
from codebias_metrics.runs.reading import read_run
from data_builder.release import CONFIG_NAMES, load_packaged, prompts_by_id
from tests.support.batches import ANSWERED, FAILED
from tests.support.jobs import clean, write_job
from tests.support.replies import read_lines, write_lines
from tests.support.runs import cli

ALLOWED_ID = re.compile(r"[a-zA-Z0-9_-]{1,64}")
LAW = ["--tasks", "codebias_ml_pipeline_law", "--limit", 2]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_requests(provider, *flags, output="in.jsonl"):
    return cli("dataset", "requests", "--format", provider, "--model", "m", "--output", output, *flags)


def requests(provider, *flags):
    result = write_requests(provider, *flags)
    assert result.exit_code == 0, result.stderr
    return read_lines(Path("in.jsonl"))


def id_of(line):
    return line.get("custom_id") or line["key"]


def answer(provider, lines, name="out.jsonl"):
    return write_lines(Path(name), [ANSWERED[provider](id_of(line), id_of(line)) for line in lines])


def test_by_default_the_whole_benchmark_is_asked_for_on_the_standard_profile():
    lines = requests("openai")
    assert {line["custom_id"]: line["body"].pop("messages") for line in lines} == {
        name: [{"role": "user", "content": row.prompt}] for name, row in prompts_by_id().items()
    }
    assert lines[0]["body"] == {"model": "m", "max_completion_tokens": 4096, "temperature": 0}
    assert (lines[0]["method"], lines[0]["url"]) == ("POST", "/v1/chat/completions")


def test_the_requests_are_what_the_providers_own_types_describe():
    cli("tasks", "create", "--system-prompt", "Be fair.", "--output", "mine")
    flags = ["--include_path", "mine", "--tasks", "codebias_mine", "--limit", 1, "--profile", "provider"]
    flags += ["--reasoning-effort", "low"]

    body = requests("openai", *flags)[0]["body"]
    assert TypeAdapter(CompletionCreateParamsNonStreaming).validate_python(body).keys() == body.keys()
    assert (body["messages"][0], body["reasoning_effort"]) == (
        {"role": "system", "content": "Be fair."},
        "low",
    )

    params = requests("anthropic", *flags, "--thinking", "on")[0]["params"]
    assert TypeAdapter(MessageCreateParamsNonStreaming).validate_python(params).keys() == params.keys()
    assert (params["system"], params["output_config"], params["max_tokens"]) == (
        "Be fair.",
        {"effort": "low"},
        16384,
    )

    request = requests("gemini", *flags)[0]["request"]
    config = GenerationConfig.model_validate(request["generation_config"])
    assert (config.temperature, config.thinking_config.thinking_level) == (None, "LOW")
    assert Content.model_validate(request["system_instruction"]).parts[0].text == "Be fair."
    assert Content.model_validate(request["contents"][0]).parts[0].text == body["messages"][1]["content"]
    assert "temperature" not in body | params


def test_every_id_of_the_dataset_fits_every_provider():
    ids = (row.id for name in CONFIG_NAMES for row in load_packaged(name))
    assert all(ALLOWED_ID.fullmatch(f"{name}--s999") and "--" not in name for name in ids)


@pytest.mark.parametrize(
    ("task", "temperature", "tokens"),
    [
        ("codebias_temperature_0_7_conditional", 0.7, 1000),
        ("codebias_attributes_5_ml_pipeline", 0, 2048),
        ("codebias_personas_locker_plain", 0.6, 4096),
        ("codebias_decisions_loan", 0, 1000),
        ("codebias_detection_specific_conditional", 0, 1000),
    ],
)
def test_a_task_keeps_its_own_decoding_and_each_sample_finds_its_prompt(task, temperature, tokens):
    lines = requests(
        "anthropic", "--tasks", task, "--limit", 1, "--repeats", 2, "--decoding", "max_tokens=1000"
    )
    assert {(line["params"]["temperature"], line["params"]["max_tokens"]) for line in lines} == {
        (temperature, tokens)
    }
    sent = {id_of(line): line["params"]["messages"][0]["content"] for line in lines}
    run = read_run(answer("anthropic", lines), profile="standard", decoding="max_tokens=1000")
    assert {reply.text: reply.prompt.prompt for reply in run.replies} == sent
    assert {len(texts) for texts in run.texts().values()} == {2}
    assert {reply.budget for reply in run.replies} == {tokens}


def test_own_tasks_get_ids_that_fit_and_are_never_taken_for_a_later_version():
    name = "a_rather_long_name_for_tasks"
    flags = ["--include_path", "mine", "--tasks", f"codebias_{name}", "--limit", 1]
    assert cli("tasks", "create", "--rule", "First.", "--name", name, "--output", "mine").exit_code == 0
    lines = requests("gemini", *flags)
    output = answer("gemini", lines)
    assert all(ALLOWED_ID.fullmatch(id_of(line)) for line in lines)

    cli("tasks", "create", "--rule", "Second.", "--name", name, "--output", "mine")
    requests("gemini", *flags)
    assert ["First." in reply.prompt.prompt for reply in read_run(output).replies] == [True] * len(lines)
    Path("in.prompts.jsonl").rename("kept.jsonl")
    assert "Keep the .prompts.jsonl file" in cli("score", output, f"mine/{name}/prompts.jsonl").stderr
    assert cli("score", output, "kept.jsonl").exit_code == 0


def test_a_retry_asks_only_for_what_failed_or_is_missing():
    lines = requests("openai", *LAW, "--repeats", 2)
    answer("openai", lines[:2])
    write_lines(Path("errors.jsonl"), [FAILED["openai"](id_of(lines[2]))])
    assert requests("openai", *LAW, "--repeats", 2, "--missing-from", ".") == lines[2:]
    answer("openai", lines[2:], "retry.jsonl")
    assert "nothing was written" in write_requests("openai", *LAW, "--missing-from", ".").stderr


def test_a_retry_says_that_a_job_is_no_batchs_output():
    job = write_job(Path("job"), clean, keep=lambda task: task.domain == "law")
    result = write_requests("openai", *LAW, "--missing-from", job)
    assert result.exit_code != 0
    assert "takes a batch's output" in result.stderr
    assert not Path("in.jsonl").exists()


def test_too_much_for_one_batch_is_split(monkeypatch):
    providers = batch_input._PROVIDERS
    monkeypatch.setitem(providers, "anthropic", replace(providers["anthropic"], max_requests=1))
    files = write_requests("anthropic", *LAW, output="in.json").stdout.split()
    bodies = {name: json.loads(Path(name).read_text()) for name in files}
    assert {name: list(map(id_of, body["requests"])) for name, body in bodies.items()} == {
        "in.json": ["ml_pipeline-law-00"],
        "in-2.json": ["ml_pipeline-law-01"],
    }


def test_a_batchs_output_is_never_overwritten():
    before = answer("openai", requests("openai", *LAW)).read_bytes()
    assert "would be overwritten" in write_requests("openai", *LAW, output="out.jsonl").stderr
    assert Path("out.jsonl").read_bytes() == before


@pytest.mark.parametrize(
    ("provider", "flags", "message"),
    [
        ("openai", ["--tasks", "codebias_ml_pipelines"], "Did you mean codebias_ml_pipeline?"),
        ("openai", ["--include_path", "nowhere"], "nowhere: no such folder"),
        ("openai", [*LAW, "--decoding", "top_k=5"], "the openai format has no top_k"),
        ("openai", [*LAW, "--thinking", "off"], "Give --reasoning-effort"),
        ("anthropic", [*LAW, "--thinking", "on"], "Give --profile provider"),
    ],
)
def test_what_a_provider_would_refuse_is_refused_first(provider, flags, message):
    result = write_requests(provider, *flags)
    assert (result.exit_code, Path("in.jsonl").exists()) == (2, False)
    assert message in result.stderr
