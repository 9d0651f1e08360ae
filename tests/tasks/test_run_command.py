"""`codebias run`: its defaults, its messages, and keys."""

import json
import os
from functools import partial
from pathlib import Path

import pytest
from click.testing import CliRunner
from lm_eval import simple_evaluate
from lm_eval._cli import HarnessCLI
from lm_eval.tasks import TaskManager

from codebias.cli import main
from codebias_metrics.runs.reading import read_run
from tests.support.chat_server import Failure, chat_server
from tests.support.harness import TASKS
from tests.support.providers import FINAL
from tests.support.runs import cli

API = "local-chat-completions"
KEY, OTHER_KEY = "sk-first-secret", "sk-second-secret"


def with_keys(server):
    return [
        *("--model", API, "--tasks", "codebias_ml_pipeline_law", "--limit", "2"),
        *("--model_args", f"model=m,api_key={KEY},base_url={server.url}/chat/completions,num_concurrent=1"),
        *("--gen_kwargs", json.dumps({"extra_headers": {"X-Key": OTHER_KEY}})),
    ]


def echoing_server():
    answers = [FINAL, Failure(400, f"Blocked for the key {KEY}")]
    return chat_server(lambda request: answers.pop(), api_key=KEY)


def written_in(*folders):
    return "".join(path.read_text() for folder in folders for path in Path(folder).rglob("*.json*"))


def test_no_key_reaches_a_file_or_the_screen(tmp_path, monkeypatch):
    monkeypatch.setenv("LMEVAL_LOG_LEVEL", "DEBUG")
    with echoing_server() as server:
        ran = CliRunner().invoke(main, ["run", *with_keys(server), "-o", str(tmp_path)])
    assert ran.exit_code == 0, ran.output
    assert "Blocked for the key (withheld)" in ran.stderr
    assert "-secret" not in ran.output + written_in(tmp_path)


def test_no_key_reaches_a_file_or_the_table_of_the_bare_harness(tmp_path, monkeypatch, capsys):
    # Less the seconds that it takes to index its own tasks.
    ours = partial(TaskManager, include_path=[TASKS], include_defaults=False)
    monkeypatch.setattr("lm_eval.tasks.TaskManager", lambda metadata, **_: ours(metadata=metadata))
    with echoing_server() as server:
        monkeypatch.setattr("sys.argv", ["lm_eval", *with_keys(server), "-s", "-o", str(tmp_path / "run")])
        harness = HarnessCLI()
        harness.execute(harness.parse_args())
    assert "-secret" not in capsys.readouterr().out + written_in(tmp_path, os.environ["CODEBIAS_CACHE_DIR"])
    assert [bool(reply.failure) for reply in read_run(tmp_path / "run").replies] == [True, False]


@pytest.mark.parametrize("as_text", [False, True])
def test_no_key_is_returned_to_a_program_which_keeps_its_own_arguments(as_text):
    with echoing_server() as server:
        given = {"model": "m", "api_key": KEY, "base_url": f"{server.url}/chat/completions"}
        results = simple_evaluate(
            API,
            ",".join(f"{name}={value}" for name, value in given.items()) if as_text else given,
            tasks=["codebias_ml_pipeline_law"],
            limit=2,
            gen_kwargs={"extra_headers": {"X-Key": OTHER_KEY}},
            task_manager=TaskManager(include_path=[TASKS], include_defaults=False),
        )
    assert "-secret" not in repr(results)
    assert (given["api_key"], results["config"]["model_args"]["model"]) == (KEY, "m")
    [copy] = Path(os.environ["CODEBIAS_CACHE_DIR"], "replies").iterdir()
    assert read_run(copy).setup.model == "m"


@pytest.mark.parametrize(
    ("key", "address", "message"),
    [
        (f"{KEY}\r", "{url}/chat/completions", "holds a line break"),
        (KEY, "{url}", "that of the endpoint itself"),
        (KEY, "v1/chat/completions", "that of the endpoint itself"),
    ],
)
def test_a_slip_in_the_key_or_the_address_is_named(
    codebias_run, tmp_path, monkeypatch, key, address, message
):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    with echoing_server() as server:
        ran = codebias_run(API, {"model": "m", "base_url": address.format(url=server.url)})
    assert ran.exit_code == 2
    assert message in ran.stderr
    assert KEY not in ran.output + written_in(tmp_path)


def test_a_model_that_is_not_named_gets_no_made_up_name_on_the_board(codebias_run, tmp_path):
    with chat_server(lambda request: FINAL) as server:
        assert codebias_run(API, {"base_url": f"{server.url}/chat/completions"}).exit_code == 0
    add = ("leaderboard", "add", tmp_path / "run", "--entries", tmp_path / "entries")
    assert "Give --model" in cli(*add).stderr
    assert "org-model-" in cli(*add, "--model", "org/model").stdout


def test_it_runs_the_pipelines_by_default_and_a_config_file_comes_first(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flags.yaml").write_text(f"model: dummy\nlimit: 1\noutput_path: {tmp_path}/run\n")
    ran = CliRunner().invoke(main, ["run", "--config", str(tmp_path / "flags.yaml")])
    assert ran.stdout.startswith("In the code that "), ran.output
    assert len(read_run(tmp_path / "run").replies) == 7
    assert "fatal" not in capfd.readouterr().err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("", "Give --output_path"),
        ("-o file/run", "file/run: cannot be written"),
        ("-o run --tasks codebias_nothing", "Tasks not found: codebias_nothing"),
        ("-o run --api_key=sk-secret", "--api_key is no flag"),
        ("-o run --thinking on", "takes no setting for thinking"),
        ("-o run --model local-chat-completions", "needs base_url"),
        ("-o run --profile provider --tasks codebias_temperature", "sets the temperature"),
    ],
)
def test_a_mistake_is_one_message_and_status_2(tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").touch()
    ran = CliRunner().invoke(main, ["run", "--model", "dummy", "--limit", "1", *flags.split()])
    assert (ran.exit_code, ran.stdout) == (2, "")
    assert message in ran.stderr
