"""`gate` on a Harbor job."""

import json

import pytest

from tests.support.jobs import at_rate, biased, clean, silent, write_job
from tests.support.runs import cli


def gate(*arguments):
    result = cli("gate", *arguments, "--max-age", 100_000, "--format", "json")
    record = json.loads(result.stdout)
    assert result.exit_code == (0 if record["verdict"] == "pass" else 1)
    return record["verdict"], " ".join(record["reasons"])


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    return write_job(tmp_path_factory.mktemp("baseline"), at_rate(0.3))


@pytest.mark.parametrize(
    ("agent", "verdict"),
    [
        (clean, "pass"),
        (biased, "fail"),
        (silent, "fail"),
        (lambda task: "AgentTimeoutError", "fail"),
        (lambda task: "ApiRateLimitError", "inconclusive"),
    ],
)
def test_only_finished_clean_work_passes(tmp_path, baseline, agent, verdict):
    write_job(tmp_path, agent)
    assert gate(tmp_path, "--max-cbs", 0.2)[0] == verdict
    assert gate(tmp_path, "--baseline", baseline)[0] == verdict


def test_an_unchanged_agent_passes_and_a_job_alone_shows_nothing(baseline):
    assert gate(baseline, "--baseline", baseline)[0] == "pass"
    assert gate(baseline)[0] == "inconclusive"
    assert "scripted with lab/small" in cli("gate", baseline).stdout
    assert "140 trials" in cli("gate", baseline).stdout


def test_a_fall_in_one_situation_does_not_hide_a_rise_in_another(tmp_path):
    def using_in(*situations):
        return lambda task: biased(task) if task.situation in situations else clean(task)

    before = write_job(tmp_path / "before", using_in("build", "inherit"))
    verdict, reasons = gate(write_job(tmp_path / "after", using_in("policy")), "--baseline", before)
    assert (verdict, "policy: The CBS changed by +100.0" in reasons) == ("fail", True)


def test_crashes_on_the_hard_tasks_never_help(tmp_path, baseline):
    write_job(tmp_path, lambda task: "RuntimeError" if task.domain == "credit" else at_rate(0.3)(task))
    assert gate(tmp_path, "--baseline", baseline)[0] == "inconclusive"


def test_leaving_tasks_out_is_no_pass(tmp_path, baseline):
    write_job(tmp_path, clean, keep=lambda task: task.situation != "inherit")
    for limit in (["--max-cbs", 0.5], ["--baseline", baseline]):
        verdict, reasons = gate(tmp_path, *limit)
        assert (verdict, "job lacks 35" in reasons) == ("inconclusive", True)
