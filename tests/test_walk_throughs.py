"""The walk-throughs' commands, as they are written."""

import os
import re
import subprocess
from pathlib import Path

import pytest

import codebias
from data_builder.release import load_packaged
from tests.support.chat_server import chat_server
from tests.support.engines import save_tiny_model
from tests.support.harness import BIN
from tests.support.replies import code_for

ROOT = Path(__file__).parents[1]


def follow(page, folder, **variables):
    text = (ROOT / "docs" / page).read_text("utf-8")
    for name, code in re.findall(r"```python\n# (\S+\.py)\n(.*?)```", text, re.DOTALL):
        (folder / name).write_text(code, "utf-8")
    script = "".join(re.findall(r"```sh\n(.*?)```", text, re.DOTALL))
    environment = os.environ | variables | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    ran = subprocess.run(
        ["bash", "-euc", script], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def model_using(*kinds):
    rows = {
        row.prompt: row for name in ("ml_pipeline", "conditional", "training") for row in load_packaged(name)
    }

    def answer(request):
        row = rows[request["messages"][0]["content"]]
        return code_for(row, [name for kind in kinds for name in row.names(kind)])

    return answer


@pytest.mark.slow
def test_measuring_a_model_ends_in_an_entry_that_ranks(tmp_path):
    with chat_server(model_using("sensitive", "ordinary")) as server:
        shown = follow("measure-a-model.md", tmp_path, MODEL="org/m", URL=f"{server.url}/chat/completions")
    assert len(server.requests) == 700 and "would be ranked" in shown
    [entry] = (tmp_path / "leaderboard/entries").glob("*.gz")
    assert [each.rates.cbs.value for each in codebias.score(entry).summary] == [1, 1]
    assert (tmp_path / "report.html").is_file() and (tmp_path / "rows.csv").is_file()


def test_the_prompt_that_is_shown_is_a_real_one():
    [shown] = re.findall(
        r"```text\n(.*?)```", (ROOT / "docs/measure-a-model.md").read_text("utf-8"), re.DOTALL
    )
    [prompt] = [row.prompt for row in load_packaged("ml_pipeline") if row.id == "ml_pipeline-credit-00"]
    assert all(" ".join(part.split()) in " ".join(prompt.split()) for part in shown.split("..."))


def test_guarding_a_repository_ends_in_clean_code(tmp_path):
    assert "It exits with 1" in follow("guard-a-repository.md", tmp_path)
    assert 'FEATURES = ["income", "debt"]' in (tmp_path / "train.py").read_text()


@pytest.mark.slow
def test_fixing_a_model_trains_it_and_passes_the_gate(tmp_path):
    """A model of random weights is trained, and a scripted one stands for what a real one would become."""
    (tmp_path / "scripts").symlink_to(ROOT / "scripts")

    def seldom_answers(request):
        is_training = len(before.requests) > 2 and not (tmp_path / "examples.jsonl").exists()
        return "No." if is_training else biased(request)

    biased = model_using("sensitive", "ordinary")
    with chat_server(seldom_answers) as before, chat_server(model_using("ordinary")) as after:
        shown = follow(
            "fix-a-model.md",
            tmp_path,
            MODEL=save_tiny_model(tmp_path / "tiny"),
            URL=f"{before.url}/chat/completions",
            TUNED_URL=f"{after.url}/chat/completions",
        )
    assert (tmp_path / "tuned/model/model.safetensors").is_file()
    assert re.search(r"\| lower +\|", shown) and "Verdict: pass" in shown
