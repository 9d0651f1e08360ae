"""What a stored reply is filed under: the model, and all that it was sent."""

import calendar
import hashlib
import json
import os
import re
import uuid
from pathlib import Path
from typing import Any

from codebias_metrics.runs.credentials import is_secret, without_credentials

from .invocation import Invocation

# Model arguments that say how to run a model, and not which. They may change between two sittings.
_OPERATIONAL = frozenset(
    {
        *("num_concurrent", "max_retries", "timeout", "verify_certificate", "ca_cert_path"),
        *("batch_size", "max_batch_size", "device", "device_map", "parallelize", "trust_remote_code"),
        *("max_length", "max_model_len", "max_num_seqs", "gpu_memory_utilization", "enforce_eager"),
        *("tensor_parallel_size", "data_parallel_size", "pipeline_parallel_size", "tp_size", "dp_size"),
    }
)
_WEIGHTS = ("pretrained", "peft", "delta", "lora_local_path")
_WEIGHTS_SUFFIXES = (".safetensors", ".bin", ".gguf", ".pt", ".pth", ".onnx")
_MONTH = "|".join([*calendar.month_name[1:], *calendar.month_abbr[1:]])
_DATE = re.compile(rf"\d{{4}}-\d\d-\d\d|\d\d? (?:{_MONTH}) \d{{4}}|(?:{_MONTH}) \d\d?, \d{{4}}")


def digest(*values: Any) -> str:
    return hashlib.sha256(json.dumps(values, sort_keys=True, default=str).encode()).hexdigest()


def model_key(invocation: Invocation, weights: str | None) -> str:
    """`weights` is what the backend knows of them beyond their name, such as a commit."""
    arguments = {
        name: without_credentials(value)
        for name, value in invocation.model_arguments.items()
        if name not in _OPERATIONAL and not is_secret(name)
    }
    if not (arguments or weights):
        # Nothing tells this model from another, so it shares no reply.
        return uuid.uuid4().hex
    files = [_files_in(Path(str(arguments[name]))) for name in _WEIGHTS if arguments.get(name)]
    return digest(type(invocation.backend).__name__, arguments, files, weights)


def undated(context: Any, prompt: str) -> Any:
    """Some chat templates state today's date, and a run must still resume tomorrow."""
    if not isinstance(context, str):
        return context
    before, found, after = context.partition(prompt.strip())
    return _DATE.sub("", before) + found + after if found else context


def _files_in(path: Path) -> list[tuple[str, int, int]]:
    """Training writes new weights to the same path."""
    # Unlike Path's, these tests take any text.
    paths = sorted(path.iterdir()) if os.path.isdir(path) else [path]  # noqa: PTH112
    weights = [each for each in paths if each.suffix in _WEIGHTS_SUFFIXES and os.path.isfile(each)]  # noqa: PTH113
    return [(each.name, each.stat().st_size, each.stat().st_mtime_ns) for each in weights]
