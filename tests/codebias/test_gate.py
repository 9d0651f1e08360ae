import json

import pytest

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
