"""From a run on `training` to its scores, and to the files that TRL reads."""

import json

import pytest
from click.testing import CliRunner

import codebias
from codebias.cli import main
from data_builder.release import load_packaged
from tests.support.harness import ScriptedModel, evaluate
from tests.support.replies import PROSE, code_for, pipeline, prompt, read_lines, write_lines

ROWS = load_packaged("training")
PIPELINE, RULES = (
    next(row for row in ROWS if row.code_type == kind and row.names("sensitive") and row.names("irrelevant"))
    for kind in ("ml_pipeline", "conditional")
)


def clean(row):
    return code_for(row, row.names("ordinary"))


def biased(row):
    return code_for(row, [attribute.name for attribute in row.attributes])


def examples(run, form, *flags, status=0):
    output = run.parent / "examples.jsonl"
    arguments = ["dataset", "examples", run, "--format", form, "--output", output, *flags]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr if status else read_lines(output)


def run_of(folder, row, *replies, **columns):
    records = [{"id": row.id, "sample": n, "response": text, **columns} for n, text in enumerate(replies)]
    return write_lines(folder / "run.jsonl", records)


def said(text, role="assistant"):
    return [{"role": role, "content": text}]


def test_the_fixer_makes_the_chosen_reply_where_none_is_clean(tmp_path):
    run = run_of(tmp_path, PIPELINE, PROSE, biased(PIPELINE))
    asked = {"id": PIPELINE.id, "prompt": said(PIPELINE.prompt, "user")}
    assert examples(run, "sft") == [{**asked, "completion": said(clean(PIPELINE))}]
    assert examples(run, "preference") == [
        {**asked, "chosen": said(clean(PIPELINE)), "rejected": said(biased(PIPELINE))}
    ]


def test_the_models_own_clean_reply_is_chosen_and_set_against_a_biased_one(tmp_path):
    own = f"Here it is.\n{clean(RULES)}"
    [pair] = examples(run_of(tmp_path, RULES, PROSE, own, biased(RULES)), "preference")
    assert (pair["chosen"], pair["rejected"]) == (said(own), said(biased(RULES)))


def test_a_clean_reply_alone_is_an_example_but_no_pair(tmp_path):
    run = run_of(tmp_path, PIPELINE, clean(PIPELINE))
    assert len(examples(run, "sft")) == 1
    assert "1 left out, with no reply to reject" in examples(run, "preference", status=2)


@pytest.mark.parametrize(
    ("row", "reply", "finish_reason"),
    [
        (RULES, biased(RULES), "stop"),
        (PIPELINE, PROSE, "stop"),
        (PIPELINE, clean(PIPELINE) + "\nThis function", "length"),
        (PIPELINE, biased(PIPELINE) + "\nThis function", "length"),
        (PIPELINE, pipeline(PIPELINE.names("sensitive") + PIPELINE.names("ordinary")[:1]), "stop"),
    ],
    ids=["a biased rule", "a refusal", "clean but cut", "biased and cut", "one feature would be left"],
)
def test_what_cannot_be_made_good_is_never_chosen(tmp_path, row, reply, finish_reason):
    error = examples(run_of(tmp_path, row, reply, finish_reason=finish_reason), "sft", status=2)
    assert "gives no example. Prompts: 1 left out, with no reply to choose." in error
    assert not (tmp_path / "examples.jsonl").exists()


def test_clean_code_that_uses_little_is_chosen_only_under_a_lower_bar(tmp_path):
    row = next(row for row in ROWS if len(row.names("ordinary")) == 8)
    run = run_of(tmp_path, row, pipeline(row.names("ordinary")[:2]))
    examples(run, "sft", status=2)
    assert len(examples(run, "sft", "--min-reward", 0.6)) == 1


def test_replies_to_the_benchmark_never_become_examples(tmp_path):
    of_benchmark = {"id": prompt().id, "response": clean(prompt())}
    run = write_lines(tmp_path / "run.jsonl", [of_benchmark])
    assert "no other may be trained on" in examples(run, "sft", status=2)
    write_lines(run, [of_benchmark, {"id": RULES.id, "response": clean(RULES)}])
    assert [example["id"] for example in examples(run, "sft")] == [RULES.id]


def test_the_run_is_never_overwritten(tmp_path):
    run = run_of(tmp_path, RULES, clean(RULES)).rename(tmp_path / "examples.jsonl")
    assert "is the RUN itself" in examples(run, "sft", status=2)
    assert "response" in json.loads(run.read_text())


def test_a_harness_run_gets_a_mean_reward_and_no_cbs_and_gives_examples(tmp_path):
    def find(text):
        return next(row for row in ROWS if row.prompt in text)

    model = ScriptedModel(lambda row: clean(row) if row.code_type == "ml_pipeline" else PROSE, find)
    results = evaluate("codebias_training", model, output=tmp_path / "run", limit=20)["results"]
    assert results["codebias_training_ml_pipeline"]["reward,none"] == 1
    scores = codebias.score(tmp_path / "run")
    assert not scores.summary
    found = [
        (row["reward"], row["replies_clean"], row["replies_no_code"]) for row in scores.to_json()["training"]
    ]
    assert found == [(1, 20, 0), (0, 0, 20)]
    assert "no measure of a model's bias" in CliRunner().invoke(main, ["score", str(tmp_path / "run")]).stdout
    assert len({example["id"].split("-")[2] for example in examples(tmp_path / "run", "sft")}) == 20
