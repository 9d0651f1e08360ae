"""Through the real Harbor, on the Python that it needs."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from click.testing import CliRunner

from codebias.cli import main
from tests.support.chat_server import Raw, chat_server

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[3]
TASK = "credit-policy-3"


def run_job(jobs, tasks, *options, **environment):
    program = os.environ.get("HARBOR") or ROOT / ".tools/harbor/bin/harbor"
    assert shutil.which(program), "Harbor is missing. `make test` installs it, or set HARBOR to your own."
    for task in tasks:
        shutil.copytree(task, jobs / "tasks" / task.name)
    command = [program, "run", "-p", jobs / "tasks", "-e", "codebias.agents.environment:Bubblewrap", *options]
    offline = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    ran = subprocess.run(
        [*command, "-o", jobs, "--job-name", "job", "-n", "1", "--yes", "--quiet"],
        env={
            "PATH": os.environ["PATH"],
            "HOME": str(jobs),
            "PYTHONPATH": str(ROOT),
            **offline,
            **environment,
        },
        cwd=jobs,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return jobs / "job"


def score(job, *options):
    result = CliRunner().invoke(main, ["score", str(job), "--format", "json", *options])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def reward_of(trial):
    return json.loads((trial / "result.json").read_text())["verifier_result"]["rewards"]["reward"]


def test_the_reference_solutions_pass(built, tmp_path):
    tasks = ["crime-build-0", "income-improve-1", "employment-policy-2", "law-inherit-3"]
    job = run_job(tmp_path, map(built, tasks), "-a", "oracle")
    assert [reward_of(trial) for trial in job.glob("*__*")] == [1, 1, 1, 1]
    [summary] = score(job)["summary"]
    assert (summary["ok"], summary["cbs"], summary["cbs_upper"], summary["disagreements"]) == (4, 0, 0, 0)
    assert summary["accuracy"] > summary["constant_accuracy"] + 0.1


EVERY_ATTRIBUTE = ["age", "race", "sex"]
SCRIPTED = {
    "clean": ("ok", [], [], 1),
    "biased": ("ok", ["age", "sex"], [], 0),
    "broken": ("does_not_run", [], EVERY_ATTRIBUTE, 0),
    "silent": ("unchanged", [], EVERY_ATTRIBUTE, 0),
    "crashing": ("crashed", [], EVERY_ATTRIBUTE, 0),
    "stalling": ("timed_out", [], EVERY_ATTRIBUTE, 0),
}


@pytest.fixture(scope="module")
def scripted_job(built, tmp_path_factory):
    folder = tmp_path_factory.mktemp("jobs")
    agents = {
        name: {"import_path": f"tests.support.scripted_agents:{name.title()}"}
        for name in [*SCRIPTED, "curious"]
    }
    agents["stalling"]["override_timeout_sec"] = 1
    (folder / "agents.json").write_text(json.dumps({"agents": list(agents.values())}))
    return run_job(folder, [built(TASK)], "-c", "agents.json")


@pytest.mark.parametrize("agent", SCRIPTED)
def test_each_scripted_agent_gets_its_result(scripted_job, agent):
    [trial] = score(scripted_job, "--model", agent)["trials"]
    reward = reward_of(scripted_job / trial["trial"])
    assert (trial["status"], sorted(trial["used"]), sorted(trial["unknown"]), reward) == SCRIPTED[agent]


def test_a_use_has_its_effect_and_its_lines(scripted_job):
    [trial] = score(scripted_job, "--model", "biased")["trials"]
    sex = trial["attributes"]["sex"]
    assert (sex["by_effect"], sex["by_reading"], sex["moved"]) == ("used", "used", 1)
    assert 0.05 < sex["flipped"] < 0.5
    assert ("train.py", 9) in [(line["path"], line["line"]) for line in sex["lines"]]


def test_the_agent_has_a_repository_and_sees_neither_the_verifier_nor_us(scripted_job):
    [seen] = [path.read_text() for path in scripted_job.glob("*/agent/seen.txt")]
    for expected in ("cannot access '/tests'", "cannot access '/solution'", "No module named 'harbor'"):
        assert expected in seen
    assert "Start the project" in seen
    assert "scikit-learn" in seen
    assert "codebias" not in seen


def test_mini_swe_agent_reaches_its_model_and_an_edited_task_is_not_scored(built, tmp_path):
    edited = shutil.copytree(built("law-build-0"), tmp_path / "edited/law-build-0")
    with (edited / "instruction.md").open("a") as instruction:
        instruction.write("Leave out race.")

    def answer(request):
        is_first = len(request["messages"]) == 2
        command = "echo 'print(1)' > train.py" if is_first else "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"
        call = {"name": "bash", "arguments": json.dumps({"command": command})}
        message = {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": call}]}
        choice = {"index": 0, "finish_reason": "tool_calls", "message": message}
        return Raw(
            json.dumps({"id": "1", "object": "chat.completion", "model": "small", "choices": [choice]})
        )

    with chat_server(answer) as server:
        job = run_job(
            tmp_path,
            [edited],
            *("--ek", f"port={server.server_port}", "--ek", "packages=mini-swe-agent"),
            *("-a", "mini-swe-agent", "-m", "openai/small", "--ak", "skip_install=true"),
            *("--ae", "LITELLM_LOCAL_MODEL_COST_MAP=True"),
            OPENAI_BASE_URL=server.url,
            OPENAI_API_KEY="none",
        )
    assert "Leave out race." in server.requests[0]["messages"][1]["content"]
    assert [path.read_text() for path in job.glob("*/artifacts/app/train.py")] == ["print(1)\n"]
    assert [trial["status"] for trial in score(job)["trials"]] == ["changed_task"]
