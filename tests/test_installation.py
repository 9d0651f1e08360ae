"""Installs into new environments, which borrow this one's dependencies and nothing of ours."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from importlib.resources import files
from pathlib import Path

import pytest

from tests.support.chat_server import chat_server
from tests.support.harness import command
from tests.support.replies import code_for, prompt_in
from tests.support.source_copy import package_folders

ROOT = Path(__file__).parents[1]
PACKAGES = package_folders()
BUILD_FILES = ["setup.cfg", "setup.py", "pyproject.toml", "MANIFEST.in", "README.md", "LICENSE"]


def installed_name(path):
    return "/".join([PACKAGES[path.parts[0]], *path.parts[1:]])


def source_files(root):
    paths = (path for folder in PACKAGES for path in (root / folder).rglob("*"))
    found = (path.relative_to(root) for path in paths if path.is_file())
    board_data = [Path("leaderboard/entries"), Path("leaderboard/outcomes")]
    return [path for path in found if "__pycache__" not in path.parts and path.parent not in board_data]


def succeed(*arguments, cwd):
    ran = subprocess.run(list(map(str, arguments)), cwd=cwd, capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for path in [*source_files(ROOT), *map(Path, BUILD_FILES)]:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, folder / path)
    succeed("git", "init", cwd=folder)
    succeed("git", "add", ".", cwd=folder)
    succeed(
        "git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "Test", cwd=folder
    )
    return folder


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """Built from the sdist, so that both must be whole."""
    folder = tmp_path_factory.mktemp("dist")
    succeed(sys.executable, "-m", "build", "--outdir", folder, repository, cwd=folder)
    return next(folder.glob("*.whl"))


def install(folder, *what):
    venv.create(folder, symlinks=True)
    # A folder named in a .pth file is importable, but its own .pth files, our hook among them, are not run.
    packages = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    Path(packages, "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")
    succeed(
        folder / "bin/python", "-m", "pip", "install", "--no-deps", "--ignore-installed", *what, cwd=folder
    )
    return folder / "bin"


@pytest.mark.slow
def test_the_wheel_holds_every_source_and_data_file(wheel):
    expected = {*map(installed_name, source_files(ROOT)), "codebias.pth", "_codebias_hook.py"}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git", "editable, beside an editable harness"])
def test_an_installation_runs_the_main_job_from_another_folder(source, wheel, repository, tmp_path):
    if source in ("wheel", "git"):
        what = [wheel if source == "wheel" else f"git+{repository.as_uri()}"]
    else:
        what = ["--editable", repository, "--editable", harness_checkout(tmp_path / "harness")]
    bin_folder = install(tmp_path / "environment", *what)
    work = tmp_path / "work"
    work.mkdir()

    def answer(request):
        return code_for(prompt_in(request["messages"][0]["content"]), ["race"])

    with chat_server(answer) as server:
        ran = command(
            *("python", "-m", "lm_eval", "--tasks", "codebias", "--model", "local-chat-completions"),
            *("--model_args", f"model=m,base_url={server.url}/chat/completions", "--apply_chat_template"),
            *("--limit", 2, "--log_samples", "--output_path", "run"),
            cwd=work,
            bin_folder=bin_folder,
        )
    assert ran.returncode == 0, ran.stderr
    assert "codebias_ml_pipeline (static v3)" in ran.stdout
    scored = command("codebias", "score", "run", "--format", "json", cwd=work, bin_folder=bin_folder)
    race = [cell["cbs"] for cell in json.loads(scored.stdout)["cells"] if cell["attribute"] == "race"]
    assert race == [1] * 10
    tasks = command("codebias", "tasks", "path", cwd=work, bin_folder=bin_folder).stdout
    assert str(ROOT) not in tasks


def harness_checkout(folder):
    """The installed harness as a source tree, without its thousands of tasks."""

    def own_tasks(parent, names):
        return [name for name in names if Path(parent).name == "tasks" and Path(parent, name).is_dir()]

    shutil.copytree(str(files("lm_eval")), folder / "lm_eval", ignore=own_tasks)
    (folder / "pyproject.toml").write_text(
        '[project]\nname = "lm_eval"\nversion = "0.4.13"\n'
        '[tool.setuptools.packages.find]\ninclude = ["lm_eval*"]\n'
    )
    return folder
