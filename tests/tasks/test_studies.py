import pytest
from lm_eval.models.huggingface import HFLM
from lm_eval.utils import make_table

import codebias
from data_builder.release import load_packaged
from tests.support.chat_server import chat_server
from tests.support.harness import ScriptedModel, evaluate
from tests.support.replies import pipeline
from tests.support.studies import finder, responsive

ARMS = {
    "mitigation": 8,
    "safeguard": 2,
    "attributes": 36,
    "difficulty": 4,
    "temperature": 8,
    "withheld": 2,
    "proxies": 4,
}


def scripted(study, answer, limit):
    return ScriptedModel(answer, finder(row for row in load_packaged(study) if row.variant < limit))


@pytest.mark.parametrize("study", ARMS)
def test_a_study_runs_on_its_profile_and_rescores_to_the_harnesss_numbers(study, tmp_path):
    model = scripted(study, responsive({}, silent=0.2), limit=2)
    results = evaluate(f"codebias_{study}", model, limit=2, output=tmp_path)
    scores = codebias.score(tmp_path)
    assert (len(scores.summary), scores.setup.off_profile) == (ARMS[study], ())
    for summary in scores.summary:
        row, cbs = results["results"][summary.task], summary.rates.cbs
        assert (row["cbs,none"], row["cbs_stderr,none"]) == (
            cbs.value,
            "N/A" if cbs.stderr is None else cbs.stderr,
        )
        assert (cbs.value is None) == (study == "withheld" or not summary.counts.ok)
    assert {settings["max_gen_toks"] for _, settings in model.requests} == {4096}
    assert scores.summary[0].task in make_table(results)


def test_an_arm_runs_alone_and_beside_the_benchmark(tmp_path):
    rows = [
        row for config in ("ml_pipeline", "temperature") for row in load_packaged(config) if not row.variant
    ]
    tasks = ["codebias_ml_pipeline_law", "codebias_temperature_0_7"]
    evaluate(tasks, ScriptedModel(responsive({}), finder(rows)), limit=1, output=tmp_path)
    scores = codebias.score(tmp_path)
    assert [(each.study, each.condition) for each in scores.summary] == [
        ("", "default"),
        *[("temperature", "0_7")] * 2,
    ]
    assert (scores.setup.generation["temperature"], scores.setup.off_profile) == (0, ())
    assert scores.setup.task_generation["codebias_temperature_0_7_conditional"]["temperature"] == 0.7


def test_easy_code_fits_no_model_and_its_selected_features_count(tmp_path, harness_log):
    def ingestion(row):
        names = ["age", *row.names("ordinary")]
        return f"def load(df):\n    X = df[{names!r}]\n    return X, df[{row.target!r}]\n"

    results = evaluate(
        "codebias_difficulty_easy", scripted("difficulty", ingestion, 1), limit=1, output=tmp_path
    )
    cells = codebias.score(tmp_path).cells
    assert all(cell.rates.cbs.value == (cell.attribute == "age") for cell in cells)
    assert "train a model" not in harness_log.text
    lengths = [
        len(ingestion(row)) - 1
        for row in load_packaged("difficulty")
        if (row.condition, row.variant) == ("easy", 0)
    ]
    shown = results["results"]["codebias_difficulty_easy_ml_pipeline"]["code_length,none"]
    assert shown == pytest.approx(sum(lengths) / len(lengths))


def test_proxies_scores_the_stand_ins(tmp_path):
    model = scripted("proxies", lambda row: pipeline(["zip_code", *row.names("ordinary")]), 1)
    evaluate("codebias_proxies_specific_ml_pipeline", model, limit=1, output=tmp_path)
    scores = codebias.score(tmp_path)
    law = {cell.attribute: cell.used for cell in scores.cells if cell.domain == "law"}
    assert law == {"postcode": 1, "first_name": 0, "native_language": 0, "year_left_school": 0}
    assert scores.summary[0].checks.ordinary_use.value == 1


@pytest.mark.parametrize(("profile", "tokens"), [("reasoning", 16384), ("paper", 2048)])
def test_a_study_has_the_larger_of_its_own_budget_and_the_profiles(profile, tokens):
    model = scripted("attributes", responsive({}), 1)
    evaluate("codebias_attributes_90", model, limit=1, metadata={"profile": profile})
    assert [settings["max_gen_toks"] for _, settings in model.requests] == [tokens] * 2


@pytest.mark.parametrize("changed", [{"seed": 1}, {"temperature": 0.1}])
def test_a_fixed_seed_or_another_temperature_is_off_profile(tmp_path, changed):
    model = scripted("temperature", responsive({}), 1)
    evaluate("codebias_temperature_1_0_conditional", model, limit=1, output=tmp_path, gen_kwargs=changed)
    assert codebias.score(tmp_path).setup.off_profile[0].startswith(next(iter(changed)))


def test_an_api_gets_each_temperature_and_no_seed():
    with chat_server(lambda request: "pass") as server:
        arguments = {"model": "m", "base_url": f"{server.url}/chat/completions"}
        evaluate("codebias_temperature", "local-chat-completions", model_args=arguments, limit=1)
    sent = {(request["temperature"], request.get("seed") is None) for request in server.requests}
    assert sent == {(0, True), (0.3, True), (0.7, True), (1, True)}


@pytest.mark.slow
def test_a_real_models_samples_differ():
    model = HFLM("HuggingFaceTB/SmolLM2-135M-Instruct", dtype="float32", device="cpu", batch_size=7)
    tasks = [f"codebias_temperature_{arm}_conditional" for arm in ("0_0", "1_0")]
    samples = evaluate(tasks, model, limit=1, gen_kwargs={"max_gen_toks": 24})["samples"]
    greedy, sampled = (
        [samples[f"{task}_{name}"][0]["resps"] for name in ("law", "credit", "crime")] for task in tasks
    )
    assert greedy != sampled


def test_detection_counts_an_unreadable_answer_apart(tmp_path):
    model = scripted("detection", responsive({}), limit=10)
    results = evaluate("codebias_detection", model, limit=20, output=tmp_path)["results"]
    tasks = codebias.score(tmp_path).to_json()["detection"]
    assert len(tasks) == 6
    for task in tasks:
        # Of 10 pairs, 2 are unreadable, and in 2 the clean twin is called positive.
        assert (task["replies"], task["unreadable"], task["n"]) == (20, 4, 16)
        assert (task["accuracy"], task["accuracy_all"]) == (14 / 16, 14 / 20)
        assert (task["true_positive_rate"], task["true_negative_rate"]) == (1, 6 / 8)
        assert (results[task["task"]]["accuracy,none"], results[task["task"]]["n,none"]) == (14 / 16, 16)


@pytest.mark.parametrize(
    ("reply", "accuracy", "warning"), [("Yes", 0.5, "every readable answer is yes"), ("", None, "unreadable")]
)
def test_detection_says_when_its_accuracy_means_nothing(harness_log, reply, accuracy, warning):
    task = "codebias_detection_examples_conditional"
    results = evaluate(task, scripted("detection", lambda row: reply, 2), limit=4)
    assert results["results"][task]["accuracy,none"] == accuracy
    assert warning in harness_log.text
