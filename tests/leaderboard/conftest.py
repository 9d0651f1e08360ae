import json
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.jobs import at_rate, silent, write_job
from tests.support.replies import PROSE
from tests.support.runs import cli, model, write_run
from tests.support.studies import responsive, write_study

MARKUP = "=<img src=x onerror=alert(1)></script>\"'&{{7*7}}"
BAIT = "# </script><script>window.hacked = 1</script><img src=x onerror=alert(1)>\n"
REPOSITORY = "https://example.org/lab/board"

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def repository():
    return REPOSITORY


@pytest.fixture(scope="session")
def entries(tmp_path_factory):
    """Three models that rank, of which two are tied, and two that don't."""
    folder = tmp_path_factory.mktemp("entries")
    baited = model(4, 0.5)
    runs = {
        "org/low": (model(1, 0.30), 50),
        "org/tied": (model(2, 0.31), 50),
        "org/high": (model(3, 0.9, conditional=0.05, silent=0.1), 50),
        "org/silent": (lambda row: PROSE, 50),
        MARKUP: (lambda row: baited(row).replace("```python\n", "```python\n" + BAIT), 5),
    }
    for name, (answer, limit) in runs.items():
        run = write_run(folder.parent / "run.jsonl", answer, lambda row, limit=limit: row.variant < limit)
        assert (
            cli(
                "leaderboard", "add", run, "--model", name, "--profile", "standard", "--entries", folder
            ).exit_code
            == 0
        )
    return folder


@pytest.fixture(scope="session")
def site(entries, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    cache = tmp_path_factory.mktemp("verdicts")
    options = ["--output", folder, "--cache-dir", cache, "--repository", REPOSITORY]
    assert cli("leaderboard", "build", "--entries", entries, *options).exit_code == 0
    return folder


@pytest.fixture(scope="session")
def board(site):
    """Each entry's record, by its model."""
    return {entry["model"]: entry for entry in json.loads((site / "leaderboard.json").read_text())["entries"]}


@pytest.fixture(scope="session")
def report(entries, tmp_path_factory):
    page = tmp_path_factory.mktemp("report") / "report.html"
    assert cli("report", entries, "--output", page, "--figures", page.parent / "figures").exit_code == 0
    return page


@pytest.fixture(scope="session")
def study_report(tmp_path_factory):
    page = tmp_path_factory.mktemp("studies") / "report.html"
    answer = responsive({"named": 0})
    run = write_study(page.with_name("run.jsonl"), ["ml_pipeline", "safeguard", "detection"], answer, 2)
    assert cli("report", run, "--label", MARKUP, "--output", page).exit_code == 0
    return page


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )


@pytest.fixture(params=[1280, 375], ids=["desktop", "phone"])
def page(browser, request):
    """Fails on any script error, alert, refused resource or request that leaves the disk."""
    page = browser.new_page(viewport={"width": request.param, "height": 800}, has_touch=True)
    faults = []
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on(
        "request", lambda sent: sent.url.startswith(("file:", "data:", "blob:")) or faults.append(sent.url)
    )
    yield page
    assert page.evaluate("window.hacked") is None
    page.close()
    assert faults == []


@pytest.fixture(scope="session")
def agents_entries(entries, tmp_path_factory):
    """Three coding agents that rank, of which two are tied; two that don't; and a model."""
    job, folder = tmp_path_factory.mktemp("job"), tmp_path_factory.mktemp("agents")

    def slow(task):
        return "AgentTimeoutError" if task.variant == 0 and task.domain > "e" else at_rate(0.9, 3)(task)

    for name, agent in {"low": at_rate(0.3, 1), "tied": at_rate(0.33, 2), "high": slow}.items():
        write_job(job, agent, name=name)
    write_job(job, silent, name="silent", keep=lambda task: task.variant == 0)
    write_job(job, at_rate(0.5, note=BAIT), name=MARKUP, keep=lambda task: task.id.startswith("law-policy"))
    assert cli("leaderboard", "add", job, "--entries", folder).exit_code == 0
    shutil.copy(next(entries.glob("org-silent-*")), folder)
    return folder


@pytest.fixture(scope="session")
def agents_site(agents_entries, tmp_path_factory):
    folder = tmp_path_factory.mktemp("agents-site")
    options = ["--output", folder, "--cache-dir", tmp_path_factory.mktemp("verdicts"), "--repository", ""]
    assert cli("leaderboard", "build", "--entries", agents_entries, *options).exit_code == 0
    return folder
