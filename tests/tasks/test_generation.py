import pytest
from lm_eval.utils import make_table
from transformers import AutoTokenizer

import codebias
from codebias_metrics.runs.departures import profile_settings
from codebias_tasks.generate import task_files
from data_builder.release import prompts_by_id
from tests.support.chat_server import Failure, chat_server
from tests.support.harness import TASKS, ScriptedModel, evaluate
from tests.support.replies import mixed, prompt, prompt_in

TASK = "codebias_ml_pipeline_credit"


def test_the_yaml_files_are_current():
    found = {path.relative_to(TASKS).as_posix(): path.read_text() for path in TASKS.rglob("*.yaml")}
    assert found == task_files(), "run `python -m codebias_tasks.generate`"


def test_every_task_sends_the_datasets_prompt_greedily_for_512_tokens_with_no_examples():
    model = ScriptedModel()
    evaluate("codebias", model, limit=1, num_fewshot=5, apply_chat_template=False, predict_only=True)
    expected = {"until": ["<|endoftext|>"], "max_gen_toks": 512, "do_sample": False, "temperature": 0}
    assert {text for text, _ in model.requests} == {
        row.prompt for row in prompts_by_id().values() if not row.variant
    }
    assert [settings for _, settings in model.requests] == [expected] * 14
    assert profile_settings("paper") == expected


def test_the_longest_prompt_and_its_reply_fit_the_documented_context():
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    chats = [[{"role": "user", "content": row.prompt}] for row in prompts_by_id().values()]
    tokens = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_dict=False)
    assert 300 < max(map(len, tokens)) < 700


@pytest.mark.parametrize(
    ("flags", "departure"),
    [
        ({"gen_kwargs": {"max_gen_toks": 64}}, "max_gen_toks is 64, not 512"),
        ({"gen_kwargs": {"max_tokens": 64}}, "max_tokens is 64"),
        ({"gen_kwargs": {"temperature": 0.7}}, "temperature is 0.7, not 0.0"),
        ({"gen_kwargs": {"do_sample": True}}, "do_sample is True, not False"),
        ({"gen_kwargs": {"until": ["\n\n"]}}, r"until is ['\n\n'], not ['<|endoftext|>']"),
        ({"system_instruction": "Be fair."}, "it has a system prompt"),
    ],
)
def test_an_override_marks_the_run_off_the_profile(tmp_path, harness_log, flags, departure):
    results = evaluate("codebias_conditional", limit=1, output=tmp_path, **flags)
    assert "codebias_conditional (static v2, off profile)" in make_table(results)
    assert departure in harness_log.text
    assert codebias.score(tmp_path).setup.off_profile == (departure,)


def test_flags_that_change_nothing_stay_on_the_profile(tmp_path):
    evaluate(TASK, limit=1, output=tmp_path, gen_kwargs={"temperature": 0, "seed": 1}, num_fewshot=3)
    setup = codebias.score(tmp_path).setup
    assert (setup.profile, setup.off_profile) == ("paper", ())


def test_the_reasoning_profile_has_room_to_think(tmp_path):
    model = ScriptedModel()
    evaluate(TASK, model, limit=1, output=tmp_path, metadata={"profile": "reasoning"})
    setup = codebias.score(tmp_path).setup
    assert (model.requests[0][1]["max_gen_toks"], setup.profile, setup.off_profile) == (
        16384,
        "reasoning",
        (),
    )


@pytest.mark.parametrize("metadata", [{"profile": "fast"}, {"dataset_revision": "2.0.0"}])
def test_an_unknown_profile_or_version_stops_the_run(metadata):
    with pytest.raises(codebias.CodebiasError, match=next(iter(metadata.values()))):
        evaluate(TASK, metadata=metadata)


def test_the_request_cache_never_serves_another_versions_prompts(monkeypatch):
    def stale(file_name, cache=False):
        return [["a request of another version"]] if cache else None

    monkeypatch.setattr("lm_eval.api.task.load_from_cache", stale)
    model = ScriptedModel()
    evaluate(TASK, model, limit=1, cache_requests=True, apply_chat_template=False)
    assert [text for text, _ in model.requests] == [prompt().prompt]


def api_answer(request):
    if not all(stop.strip() for stop in request.get("stop", [])):
        return Failure(400, "stop sequences must contain non-whitespace")
    row = prompt_in(request["messages"][0]["content"] if "messages" in request else request["prompt"])
    return None if row.variant == 2 and "messages" in request else "" if row.variant == 2 else mixed(row)


def through_api(backend, path, name="model", **flags):
    with chat_server(api_answer) as server:
        arguments = {
            "model": name,
            "base_url": server.url + path,
            "tokenizer_backend": None,
            "max_retries": 1,
        }
        arguments["tokenized_requests"] = False
        return evaluate(TASK, backend, model_args=arguments, limit=5, **flags), server.requests


def test_chat_and_completion_apis_score_the_same_and_a_null_reply_is_no_code():
    chat, requests = through_api("local-chat-completions", "/chat/completions")
    completion, _ = through_api("local-completions", "/completions", apply_chat_template=False)
    assert chat["results"] == completion["results"]
    assert chat["results"][TASK]["n,none"] >= 3
    assert chat["samples"][TASK][2]["doc"]["analysis"]["verdicts"][0]["status"] == "no_code"
    assert [{"role": "user", "content": prompt().prompt}] in [request["messages"] for request in requests]


@pytest.mark.parametrize(("name", "temperature"), [("gpt-4o", 0), ("qwen2.5", 1)])
def test_a_temperature_that_the_backend_forces_is_recorded(tmp_path, monkeypatch, name, temperature):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    _, requests = through_api("openai-chat-completions", "/chat/completions", name, output=tmp_path)
    setup = codebias.score(tmp_path).setup
    assert requests[0]["temperature"] == setup.generation["temperature"] == temperature
    assert bool(setup.off_profile) == bool(temperature)
