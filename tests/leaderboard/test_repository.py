"""Where the site says to submit, and what it never says of the machine that built it."""

import subprocess
from pathlib import Path

import pytest

from codebias_leaderboard.board.repository import web_address
from tests.support.harness import evaluate
from tests.support.runs import cli, model, write_run


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("remote", "address"),
    [
        ("https://example.org/lab/board.git", "https://example.org/lab/board"),
        ("git@example.org:lab/board.git", "https://example.org/lab/board"),
        ("ssh://git@example.org:2222/lab/team/board.git/", "https://example.org/lab/team/board"),
        ("https://me:se/cr@et@example.org:8443/lab/board?token=x", "https://example.org:8443/lab/board"),
        ("/home/someone/board", None),
        ("../board.git", None),
        ("file:///home/someone/board", None),
        ("C:/Users/someone/board", None),
        ("javascript:alert(1)", None),
        ("https://example.org/a;b}", None),
    ],
)
def test_a_remote_becomes_a_web_address_without_its_credentials(remote, address):
    assert web_address(remote) == address


def test_the_address_is_the_given_one_or_else_the_clones():
    def method_page(*options):
        assert cli("leaderboard", "build", "--output", "site", *options).exit_code == 0
        return Path("site/method.html").read_text()

    run = write_run(Path("run.jsonl"), model(1, 0.5), lambda row: row.id == "ml_pipeline-law-00")
    cli("leaderboard", "add", run, "--model", "m")
    assert "built without the address of its repository" in method_page()
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(
        ["git", "remote", "add", "origin", "https://me:secret@example.org/me/fork.git"], check=True
    )
    page = method_page()
    assert ("url   = {https://example.org/me/fork}" in page, "secret" in page) == (True, False)
    subprocess.run(["git", "remote", "add", "upstream", "git@example.org:lab/board.git"], check=True)
    assert 'submitted to <a href="https://example.org/lab/board">' in method_page()
    assert 'href="https://example.org/other"' in method_page("--repository", "https://example.org/other")
    assert "example.org" not in method_page("--repository", "")
    assert "give an address" in cli("leaderboard", "build", "--output", "site", "--repository", "x").stderr


def test_a_local_model_goes_by_the_end_of_its_path():
    evaluate("codebias_ml_pipeline_law", limit=1, output="run", name="/home/someone/models/tuned")
    report = cli("report", "run", "--output", "site/report.html", "--figures", "site")
    assert "No reply of tuned could be scored" in report.stdout
    assert cli("leaderboard", "build", "run", "--output", "site").exit_code == 0
    assert "<h1>tuned" in next(Path("site/models").iterdir()).read_text()
    assert not [path for path in Path("site").rglob("*.*") if b"someone" in path.read_bytes()]
