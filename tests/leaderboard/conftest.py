import json

import pytest

from tests.support.replies import PROSE
from tests.support.runs import cli, model, write_run
from tests.support.studies import responsive, write_study

MARKUP = "=<img src=x onerror=alert(1)></script>\"'&{{7*7}}"
BAIT = "# </script><script>window.hacked = 1</script><img src=x onerror=alert(1)>\n"


@pytest.fixture(scope="session")
def markup():
    return MARKUP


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
    assert (
        cli("leaderboard", "build", "--entries", entries, "--output", folder, "--cache-dir", cache).exit_code
        == 0
    )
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
