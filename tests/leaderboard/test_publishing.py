"""`leaderboard publish`, with the real client and a stand-in for the Hub."""

import io
import json
import shutil

import pyarrow.parquet as pq
import pytest
from huggingface_hub import DatasetCard, SpaceCard

from tests.support.hub_server import add_commit, files_in
from tests.support.runs import cli

SPACE, DATASET = "spaces/lab/board", "datasets/lab/board-entries"


def publish(*arguments):
    return cli("leaderboard", "publish", "lab/board", *arguments)


def test_the_site_and_the_entries_go_up_in_one_commit_each(hub, site, entries):
    assert publish("--site", site).exit_code == 0
    space, dataset = files_in(hub, SPACE), files_in(hub, DATASET)
    assert len(hub.commits) == 2
    assert [(each["type"], each.get("sdk")) for each in hub.created] == [
        ("dataset", None),
        ("space", "static"),
    ]
    assert SpaceCard(space.pop("README.md").decode()).data.sdk == "static"
    assert space == {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*.*")}
    assert all(dataset[f"entries/{path.name}"] == path.read_bytes() for path in entries.iterdir())
    [config] = DatasetCard(dataset["README.md"].decode()).data["configs"]
    tables = [pq.read_table(io.BytesIO(dataset[name])) for name in dataset if name.startswith("replies/")]
    assert config["data_files"][0]["path"] == "replies/*.parquet"
    assert sum(map(len, tables)) == 4 * 700 + 70


def test_a_second_publish_changes_nothing_even_after_a_new_build(hub, site, entries, repository):
    publish("--site", site)
    again = publish("--entries", entries, "--repository", repository)
    assert (again.exit_code, again.stdout.count("already up to date"), len(hub.commits)) == (0, 2, 2)


def test_a_withdrawn_entry_is_deleted_and_other_files_stay(hub, site, entries, tmp_path):
    publish("--site", site)
    add_commit(hub, SPACE, {".gitattributes": b"*.gz filter=lfs", "NOTES.md": b"ours"})
    shutil.copy(next(entries.glob("org-silent-*")), tmp_path)
    assert publish("--entries", tmp_path).exit_code == 0
    assert not [name for repo in (SPACE, DATASET) for name in files_in(hub, repo) if "org-low" in name]
    assert {".gitattributes", "NOTES.md"} <= files_in(hub, SPACE).keys()
    assert len(json.loads(files_in(hub, SPACE)["leaderboard.json"])["entries"]) == 1


def test_another_dataset_is_left_alone_and_an_empty_board_is_not_published(hub, site, tmp_path):
    add_commit(hub, DATASET, {"README.md": b"mine", "data/train.parquet": b"mine"})
    assert "not a board's, such as data/train.parquet" in publish("--site", site).stderr
    assert "has no entries" in publish("--entries", tmp_path, "--dataset", "lab/new").stderr
    assert len(hub.commits) == 1


def test_a_dry_run_needs_no_token_and_sends_nothing(hub, site, monkeypatch):
    monkeypatch.delenv("HF_TOKEN")
    result = publish("--site", site, "--dry-run")
    assert (result.exit_code, hub.repos) == (0, {})
    assert "Would publish the space lab/board: " in result.stdout
    assert "\n  index.html" in result.stdout


@pytest.mark.parametrize(
    ("token", "exists", "message"),
    [
        ("", False, "No Hugging Face token"),
        ("expired", False, "doesn't accept the token"),
        ("read-token", False, "doesn't let the token write this dataset"),
        ("read-token", True, "doesn't let the token write this dataset"),
    ],
)
def test_a_missing_token_or_permission_says_what_to_do(hub, site, monkeypatch, token, exists, message):
    hub.repos |= {DATASET: {}} if exists else {}
    monkeypatch.setenv("HF_TOKEN", token)
    result = publish("--site", site)
    assert (result.exit_code, hub.commits) == (2, {})
    assert message in result.stderr
    assert "hf auth login" in result.stderr


def test_a_folder_that_is_no_site_or_a_bad_name_is_refused(hub, site, tmp_path):
    assert "Run `codebias leaderboard build` first" in publish("--site", tmp_path).stderr
    assert "OWNER/NAME" in publish("--site", site, "--dataset", "a/b/c").stderr
    assert hub.repos == {}
