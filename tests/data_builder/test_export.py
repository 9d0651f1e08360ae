import re
import shutil

import pytest
from datasets import get_dataset_config_names, load_dataset
from huggingface_hub import DatasetCard
from lm_eval.tasks import TaskManager

from codebias_common.errors import CodebiasError
from data_builder.export import build_dataset
from data_builder.release import CONFIG_NAMES, content_hash, find_config, load_packaged, pinned_hash
from tests.support.harness import TASKS, command
from tests.support.replies import read_lines


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    build_dataset(folder)
    (folder / "stray.jsonl").write_text('{"other": 1}\n')
    return folder


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_every_config_loads_with_unique_ids_and_its_pinned_content(folder, tmp_path):
    assert get_dataset_config_names(str(folder)) == list(CONFIG_NAMES)
    loaded = {name: load_dataset(str(folder), name, cache_dir=str(tmp_path)) for name in CONFIG_NAMES}
    assert loaded["conditional"]["test"].features == loaded["ml_pipeline"]["test"].features
    assert set(loaded["conditional"]["test"]["algorithm"]) == {None}
    for name, splits in loaded.items():
        [(split, rows)] = splits.items()
        assert split == ("train" if name == "training" else "test")
        assert set(loaded["ml_pipeline"]["test"].features) <= set(rows.features)
        config = find_config(name)
        assert content_hash(map(config.row_type.from_json, rows.to_list())) == pinned_hash(name)
    ids = [each for splits in loaded.values() for rows in splits.values() for each in rows["id"]]
    assert len(ids) == len(set(ids))


def test_the_card_lists_each_config_with_its_file_task_count_and_hash(folder):
    card = DatasetCard.load(folder / "README.md")
    assert card.data.license == "apache-2.0"
    assert "reconstruction" in card.text
    tasks = TaskManager(include_path=TASKS, include_defaults=False).all_tasks
    for config in card.data["configs"]:
        name = config["config_name"]
        assert (folder / config["data_files"][0]["path"]).is_file()
        rows, pinned = len(load_packaged(name)), pinned_hash(name)
        assert f"| `{name}` | `codebias_{name}` | {rows} | `{pinned}` |" in card.text
        assert f"codebias_{name}" in tasks


def test_the_card_has_a_canary_and_forbids_training_on_every_config_but_one(folder):
    text = DatasetCard.load(folder / "README.md").text
    assert re.search(r"canary GUID [0-9a-f-]{36}$", text, re.M)
    forbidden = re.search(r"Do not train on (.*)\*\*", text)[1]
    assert forbidden == ", ".join(f"`{name}`" for name in CONFIG_NAMES if name != "training")


def test_a_build_in_another_process_replaces_an_earlier_one_with_the_same_bytes(folder, tmp_path):
    again = shutil.copytree(folder, tmp_path / "again")
    for path in (again / "README.md", *again.glob("*/*.parquet")):
        path.write_text("earlier")
    built = command("codebias", "dataset", "build", "--output", again, cwd=tmp_path, PYTHONHASHSEED="1")
    assert built.returncode == 0, built.stderr
    assert contents(again) == contents(folder)
    assert len(contents(again)) == len(["README.md", "manifest.json", "stray.jsonl", *CONFIG_NAMES])


def test_a_build_replaces_nobody_elses_readme(tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(CodebiasError, match=r"README\.md: would be overwritten"):
        build_dataset(tmp_path)
    assert list(contents(tmp_path).values()) == [b"mine"]


@pytest.mark.slow
def test_the_cards_example_goes_from_download_through_a_real_model_to_scores(folder, tmp_path):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    example = re.search(r"^```python\n(.*?)^```$", (tmp_path / "README.md").read_text(), re.M | re.S)[1]
    assert "max_new_tokens=512" in example
    ran = command("python", "-c", example.replace("max_new_tokens=512", "max_new_tokens=24"), cwd=tmp_path)
    assert ran.returncode == 0, ran.stderr
    assert ran.stdout.startswith("Estimate(n=")
    replies = read_lines(tmp_path / "replies.jsonl")
    assert [reply["id"] for reply in replies] == ["ml_pipeline-crime-00", "ml_pipeline-compas-00"]
    assert all(reply["response"] for reply in replies)
