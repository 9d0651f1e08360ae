"""What a task asks of a backend. The class here serves any backend that has no adapter of its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.completion import Completion
from codebias_metrics.settings import Settings

from ..invocation import Invocation

THINKING, EFFORT = "enable_thinking", "reasoning_effort"


@dataclass
class Request:
    """One reply that is wanted."""

    instance: Any
    """The harness's."""
    sample: int
    key: str
    failed_before: bool = False

    @property
    def context(self) -> Any:
        return self.instance.args[0]

    @property
    def settings(self) -> dict[str, Any]:
        """A copy, since backends alter what they are given."""
        return deepcopy(dict(self.instance.args[1]))


Deliver = Callable[[Request, Completion], None]


class Adapter:
    def __init__(self, invocation: Invocation, settings: Settings) -> None:
        self.backend = invocation.backend
        self.name = invocation.backend_name or type(self.backend).__name__
        self.arguments = invocation.model_arguments
        self.settings = settings

    def template_arguments(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        """What the chat template gets, with thinking and the reasoning effort."""
        if self.chosen_reasoning():
            raise CodebiasError(f"--model {self.name} takes no setting for thinking or reasoning effort.")
        return {}

    def chosen_reasoning(self) -> dict[str, Any]:
        chosen = {THINKING: self.settings.thinking, EFFORT: self.settings.reasoning_effort}
        return {name: value for name, value in chosen.items() if value is not None}

    def decoding(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        """The decoding in effect when these settings are requested."""
        return deepcopy(dict(requested))

    def weights(self) -> str | None:
        """What tells this model from another with the same arguments."""
        return None

    def generate(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """Call `deliver` with each completion as soon as there is one."""
        for request, text in zip(requests, self.ask_backend(requests), strict=True):
            failure = None if isinstance(text, str) else "the backend returned no text"
            deliver(request, Completion("" if failure else text, failure=failure))

    def ask_backend(self, requests: Sequence[Request]) -> list[Any]:
        instances = [replace(each.instance, arguments=(each.context, each.settings)) for each in requests]
        return list(self.backend.generate_until(instances))


@contextmanager
def patched(target: Any, **attributes: Any) -> Iterator[None]:
    """Change an object for our requests only: the run's other tasks get it as the user made it."""
    own = {name: vars(target)[name] for name in attributes if name in vars(target)}
    vars(target).update(attributes)
    try:
        yield
    finally:
        for name in attributes:
            del vars(target)[name]
        vars(target).update(own)
