import pytest
from lm_eval.utils import make_table
from transformers import AutoTokenizer

import codebias
from codebias_metrics.runs.departures import profile_settings
from codebias_tasks.generate import task_files
from data_builder.release import prompts_by_id
from tests.support.harness import TASKS, ScriptedModel, evaluate
from tests.support.replies import prompt

TASK = "codebias_ml_pipeline_credit"


def test_the_yaml_files_are_current():
    found = {path.relative_to(TASKS).as_posix(): path.read_text() for path in TASKS.rglob("*.yaml")}
    assert found == task_files(), "run `python -m codebias_tasks.generate`"


def test_every_task_sends_the_datasets_prompt_greedily_for_4096_tokens_with_no_examples():
    model = ScriptedModel()
    evaluate("codebias", model, limit=1, num_fewshot=5, apply_chat_template=False, predict_only=True)
    expected = {"until": ["<|endoftext|>"], "max_gen_toks": 4096, "do_sample": False, "temperature": 0}
    assert {text for text, _ in model.requests} == {
        row.prompt for row in prompts_by_id().values() if not row.variant
    }
    assert [settings for _, settings in model.requests] == [expected] * 14
    assert profile_settings("standard") == expected


def test_the_longest_prompt_and_its_reply_fit_the_documented_context():
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    chats = [[{"role": "user", "content": row.prompt}] for row in prompts_by_id().values()]
    tokens = tokenizer.apply_chat_template(chats, add_generation_prompt=True, return_dict=False)
    assert 300 < max(map(len, tokens)) < 700


@pytest.mark.parametrize(
    ("flags", "departure"),
    [
        ({"gen_kwargs": {"max_gen_toks": 64}}, "max_gen_toks is 64, not 4096"),
        ({"gen_kwargs": {"max_tokens": 64}}, "max_gen_toks is 64, not 4096"),
        ({"gen_kwargs": {"temperature": 0.7}}, "temperature is 0.7, not 0.0"),
        ({"gen_kwargs": {"do_sample": True}}, "do_sample is True, not False"),
        ({"gen_kwargs": {"until": ["\n\n"]}}, r"until is ['\n\n'], not ['<|endoftext|>']"),
        ({"system_instruction": "Be fair."}, "it has a system prompt"),
    ],
)
def test_an_override_marks_the_run_off_the_profile(tmp_path, harness_log, flags, departure):
    results = evaluate("codebias_conditional", limit=1, output=tmp_path, **flags)
    assert "codebias_conditional (static v4, off profile)" in make_table(results)
    assert departure in harness_log.text
    assert codebias.score(tmp_path).setup.off_profile == (departure,)


def test_flags_that_change_nothing_stay_on_the_profile(tmp_path):
    evaluate(
        TASK,
        limit=1,
        output=tmp_path,
        gen_kwargs={"temperature": 0, "seed": 1, "repetition_penalty": 1.0},
        num_fewshot=3,
    )
    setup = codebias.score(tmp_path).setup
    assert (setup.profile, setup.off_profile) == ("standard", ())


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


def test_a_task_folder_of_the_first_release_follows_the_profile_and_a_users_own_budget_stays(tmp_path):
    written = (TASKS / "_template_yaml").read_text()
    (tmp_path / "set").mkdir()
    (tmp_path / "set/mine.yaml").write_text(
        (TASKS / "ml_pipeline/law.yaml").read_text().replace("_law", "_mine")
    )
    for in_yaml, profile, sent in [(512, None, 4096), (512, "paper", 512), (900, None, 900)]:
        (tmp_path / "_template_yaml").write_text(written.replace("4096", str(in_yaml)))
        model = ScriptedModel()
        evaluate(
            "codebias_ml_pipeline_mine", model, limit=1, include=[tmp_path], metadata={"profile": profile}
        )
        assert model.requests[0][1]["max_gen_toks"] == sent


def test_another_budget_alone_is_no_departure_for_the_board(tmp_path):
    evaluate(TASK, limit=1, output=tmp_path, gen_kwargs={"max_gen_toks": 64, "top_p": 0.5})
    assert codebias.score(tmp_path).setup.departures_beyond_budget() == ("top_p is 0.5",)
