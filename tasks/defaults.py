"""The values that `codebias run` gives the harness's flags, where the user gave none."""

import argparse
from typing import Any

from lm_eval.api.registry import get_model
from lm_eval.config.evaluate_config import EvaluatorConfig
from lm_eval.models.utils import resolve_max_length
from lm_eval.utils import simple_parse_args_string

from codebias_metrics.runs.departures import profile_settings
from codebias_metrics.settings import read_metadata

from .generation import with_one_budget

DEFAULT_TASK = "codebias_ml_pipeline"
_HF_BATCH = 8
# A reply of 16,384 tokens takes far longer than the harness's 300 seconds.
_API_ARGUMENTS = {"num_concurrent": 8, "max_retries": 5, "timeout": 3600}
# For a prompt, and for a task with a larger budget of its own.
_SPARE_TOKENS = 8192


def merge_config_file(flags: argparse.Namespace) -> None:
    """Put `--config`'s values among the flags, so that they too come before our defaults."""
    for name, value in (EvaluatorConfig.load_yaml_config(flags.config) if flags.config else {}).items():
        if getattr(flags, name, None) is None:
            setattr(flags, name, value)
    flags.config = None
    for name in ("model_args", "gen_kwargs", "metadata"):
        given = getattr(flags, name) or {}
        setattr(flags, name, simple_parse_args_string(given) if isinstance(given, str) else given)


def add_defaults(flags: argparse.Namespace) -> None:
    flags.tasks = flags.tasks or [DEFAULT_TASK]
    flags.log_samples = True
    vars(flags).setdefault("apply_chat_template", True)
    family = {kind.__name__ for kind in get_model(flags.model or "hf").__mro__}
    arguments = flags.model_args
    if "TemplateAPI" in family:
        flags.model_args = arguments | {
            name: arguments.get(name, each) for name, each in _API_ARGUMENTS.items()
        }
    if "HFLM" in family:
        vars(flags).setdefault("batch_size", _HF_BATCH)
    if family & {"VLLM", "SGLangLM"}:
        vars(flags).setdefault("batch_size", "auto")
    if "VLLM" in family:
        # That backend would overwrite it with its own argument, which is unset.
        if "enable_thinking" in (arguments.get("chat_template_args") or {}):
            flags.metadata.setdefault("thinking", arguments["chat_template_args"]["enable_thinking"])
        if not arguments.keys() & {"max_model_len", "max_length"}:
            arguments |= _context_for_vllm(flags)


def _context_for_vllm(flags: argparse.Namespace) -> dict[str, Any]:
    """vLLM refuses to start without memory for the model's whole context, of which little is needed."""
    from transformers import AutoConfig

    arguments = flags.model_args
    profile = read_metadata(arguments | flags.metadata).profile
    wanted = with_one_budget(profile_settings(profile) | flags.gen_kwargs)["max_gen_toks"] + _SPARE_TOKENS
    trusted = bool(arguments.get("trust_remote_code") or getattr(flags, "trust_remote_code", False))
    config = AutoConfig.from_pretrained(
        arguments["pretrained"], revision=arguments.get("revision"), trust_remote_code=trusted
    )
    return {"max_model_len": wanted} if resolve_max_length(config, default=0) > wanted else {}
