"""What a task asks of a backend. The class here serves any backend that has no adapter of its own."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

from lm_eval.api.model import TemplateLM

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.departures import UNCHECKED_BACKEND
from codebias_metrics.settings import Settings

from ..invocation import Invocation
from .patching import patched

THINKING, EFFORT = "enable_thinking", "reasoning_effort"


@dataclass(frozen=True)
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

    def with_settings(self, settings: Mapping[str, Any]) -> Any:
        """The harness's request, with these settings."""
        return replace(self.instance, arguments=(self.context, dict(settings)))


Deliver = Callable[[Request, Completion], None]


class Adapter:
    """Raises CodebiasError for what the backend can't do."""

    departures: tuple[str, ...] = ()
    """Those of every run on this backend."""
    checks_context = False
    """Whether it is certain that the harness cuts no prompt."""
    context_remedy = "Give the model a longer context"

    def __init__(self, invocation: Invocation, settings: Settings) -> None:
        self.backend = invocation.backend
        self.name = invocation.backend_name or type(self.backend).__name__
        self.arguments = dict(invocation.model_arguments)
        self.settings = settings

    def uses_template(self, asked: bool) -> bool:
        return asked

    def render(self, chat: list[dict[str, str]], add_generation_prompt: bool = True) -> Any:
        return self.backend.apply_chat_template(chat, add_generation_prompt=add_generation_prompt)

    def template_text(self, name: bool | str) -> str | None:
        text: str | None = self.backend.chat_template(name)
        return text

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

    def end_of_reasoning(self) -> str | None:
        """`think_end_token`. The harness would cut there, and an unfinished reply pass for an answer."""
        mark = getattr(self.backend, "think_end_token", None)
        return self.backend.tokenizer.decode([mark]) if isinstance(mark, int) else mark

    def weights(self) -> str | None:
        """What the backend knows of the model beyond its arguments, such as a commit."""
        return None

    def served_model(self) -> str | None:
        """What a server says that it has loaded."""
        return None

    def context_length(self) -> int | None:
        """A backend without a tokenizer often has a `max_length` that it never uses."""
        counts = isinstance(self.backend, TemplateLM) and getattr(self.backend, "tokenizer", None) is not None
        return getattr(self.backend, "max_length", None) if counts else None

    def count_tokens(self, context: Any) -> int:
        return len(self.backend.tok_encode(context))

    def generate(self, requests: Sequence[Request], deliver: Deliver) -> None:
        """Call `deliver` with each completion as soon as there is one. There may be no request."""
        if not requests:
            return
        with patched(self.backend, think_end_token=None):
            texts = self.backend.generate_until([each.with_settings(each.settings) for each in requests])
        for request, text in zip(requests, texts, strict=True):
            failure = None if isinstance(text, str) else "the backend returned no text"
            deliver(request, Completion("" if failure else text, failure=failure))


class UncheckedAdapter(Adapter):
    """For the harness's other backends, several of which pass over the temperature or the budget."""

    departures = (UNCHECKED_BACKEND,)


class DummyAdapter(Adapter):
    def uses_template(self, asked: bool) -> bool:
        """It would download a tokenizer, and then ignore the prompt."""
        return False
