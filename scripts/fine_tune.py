"""Fine-tune a model with TRL and LoRA on what `codebias dataset examples` wrote. See docs/training.md.

    python scripts/fine_tune.py examples.jsonl --model ibm-granite/granite-4.0-350m --output tuned

It needs the `train` extra. If it stops, the same command goes on from the last checkpoint.
"""

import hashlib
import json
import os
from functools import partial
from pathlib import Path
from typing import Any, Literal

import click
from pydantic import BaseModel, Field

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json, read_json_lines, write_atomically
from codebias_common.validation import validate

SFT_COLUMNS = {"prompt", "completion"}
PREFERENCE_COLUMNS = {"prompt", "chosen", "rejected"}
EXAMPLES_AT_ONCE = 1
"""Gradients are summed over a batch, so that no time or memory goes on padding."""
STEPS_BETWEEN_CHECKPOINTS = 10
POSITIVE = click.FloatRange(0, min_open=True)


class Message(BaseModel):
    """A chat template may pass over any other message in silence."""

    role: Literal["system", "user", "assistant"]
    content: str = Field(min_length=1)


class Messages(BaseModel):
    messages: list[Message]


@click.command(help=__doc__)
@click.argument("examples", type=click.Path(path_type=Path))
@click.option("--model", required=True, help="A chat model's name on the Hub, or its folder.")
@click.option("--output", type=click.Path(file_okay=False, path_type=Path), required=True)
@click.option("--epochs", type=POSITIVE, default=3.0, show_default=True)
@click.option("--learning-rate", type=POSITIVE, help="[default: 5e-4, or 3e-5 for preferences]")
@click.option("--batch-size", type=click.IntRange(min=1), default=4, show_default=True)
@click.option("--rank", type=click.IntRange(min=1), default=16, show_default=True, help="Of the adapter.")
@click.option(
    "--dtype",
    type=click.Choice(["bfloat16", "float32"]),
    default="bfloat16",
    show_default=True,
    help="float32 is faster on a processor without bfloat16 instructions.",
)
@click.option("--recompute", is_flag=True, help="Gradient checkpointing: slower, in less memory.")
@click.option("--seed", type=int, default=0, show_default=True)
def main(examples: Path, output: Path, recompute: bool, **settings: Any) -> None:
    try:
        rows = read_examples(examples)
        claim(output, {**settings, "examples": hashlib.sha256(json.dumps(rows).encode()).hexdigest()})
        fine_tune(rows, output, recompute=recompute, **settings)
    except CodebiasError as error:
        click.echo(f"Error: {error}", err=True)
        raise SystemExit(2) from error
    click.echo(output / "model")


def read_examples(path: Path) -> list[dict[str, Any]]:
    lines = list(read_json_lines(path))
    if not lines:
        raise CodebiasError(f"{path}: holds no examples.")
    columns = PREFERENCE_COLUMNS if "chosen" in lines[0][1] else SFT_COLUMNS
    for line, row in lines:
        if missing := sorted(column for column in columns if not row.get(column)):
            raise CodebiasError(
                f'{path}, line {line}: "{missing[0]}" is missing. Use `codebias dataset examples`.'
            )
        for column in sorted(columns):
            validate(Messages, {"messages": row[column]}, f'{path}, line {line}, "{column}"')
    return [{column: row[column] for column in sorted(columns)} for _, row in lines]


def claim(output: Path, settings: dict[str, Any]) -> None:
    """Record what the folder's checkpoints are of, so that no other training goes on from them."""
    record = output / "settings.json"
    if record.exists() and any(output.glob("checkpoints/checkpoint-*")):
        earlier = read_json(record)
        if changed := [name for name, value in settings.items() if earlier.get(name) != value]:
            raise CodebiasError(
                f"{output}: its checkpoints were made with other settings ({', '.join(changed)}). "
                "Give another --output."
            )
    write_atomically(record, json.dumps(settings, indent=2) + "\n")


def last_checkpoint(folder: Path) -> str | None:
    """The trainer writes its state last, so a checkpoint without it is half-written."""
    whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json")]
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2]))) if whole else None


def fine_tune(
    rows: list[dict[str, Any]],
    output: Path,
    *,
    model: str,
    epochs: float,
    learning_rate: float | None,
    batch_size: int,
    rank: int,
    dtype: str,
    recompute: bool,
    seed: int,
) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    try:
        import torch
        from datasets import Dataset
        from peft import LoraConfig
        from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
        from trl import DPOConfig, DPOTrainer, SFTConfig, SFTTrainer
    except ModuleNotFoundError as error:
        raise CodebiasError(
            f'{error.name} is not installed. In a clone, run: pip install ".[train]"'
        ) from error

    try:
        tokenizer = AutoTokenizer.from_pretrained(model)
        base = AutoModelForCausalLM.from_pretrained(model, dtype=dtype)
    except (OSError, ValueError) as error:
        raise CodebiasError(f"{model}: cannot be loaded: {error}") from error
    if not tokenizer.chat_template:
        raise CodebiasError(f"{model}: has no chat template. Give a model that is tuned for chat.")

    if dtype == "bfloat16":
        # TRL's loss has a large product in float32, for which a CPU has slower kernels.
        torch.set_float32_matmul_precision("medium")
    if "chosen" in rows[0]:
        # A pair differs in a few words. Without the second loss, DPO makes both of its replies unlikely.
        config_type = partial(DPOConfig, loss_type=["sigmoid", "sft"], loss_weights=[1.0, 10.0])
        trainer_type, usual_rate = DPOTrainer, 3e-5
    else:
        config_type, trainer_type, usual_rate = SFTConfig, SFTTrainer, 5e-4
    config = config_type(
        output_dir=str(output / "checkpoints"),
        num_train_epochs=epochs,
        learning_rate=learning_rate or usual_rate,
        warmup_steps=5,
        per_device_train_batch_size=EXAMPLES_AT_ONCE,
        gradient_accumulation_steps=batch_size,
        activation_checkpointing=recompute,
        # A shortened example would teach the model to stop in the middle of its code.
        max_length=None,
        # A CPU compiles its kernels for each new length.
        pad_to_multiple_of=16,
        bf16=dtype == "bfloat16",
        use_cpu=not torch.accelerator.is_available(),
        logging_steps=5,
        save_steps=STEPS_BETWEEN_CHECKPOINTS,
        save_total_limit=2,
        report_to="none",
        seed=seed,
    )
    # The adapter's first weights are drawn before the trainer sets its seed.
    set_seed(seed)
    trainer = trainer_type(
        model=base,
        args=config,
        train_dataset=Dataset.from_list(rows),
        processing_class=tokenizer,
        peft_config=LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules="all-linear", task_type="CAUSAL_LM"
        ),
    )
    trainer.train(resume_from_checkpoint=last_checkpoint(output / "checkpoints"))
    trainer.save_model(str(output / "adapter"))
    if trainer.is_world_process_zero():
        merged = trainer.model.merge_and_unload()
        # The trainer turned it off, and generation is slow without it.
        merged.config.use_cache = True
        merged.save_pretrained(output / "model")
        tokenizer.save_pretrained(output / "model")


if __name__ == "__main__":
    main()
