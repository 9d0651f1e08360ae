"""Under `ulimit -v`, a page is built, or the command says why not and the old site stays whole."""

import errno
import os
import shutil
import subprocess
import sys

import pytest

from codebias.commands.memory_limit import LEAST_MIB
from tests.support.runs import cli, model, write_run


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """A folder with one entry, and an earlier site that has another."""
    folder = tmp_path_factory.mktemp("small")
    run = write_run(folder / "run.jsonl", model(1, 0.5), lambda row: row.variant < 1)
    assert cli("leaderboard", "build", run, "--model", "old", "--output", folder / "site").exit_code == 0
    assert cli("leaderboard", "add", run, "--model", "new", "--entries", folder / "entries").exit_code == 0
    return folder


@pytest.fixture(autouse=True)
def in_a_copy(small, tmp_path, monkeypatch):
    shutil.copytree(small, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


BUILD = ("leaderboard", "build", "--entries", "entries", "--output", "site")


def limited(mebibytes, *arguments, before=""):
    program = f"from codebias.cli import main\n{before}\nmain()"
    command = ["bash", "-c", f'ulimit -v {mebibytes * 1024}; exec "$@"', "-", sys.executable, "-c", program]
    # As a cluster's module files may set it.
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "64"}
    return subprocess.run(
        [*command, *arguments], capture_output=True, text=True, env=environment, timeout=300
    )


def content(folder):
    return {path.relative_to(folder): path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_least_limit_is_enough_for_a_report_with_figures(tmp_path):
    result = limited(LEAST_MIB, "report", "entries", "--output", "report.html", "--figures", "figures")
    assert (result.returncode, result.stderr) == (0, "Wrote report.html\n")
    assert (tmp_path / "figures/models.png").read_bytes().startswith(b"\x89PNG")


def test_the_least_limit_gives_the_same_site_as_none(tmp_path):
    assert limited(LEAST_MIB, *BUILD).returncode == 0
    assert cli(*BUILD[:-1], "unlimited").exit_code == 0
    assert content(tmp_path / "site") == content(tmp_path / "unlimited")


def test_a_lower_limit_is_refused_at_once(small, tmp_path):
    result = limited(250, *BUILD)
    assert result.returncode == 2
    assert f"limited to 250 MiB (`ulimit -v`), and this command needs at least {LEAST_MIB}" in result.stderr
    assert content(tmp_path / "site") == content(small / "site")


def test_running_out_halfway_is_explained_and_leaves_the_old_site(small, tmp_path):
    last_page_is_huge = (
        "import os; os.environ['OPENBLAS_NUM_THREADS'] = '1'\n"
        "from codebias_leaderboard.board import site; site.draw_figures = lambda _: bytes(2**31)"
    )
    result = limited(1024, *BUILD, before=last_page_is_huge)
    assert (result.returncode, "Traceback" in result.stderr) == (2, False), result.stderr
    assert "limited to 1,024 MiB (`ulimit -v`), which was not enough" in result.stderr
    assert content(tmp_path / "site") == content(small / "site")


@pytest.mark.parametrize("failing", [1, 2, 9])
def test_a_move_that_fails_is_undone(small, tmp_path, monkeypatch, failing):
    moves, move = iter(range(1, 100)), shutil.move

    def move_or_fail(source, target):
        if next(moves) == failing:
            raise OSError(errno.EDQUOT, "Disk quota exceeded")
        move(source, target)

    monkeypatch.setattr(shutil, "move", move_or_fail)
    assert "site: cannot be written: Disk quota exceeded" in cli(*BUILD).stderr
    assert content(tmp_path / "site") == content(small / "site")
