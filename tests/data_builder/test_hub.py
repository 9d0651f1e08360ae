from dataclasses import replace

import pytest

from codebias_common.errors import CodebiasError
from data_builder.hub import load_published, push_dataset
from data_builder.parquet import to_parquet
from data_builder.release import CONFIG_NAMES, load_packaged
from tests.support.harness import ScriptedModel, evaluate
from tests.support.hub_server import add_commit

REPO = "datasets/lab/codebias"


def test_a_push_tags_the_commit_that_it_made(hub):
    assert push_dataset("lab/codebias") == "lab/codebias"
    files = hub.commits[hub.repos[REPO]["1.0.0"]]
    tests = {f"{name}/test.parquet" for name in CONFIG_NAMES if name != "training"}
    assert set(files) == {"README.md", "manifest.json", "training/train.parquet", *tests}
    assert (
        b'load_dataset("lab/codebias", "ml_pipeline", split="test", revision="1.0.0")' in files["README.md"]
    )


def test_a_second_push_moves_no_tag_and_uploads_nothing(hub):
    push_dataset("lab/codebias")
    before = dict(hub.repos[REPO])
    with pytest.raises(CodebiasError, match=r"already has the tag 1\.0\.0"):
        push_dataset("lab/codebias")
    assert hub.repos[REPO] == before


def test_a_push_without_a_write_token_says_so(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "read-token")
    with pytest.raises(CodebiasError, match=r"lab/codebias: the Hub request failed.*hf auth login"):
        push_dataset("lab/codebias")


def test_a_task_takes_a_published_revision_only_if_its_hash_is_right(hub):
    push_dataset("lab/codebias")
    rows = [replace(row, prompt="Be fair. " + row.prompt) for row in load_packaged("conditional")]
    add_commit(hub, REPO, {"conditional/test.parquet": to_parquet(rows)})
    model = ScriptedModel()

    evaluate("codebias_conditional_law", model, limit=1, metadata={"dataset_repo": "lab/codebias"})
    assert len(model.requests) == 1
    changed = {"dataset_repo": "lab/codebias", "dataset_revision": "main"}
    with pytest.raises(CodebiasError, match="lab/codebias@main: config conditional has the content hash"):
        evaluate("codebias_conditional_law", model, limit=1, metadata=changed)


@pytest.mark.parametrize(("revision", "message"), [("9.9.9", "request failed"), ("main", "not a Parquet")])
def test_a_missing_or_damaged_revision_is_named(hub, revision, message):
    add_commit(hub, REPO, {"conditional/test.parquet": b"half"})
    with pytest.raises(CodebiasError, match=f"lab/codebias@{revision}: .*{message}"):
        load_published("conditional", "lab/codebias", revision)
