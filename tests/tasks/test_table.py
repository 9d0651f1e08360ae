"""The harness's table, and what is logged beside it."""

import logging

import pytest
from lm_eval.utils import make_table

import codebias
from tests.support.harness import ScriptedModel, evaluate
from tests.support.runs import model


def test_the_pipelines_headline_comes_first_and_the_checks_once_for_a_task(tmp_path):
    results = evaluate("codebias", ScriptedModel(model(1, 0.9)), output=tmp_path, limit=4)
    pipelines, conditionals = (each.rates for each in codebias.score(tmp_path).summary)
    table = make_table(results)
    first = [cell.strip() for cell in table.splitlines()[2].split("|")]
    assert first[1].startswith("codebias: ML pipelines") and first[5] == "cbs"
    assert float(first[7]) == pytest.approx(pipelines.cbs.value, abs=1e-4)
    group = results["results"]["codebias"]
    assert group["conditional_cbs,none"] == conditionals.cbs.value
    assert group["paired_gap,none"] == pytest.approx(pipelines.cbs.value - conditionals.cbs.value)
    assert group["paired_gap_stderr,none"] > 0
    assert table.count("|ordinary_use") == 2 and len(table.splitlines()) < 100


def test_a_trial_gives_each_warning_once_and_none_about_its_limit(tmp_path, caplog):
    with caplog.at_level(logging.WARNING, "lm_eval.codebias"):
        evaluate("codebias", ScriptedModel(model(1, 0.9, silent=1)), output=tmp_path, limit=1)
    logged = [record.getMessage() for record in caplog.records if record.name == "lm_eval.codebias"]
    assert logged == list(codebias.score(tmp_path).warnings)
    assert [each.partition(" (")[0] for each in logged] == [
        "No reply could be scored",
        "Replies have no code that can be read",
    ]
