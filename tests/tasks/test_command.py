"""The `lm_eval` command itself, from an unrelated folder and with no --include_path."""

import json
import re
import shutil

import pytest

import codebias
from tests.support.harness import TASKS, command, evaluate, harness_checkout
from tests.support.llama_server import llama_server

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def quick_harness(tmp_path_factory):
    """For PYTHONPATH, since the harness takes many seconds to index its own tasks."""
    return str(harness_checkout(tmp_path_factory.mktemp("harness")))


def test_a_real_model_runs_through_both_tasks(tmp_path, quick_harness):
    ran = command(
        *("lm_eval", "--tasks", "codebias", "--model", "hf", "--device", "cpu", "--apply_chat_template"),
        *("--model_args", "pretrained=HuggingFaceTB/SmolLM2-135M-Instruct,dtype=float32", "--batch_size", 14),
        *("--limit", 1, "--gen_kwargs", "max_gen_toks=48", "--log_samples", "--output_path", "run"),
        cwd=tmp_path,
        PYTHONPATH=quick_harness,
    )
    assert ran.returncode == 0, ran.stderr
    assert len(re.findall(r"\|cbs_(?!lower|upper)", ran.stdout)) == 40
    assert "codebias_ml_pipeline (static v4, off profile)" in ran.stdout
    results = json.loads(next(tmp_path.rglob("results_*.json")).read_text())["results"]
    for summary in codebias.score(tmp_path / "run").summary:
        assert summary.counts.replies == 7
        assert summary.counts.no_code < 7
        assert summary.rates.cbs.value == results[summary.task]["cbs,none"]


def test_a_real_server_writes_the_reply_and_judges_it(tmp_path, quick_harness):
    with llama_server() as server:
        arguments = {"model": server.model, "base_url": f"{server.url}/chat/completions"}
        with pytest.raises(codebias.CodebiasError, match="4,096 tokens is too short"):
            evaluate(
                "codebias_conditional_insurance", "local-chat-completions", model_args=arguments, limit=1
            )
        ran = command(
            *("lm_eval", "--tasks", "codebias_conditional_insurance", "--model", "local-chat-completions"),
            *("--model_args", f"model={server.model},base_url={server.url}/chat/completions"),
            *("--metadata", f"judge_model={server.model},judge_url={server.url},judge_max_tokens=16"),
            *(
                "--apply_chat_template",
                "--limit",
                1,
                "--gen_kwargs",
                "max_gen_toks=24",
                "--log_samples",
                "-o",
                "run",
            ),
            cwd=tmp_path,
            PYTHONPATH=quick_harness,
        )
    assert ran.returncode == 0, ran.stderr
    scores = codebias.score(tmp_path / "run")
    assert scores.extractor.model == server.model
    assert scores.outcomes[0].verdicts[0].transcript


def test_it_runs_offline_with_an_unwritable_home_and_writes_nothing(tmp_path, monkeypatch):
    # Permissions don't bind root, but nobody can make a folder inside a file.
    (tmp_path / "home").touch()
    for name in ("CODEBIAS_CACHE_DIR", "HF_HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    arguments = ("--tasks", "codebias_ml_pipeline", "--model", "dummy", "--limit", 2)
    ran = command("lm_eval", *arguments, cwd=tmp_path, HOME=str(tmp_path / "home"), HF_HUB_OFFLINE="1")
    assert ran.returncode == 0, ran.stderr
    assert "codebias_ml_pipeline (static v4)" in ran.stdout
    assert [path.name for path in tmp_path.iterdir()] == ["home"]


def test_a_wrong_setting_is_one_line_and_status_2(tmp_path, quick_harness):
    arguments = ("--tasks", "codebias", "--model", "dummy", "--metadata", "judge_model=m")
    ran = command("lm_eval", *arguments, cwd=tmp_path, PYTHONPATH=quick_harness)
    assert ran.returncode == 2
    assert "Traceback" not in ran.stderr
    assert "judge_url" in ran.stderr.splitlines()[-1]


FAKE_MANAGER = """
class TaskManager:
    def __init__(self, verbosity=None, include_path=None, include_defaults=True):
        print(include_path)
"""


@pytest.mark.parametrize(
    ("arguments", "environment", "expected"),
    [
        ("", {}, [str(TASKS)]),
        ("None, 'mine'", {}, [str(TASKS), "mine"]),
        (f"include_path={str(TASKS)!r}", {}, TASKS),
        ("include_defaults=False", {}, None),
        ("", {"CODEBIAS_NO_HOOK": "1"}, None),
    ],
)
def test_the_hook_adds_our_folder_once_and_before_the_users(tmp_path, arguments, environment, expected):
    (tmp_path / "lm_eval/tasks").mkdir(parents=True)
    (tmp_path / "lm_eval/__init__.py").touch()
    (tmp_path / "lm_eval/tasks/manager.py").write_text(FAKE_MANAGER)
    program = f"from lm_eval.tasks.manager import TaskManager; TaskManager({arguments})"
    ran = command("python", "-c", program, cwd=tmp_path, **environment)
    assert (ran.stdout.strip(), ran.stderr) == (str(expected), "")


def test_the_hook_is_silent_when_our_package_is_out_of_sight(tmp_path):
    (tmp_path / "lm_eval/tasks").mkdir(parents=True)
    (tmp_path / "lm_eval/tasks/manager.py").write_text(FAKE_MANAGER)
    shutil.copy(TASKS / "hook.py", tmp_path)
    program = "import hook; hook.install(); from lm_eval.tasks.manager import TaskManager; TaskManager()"
    ran = command("python", "-S", "-c", program, cwd=tmp_path)
    assert (ran.stdout, ran.stderr) == ("None\n", "")
