"""The call of the harness in which a task finds itself."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lm_eval.api.model import CachingLM
from lm_eval.utils import simple_parse_args_string


@dataclass(frozen=True)
class Invocation:
    model: Any
    """What the harness will ask: the backend, or the cache in front of it."""
    tasks: Mapping[str, Any]
    backend_name: str | None = None
    """As given to `--model`."""
    model_arguments: Mapping[str, Any] = field(default_factory=dict)
    flags: Mapping[str, Any] = field(default_factory=dict)
    """The other arguments of the harness's `simple_evaluate` and `evaluate`."""
    from_command_line: bool = False

    @property
    def writes_output(self) -> bool:
        return bool(getattr(self.flags.get("evaluation_tracker"), "output_path", None))

    @property
    def backend(self) -> Any:
        return self.model.lm if isinstance(self.model, CachingLM) else self.model


def current_invocation() -> Invocation | None:
    """None if the task is used outside an evaluation.

    The harness hands a task neither the model nor the flags, without which it can't tell what is really sent.
    They are read from the harness's own frames, which is why its version is pinned.
    """
    calls: dict[str, dict[str, Any]] = {}
    frame = inspect.currentframe()
    while frame:
        if frame.f_globals.get("__name__") in ("lm_eval.evaluator", "lm_eval._cli.run"):
            calls.setdefault(frame.f_code.co_name, dict(frame.f_locals))
        frame = frame.f_back
    if "evaluate" not in calls:
        return None
    inner, outer = calls["evaluate"], calls.get("simple_evaluate", {})
    name, arguments = outer.get("model"), outer.get("model_args") or {}
    return Invocation(
        model=inner["lm"],
        tasks=inner["eval_tasks"],
        backend_name=name if isinstance(name, str) else None,
        model_arguments=simple_parse_args_string(arguments) if isinstance(arguments, str) else arguments,
        flags=inner | outer,
        from_command_line="_execute" in calls,
    )
