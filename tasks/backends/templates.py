"""A chat template that is rendered here, by the backend's tokenizer, rather than by a server."""

from collections.abc import Mapping
from typing import Any

from jinja2 import TemplateError

from codebias_common.errors import CodebiasError

from ..evaluation import log
from .adapter import EFFORT, THINKING
from .patching import patched

# The names under which templates take each setting, and two values that it tells apart if it does.
_SWITCHES: dict[str, tuple[tuple[str, ...], tuple[Any, Any]]] = {
    THINKING: ((THINKING, "thinking"), (True, False)),
    EFFORT: ((EFFORT,), ("low", "high")),
}


class LocalTemplate:
    def __init__(self, backend: Any, given: Mapping[str, Any], chosen: Mapping[str, Any]) -> None:
        """`given` are the harness's arguments for the template, and `chosen` our own settings."""
        self._backend = backend
        self._passed = {name: value for name, value in given.items() if value is not None}
        self.arguments = dict(self._passed)
        """Those that take effect, with thinking under its usual name."""
        for setting, (names, values) in _SWITCHES.items():
            value = chosen.get(setting, next((given[name] for name in names if name in self._passed), None))
            if value is None:
                continue
            for name in names:
                self.arguments.pop(name, None)
            if heeded := [name for name in names if self._heeds(name, *values, value)]:
                self._passed |= dict.fromkeys(heeded, value)
                self.arguments[setting] = value
            elif setting in chosen:
                raise CodebiasError(f"This model's chat template has no {setting}. Leave that setting out.")
            else:
                log.warning("This model's chat template has no %s, so it is not recorded.", setting)

    def render(self, chat: list[dict[str, str]], add_generation_prompt: bool = True, **more: Any) -> Any:
        tokenizer = self._backend.tokenizer
        apply = tokenizer.apply_chat_template

        def with_ours(*arguments: Any, **keywords: Any) -> Any:
            # The vLLM backend passes enable_thinking=None, which many templates read as false.
            keywords.pop(THINKING, None)
            return apply(*arguments, **keywords | self._passed | more)

        with patched(tokenizer, apply_chat_template=with_ours):
            return self._backend.apply_chat_template(chat, add_generation_prompt=add_generation_prompt)

    def _heeds(self, name: str, *values: Any) -> bool:
        try:
            texts = {self.render([{"role": "user", "content": "?"}], **{name: each}) for each in values}
        except TemplateError:
            # It checks the value, so it reads it.
            return True
        return len(texts) > 1


def has_template(backend: Any) -> bool:
    # Mistral's own tokenizer has its template in code, and no such attribute.
    return bool(
        getattr(backend, "hf_chat_template", None) or getattr(backend.tokenizer, "chat_template", True)
    )
