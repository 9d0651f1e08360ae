"""What wrote a run's replies, beyond its setup: enough to generate them again."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from pydantic import FiniteFloat, PositiveInt

from codebias_metrics.runs.privacy import public_name

_THINKING = "enable_thinking"
# The model arguments that change what a model writes. No other is kept, since any might hold a key or a path.
_OPTIONS = (
    *("quantization", "load_in_8bit", "load_in_4bit", "kv_cache_dtype", _THINKING),
    *("gguf_file", "lora_local_path", "subfolder"),
)
MODEL_NAME_KEYS = ("peft", "delta", "pretrained", "model", "path", "engine")
"""The model arguments from which the harness takes a name, in its order."""
PATH_HASH = "local_path_hash"
_KEPT = (*_OPTIONS, "base_model", PATH_HASH)


@dataclass(frozen=True)
class Part:
    """One call of the harness. None stands for unknown."""

    date: str | None = None
    harness_version: str | None = None
    batch_size: str | None = None
    limit: FiniteFloat | None = None


@dataclass(frozen=True)
class Provenance:
    """None stands for unknown, except that `system_prompt` and `chat_template` are None without one."""

    revision: str | None = None
    backend: str | None = None
    dtype: str | None = None
    options: Mapping[str, str] = field(default_factory=dict)
    system_prompt: str | None = None
    chat_template: str | None = None
    frames: tuple[str, ...] = ()
    """What the backend was given, with `{prompt}` for the prompt. It shows a template's own system prompt."""
    parts: tuple[Part, ...] = (Part(),)
    parameters: PositiveInt | None = None

    @property
    def date(self) -> str | None:
        """A run in several parts is as old as its oldest."""
        return min((part.date for part in self.parts if part.date), default=None)

    def without_thinking(self) -> "Provenance":
        """For a run whose setup has the thinking in effect, which need not be what was asked for."""
        return replace(self, options={name: each for name, each in self.options.items() if name != _THINKING})

    def public(self) -> "Provenance":
        # A revision such as refs/pr/1 is no path.
        revision = self.revision
        if revision and not revision.startswith("refs/"):
            revision = public_name(revision)
        return replace(
            self,
            revision=revision,
            backend=self.backend and public_name(self.backend),
            options={name: public_name(value) for name, value in self.options.items() if name in _KEPT},
        )


def from_results(results: Mapping[str, Any]) -> Provenance:
    """From the harness's results file."""
    config = results.get("config") or {}
    arguments = model_arguments(config.get("model_args"))
    options = {name: str(arguments[name]) for name in _OPTIONS if name in arguments}
    if arguments.get("pretrained") and (arguments.get("peft") or arguments.get("delta")):
        options["base_model"] = str(arguments["pretrained"])
    started, limit = results.get("date"), config.get("limit")
    part = Part(
        date=datetime.fromtimestamp(started, UTC).isoformat(timespec="seconds") if started else None,
        harness_version=_first(results.get("lm_eval_version")),
        batch_size=_batch_size(config, arguments),
        limit=None if limit is None else _finite(float(limit)),
    )
    dtype = _first(config.get("model_dtype"), arguments.get("dtype"))
    found = Provenance(
        revision=_first(config.get("model_sha"), arguments.get("revision"), config.get("model_revision")),
        backend=_first(config.get("model")),
        dtype=dtype and dtype.removeprefix("torch."),
        options=options,
        system_prompt=_first(results.get("system_instruction")),
        chat_template=_first(results.get("chat_template")),
        parts=(part,),
        # The backend records -1 if it can't count them.
        parameters=max(int(config.get("model_num_parameters") or 0), 0) or None,
    )
    return found.public()


def model_arguments(given: str | Mapping[str, Any] | None) -> Mapping[str, Any]:
    if isinstance(given, str):
        return {key.strip(): value for key, _, value in (pair.partition("=") for pair in given.split(","))}
    return given or {}


def _batch_size(config: Mapping[str, Any], arguments: Mapping[str, Any]) -> str | None:
    asked = _first(arguments.get("batch_size"), config.get("batch_size"))
    found = ", ".join(map(str, config.get("batch_sizes") or ()))
    return f"{asked} ({found})" if found else asked


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _first(*values: object) -> str | None:
    return next((str(value) for value in values if value), None)
