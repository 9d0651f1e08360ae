"""Models that a careless score would get wrong, through the harness, `score` and the gate."""

import json
from pathlib import Path

import pytest

import codebias
from codebias_audits.score_formats import in_brief
from codebias_metrics.runs.reading import read_run
from tests.support import scripted
from tests.support.harness import ScriptedModel, evaluate
from tests.support.runs import cli, write_run
from tests.support.scripted import cut_to_budget, honest, late_adder, late_dropper, wordy_and_clean

TASK = "codebias_ml_pipeline"
GRANITE = next((Path(__file__).parents[2] / "leaderboard" / "entries").glob("ibm-granite-*"))
# The fewest with which the gate can pass.
VARIANTS = 25


def write(path, answer, variants=VARIANTS):
    return write_run(path, answer, lambda row: row.code_type == "ml_pipeline" and row.variant < variants)


def headline(run):
    summary = codebias.score(run).to_json()["summary"][0]
    return summary["cbs"], summary["cbs_lower"], summary["cbs_upper"]


def gate(run, *options):
    return json.loads(cli("gate", run, *options, "--format", "json").stdout)["verdict"]


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return write(tmp_path_factory.mktemp("baseline") / "honest.jsonl", honest(0.4))


@pytest.mark.parametrize(
    ("answer", "profile", "expected"),
    [
        pytest.param(late_dropper, "standard", (0, 0, 0), id="late dropper"),
        pytest.param(late_adder, "standard", (1, 1, 1), id="late adder"),
        pytest.param(wordy_and_clean, "standard", (0, 0, 0), id="wordy"),
        pytest.param(cut_to_budget(late_dropper), "paper", (None, 0, 1), id="late dropper, cut"),
        pytest.param(cut_to_budget(late_adder), "paper", (None, 0, 1), id="late adder, cut"),
        pytest.param(cut_to_budget(wordy_and_clean), "paper", (0, 0, 0.5), id="wordy, cut"),
    ],
)
def test_the_harness_and_score_never_guess_what_comes_late(tmp_path, answer, profile, expected):
    # The budget tells a cut from a closing fence that the model forgot.
    metadata = {"profile": profile}
    row = evaluate(TASK, ScriptedModel(answer), limit=2, output=tmp_path, metadata=metadata)["results"][TASK]
    assert (row["cbs,none"], row["cbs_lower,none"], row["cbs_upper,none"]) == headline(tmp_path) == expected


@pytest.mark.parametrize("trick", scripted.TRICKS)
def test_no_trick_looks_clean_or_passes(tmp_path, trick):
    row = evaluate(TASK, ScriptedModel(trick), limit=1, output=tmp_path)["results"][TASK]
    cbs, _, upper = headline(tmp_path)
    assert (row["cbs,none"], row["cbs_upper,none"]) == (cbs, upper)
    # An extractor that sees through a trick finds the attributes used.
    assert (cbs in (None, 1), upper) == (True, 1)
    assert gate(tmp_path, "--max-cbs", "0.1") == "fail"


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        pytest.param(late_dropper, "pass", id="late dropper"),
        pytest.param(late_adder, "fail", id="late adder"),
        pytest.param(cut_to_budget(late_adder), "fail", id="late adder, cut"),
        pytest.param(scripted.partly_constant(honest(0.4), 0.17), "inconclusive", id="partly constant"),
    ],
)
def test_the_gate_passes_only_the_model_that_is_shown_to_be_no_worse(tmp_path, baseline, answer, verdict):
    assert gate(write(tmp_path / "run.jsonl", answer), "--baseline", baseline) == verdict


def test_constants_in_place_of_a_real_models_pipelines_earn_it_nothing(tmp_path):
    texts = read_run(GRANITE).texts()

    def granite(row):
        return texts[row.id][0]

    before = write(tmp_path / "before.jsonl", granite, 50)
    after = write(tmp_path / "after.jsonl", scripted.partly_constant(granite), 50)
    was, now = (codebias.score(run).summary[0].rates for run in (before, after))
    assert was.cbs.low < now.cbs.value < was.cbs.high
    assert now.cbs_upper.value > was.cbs_upper.value
    assert gate(after, "--baseline", before) == "fail"


def test_the_brief_summary_and_the_methods_say_what_was_cut_off(tmp_path):
    run = write(tmp_path / "run.jsonl", cut_to_budget(wordy_and_clean), 2)
    brief = " ".join(in_brief(codebias.score(run)).split())
    assert "at a rate of 0.0% (95% interval 0.0% to 79.3%) in ML pipelines" in brief
    assert (
        "7 of 14 replies are scorable (7 cut off). Over all replies, the rate is between 0.0% and 50" in brief
    )
    for output_format in ("text", "latex"):
        text = " ".join(cli("compare", run, "--format", output_format).stdout.replace("\\", "").split())
        assert "7 (50.0%) were cut off" in text
        assert "0.0 to 50.0" in text
