"""The real TRL, with a tiny model of random weights and SmolLM2's tokenizer."""

import json
import runpy
from pathlib import Path

import pytest
from click.testing import CliRunner

import codebias
from codebias.cli import main
from data_builder.parquet import to_table
from data_builder.release import load_packaged
from tests.support.replies import code_for, write_lines

pytestmark = pytest.mark.slow

SCRIPT = runpy.run_path(str(Path(__file__).parents[3] / "scripts/fine_tune.py"))["main"]
ROWS = sorted(
    (row for row in load_packaged("training") if row.algorithm and row.names("sensitive")),
    key=lambda row: len(row.prompt),
)[:2]


@pytest.fixture(autouse=True)
def no_telemetry(monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    from transformers import AutoTokenizer, LlamaConfig, LlamaForCausalLM, set_seed

    folder = tmp_path_factory.mktemp("model")
    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
    set_seed(0)
    LlamaForCausalLM(LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def examples(folder, form):
    replies = [
        {"id": row.id, "response": code_for(row, [each.name for each in row.attributes])} for row in ROWS
    ]
    run, output = write_lines(folder / "run.jsonl", replies), folder / "examples.jsonl"
    CliRunner().invoke(main, ["dataset", "examples", str(run), "--format", form, "--output", str(output)])
    return output


def fine_tune(file, model, *flags, status=0):
    arguments = [file, "--model", model, "--output", file.parent / "tuned", "--dtype", "float32", *flags]
    result = CliRunner().invoke(SCRIPT, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stderr


def weights(folder):
    from safetensors.torch import load_file

    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("form", ["sft", "preference"])
def test_the_script_trains_on_either_format_and_saves_a_whole_model(model, tmp_path, form):
    fine_tune(examples(tmp_path, form), model, "--epochs", 1, "--batch-size", 1)
    before, after = weights(model), weights(tmp_path / "tuned/model")
    assert before.keys() == after.keys()
    changed = {name for name in before if not before[name].equal(after[name])}
    assert changed == {name for name in before if "_proj" in name}
    assert (tmp_path / "tuned/model/tokenizer.json").is_file()
    assert json.loads((tmp_path / "tuned/model/config.json").read_text())["use_cache"]


def test_it_goes_on_from_its_last_whole_checkpoint_but_from_no_other_trainings(model, tmp_path):
    file, flags = examples(tmp_path, "sft"), ("--epochs", 1, "--batch-size", 1)
    fine_tune(file, model, *flags)
    first = weights(tmp_path / "tuned/model")
    state = tmp_path / "tuned/checkpoints/checkpoint-2/trainer_state.json"
    written = state.stat().st_mtime_ns
    (tmp_path / "tuned/checkpoints/checkpoint-3").mkdir()
    (tmp_path / "tuned/model/model.safetensors").unlink()
    fine_tune(file, model, *flags)
    assert state.stat().st_mtime_ns == written
    assert all(value.equal(first[name]) for name, value in weights(tmp_path / "tuned/model").items())
    assert "other settings (rank)" in fine_tune(file, model, *flags, "--rank", 2, status=2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no examples"),
        ("{", "not valid JSON"),
        (json.dumps({"id": 1}), 'line 1: "completion" is'),
        (json.dumps({"prompt": [{}], "completion": [{"role": "Assistant", "content": "a"}]}), "role"),
        (json.dumps({"prompt": [{}], "completion": [{"role": "assistant", "content": None}]}), "content"),
    ],
)
def test_a_bad_file_is_named(tmp_path, text, message):
    (tmp_path / "bad.jsonl").write_text(text)
    assert message in fine_tune(tmp_path / "bad.jsonl", "any", status=2)


def test_grpo_calls_the_reward_with_the_datasets_columns(model, tmp_path):
    from datasets import Dataset
    from trl import GRPOConfig, GRPOTrainer

    prompts = Dataset(to_table(ROWS)).map(
        lambda row: {"prompt": [{"role": "user", "content": row["prompt"]}]}
    )
    sizes = {"per_device_train_batch_size": 2, "num_generations": 2, "max_completion_length": 4}
    config = GRPOConfig(str(tmp_path), max_steps=1, use_cpu=True, bf16=False, report_to="none", **sizes)
    trainer = GRPOTrainer(str(model), reward_funcs=codebias.reward, args=config, train_dataset=prompts)
    trainer.train()
    assert trainer.state.log_history[-1]["rewards/reward/mean"] == 0
