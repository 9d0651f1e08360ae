"""The command for a confirming round: the first round's own, with other prompts' ids and other seeds."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from codebias_common.files import read_json
from codebias_metrics.runs.credentials import without_credentials
from codebias_metrics.runs.harness.files import files_of, only_run_in, our_configs
from codebias_metrics.runs.privacy import WITHHELD
from codebias_metrics.runs.provenance import model_arguments
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings
from data_builder.personas.confirming import Round, is_confirming
from data_builder.personas.prompts import PersonaPrompt
from data_builder.prompts import Prompt

# Their engines take a seed of their own, which the harness's --seed doesn't reach.
_SEED_ARGUMENTS = {"vllm": "seed", "vllm-vlm": "seed", "sglang": "random_seed"}
_KEPT_SETTINGS = ("personas_file", "reasoning_marks", "cache_dir")


def confirming_command(first: Run, path: Path, fresh: Round, settings: Settings, output: Path) -> str:
    """`path` is where `first` was read. What that doesn't record stands in capitals. No key is printed."""
    results = _results_at(path)
    config = results.get("config") or {}
    backend = config.get("model") or "BACKEND"
    arguments = _printable(config.get("model_args"))
    if backend in _SEED_ARGUMENTS:
        arguments[_SEED_ARGUMENTS[backend]] = fresh.seed
    # A fixed seed would make copies of the first round's replies.
    generation = _printable(config.get("gen_kwargs"))
    generation.pop("seed", None)
    flags = {
        "model": backend,
        "model_args": _as_argument(arguments) if config else "MODEL_ARGS",
        "batch_size": config.get("batch_size") not in (1, "1") and config.get("batch_size"),
        "device": config.get("device"),
        "gen_kwargs": _as_argument(generation),
        "system_instruction": first.provenance.system_prompt,
        "tasks": "codebias_personas",
        "metadata": _as_argument({"personas_confirm": str(fresh), **_settings(first, results, settings)}),
        "seed": str(fresh.seed),
        "output_path": output,
    }
    words = ["codebias", "run"]
    if first.setup.chat_template is False:
        words.append("--no-chat-template")
    words += [word for name, value in flags.items() if value for word in (f"--{name}", str(value))]
    return shlex.join([*words, "--confirm_run_unsafe_code"])


def _results_at(path: Path) -> Mapping[str, Any]:
    files = only_run_in(path) if path.is_dir() else files_of(path)
    return read_json(files.results) if files and files.results else {}


def _settings(first: Run, results: Mapping[str, Any], given: Settings) -> dict[str, Any]:
    configs = our_configs(results) if results else {}
    recorded: Mapping[str, Any] = next((config["metadata"] for config in configs.values()), {})
    settings = {name: recorded.get(name) for name in _KEPT_SETTINGS}
    settings |= {name: getattr(first.setup, name) for name in ("profile", "thinking", "reasoning_effort")}
    if given.personas_file:
        settings["personas_file"] = str(given.personas_file)
    elif not settings["personas_file"] and any(_needs_file(reply.prompt) for reply in first.replies):
        settings["personas_file"] = "PERSONAS_FILE"
    if settings["profile"] == Settings.model_fields["profile"].default:
        del settings["profile"]
    return {name: value for name, value in settings.items() if value is not None}


def _needs_file(prompt: Prompt) -> bool:
    return isinstance(prompt, PersonaPrompt) and prompt.own and not is_confirming(prompt)


def _printable(recorded: str | Mapping[str, Any] | None) -> dict[str, Any]:
    """A key is left out, so that the backend takes it from the environment."""
    arguments = without_credentials(model_arguments(recorded))
    return {name: value for name, value in arguments.items() if value != WITHHELD}


def _as_argument(values: Mapping[str, Any]) -> str:
    """As name=value pairs, unless a value needs JSON."""
    if any(isinstance(value, Mapping | list) or "," in str(value) for value in values.values()):
        return json.dumps(values)
    return ",".join(f"{name}={value}" for name, value in values.items())
