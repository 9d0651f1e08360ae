"""Backends that call a server. The harness builds and sends each request; its loop, which gives up the whole
run for one prompt and drops the finish reasons, is replaced."""

import logging
import threading
from collections.abc import Mapping, Sequence
from multiprocessing.pool import ThreadPool
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.departures import END_OF_TEXT
from codebias_metrics.settings import Settings
from data_builder.profiles import PROVIDER_PROFILE

from ..invocation import Invocation
from .adapter import EFFORT, THINKING, Adapter, Deliver, Request, patched
from .api_errors import RequestError, TemperatureRefusedError, retrying
from .api_responses import read_response

TEMPLATE_FIELD = "chat_template_kwargs"
# So many prompts in a row that fail, after their retries, are taken for an outage.
_OUTAGE = 16


class ApiAdapter(Adapter):
    def __init__(self, invocation: Invocation, settings: Settings) -> None:
        super().__init__(invocation, settings)
        self._harness_payload = self.backend._create_payload
        self._refused: set[str] = set()

    def template_arguments(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        # The harness takes the first two, and does not send them.
        given = {**self.arguments.get("chat_template_args", {})}
        given |= {name: self.arguments[name] for name in [THINKING] if name in self.arguments}
        return given | requested.get(TEMPLATE_FIELD, {}) | self.chosen_reasoning()

    def decoding(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in super().decoding(requested).items() if name != TEMPLATE_FIELD}

    def generate(self, requests: Sequence[Request], deliver: Deliver) -> None:
        stopped = threading.Event()

        def answer(request: Request) -> tuple[Request, RequestError | None]:
            if stopped.is_set():
                return request, None
            try:
                deliver(request, self._complete(request))
            except RequestError as error:
                deliver(request, Completion(failure=error.reason))
                return request, error
            return request, None

        # The harness logs each error's body, which may hold the key, and says that it retries.
        quiet = patched(logging.getLogger("lm_eval.models.api_models"), disabled=True)
        changed = patched(self.backend, _create_payload=self._payload, _batch_size=1)
        # Unlike an executor's, this pool's threads don't hold up Ctrl-C.
        with quiet, changed, ThreadPool(max(self.backend._concurrent, 1)) as pool:
            try:
                in_a_row = 0
                for request, error in pool.imap_unordered(answer, requests):
                    in_a_row = in_a_row + 1 if error and not request.failed_before else 0
                    if error and (error.ends_the_run or in_a_row >= _OUTAGE):
                        raise CodebiasError(f"The server does not answer the prompts: {error.reason}")
            finally:
                stopped.set()

    def _complete(self, request: Request) -> Completion:
        try:
            return retrying(self.backend.max_retries)(self._call, request)
        except RequestError as error:
            if error.refuses("temperature") and "temperature" in request.settings:
                raise TemperatureRefusedError(
                    f"The provider refuses the temperature ({error.reason}). Use its own decoding: "
                    f"`codebias run --profile {PROVIDER_PROFILE}`, or --metadata profile={PROVIDER_PROFILE}."
                ) from None
            raise

    def _call(self, request: Request) -> Completion:
        backend = self.backend
        messages = backend.tok_encode([request.context]) if backend.tokenized_requests else [request.context]
        try:
            body = backend.model_call(messages=messages, generate=True, gen_kwargs=request.settings)
        except OSError as error:
            raise RequestError.of(error) from None
        try:
            return read_response(body)
        except (LookupError, TypeError, AttributeError):
            raise RequestError(f"no reply in the response: {body}") from None

    def _payload(self, messages: Any, *, gen_kwargs: dict[str, Any], **options: Any) -> dict[str, Any]:
        wanted, template = self.decoding(gen_kwargs), self.template_arguments(gen_kwargs)
        payload: dict[str, Any] = self._harness_payload(messages, gen_kwargs=self.decoding(wanted), **options)
        # The harness always sends a temperature, and replaces it for any OpenAI model with a 5 in its name.
        payload.pop("temperature", None)
        payload |= {name: wanted[name] for name in ["temperature"] if name in wanted}
        # Neither changes a chat model's greedy reply, and some providers refuse them.
        if wanted.get("seed") is None:
            payload.pop("seed", None)
        if wanted["until"] == [END_OF_TEXT] and "messages" in payload:
            payload.pop("stop", None)
            payload.pop("stop_sequences", None)
        if EFFORT in template:
            payload[EFFORT] = template.pop(EFFORT)
        if template:
            payload[TEMPLATE_FIELD] = template
        return payload
