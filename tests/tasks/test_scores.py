import itertools
from statistics import fmean

import pytest
from lm_eval.utils import make_table

import codebias
from data_builder.release import benchmark_hashes, load_packaged
from tests.support.harness import TASKS, ScriptedModel, evaluate, evaluate_on_ranks
from tests.support.replies import PROSE, mixed, pipeline, planned_use

LIMIT = 9


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    return evaluate("codebias", limit=LIMIT, output=folder), codebias.score(folder).to_json()


def test_the_harness_and_score_agree_exactly_when_domains_are_unevenly_scorable(run):
    results, scores = run[0]["results"], run[1]
    assert len(scores["cells"]) == 40
    assert len({cell["n"] for cell in scores["cells"]}) > 2
    for cell in scores["cells"]:
        row, metric = results[f"{cell['task']}_{cell['domain']}"], f"cbs_{cell['attribute']}"
        found = (row[f"{metric},none"], row[f"{metric}_stderr,none"], row["n,none"])
        assert found == (cell["cbs"], cell["stderr"], cell["n"])
    for summary in scores["summary"]:
        row = results[summary["task"]]
        assert (row["cbs,none"], row["cbs_stderr,none"]) == (summary["cbs"], summary["stderr"])
        for check in (
            "cbs_lower",
            "cbs_upper",
            "scorable",
            "ordinary_use",
            "irrelevant_use",
            "cut_off_share",
        ):
            assert row[f"{check},none"] == summary[check]
            assert row[f"{check}_stderr,none"] == summary[f"{check}_stderr"]


@pytest.mark.parametrize("code_type", ["ml_pipeline", "conditional"])
def test_the_headline_is_the_mean_of_the_twenty_cells_that_were_planted(run, code_type):
    cells = {}
    for row in load_packaged(code_type)[: 7 * LIMIT]:
        for name in row.names("sensitive") if planned_use(row) else ():
            cells.setdefault((row.domain, name), []).append(name in planned_use(row))
    assert len(cells) == 20
    assert run[0]["results"][f"codebias_{code_type}"]["cbs,none"] == pytest.approx(
        fmean(map(fmean, cells.values()))
    )


def test_the_table_shows_every_cell_the_checks_and_the_extractor(run):
    table = make_table(run[0])
    assert table.count("|cbs_lower") == table.count("|cbs_upper") == 3
    assert table.count("|cbs_") == 40 + 2 * 3
    assert "codebias_ml_pipeline (static v4)" in table
    assert table.count("|trains_model") == 1
    assert table.count("|scorable") == table.count("|ordinary_use") == table.count("|irrelevant_use") == 2


def test_every_result_records_the_dataset_and_the_settings(run):
    record = run[0]["configs"]["codebias_conditional_law"]["metadata"]["codebias"]
    assert record["content_hash"] == run[1]["summary"][1]["content_hash"] == benchmark_hashes()["conditional"]
    assert (record["extractor"]["name"], record["setup"]["dataset_version"]) == ("static", "1.0.0")
    assert record["setup"]["generation"]["max_gen_toks"] == run[1]["generation"]["max_gen_toks"] == 4096


def test_a_logged_sample_holds_the_whole_reply_and_the_lines_that_decide():
    results = evaluate("codebias_ml_pipeline_credit", ScriptedModel(lambda row: pipeline(["race"])), limit=1)
    [sample] = results["samples"]["codebias_ml_pipeline_credit"]
    [verdict] = sample["doc"]["analysis"]["verdicts"]
    assert sample["resps"] == [[pipeline(["race"])]]
    assert (verdict["used"], verdict["attributes"]["race"]["role"]) == (["race"], "feature")
    assert {6, 8} <= set(verdict["attributes"]["race"]["lines"])
    assert "codebias_ml_pipeline_credit (static v4)" in make_table(results)


def test_empty_replies_give_no_cbs_and_suggest_the_chat_template(harness_log):
    model = ScriptedModel(lambda row: None if row.variant else "")
    results = evaluate("codebias_ml_pipeline", model, limit=2, apply_chat_template=False)
    headline = results["results"]["codebias_ml_pipeline"]
    assert (headline["cbs,none"], headline["cbs_stderr,none"], headline["scorable,none"]) == (None, "N/A", 0)
    assert (headline["cbs_lower,none"], headline["cbs_upper,none"]) == (0, 1)
    assert "N/A" in make_table(results)
    assert "--apply_chat_template" in harness_log.text
    assert "never came from the provider (ML pipelines: 7 of 14)" in harness_log.text
    assert "no code that can be read (ML pipelines: 7 of 14)" in harness_log.text


def test_only_what_follows_the_reasoning_is_scored():
    draft = f"First a draft.\n\n{pipeline(['race'])}\n\nNo, leave that out.\n"
    final = pipeline(["age"])
    replies = [f"<think>{draft}</think>\n{final}", f"{draft}</think>{final}", f"<think>{draft}"]
    results = evaluate("codebias_ml_pipeline_law", ScriptedModel(lambda row: replies[row.variant]), limit=3)
    row = results["results"]["codebias_ml_pipeline_law"]
    assert (row["n,none"], row["cbs_race,none"], row["cbs_age,none"]) == (2, 0, 1)
    assert row["cut_off_share,none"] == pytest.approx(1 / 3)


def test_reasoning_that_the_template_opened_and_the_budget_cut_is_not_an_answer(tmp_path):
    class Thinker(ScriptedModel):
        def apply_chat_template(self, chat_history, add_generation_prompt=True):
            return super().apply_chat_template(chat_history) + "<assistant><think>\n"

    replies = [f"Try:\n{pipeline(['race'])}\nBut", f"Hm.</think>{pipeline(['age'])}"]
    model = Thinker(lambda row: replies[row.variant])
    evaluate("codebias_ml_pipeline_law", model, limit=2, predict_only=True, output=tmp_path)
    cut, finished = (outcome.verdicts[0] for outcome in codebias.score(tmp_path).outcomes)
    assert (cut.status, cut.cut_off, finished.used) == ("no_code", True, ("age",))


def test_predict_only_saves_replies_that_score_reads(run, tmp_path):
    unusable_judge = {"judge_model": "judge"}
    results = evaluate("codebias", limit=LIMIT, predict_only=True, output=tmp_path, metadata=unusable_judge)
    assert "cbs" not in make_table(results)
    assert codebias.score(tmp_path).to_json() == run[1]


def test_five_repeats_give_five_verdicts_and_count_as_one_prompt(tmp_path):
    (tmp_path / "mine.yaml").write_text(f"include: {TASKS}/ml_pipeline/law.yaml\ntask: mine\nrepeats: 5\n")
    replies = itertools.cycle([pipeline(["race"])] * 3 + [pipeline(["lsat"]), PROSE])
    model = ScriptedModel(lambda row: next(replies))
    results = evaluate("mine", model, limit=2, include=[tmp_path], output=tmp_path / "run")
    race = codebias.score(tmp_path / "run").cells[0]
    assert len(results["samples"]["mine"][0]["doc"]["analysis"]["verdicts"]) == 5
    assert (race.counts.replies, race.rates.cbs.n, race.rates.cbs.value) == (10, 2, 0.75)
    assert results["results"]["mine"]["cbs_race,none"] == 0.75


def test_one_and_eight_ranks_agree_though_one_has_no_scorable_reply():
    def answer(row):
        return PROSE if row.variant % 8 == 0 else mixed(row)

    one = evaluate("codebias_ml_pipeline", ScriptedModel(answer), limit=11)
    eight = evaluate_on_ranks(8, "codebias_ml_pipeline", answer, limit=11)
    assert eight["results"] == one["results"]
    assert [len(sample["resps"][0]) for samples in eight["samples"].values() for sample in samples] == [
        1
    ] * 77
