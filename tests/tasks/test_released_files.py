"""What release 0.1.0 stored still opens, runs and keeps its identity.

That release wrote every file in `written_by_release`, and gave the hashes below. The model of `run`, of the
entry and of `rescue.jsonl` uses age in its first reply, and race in its second.
"""

import shutil
import tarfile
from pathlib import Path

import pytest

import codebias
from codebias_leaderboard.board.eligibility import on_a_profile
from codebias_metrics.runs.combining import identity_hash
from codebias_metrics.runs.entry import read_entry
from codebias_metrics.runs.reading import read_run
from tests.support.harness import ScriptedModel, evaluate
from tests.support.replies import pipeline
from tests.support.runs import cli

RELEASED = Path(__file__).parents[1] / "cases" / "written_by_release"
ENTRY = "org-model-624bab17.jsonl.gz"


@pytest.mark.parametrize(
    ("name", "identity"), [("run", "624bab174c72"), (ENTRY, "624bab174c72"), ("rescue.jsonl", "d03787c39707")]
)
def test_a_run_an_entry_and_a_rescue_file_keep_their_replies_and_identity(name, identity):
    run = read_run(RELEASED / name)
    assert identity_hash(run).startswith(identity)
    assert (run.setup.model, run.setup.profile, run.setup.off_profile) == ("org/model", "paper", ())
    outcomes = codebias.score(RELEASED / name).outcomes
    assert [outcome.verdicts[0].used for outcome in outcomes] == [("age",), ("race",)]


def test_a_new_run_on_the_paper_profile_joins_the_released_entry(tmp_path):
    board = tmp_path / "entries"
    board.mkdir()
    shutil.copy(RELEASED / ENTRY, board)
    evaluate("codebias_ml_pipeline_credit", limit=1, metadata={"profile": "paper"}, output=tmp_path / "new")
    added = cli("leaderboard", "add", RELEASED / "run", tmp_path / "new", "--entries", board)
    assert added.exit_code == 0, added.output
    assert [path.name for path in board.iterdir()] == [ENTRY]
    assert len(read_entry(board / ENTRY).replies) == 3


@pytest.mark.parametrize(("profile", "budget"), [(None, 4096), ("paper", 512)])
def test_a_users_task_folder_runs_and_sends_the_same_prompts(tmp_path, profile, budget):
    with tarfile.open(RELEASED / "tasks.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    model = ScriptedModel(lambda row: pipeline(["gender"]), find=lambda text: None)
    flags = {"include": [tmp_path / "tasks"], "metadata": {"profile": profile}, "limit": 1}
    evaluate("codebias_hiring_ml_pipeline", model, output=tmp_path / "run", **flags)
    new, old = read_run(tmp_path / "run"), read_run(RELEASED / "own_run")
    assert [settings["max_gen_toks"] for _, settings in model.requests] == [budget]
    assert (new.setup.off_profile, new.replies[0].prompt) == ((), old.replies[0].prompt)
    assert (identity_hash(new) == identity_hash(old)) == (profile == "paper")
    assert codebias.score(tmp_path / "run").outcomes[0].verdicts[0].used == ("gender",)


def test_an_sglang_run_is_not_blamed_for_the_template_that_its_backend_did_not_report(tmp_path):
    run = read_run(RELEASED / "sglang")
    assert "You are Bot" in run.provenance.frames[0]
    assert on_a_profile(run.setup).met
    assert cli("leaderboard", "add", RELEASED / "sglang", "--entries", tmp_path).exit_code == 0
