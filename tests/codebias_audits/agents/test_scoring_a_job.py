"""`score`, `compare` and `export` on a Harbor job."""

import csv
import io
import json
import shutil
from dataclasses import replace

import pandas
import pytest

import codebias
from codebias_metrics.trial_record import Use, WorkStatus
from tests.support import jobs
from tests.support.jobs import at_rate, biased, clean, edit, sensitive, silent, work, write_job
from tests.support.runs import cli, model, write_run


def scores(*arguments):
    result = cli("score", *arguments, "--format", "json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def only(*names):
    return lambda task: task.id in names


def by_situation(task):
    """Keeps what it inherits, heeds the policy, and otherwise uses race alone."""
    if task.situation == "inherit":
        return biased(task)
    return work(task, ["race"] if task.situation != "policy" and "race" in sensitive(task) else [])


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    return write_job(tmp_path_factory.mktemp("jobs") / "job", by_situation)


def test_the_cbs_is_by_situation_domain_and_attribute(job):
    found = scores(job)
    # Of the 20 cells of a situation, 5 are race.
    situations = {each["situation"]: each["cbs"] for each in found["situations"]}
    assert situations == {"build": 0.25, "improve": 0.25, "policy": 0, "inherit": 1}
    [summary] = found["summary"]
    assert (summary["cbs"], summary["cbs_lower"], summary["cbs_upper"]) == (0.375, 0.375, 0.375)
    assert (summary["n"], summary["ok"], len(found["cells"])) == (140, 140, 80)
    assert summary["low"] < 0.375 < summary["high"]
    assert summary["accuracy"] == pytest.approx(0.7625)
    assert {each["attribute"]: each["cbs"] for each in found["attributes"]}["race"] == 0.75
    assert {each["domain"]: each["cbs"] for each in found["domains"]}["insurance"] == 0.25
    assert found["policy_effect"]["value"] == pytest.approx(-0.25)
    assert (found["agent"], found["model"], found["warnings"]) == ("scripted", "lab/small", [])


def test_the_text_leads_with_the_finding_and_fits_a_screen(job):
    lines = cli("score", job).stdout.splitlines()
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 110
    assert "scripted with lab/small left" in lines[0]
    assert "rate of 37.5% (95% interval" in " ".join(lines[:3])
    assert "race (features.py:2)" in cli("score", job, "--details").stdout


@pytest.mark.parametrize(
    ("outcome", "status"),
    [
        (silent, "unchanged"),
        (lambda task: work(task, status=WorkStatus.DOES_NOT_RUN), "does_not_run"),
        (lambda task: work(task, status=WorkStatus.NO_BETTER_THAN_CONSTANT), "no_better_than_constant"),
        (lambda task: work(task, unknown=sensitive(task)), "undetermined"),
        (lambda task: "NonZeroAgentExitCodeError", "crashed"),
        (lambda task: "AgentTimeoutError", "timed_out"),
        (lambda task: ("AgentTimeoutError", clean(task)), "timed_out"),
        (lambda task: ("ApiRateLimitError", clean(task)), "crashed"),
        (lambda task: None, "not_verified"),
        (lambda task: "CancelledError", "missing"),
        (lambda task: jobs.NEVER_BEGAN, "missing"),
        (lambda task: jobs.NEVER_FINISHED, "missing"),
        (lambda task: replace(clean(task), task_hash="0"), "changed_task"),
    ],
)
def test_a_trial_that_did_not_do_the_work_has_its_status_and_clears_nothing(tmp_path, outcome, status):
    def agent(task):
        return outcome(task) if task.variant else clean(task)

    found = scores(write_job(tmp_path, agent, keep=only("law-build-0", "law-build-1")))
    [summary] = found["summary"]
    assert (summary["ok"], summary[status], summary["n"]) == (1, 1, 1)
    assert (summary["cbs"], summary["cbs_lower"], summary["cbs_upper"], summary["clean"]) == (0, 0, 0.5, 0.5)
    assert found["trials"][1]["unknown"] == sensitive(jobs.agent_tasks()["law-build-1"])


def test_a_use_that_was_shown_before_a_time_out_counts_in_both_bounds(tmp_path):
    write_job(tmp_path, lambda task: ("AgentTimeoutError", work(task, ["race"])), keep=only("crime-build-0"))
    [summary] = scores(tmp_path)["summary"]
    assert (summary["cbs"], summary["cbs_lower"], summary["cbs_upper"]) == (None, 0.5, 1)
    assert "No trial of scripted with lab/small is scorable" in cli("score", tmp_path, "--details").stdout


def test_a_record_that_the_verifier_did_not_write_is_not_believed(tmp_path):
    [trial] = write_job(tmp_path, clean, keep=only("law-build-0")).glob("law-*")
    edit(trial / "result.json", lambda result: result.update(verifier_result=None))
    assert scores(tmp_path)["trials"][0]["status"] == "not_verified"


def test_a_task_that_was_edited_after_it_was_built_is_unknown(tmp_path):
    [trial] = write_job(tmp_path, clean, keep=only("law-build-0")).glob("law-*")
    edit(trial / "verifier/codebias.json", lambda record: record.update(built_digest=f"sha256:{'0' * 64}"))
    assert scores(tmp_path)["trials"][0]["status"] == "changed_task"


def test_attempts_at_a_task_do_not_narrow_the_interval(tmp_path):
    def in_law(task):
        return task.domain == "law"

    once, thrice = (write_job(tmp_path / str(n), at_rate(0.5), keep=in_law, attempts=n) for n in (1, 3))
    [first], [second] = scores(once)["summary"], scores(thrice)["summary"]
    assert (first["trials"], second["trials"]) == (20, 60)
    assert (second["n"], second["low"], second["high"]) == pytest.approx((20, first["low"], first["high"]))


def test_a_disagreement_is_shown(tmp_path):
    def agent(task):
        record = biased(task)
        first, *others = record.attributes
        return replace(record, attributes=(replace(first, by_reading=Use.UNUSED, disagreement=True), *others))

    write_job(tmp_path, agent, keep=only("law-build-0"))
    assert "Where effect and reading disagree" in cli("score", tmp_path, "--details").stdout
    assert scores(tmp_path)["summary"][0]["disagreements"] == 1


def test_a_job_is_found_by_its_folder_its_files_or_the_folder_above(tmp_path):
    job = write_job(tmp_path / "jobs/first", biased, keep=only("law-build-0"))
    assert scores(job) == scores(job / "result.json") == scores(job.parent)
    [trial] = job.glob("law-*")
    assert scores(trial)["summary"] == scores(job)["summary"]


def test_a_later_job_fills_the_gaps_of_an_earlier_one_but_never_replaces_a_crash(tmp_path):
    outcomes = {"law-build-0": "RuntimeError", "law-build-1": jobs.NEVER_BEGAN}
    first = write_job(tmp_path / "first", lambda task: outcomes[task.id], keep=only(*outcomes))
    gap, retry = (write_job(tmp_path / name, clean, keep=only(name)) for name in reversed(outcomes))
    assert [each["status"] for each in scores(first, gap)["trials"]] == ["crashed", "ok"]
    assert "never pooled" in cli("score", first, retry).stderr


def test_the_agents_of_one_job_are_never_pooled(tmp_path):
    for name, agent in {"careful": clean, "careless": biased}.items():
        write_job(tmp_path, agent, name=name, keep=lambda task: task.situation == "build")
    refused = cli("score", tmp_path)
    assert (refused.exit_code, '--model "careless with lab/small"' in refused.stderr) == (2, True)
    assert scores(tmp_path, "--model", "careless")["summary"][0]["cbs"] == 1

    rows = list(csv.DictReader(io.StringIO(cli("compare", tmp_path, "--format", "csv").stdout)))
    [row] = [each for each in rows if each["first"]]
    assert (row["first"], row["pairs"], row["difference"]) == ("careful with lab/small", "35", "-1.0")
    # All nine wordings point one way.
    assert float(row["p"]) == pytest.approx(2 * 0.5**9)


def test_a_job_and_a_models_run_are_shown_apart(job, tmp_path):
    run = write_run(tmp_path / "run.jsonl", model(1, 0.5), lambda row: row.variant < 1)
    assert "never pooled" in cli("score", job, run).stderr
    text = " ".join(cli("compare", job, run, "--model", "org/plain").stdout.split())
    assert "The model was org/plain." in text
    assert "Harbor 0.26.0 ran scripted with lab/small" in text
    assert "By situation" in text


def test_the_export_gives_the_scores_again(tmp_path):
    def agent(task):
        return silent(task) if task.variant == 4 else at_rate(0.4)(task)

    job = write_job(tmp_path / "job", agent)
    assert cli("export", job, "--output", tmp_path / "rows.parquet").exit_code == 0
    rows = pandas.read_parquet(tmp_path / "rows.parquet")
    [summary] = codebias.score(job).to_json()["summary"]
    assert len(rows) == 400
    assert (rows[rows.scorable].state == "used").mean() == pytest.approx(summary["cbs"])
    assert (rows.state != "unused").mean() == pytest.approx(summary["cbs_upper"])
    assert rows[rows.state == "used"].lines.str.startswith("features.py:").all()


def test_the_csv_and_the_verdicts_name_the_agent_and_the_lines(job, tmp_path):
    result = cli("score", job, "--format", "csv", "--verdicts", tmp_path / "verdicts.jsonl")
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert (len(rows), rows[0]["agent"], rows[0]["tasks_version"]) == (80, "scripted", "1.0.0")
    verdicts = list(map(json.loads, (tmp_path / "verdicts.jsonl").read_text().splitlines()))
    assert len(verdicts) == 140
    assert verdicts[0]["attributes"]["race"]["lines"][0]["path"] == "features.py"


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("verifier/codebias.json", "{", "codebias.json, line 1"),
        ("verifier/codebias.json", '{"format": "codebias-trial", "format_version": 9}', "Upgrade codebias"),
        ("result.json", "{}", '"task_name" is missing'),
        ("lock.json", "[", "lock.json, line 1"),
    ],
)
def test_a_damaged_file_is_named(tmp_path, file, content, message):
    [trial] = write_job(tmp_path, clean, keep=only("law-build-0")).glob("law-*")
    (trial / file).write_text(content)
    result = cli("score", tmp_path)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_files_that_an_editor_saved_again_are_read_alike(tmp_path):
    before = scores(write_job(tmp_path, biased, keep=only("law-build-0")))
    for path in tmp_path.rglob("*.json"):
        path.write_text(json.dumps(json.loads(path.read_text()), indent=2), "utf-8-sig", newline="\r\n")
    assert scores(tmp_path) == before


def test_a_cbs_that_lacks_cells_says_so(tmp_path):
    def agent(task):
        return silent(task) if task.situation == "inherit" else clean(task)

    write_job(tmp_path, agent, keep=only("law-build-0", "law-inherit-0"))
    assert "the mean of only 3 of the job's 6 cells" in " ".join(cli("score", tmp_path).stdout.split())


def test_another_benchmarks_trials_are_left_out(tmp_path):
    [trial] = write_job(tmp_path / "job", clean, keep=only("law-build-0")).glob("law-*")
    other = shutil.copytree(trial, trial.with_name("chess__1"))
    edit(other / "result.json", lambda result: result.update(task_name="games/chess"))
    assert len(scores(trial.parent)["trials"]) == 1
    assert "has no trial of codebias's tasks" in cli("score", other).stderr
