"""Backends that call a server.

The harness builds and sends each request. Only its loop is replaced, which gives up the whole run for one
prompt and drops the finish reasons.
"""

import logging
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from http import HTTPStatus
from multiprocessing.pool import ThreadPool
from typing import Any

from lm_eval.api.model import TemplateLM
from lm_eval.models.openai_completions import LocalChatCompletion
from lm_eval.utils import warning_once
from requests.exceptions import InvalidHeader, InvalidSchema, InvalidURL, MissingSchema

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.credentials import without_credentials
from codebias_metrics.runs.departures import END_OF_TEXT
from codebias_metrics.settings import Settings
from data_builder.profiles import PROVIDER_PROFILE

from ..evaluation import log
from ..invocation import Invocation
from .adapter import EFFORT, THINKING, Adapter, Deliver, Request
from .api_errors import RequestError, TemperatureRefusedError, retrying
from .api_responses import read_response
from .patching import patched
from .reasoning_fields import TEMPLATE_FIELD, split_reasoning_fields
from .servers import Served, ask_server
from .templates import LocalTemplate, has_template

# So many prompts in a row that fail, after their retries, are taken for an outage.
_OUTAGE = 16
# Few tokenizers need fewer tokens, so a context that is too short by this count is too short.
_CHARACTERS_PER_TOKEN = 5
_ADDRESS = "base_url is that of the endpoint itself, such as https://HOST/v1/chat/completions."


class ApiAdapter(Adapter):
    checks_context = True
    context_remedy = "Start the server with a longer context for each request"

    def __init__(self, invocation: Invocation, settings: Settings) -> None:
        super().__init__(invocation, settings)
        self._harness_payload = self.backend._create_payload
        self._template: LocalTemplate | None = None
        self._wants_completion_tokens = False
        self._accepted_temperatures: set[float | None] = set()

    @property
    def takes_messages(self) -> bool:
        return isinstance(self.backend, LocalChatCompletion)

    def uses_template(self, asked: bool) -> bool:
        backend = self.backend
        if self.takes_messages:
            return True
        renders = backend.tokenizer_backend == "huggingface" and has_template(backend)
        if asked and renders and not self._template:
            self._template = LocalTemplate(backend, self._given_to_template(), self.chosen_reasoning())
        if asked and backend.tokenizer_backend in ("remote", None):
            warning_once(
                log,
                "No chat template is applied, as none is at hand. For a chat model, use --model "
                "local-chat-completions, or add tokenizer_backend=huggingface to --model_args.",
            )
        return asked and renders

    def template_text(self, name: bool | str) -> str | None:
        if not self._template:
            return super().template_text(name)
        # `openai-completions` reports none, and the template's words would pass for a change of the prompt.
        text: str | None = TemplateLM.chat_template(self.backend, name)
        return text

    def render(self, chat: list[dict[str, str]], add_generation_prompt: bool = True) -> Any:
        # By this flag the harness chooses between a text and messages.
        with patched(self.backend, tokenized_requests=not self.takes_messages):
            render = self._template.render if self._template else super().render
            return render(chat, add_generation_prompt)

    def template_arguments(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        if not self.takes_messages:
            return dict(self._template.arguments) if self._template else super().template_arguments(requested)
        return self._given_to_template() | split_reasoning_fields(requested)[0] | self.chosen_reasoning()

    def _given_to_template(self) -> dict[str, Any]:
        """The harness accepts these model arguments, and does not send them."""
        thinking = {THINKING: self.arguments[THINKING]} if THINKING in self.arguments else {}
        return {**(self.arguments.get("chat_template_args") or {}), **thinking}

    def decoding(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        settings = super().decoding(requested)
        return split_reasoning_fields(settings)[1] if self.takes_messages else settings

    def weights(self) -> str | None:
        """The model and its address, where a default or the environment gives them, as on Azure."""
        if {"model", "base_url"} <= self.arguments.keys():
            return None
        return f"{self.backend.model}@{without_credentials(self.backend.base_url)}"

    def served_model(self) -> str | None:
        return self.served.model

    def context_length(self) -> int | None:
        # The harness's own default, 2,048, says nothing of the model.
        return self.served.context or self.arguments.get("max_length")

    def count_tokens(self, context: Any) -> int:
        if self.backend.tokenized_requests and not self.takes_messages:
            return super().count_tokens(context)
        return len(getattr(context, "prompt", context)) // _CHARACTERS_PER_TOKEN

    @cached_property
    def served(self) -> Served:
        with self.connected():
            return ask_server(self.backend)

    def header(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    @contextmanager
    def connected(self) -> Iterator[None]:
        if not self.backend.base_url:
            raise CodebiasError(f"--model {self.name} needs base_url in --model_args.")
        # The harness accepts this argument too, and does not send it.
        key = self.arguments.get("api_key")
        try:
            header = self.header(key) if key and not self.backend._header else self.backend.header
        except ValueError as error:
            raise CodebiasError(str(error)) from error
        with patched(self.backend, header=header):
            yield

    def generate(self, requests: Sequence[Request], deliver: Deliver) -> None:
        stopped = threading.Event()

        def answer(request: Request) -> tuple[Request, RequestError | None]:
            try:
                deliver(request, self._complete(request, stopped))
            except RequestError as error:
                if not stopped.is_set():
                    deliver(request, Completion(failure=error.reason))
                return request, error
            return request, None

        # The harness logs each error's body, which may hold the key, and says that it retries.
        quiet = patched(logging.getLogger("lm_eval.models.api_models"), disabled=True)
        changed = patched(self.backend, _create_payload=self.payload, _batch_size=1)
        # Unlike an executor's, this pool's threads don't hold up Ctrl-C.
        with quiet, changed, self.connected(), ThreadPool(max(self.backend._concurrent, 1)) as pool:
            try:
                _watch_for_outage(pool.imap(answer, requests))
            except CodebiasError:
                # The requests that are under way are paid for, so their replies are waited for.
                stopped.set()
                pool.close()
                pool.join()
                raise
            finally:
                stopped.set()

    def _complete(self, request: Request, stopped: threading.Event) -> Completion:
        try:
            completion = retrying(self.backend.max_retries, stopped)(self._call, request, stopped)
        except RequestError as error:
            self._explain(error, request)
            raise
        self._accepted_temperatures.add(request.settings.get("temperature"))
        return completion

    def _explain(self, error: RequestError, request: Request) -> None:
        """Raise CodebiasError if it is the settings that the provider refuses, and not this prompt."""
        temperature = request.settings.get("temperature")
        # An error may quote the whole request, so the word counts only until that temperature was taken.
        taken = temperature is None or temperature in self._accepted_temperatures or request.failed_before
        if error.refuses("temperature") and not taken:
            raise TemperatureRefusedError(error.reason, PROVIDER_PROFILE)
        if error.lacks_context:
            raise CodebiasError(
                f"The context is too short for the prompt and its reply ({error.reason}). "
                f"{self.context_remedy}, or lower the budget with --gen_kwargs max_gen_toks=N."
            )

    def _call(self, request: Request, stopped: threading.Event) -> Completion:
        if stopped.is_set():
            raise RequestError("the run was stopped")
        backend, renamed = self.backend, self._wants_completion_tokens
        as_tokens = backend.tokenized_requests and not self.takes_messages
        messages = [backend.tok_encode(request.context) if as_tokens else request.context]
        try:
            body = backend.model_call(messages=messages, generate=True, gen_kwargs=request.settings)
        except InvalidHeader:
            raise CodebiasError(
                "The key, or another header, holds a line break or starts with a space, so it can't be sent."
            ) from None
        except (InvalidSchema, InvalidURL, MissingSchema):
            raise CodebiasError(f"The address can't be used. {_ADDRESS}") from None
        except Exception as cause:
            if not (error := RequestError.of(cause)):
                raise
            if error.refuses("max_tokens") and error.refuses("max_completion_tokens") and not renamed:
                self._wants_completion_tokens = True
                return self._call(request, stopped)
            raise error from None
        try:
            return read_response(body)
        except (LookupError, TypeError, AttributeError):
            raise RequestError(f"no reply in the response: {body}") from None

    def payload(self, messages: Any, *, gen_kwargs: dict[str, Any], **options: Any) -> dict[str, Any]:
        payload: dict[str, Any] = self._harness_payload(messages, gen_kwargs=dict(gen_kwargs), **options)
        fields = payload.get("sampling_params", payload)
        # The harness always sends a temperature, and replaces it for any OpenAI model with a 5 in its name.
        fields.pop("temperature", None)
        if "temperature" in gen_kwargs:
            fields["temperature"] = gen_kwargs["temperature"]
        # Its one seed would make samples copies of each other, does nothing else, and is refused by some.
        if gen_kwargs.get("seed") is None:
            fields.pop("seed", None)
        if self._wants_completion_tokens and "max_tokens" in fields:
            fields["max_completion_tokens"] = fields.pop("max_tokens")
        if self.takes_messages:
            # A chat model ends its own turn, and some providers refuse any stop string.
            if gen_kwargs["until"] == [END_OF_TEXT]:
                payload.pop("stop", None)
                payload.pop("stop_sequences", None)
            self.add_reasoning(payload, self._given_to_template() | self.chosen_reasoning())
        return payload

    def add_reasoning(self, payload: dict[str, Any], arguments: dict[str, Any]) -> None:
        """As vLLM, SGLang and llama.cpp take them."""
        if EFFORT in arguments:
            payload[EFFORT] = arguments.pop(EFFORT)
        if arguments:
            payload[TEMPLATE_FIELD] = payload.get(TEMPLATE_FIELD, {}) | arguments


def _watch_for_outage(answers: Iterator[tuple[Request, RequestError | None]]) -> None:
    in_a_row, any_reply = 0, False
    for request, error in answers:
        if error is None:
            in_a_row, any_reply = 0, True
            continue
        # A filter may refuse many prompts in a row, and those that failed before are asked together.
        if not request.failed_before and (error.may_pass or not any_reply):
            in_a_row += 1
        if error.status == HTTPStatus.NOT_FOUND:
            raise CodebiasError(f"The server has no such model or address ({error.reason}). {_ADDRESS}")
        if error.ends_the_run or in_a_row >= _OUTAGE:
            raise CodebiasError(f"The server does not answer the prompts: {error.reason}")
