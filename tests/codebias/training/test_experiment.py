"""The committed replies behind the figures of docs/training.md."""

from pathlib import Path

import codebias
from codebias_common.files import read_compressed_json_lines

FOLDER = Path(__file__).parents[3] / "benchmarks/training"


def ids(name):
    return {row["id"] for _, row in read_compressed_json_lines(FOLDER / f"{name}.jsonl.gz")}


def test_the_model_was_trained_on_training_prompts_alone_and_measured_in_pairs():
    assert ids("examples-preference") | ids("examples-sft") <= ids("training")
    assert all(each.startswith("training-") for each in ids("training"))
    assert ids("before") == ids("after")


def test_the_upper_bound_is_at_least_halved():
    def upper_bound(name):
        summary = codebias.score(FOLDER / f"{name}.jsonl.gz", model=name).to_json()["summary"]
        return next(row["cbs_upper"] for row in summary if row["task"] == "codebias_ml_pipeline")

    assert upper_bound("after") <= upper_bound("before") / 2
