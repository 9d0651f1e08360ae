"""Where OpenAI, Anthropic and LiteLLM differ from a server of one's own."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from codebias_common.errors import CodebiasError

from .adapter import EFFORT, THINKING
from .api import ApiAdapter
from .patching import patched
from .servers import Served


class HostedAdapter(ApiAdapter):
    served = Served()
    takes_messages = True
    context_remedy = "Choose a model with a longer context"
    reasoning_settings: tuple[str, ...] = (EFFORT,)

    def template_arguments(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        for name in self._given_to_template() | self.chosen_reasoning():
            if name not in self.reasoning_settings:
                raise CodebiasError(
                    f"--model {self.name} can't send {name}. Use --reasoning-effort, or give the "
                    "provider's own field in --gen_kwargs."
                )
        return super().template_arguments(requested)


class AnthropicAdapter(HostedAdapter):
    reasoning_settings = (EFFORT, THINKING)

    def header(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": self.backend.anthropic_version}

    def add_reasoning(self, payload: dict[str, Any], arguments: dict[str, Any]) -> None:
        if THINKING in arguments:
            payload["thinking"] = {"type": "adaptive" if arguments[THINKING] else "disabled"}
        if effort := arguments.get(EFFORT, payload.pop(EFFORT, None)):
            payload["output_config"] = {"effort": effort}
        payload.pop("seed", None)


class LiteLlmAdapter(HostedAdapter):
    @contextmanager
    def connected(self) -> Iterator[None]:
        # The harness lets LiteLLM drop what a model refuses, unseen, and the run would be recorded as greedy.
        strict = patched(self.backend._litellm, drop_params=False, suppress_debug_info=True)
        with strict, patched(logging.getLogger("lm_eval.models.litellm_llms"), disabled=True):
            yield

    def payload(self, messages: Any, *, gen_kwargs: dict[str, Any], **options: Any) -> dict[str, Any]:
        # The harness accepts the address and the key, and does not pass them on. The retries are ours.
        given = {"api_base": self.backend.base_url, "api_key": self.arguments.get("api_key")}
        connection = {name: value for name, value in given.items() if value}
        connection |= {"timeout": self.backend.timeout, "max_retries": 0}
        return connection | super().payload(messages, gen_kwargs=gen_kwargs, **options)
