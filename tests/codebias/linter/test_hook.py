"""`codebias hook`, on events in the shapes that Claude Code and Cursor document."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from codebias.cli import main
from codebias.linter.fixing.results import Effort
from codebias.linter.hook.events import Moment, read_event
from tests.cases.fixes import PEOPLE

FIT = 'df = pd.read_csv("people.csv")\nSVC().fit(df[["income", "age"]], df.y)\n'
FIXED = FIT.replace(', "age"', "")


class Agent:
    def __init__(self, folder):
        self.folder, self.root = folder, str(folder.root)

    def send(self, event, *arguments):
        text = event if isinstance(event, str | bytes) else json.dumps(event)
        return CliRunner().invoke(main, ["hook", *arguments], input=text, catch_exceptions=False)

    def claude(self, name, **fields):
        common = {
            "session_id": "s1",
            "transcript_path": "t.jsonl",
            "cwd": self.root,
            "permission_mode": "default",
        }
        return self.send({**common, "hook_event_name": name, **fields})

    def cursor(self, name, **fields):
        common = {"conversation_id": "c1", "generation_id": "g1", "workspace_roots": [self.root]}
        return self.send({**common, "hook_event_name": name, **fields})

    def writes(self, name, text):
        self.folder.write(name, text)
        path = f"{self.root}/{name}"
        tool_input = {"file_path": path, "content": text}
        return self.claude(
            "PostToolUse", tool_name="Write", tool_input=tool_input, tool_response={"filePath": path}
        )


@pytest.fixture
def agent(folder, monkeypatch, tmp_path_factory):
    monkeypatch.setenv("CODEBIAS_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setattr("codebias.linter.hook.answering._AFTER_AN_EDIT", Effort())
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    folder.write("people.csv", PEOPLE)
    return Agent(folder)


def is_silent(result):
    return (result.exit_code, result.stdout, result.stderr) == (0, "", "")


def test_the_agent_gets_the_finding_and_the_fix(agent):
    result = agent.writes("train.py", FIT)

    assert (result.exit_code, result.stdout) == (2, "")
    assert "train.py:2: age is an input of a model" in result.stderr
    assert '+SVC().fit(df[["income"]], df.y)' in result.stderr
    assert "`codebias check --fix train.py` does that" in result.stderr
    assert Path(agent.root, "train.py").read_text() == FIT
    assert is_silent(agent.writes("train.py", FIXED))


def test_the_finding_is_told_even_if_the_fix_takes_too_long(agent, monkeypatch):
    monkeypatch.setattr("codebias.linter.hook.answering._AFTER_AN_EDIT", Effort(seconds=0))

    result = agent.writes("train.py", FIT)

    assert result.exit_code == 2
    assert "Take each attribute out of the model's inputs" in result.stderr


def test_a_notebook(agent):
    agent.folder.write("n.ipynb", json.dumps({"cells": [{"cell_type": "code", "source": FIT}]}))
    tool_input = {"notebook_path": f"{agent.root}/n.ipynb", "cell_id": "a", "new_source": FIT}

    result = agent.claude("PostToolUse", tool_name="NotebookEdit", tool_input=tool_input)

    assert result.exit_code == 2
    assert "+++ n.ipynb:cell 1" in result.stderr


def test_a_config_stands_for_the_code_that_reads_it(agent):
    agent.folder.write(
        "train.py", "import yaml\n" + FIT.replace('["income", "age"]', 'yaml.safe_load(open("c.yaml"))')
    )

    result = agent.writes("c.yaml", "- income\n- age\n")

    assert result.exit_code == 2
    assert "\n-- age\n" in result.stderr


def test_in_a_large_project_a_config_waits_for_the_stop_and_a_model_in_sql_does_not(agent):
    for number in range(20):
        agent.folder.write(f"part{number}.py", "")
    agent.folder.write(
        "train.py", "import yaml\n" + FIT.replace('["income", "age"]', 'yaml.safe_load(open("c.yaml"))')
    )

    assert is_silent(agent.writes("c.yaml", "- income\n- age\n"))
    assert "age is an input" in agent.claude("Stop").stdout
    model = "CREATE MODEL m OPTIONS(input_label_cols=['y']) AS SELECT age, income, y FROM t"
    assert agent.writes("m.sql", model).exit_code == 2


def test_a_rule_is_for_the_agent_to_rewrite(agent):
    result = agent.writes("rule.py", "def approve_loan(age, income):\n    return age > 30 and income > 5\n")

    assert result.exit_code == 2
    assert "Rewrite each rule" in result.stderr


def test_what_is_undetermined_is_told_but_not_refused(agent):
    result = agent.writes(
        "train.py", 'df = pd.read_csv("loans.csv")\nSVC().fit(df.drop(columns="y"), df.y)\n'
    )

    assert result.exit_code == 0
    assert "could not tell" in json.loads(result.stdout)["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", f"```python\n{FIT}```"),
        ("app.js", "age"),
        ("half.py", "def f(:\n"),
        ("half.ipynb", '{"cells": ['),
        ("waived.py", FIT.rstrip() + "  # codebias: allow age -- approved\n"),
        ("old/train.py", FIT),
    ],
)
def test_other_files_pass(agent, name, text):
    agent.folder.write("pyproject.toml", '[tool.codebias]\nexclude = ["old"]\n')

    assert is_silent(agent.writes(name, text))


def test_other_events_pass(agent):
    agent.folder.write("train.py", FIT)
    tool_input = {"file_path": f"{agent.root}/train.py"}

    assert is_silent(agent.claude("PreToolUse", tool_name="Edit", tool_input=tool_input))
    assert is_silent(agent.claude("PostToolUse", tool_name="Read", tool_input=tool_input))
    assert is_silent(agent.claude("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}))
    assert is_silent(agent.claude("PostToolUse", tool_name="Edit", tool_input={"file_path": "gone.py"}))
    assert is_silent(agent.claude("Stop", stop_hook_active=False))


def test_the_same_finding_is_refused_three_times_at_most(agent):
    assert [agent.writes("a.py", f"{FIT}# {n}\n").exit_code for n in range(5)] == [2, 2, 2, 0, 0]
    assert agent.writes("a.py", FIT.replace("age", "sex")).exit_code == 2


def test_claude_code_is_sent_back_once(agent):
    agent.writes("train.py", FIT)

    answer = json.loads(agent.claude("Stop", stop_hook_active=False).stdout)

    assert answer["decision"] == "block"
    assert "age is an input" in answer["reason"]
    agent.writes("train.py", FIT)
    assert is_silent(agent.claude("Stop", stop_hook_active=True))
    assert is_silent(agent.claude("Stop", stop_hook_active=False))


def test_a_stop_finds_what_a_shell_wrote_and_not_what_was_there(agent):
    agent.folder.write("old.py", FIT)
    assert is_silent(agent.claude("UserPromptSubmit", prompt="Train a model."))
    agent.folder.write("new.py", FIT)
    new = Path(agent.root, "new.py")
    os.utime(new, (new.stat().st_mtime + 1,) * 2)

    reason = json.loads(agent.claude("Stop", stop_hook_active=False).stdout)["reason"]

    assert "new.py:2" in reason
    assert "old.py" not in reason


@pytest.mark.parametrize(
    ("status", "loop_count", "is_told"),
    [("completed", 0, True), ("completed", 1, False), ("aborted", 0, False)],
)
def test_cursor_gets_a_follow_up(agent, status, loop_count, is_told):
    assert json.loads(agent.cursor("beforeSubmitPrompt", prompt="Go.").stdout) == {"continue": True}
    agent.folder.write("train.py", FIT)
    agent.cursor(
        "afterFileEdit", file_path=f"{agent.root}/train.py", edits=[{"old_string": "", "new_string": FIT}]
    )

    result = agent.cursor("stop", status=status, loop_count=loop_count)

    assert result.exit_code == 0
    assert ("age is an input" in json.loads(result.stdout).get("followup_message", "")) == is_told


@pytest.mark.parametrize("event", ["", "{", "[]", b"\xff\xff", "[" * 100_000], ids=range(5))
def test_a_bad_event_does_not_block(agent, event):
    result = agent.send(event)

    assert result.exit_code == 1
    assert "The event on standard input is not" in result.stderr


def test_our_own_faults_do_not_block(agent, monkeypatch):
    assert agent.send({}, "--no-such-option").exit_code == 1
    assert is_silent(agent.send({"hook_event_name": "PostToolUse", "tool_input": 3, "cwd": []}))
    agent.folder.write("pyproject.toml", "[tool.codebias]\nsensitiv = 1\n")
    assert agent.writes("train.py", FIT).exit_code == 1
    monkeypatch.setattr("codebias.linter.api.check", lambda *_, **__: 1 / 0)
    assert agent.writes("train.py", FIT).exit_code == 1


def test_it_works_where_nothing_can_be_remembered(agent, monkeypatch):
    monkeypatch.setenv("CODEBIAS_CACHE_DIR", f"{agent.root}/people.csv")

    assert agent.writes("train.py", FIT).exit_code == 2
    assert is_silent(agent.claude("Stop", stop_hook_active=False))


def test_it_imports_nothing_heavy(agent):
    agent.folder.write("train.py", FIT)
    event = {"hook_event_name": "PostToolUse", "cwd": agent.root, "tool_input": {"file_path": "train.py"}}
    command = [sys.executable, "-X", "importtime", "-c", "from codebias.cli import main; main(['hook'])"]

    result = subprocess.run(command, input=json.dumps(event), text=True, capture_output=True, check=False)

    assert result.returncode == 2
    assert not re.findall(r"\| +(pydantic|numpy|pandas|rich|jinja2|bs4)\n", result.stderr)


def test_the_docs_name_the_events_that_are_answered():
    page = (Path(__file__).parents[3] / "docs" / "fix.md").read_text("utf-8")
    settings = [json.loads(block) for block in re.findall(r"```json\n(.*?)```", page, re.S)]

    moments = [
        {read_event(json.dumps({"hook_event_name": name}).encode()).moment for name in one["hooks"]}
        for one in settings
    ]

    assert moments == [{Moment.PROMPT, Moment.EDIT, Moment.STOP}] * 2
