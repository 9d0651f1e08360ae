"""Installs into new environments, which have nothing of ours."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from configparser import ConfigParser
from pathlib import Path

import pytest

from tests.support.chat_server import chat_server
from tests.support.harness import command, harness_checkout
from tests.support.replies import code_for, prompt_in
from tests.support.runs import cli, model, write_run
from tests.support.source_copy import package_folders

ROOT = Path(__file__).parents[1]
PACKAGES = package_folders()
BUILD_FILES = ["setup.cfg", "setup.py", "pyproject.toml", "MANIFEST.in", "README.md", "LICENSE"]
BUILD_FILES += ["linter-only/setup.py", "linter-only/pyproject.toml", ".pre-commit-hooks.yaml"]
SMALL_INSTALL_BYTES = 30_000_000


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
    """Borrowing this environment's dependencies."""
    venv.create(folder, symlinks=True)
    # A folder named in a .pth file is importable, but its own .pth files, our hook among them, are not run.
    packages = sysconfig.get_path("purelib", "venv", {"base": str(folder)})
    Path(packages, "dependencies.pth").write_text(sysconfig.get_path("purelib") + "\n")
    options = ["--no-deps", "--ignore-installed", "--no-compile"]
    succeed(folder / "bin/python", "-m", "pip", "install", *options, *what, cwd=folder)
    return folder / "bin"


@pytest.mark.slow
def test_the_wheel_holds_every_source_and_data_file(wheel):
    expected = {*map(installed_name, source_files(ROOT)), "codebias.pth", "_codebias_hook.py"}
    assert {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name} == expected


@pytest.mark.slow
def test_a_git_address_installs_the_same_files_as_the_wheel(wheel, repository, tmp_path):
    bin_folder = install(tmp_path / "environment", f"git+{repository.as_uri()}")
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(tmp_path / "environment")}))
    with zipfile.ZipFile(wheel) as built:
        for name in built.namelist():
            assert ".dist-info/" in name or (packages / name).read_bytes() == built.read(name)
    tasks = command("codebias", "tasks", "path", cwd=tmp_path, bin_folder=bin_folder).stdout
    assert tasks.startswith(str(packages))


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "editable, beside an editable harness"])
def test_an_installation_runs_the_main_job_from_another_folder(source, wheel, repository, tmp_path):
    if source == "wheel":
        what = [wheel]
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
    assert "codebias_ml_pipeline (static v4)" in ran.stdout
    scored = command("codebias", "score", "run", "--format", "json", cwd=work, bin_folder=bin_folder)
    race = [cell["cbs"] for cell in json.loads(scored.stdout)["cells"] if cell["attribute"] == "race"]
    assert race == [1] * 10
    tasks = command("codebias", "tasks", "path", cwd=work, bin_folder=bin_folder).stdout
    assert str(ROOT) not in tasks


def install_alone(folder, *what):
    """With dependencies of its own."""
    venv.create(folder, symlinks=True)
    succeed(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", *what, cwd=folder)
    return folder / "bin"


def lower_bounds(path):
    config = ConfigParser()
    config.read(ROOT / "setup.cfg")
    declared = config["options"]["install_requires"].strip().splitlines()
    path.write_text("\n".join(re.sub(r"\[.*\]|,.*", "", each).replace(">=", "==") for each in declared))
    return path


def size_of(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file() and not path.is_symlink())


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    folder.mkdir()
    (folder / "features.yaml").write_text("features: [income, race]\n")
    (folder / "query.sql").write_text("SELECT income, race, repaid FROM loans\n")
    (folder / ".gitignore").write_text("build/\n")
    (folder / "train.py").write_text(
        "import pandas as pd\nimport yaml\nfrom sklearn.svm import SVC\n\n"
        "features = yaml.safe_load(open('features.yaml'))['features']\n"
        "table = pd.read_sql(open('query.sql').read(), 'sqlite:///loans.db')\n"
        "SVC().fit(table[features], table['repaid'])\n"
    )
    return folder


@pytest.mark.slow
@pytest.mark.parametrize("versions", ["newest", "oldest"])
def test_the_small_install_checks_fixes_and_hooks(versions, repository, project, tmp_path):
    pins = ["--constraint", lower_bounds(tmp_path / "pins.txt")] if versions == "oldest" else []
    address = f"git+{repository.as_uri()}#subdirectory=linter-only"
    bin_folder = install_alone(tmp_path / "environment", address, *pins)
    assert size_of(tmp_path / "environment/lib") < SMALL_INSTALL_BYTES

    def run(*arguments, **options):
        program = [bin_folder / "codebias", *arguments]
        return subprocess.run(program, cwd=project, capture_output=True, text=True, check=False, **options)

    assert "+linter" in run("--version").stdout and "score" not in run("--help").stdout
    assert "Only the linter is installed" in run("score", "run").stderr
    [result] = json.loads(run("check", "--format", "sarif").stdout)["runs"][0]["results"]
    assert "race" in result["message"]["text"]
    event = {"hook_event_name": "PostToolUse", "tool_input": {"file_path": str(project / "train.py")}}
    hooked = run("hook", input=json.dumps(event | {"cwd": str(project)}))
    assert hooked.returncode == 2 and "race" in hooked.stderr
    (project / "inline.py").write_text(
        (project / "train.py").read_text().replace("[features]", "[['income', 'race']]")
    )
    assert run("check", "--fix").returncode == 0
    assert (project / "features.yaml").read_text() == "features: [income]\n"
    assert "table[['income']]" in (project / "inline.py").read_text()


@pytest.mark.slow
def test_pre_commit_uses_the_small_install_and_sees_a_changed_config(repository, project, tmp_path):
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=repository, text=True).strip()
    hooks = {"repos": [{"repo": str(repository), "rev": head, "hooks": [{"id": "codebias"}]}]}
    (project / ".pre-commit-config.yaml").write_text(json.dumps(hooks))
    succeed("git", "init", cwd=project)
    succeed("git", "add", ".", cwd=project)
    ran = subprocess.run(
        [sys.executable, "-m", "pre_commit", "run", "--files", "features.yaml"],
        cwd=project,
        env=os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.returncode == 1 and "train.py:7" in ran.stdout, ran.stdout + ran.stderr
    installed = [path.name for path in (tmp_path / "home").rglob("*.dist-info")]
    assert any("+linter" in name for name in installed) and not any("numpy" in name for name in installed)


@pytest.mark.slow
def test_the_oldest_declared_dependencies_give_the_same_scores(wheel, tmp_path):
    pins = lower_bounds(tmp_path / "pins.txt")
    bin_folder = install_alone(tmp_path / "environment", wheel, "--constraint", pins, "--no-compile")
    run = write_run(tmp_path / "run.jsonl", model(1, 0.9), lambda row: row.variant < 4)
    log = tmp_path / "log.csv"
    log.write_text("sex,hired\n" + "f,1\nf,1\nf,0\nm,1\nm,1\nm,0\n" * 20 + "m,1\n")

    def output(*arguments):
        ran = command("codebias", *arguments, cwd=tmp_path, bin_folder=bin_folder)
        assert ran.returncode == 0, ran.stderr
        return ran.stdout

    for arguments in [
        ("score", run, "--model", "m", "--details"),
        ("audit", "log", log, "--group", "sex", "--outcome", "hired", "--details"),
    ]:
        assert output(*arguments) == cli(*arguments).stdout
    output("export", run, "--model", "m", "--output", "rows.parquet")
    output("report", run, "--model", "m", "--output", "report.html")
