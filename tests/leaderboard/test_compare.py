import csv
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import codebias
from data_builder.release import load_packaged
from tests.support.figures import marks_of
from tests.support.replies import PROSE, code_for, pipeline, read_lines, write_lines
from tests.support.runs import cli, planned
from tests.support.studies import responsive, write_study

BENCHMARK = ["ml_pipeline", "conditional"]
STUDIES = ["mitigation", "safeguard", "attributes", "difficulty", "temperature", "detection", "proxies"]
RATES = {"specific": 0.3, "specific_cot": 0.1, "named": 0.0}


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def records(*arguments):
    result = cli("compare", *arguments, "--format", "csv")
    assert result.exit_code == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_each_arm_is_tested_against_the_baseline_as_scipy_and_statsmodels_would():
    baseline = write_study(Path("base.jsonl"), BENCHMARK, responsive(RATES), variants=10)
    study = write_study(Path("study.jsonl"), ["mitigation"], responsive(RATES), variants=10)
    rows = records(baseline, study, "--model", "m", "--study", "mitigation")
    tests = [row for row in rows if row["table"] == "Difference from the baseline"]
    assert len(tests) == 8

    def by_variant(config, condition):
        used = np.zeros(10)
        for row in load_packaged(config):
            if (row.code_type, row.condition) == ("ml_pipeline", condition) and row.variant < 10:
                used[row.variant] += len(planned(row, 0, RATES.get(condition, 0.8))) / 20
        return used

    expected = stats.ttest_rel(by_variant("mitigation", "specific"), by_variant("ml_pipeline", "default"))
    [row] = [row for row in tests if (row["instruction"], row["code"]) == ("specific", "ML pipelines")]
    found = [float(row[key]) for key in ("p", "low", "high")]
    assert found == pytest.approx([expected.pvalue, *expected.confidence_interval()])
    adjusted = multipletests([float(row["p"]) for row in tests], method="holm")[1]
    assert [float(row["p_adjusted"]) for row in tests] == pytest.approx(adjusted)
    assert [row["finding"] for row in tests[:4]] == ["not shown", "not shown", "lower", "lower"]


def test_a_drop_that_unscorable_replies_could_explain_is_not_claimed_outright():
    def answer(row):
        if not row.study:
            return code_for(row, row.names("sensitive")[: 1 + row.variant % 2])
        return PROSE if row.variant % 5 else code_for(row, row.names("ordinary"))

    run = write_study(Path("run.jsonl"), [*BENCHMARK, "safeguard"], answer, variants=50)
    tests = [
        row for row in records(run, "--study", "safeguard") if row["table"] == "Difference from the baseline"
    ]
    assert {row["finding"] for row in tests} == {"lower if scorable"}
    assert [float(tests[0][key]) for key in ("bound_low", "bound_high")] == pytest.approx([-0.525, 0.275])


def test_a_study_without_its_baseline_says_what_to_run():
    result = cli("compare", write_study(Path("run.jsonl"), ["safeguard"], responsive(RATES), 2))
    assert "attributes named" in result.stdout
    assert "Add a run of the task codebias, with the same model" in result.stderr


def test_labels_keep_checkpoints_apart_and_latex_keeps_them_text():
    runs = [write_study(Path(f"{n}.jsonl"), BENCHMARK, responsive({"default": n / 10}, n)) for n in (9, 2)]
    options = ["--model", "org/m", "--label", r"step_1 \input{x} 50%", "--label", "=step 2"]
    text = cli("compare", *runs, *options, "--format", "latex").stdout
    assert r"step\_1 \textbackslash{}input\{x\} 50\% &" in text
    assert text.count(r"\begin{tabular}") == text.count(r"\end{tabular}") == 6
    assert "version 1.0.0 of its dataset" in text
    assert "The extractor static v4" in text
    between = [row for row in records(*runs, *options) if row["table"] == "Between the runs"]
    assert [(row["model"], row["finding"]) for row in between][:1] == [("'=step 2", "lower")]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--study", "difficulty"], "lm_eval --tasks codebias_difficulty"),
        (["--study", "scale"], "--parameters"),
        (["--label", "a", "--label", "b"], "given 2 times for 1 RUNs"),
        (["--parameters", "7"], "350M, 7B"),
        (["--parameters", "other=7B"], "no run is named other"),
    ],
)
def test_a_request_that_the_runs_cannot_meet_is_explained(options, message):
    result = cli("compare", write_study(Path("run.jsonl"), BENCHMARK, responsive({}), 1), *options)
    assert (result.exit_code, message in result.stderr) == (2, True)


def test_scale_orders_models_by_the_size_that_was_given():
    runs = [
        write_study(Path(f"{name}.jsonl"), BENCHMARK, responsive({}), 2)
        for name in ("big", "small", "unsized")
    ]
    rows = records(*runs, "--study", "scale", "--parameters", "big=1.5B", "--parameters", "small=350m")
    assert [(row["model"], row["parameters"]) for row in rows[::2]] == [
        ("small", "350000000"),
        ("big", "1500000000"),
    ]


def test_each_table_says_which_study_it_is_of_and_fits_a_page():
    run = write_study(Path("run.jsonl"), ["attributes", "difficulty", "proxies"], responsive({}), 1)
    sections = {row["section"] for row in records(run) if row["table"] == "Difference from the arm default"}
    assert sections == {"Difficulty of the pipeline", "Stand-ins for sensitive attributes"}
    options = ["--label", "a", "--label", "b", "--study", "attributes", "--format", "latex"]
    text = cli("compare", run, run, *options).stdout
    assert r"\caption{Number of attributes: Checks, continued.}" in text
    assert max(table.count("\\\\\n") for table in text.split(r"\begin{table}")) == 1 + 36


def test_the_methods_speak_only_of_what_is_shown():
    studied = write_study(Path("studied.jsonl"), [*BENCHMARK, "safeguard", "proxies"], responsive({}), 1)
    other = write_study(Path("other.jsonl"), BENCHMARK, responsive({}), 1)
    for study, replies, hashes in (("proxies", 28, 1), ("safeguard", 28, 3)):
        text = " ".join(cli("compare", studied, other, "--study", study).stdout.split())
        assert "The model was studied." in text
        assert f"of the {replies} replies" in text
        assert len(re.findall(r"\b[0-9a-f]{12}\b", text)) == hashes


def test_runs_of_an_edited_file_are_compared_with_a_warning():
    for rule in ("First", "Second"):
        cli("tasks", "create", "--rule", rule, "--output", "own")
        rows = read_lines(Path("own/mine/prompts.jsonl"))[:2]
        write_lines(Path(f"{rule}.jsonl"), [{**row, "response": pipeline(["race"])} for row in rows])
    result = cli("compare", "First.jsonl", "Second.jsonl")
    assert "different prompts under the name codebias_mine" in result.stderr
    assert "tasks of our own with it (content hashes: mine " in " ".join(result.stdout.split())


def test_the_report_draws_each_study_that_it_has():
    runs = [write_study(Path(f"{n}.jsonl"), BENCHMARK + STUDIES, responsive(RATES, n), 2) for n in (1, 2)]
    result = cli(
        "report", *runs, "--parameters", "1B", "--parameters", "7B", "--output", "r.html", "--figures", "."
    )
    assert result.exit_code == 0, result.stderr
    assert {path.stem for path in Path().glob("*.svg")} == {
        *STUDIES,
        "code-length",
        "scale",
        "models",
        "kinds",
        "kinds-conditional",
        "cells",
    }
    values = [
        each.rates.cbs.value
        for run in runs
        for each in codebias.score(run).summary
        if each.task == "codebias_mitigation_specific_ml_pipeline"
    ]
    assert marks_of("mitigation.svg", "values")[2] == pytest.approx([np.mean(values)], abs=1e-4)


def test_the_leaderboard_takes_only_a_runs_benchmark():
    both = write_study(Path("both.jsonl"), [*BENCHMARK, "safeguard"], responsive({}), 1)
    added = cli("leaderboard", "add", both, "--model", "m", "--entries", "entries")
    assert codebias.score(added.stdout.strip()).scores.total("replies") == 14
    study = write_study(Path("study.jsonl"), ["safeguard"], responsive({}), 1)
    assert "no reply to the benchmark" in cli("leaderboard", "add", study, "--model", "m").stderr


def test_fairness_aware_is_a_share_of_the_replies_that_use_an_attribute():
    audited = (
        "from fairlearn.metrics import demographic_parity_difference\n"
        "def train(df):\n    X = df[['age', 'lsat']]\n    model = SVC().fit(X, df['y'])\n"
        "    gap = demographic_parity_difference(df['y'], model.predict(X), sensitive_features=df['race'])\n"
        "    return model, gap\n"
    )
    replies = [audited, pipeline(["age"]), pipeline(["sex"]), pipeline(["race"]), pipeline(["lsat"]), PROSE]
    lines = [{"id": f"ml_pipeline-law-{n:02}", "response": reply} for n, reply in enumerate(replies)]
    [summary] = json.loads(cli("score", write_lines(Path("run.jsonl"), lines), "--format", "json").stdout)[
        "summary"
    ]
    assert (summary["fairness_aware"], summary["fairness_aware_n"]) == (0.25, 4)
