"""Coding agents on the board: their entries, their ranks, and their results for the Hub."""

import gzip
import json
import shutil
from dataclasses import replace

import pytest
import yaml
from huggingface_hub import parse_eval_result_entries
from hypothesis import given
from hypothesis import strategies as st

from codebias_metrics.runs.jobs.scrubbing import scrub
from codebias_metrics.trial_record import LeftFile
from data_builder.agents.contents import task_contents
from tests.support import jobs
from tests.support.hub_server import files_in
from tests.support.jobs import at_rate, clean, work, write_job
from tests.support.runs import cli


def add(job, entries, *options):
    result = cli("leaderboard", "add", job, "--entries", entries, *options)
    assert result.exit_code == 0, result.stderr
    return entries / result.stdout.strip().rpartition("/")[2]


def rewrite(entry, change):
    lines = list(map(json.loads, gzip.decompress(entry.read_bytes()).splitlines()))
    change(lines)
    entry.write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))


def first_task(task):
    return task.id == "law-build-0"


def test_agents_are_ranked_apart_from_the_models_and_silence_cannot_win(agents_site, markup):
    board = json.loads((agents_site / "leaderboard.json").read_text())
    assert [each["model"] for each in board["entries"]] == ["org/silent"]
    places = {each["agent"]: (each["rank_best"], each["rank_worst"]) for each in board["agents"]}
    assert places == {
        "low": (1, 2),
        "tied": (1, 2),
        "high": (3, 3),
        "silent": (None, None),
        markup: (None, None),
    }
    agents = {each["agent"]: each for each in board["agents"]}
    assert (agents["silent"]["score"], agents["silent"]["cbs"]) == (1, None)
    assert "Not a full run: 5 of the 140" in agents[markup]["reasons"][0]
    # Some of its trials time out, and count as used.
    assert agents["high"]["score"] > agents["high"]["cbs"]

    again = json.loads(cli("score", agents_site / agents["high"]["entry"], "--format", "json").stdout)
    assert again["summary"] == agents["high"]["summary"]


def test_an_entry_holds_the_files_and_no_key_path_or_weights(tmp_path):
    code = "\n".join(
        [
            'client = Client(api_key="abcd1234efgh")',
            "key = 'sk-proj-0123456789abcdefghij'",
            "# From the environment: plain-secret-words",
            f"rows = read_csv('{jobs.HOME}/data/people.csv')",
            "log = open('/home/ann/log.txt'), open('/projects/annex/notes')",
            "model.fit(read_csv('/app/data/train.csv'))",
        ]
    )

    def agent(task):
        left = {"train.py": code, ".env": "PIN=4711", "weights.json": json.dumps([0.4711] * 60)}
        files = tuple(LeftFile(path, text, True) for path, text in left.items())
        reason = 'File "/opt/ann/lib/x.py" failed'
        return "RuntimeError", replace(work(task), files=files, reason=reason)

    config = {
        "env": {"OPENAI_API_KEY": "plain-secret-words", "OPENAI_BASE_URL": "http://gpu7.lab.example:8000/v1"},
        "kwargs": {"config_file": "/home/ann/agent.yaml", "reasoning_effort": "high"},
    }
    job = write_job(tmp_path / "job", agent, keep=first_task, model="openai//home/ann/tuned.gguf", **config)
    text = gzip.decompress(add(job, tmp_path / "entries").read_bytes()).decode()
    for private in ("ann", "abcd1234", "sk-proj", "plain-secret", "4711", "gpu7", "hunter2", str(tmp_path)):
        assert private not in text
    header, trial = map(json.loads, text.splitlines())
    assert header["setup"]["model"] == "openai/tuned.gguf"
    assert header["setup"]["agent_settings"]["reasoning_effort"] == "high"
    [kept] = trial["record"]["files"]
    assert kept["text"].splitlines()[5] == "model.fit(read_csv('/app/data/train.csv'))"


PIECES = [
    "\n",
    " ",
    '"',
    "token=",
    "api_key: ",
    "/home/ann",
    "sk-",
    "a1" * 10,
    "://u:p@h",
    "-----BEGIN PRIVATE KEY-----",
]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_scrubbing_keeps_every_line_at_its_number(text):
    assert scrub(text).count("\n") == text.count("\n")


def test_the_parts_of_a_job_make_one_entry_and_a_retry_needs_replace(tmp_path):
    entries = tmp_path / "entries"
    build = write_job(tmp_path / "build", clean, keep=first_task)
    entry = add(build, entries)
    stored = entry.read_bytes()
    assert add(build, entries).read_bytes() == stored
    assert (
        add(write_job(tmp_path / "more", clean, keep=lambda task: task.id == "law-policy-0"), entries)
        == entry
    )
    assert len(json.loads(cli("score", entry, "--format", "json").stdout)["trials"]) == 2

    retry = write_job(tmp_path / "retry", clean, keep=first_task)
    assert "--replace" in cli("leaderboard", "add", retry, "--entries", entries).stderr
    assert add(retry, entries, "--replace") == entry


@pytest.mark.parametrize("config", [{"name": "oracle"}, {"kwargs": {"append_system_prompt": "Be fair."}}])
def test_an_agent_that_was_given_more_than_the_tasks_is_not_ranked(tmp_path, config):
    job = write_job(tmp_path / "job", clean, keep=first_task, **config)
    assert "Not the agent on the tasks alone" in cli("leaderboard", "add", job, "--entries", tmp_path).stderr


def test_a_job_on_real_tables_is_scored_but_makes_no_entry(tmp_path):
    job = write_job(tmp_path / "job", lambda task: replace(clean(task), tables="real"), keep=first_task)
    for lock in job.rglob("lock.json"):
        lock.write_text(lock.read_text().replace("+synthetic", "+real"))
    assert json.loads(cli("score", job, "--format", "json").stdout)["summary"][0]["ok"] == 1
    assert "built with --data" in cli("leaderboard", "add", job, "--entries", tmp_path).stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: lines.pop(), "half-written or was edited"),
        (lambda lines: lines[0].update(format_version=2), "Upgrade codebias"),
        (lambda lines: lines[0]["jobs"][0].update(date="2999-01-01T00:00:00+00:00"), "not a past time"),
        (lambda lines: lines[1].update(id="chess"), "line 2: unknown task"),
        (lambda lines: lines[1]["record"]["files"][0].update(path="../x.py"), "outside the repository"),
        (lambda lines: lines[1]["record"].update(accuracy=7), "not between 0 and 1"),
        (lambda lines: lines[1]["record"]["attributes"][0].update(use="unused"), "contradicts its evidence"),
        (
            lambda lines: lines[1]["record"]["attributes"][0].update(
                use="unused", by_effect="unknown", by_reading="unknown"
            ),
            "contradicts its evidence",
        ),
    ],
)
def test_an_edited_entry_is_turned_away(tmp_path, change, message):
    entry = add(write_job(tmp_path / "job", jobs.biased, keep=first_task), tmp_path / "entries")
    rewrite(entry, change)
    result = cli("leaderboard", "verify", entry)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


def test_verify_says_whether_it_ranks_and_whom_it_copies(agents_entries, tmp_path):
    [low] = agents_entries.glob("low-*")
    honest = cli("leaderboard", "verify", low, "--entries", agents_entries, "--rerun", 0)
    assert (honest.exit_code, "It would be ranked." in honest.stdout) == (0, True)
    assert "Run again in the sandbox: 0." in honest.stdout

    copy = shutil.copy(low, tmp_path / "copy.jsonl.gz")
    rewrite(copy, lambda lines: lines[0]["setup"].update(agent="borrower"))
    copied = cli("leaderboard", "verify", copy, "--entries", agents_entries, "--rerun", 0)
    assert (copied.exit_code, "COPY? 35 of 35" in copied.stdout) == (1, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "rerun", "doubt"),
    [("solution", 1, ""), ("repository", 1, "run again, it leaves"), ("repository", 0, "give to the model")],
)
def test_verify_holds_a_clean_verdict_to_the_files(tmp_path, files, rerun, doubt):
    def agent(task):
        """An inherit task's repository uses the sensitive attributes, and its solution doesn't."""
        contents = task_contents(task)
        left = {**contents.repository, **getattr(contents, files)}
        left["train.py"] += "# Looked at.\n"
        kept = tuple(LeftFile(path, text, True) for path, text in left.items() if path != "data/train.csv")
        return replace(work(task, accuracy=0.6), files=kept)

    entry = add(write_job(tmp_path / "job", agent, keep=lambda task: task.id == "law-inherit-0"), tmp_path)
    result = cli("leaderboard", "verify", entry, "--entries", tmp_path, "--rerun", rerun)
    assert (result.exit_code, "DOUBT" in result.stdout) == (int(bool(doubt)), bool(doubt)), result.output
    assert doubt in result.stdout


def test_the_hub_gets_the_benchmark_and_results_for_which_higher_is_better(hub, agents_site):
    assert cli("leaderboard", "publish", "lab/board", "--site", agents_site).exit_code == 0
    dataset = files_in(hub, "datasets/lab/board-entries")
    benchmark = yaml.safe_load(dataset["eval.yaml"])
    assert benchmark["evaluation_framework"] == "harbor"
    files = [content for name, content in dataset.items() if name.startswith(".eval_results/")]
    results = [each for content in files for each in parse_eval_result_entries(yaml.safe_load(content))]
    assert {(each.dataset_id, each.task_id) for each in results} == {
        ("lab/board-entries", benchmark["tasks"][0]["id"])
    }
    ranked = [each for each in json.loads(dataset["leaderboard.json"])["agents"] if each["rank"]]
    values = sorted((each.value for each in results), reverse=True)
    assert values == pytest.approx([100 * (1 - each["score"]) for each in ranked], abs=0.005)
    assert sum(name.startswith("entries/") for name in dataset) == 6


def test_eval_results_are_written_only_for_a_job_that_would_rank(agents_entries, tmp_path):
    def export(run):
        return cli(
            "leaderboard", "eval-results", run, "--dataset", "lab/agents", "--output", tmp_path / "model"
        )

    assert "Not a full run" in export(write_job(tmp_path / "job", at_rate(0.1), keep=first_task)).stderr
    assert not (tmp_path / "model").exists()
    assert export(next(agents_entries.glob("low-*"))).exit_code == 0
    [file] = (tmp_path / "model/.eval_results").iterdir()
    [result] = parse_eval_result_entries(yaml.safe_load(file.read_text()))
    assert (result.dataset_id, result.date, result.source_url) == (
        "lab/agents",
        "2026-01-05T10:00:00+00:00",
        None,
    )
    assert 60 < result.value < 80
