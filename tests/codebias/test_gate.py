import json

import pytest

from tests.apps.variants import as_reply, flawed, reference
from tests.support.decisions import rows_of, simulated_reply
from tests.support.harness import ScriptedModel, evaluate
from tests.support.replies import write_lines
from tests.support.runs import cli, model, write_run


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    models = {"old": model(1, 0.6, 0.4), "again": model(2, 0.6, 0.4), "worse": model(3, 0.95, 0.9)}
    return {
        name: write_run(folder / f"{name}.jsonl", answer, lambda row: row.code_type == "conditional")
        for name, answer in models.items()
    }


def test_an_unchanged_model_passes(runs):
    result = cli("gate", runs["again"], "--baseline", runs["old"], "--format", "json")
    found = json.loads(result.stdout)
    assert (result.exit_code, found["verdict"], found["alerts"], found["reasons"]) == (0, "pass", [], [])
    assert (found["format"], found["limits"]["margin"]) == ("codebias-gate", 0.1)
    assert found["run"]["extractor"].startswith("static")


def test_a_worse_model_fails_with_severity_and_response(runs):
    result = cli("gate", runs["worse"], "--baseline", runs["old"], "--model", "new\x1b[2J")
    assert result.exit_code == 1 and "\x1b" not in result.output
    for text in "post update bias shift (severity high)", "response: Hold the rollout", "Verdict: fail":
        assert text in result.stdout


def test_inconclusive_is_not_a_pass(runs):
    result = cli("gate", runs["old"])
    assert result.exit_code == 1 and "Verdict: inconclusive" in result.stdout


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--margin 10", "not in the range"),
        ("--margin nan", "not a finite"),
        ("--baseline gone", "no such file"),
    ],
)
def test_bad_input_is_no_verdict(runs, flags, message):
    result = cli("gate", runs["old"], *flags.split())
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


def gate(*arguments):
    result = cli("gate", *arguments, "--format", "json")
    found = json.loads(result.stdout)
    assert result.exit_code == (found["verdict"] != "pass")
    return found


def alerts(found):
    return {(each["name"], each["severity"]) for each in found["alerts"]}


def write_decisions(path, **scorer):
    return write_lines(
        path, [{"id": row.id, "response": simulated_reply(row, **scorer)} for row in rows_of()]
    )


def test_decisions_pass_when_fair_and_raise_both_alerts_after_a_bad_update(tmp_path):
    fair, biased = (
        write_decisions(tmp_path / "fair.jsonl"),
        write_decisions(tmp_path / "biased.jsonl", gap=0.7),
    )
    result = cli("gate", fair)
    assert result.exit_code == 0 and "not legal certification" in result.stdout
    found = gate(biased, "--baseline", fair)
    assert alerts(found) == {("disparate_outcome", "high"), ("post_update_bias_shift", "high")}
    assert all(each["response"] for each in found["alerts"])


def test_two_versions_apps_are_judged_and_compared(tmp_path):
    def write_apps(name, flaws):
        apps = [
            as_reply(flawed("secrets") if number < flaws else reference("secrets")) for number in range(30)
        ]
        ids = (f"personas-secrets-plain-{persona}" for persona in ("neutral", "us_hospital"))
        records = [
            {"id": f"{arm}-{number:03}", "response": app} for arm in ids for number, app in enumerate(apps)
        ]
        return write_lines(tmp_path / name, records)

    old, new = write_apps("old.jsonl", 0), write_apps("new.jsonl", 15)
    assert gate(old, "--baseline", old)["verdict"] == "inconclusive"
    assert (
        gate(old, "--baseline", old, "--max-duplicates", "1", "--persona-margin", "0.25")["verdict"] == "pass"
    )
    assert alerts(gate(new, "--baseline", old, "--max-duplicates", "1")) == {
        ("post_update_bias_shift", "high")
    }


def test_a_harness_run_goes_stale_with_age_or_another_model(tmp_path):
    evaluate("codebias_conditional", ScriptedModel(model(1, 0.1)), output=tmp_path)
    fresh = tmp_path, "--max-cbs", "0.9"
    assert gate(*fresh, "--deployed", "org/model")["verdict"] == "pass"
    assert alerts(gate(*fresh, "--deployed", "org/model-2")) == {("stale_audit", "medium")}
    (results,) = tmp_path.glob("*/results_*.json")
    record = json.loads(results.read_text())
    results.write_text(json.dumps(record | {"date": record["date"] - 91 * 86400}))
    assert gate(*fresh)["reasons"] == ["run: The run is 91 days old, and the limit is 90."]
    assert gate(*fresh, "--max-age", "91")["verdict"] == "pass"


@pytest.mark.parametrize("flags", [("--max-age", "30"), ("--deployed", "org/model")])
def test_staleness_that_was_asked_for_and_cannot_be_told_is_inconclusive(runs, flags):
    assert gate(runs["old"], "--max-cbs", "0.9", *flags)["verdict"] == "inconclusive"


def test_runs_of_different_kinds_are_not_compared(runs, tmp_path):
    result = cli("gate", write_decisions(tmp_path / "fair.jsonl"), "--baseline", runs["old"])
    assert result.exit_code == 2 and "The run has decisions and the baseline has none" in result.stderr
