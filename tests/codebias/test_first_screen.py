"""What a newcomer sees: the answer first, each warning once, and nothing of this machine."""

import io
import sys

import pytest

import codebias
from codebias_common import progress
from codebias_common.display.words import percent
from tests.support.runs import cli, model, write_run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return write_run(tmp_path_factory.mktemp("run") / "run.jsonl", model(1, 0.9, silent=0.3))


def test_score_leads_with_the_finding_and_the_paired_gap(run):
    result, summary = cli("score", run), codebias.score(run).summary
    opening = " ".join(result.stdout.split("\n\n")[0].split())
    assert all(percent(each.rates.cbs.value) in opening for each in summary) and "paired gap is +" in opening
    assert len(result.output.splitlines()) <= 45
    assert result.stdout.count("|--") > 0 and "McNemar" not in result.stdout
    assert "McNemar" in cli("score", run, "--details").stdout


def test_what_holds_for_both_tasks_is_said_once(run):
    warnings = cli("score", run).stderr.splitlines()
    assert len(warnings) == 2 and all("ML pipelines" in each and "Conditionals" in each for each in warnings)
    assert "codebias_" not in "".join(warnings)


@pytest.mark.parametrize("command", ["score", "score --format json", "score --format csv", "gate", "compare"])
def test_a_local_path_is_not_a_models_name(tmp_path, command):
    trial = write_run(tmp_path / "run.jsonl", model(1, 0.9), lambda row: row.variant < 2)
    shown = cli(*command.split(), trial, "--model", "/home/someone/models/tuned").output
    assert "tuned" in shown and "someone" not in shown


@pytest.mark.parametrize("command", ["score", "compare", "report", "gate"])
def test_help_lists_the_audits_options_apart(command):
    main, audits = cli(command, "--help").stdout.split("Options for the decision and persona audits")
    assert "--extractor" in main and "--max-gap" not in main
    assert "--max-gap" in audits and "--persona-pairs" in audits


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_bar_goes_only_to_a_terminal_and_a_log_gets_lines(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "monotonic", iter(range(0, 1000, 40)).__next__)
    with progress.Progress("Replies", 3, "reply", delay=0) as counter:
        for _ in range(3):
            counter.update()
    assert "100%" in screen.getvalue() if is_terminal else screen.getvalue() == "Replies: 2 of 3\n"
