"""Backends that run the model in this process."""

import json
import zlib
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from lm_eval.models.utils import normalize_gen_kwargs

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.provider_responses import failure_by

from .adapter import THINKING, Adapter, Deliver, Request
from .patching import patched
from .templates import LocalTemplate, has_template


class Batch:
    """Requests with the same settings, which wait for the engine."""

    def __init__(self, requests: Sequence[Request], deliver: Deliver) -> None:
        self.requests = requests
        self.endings: deque[tuple[str | None, int | None]] = deque()
        """The finish reason and the tokens of each reply that the harness is about to report."""
        self._deliver = deliver
        self._waiting: defaultdict[str, deque[Request]] = defaultdict(deque)
        for request in requests:
            self._waiting[request.context].append(request)

    def arrived(self, context: str, text: str, finish_reason: str | None, tokens: int | None) -> None:
        if waiting := self._waiting[context]:
            self._deliver(
                waiting.popleft(), Completion(text, finish_reason, failure_by(finish_reason), tokens=tokens)
            )

    def reported(self, context: str, text: str) -> None:
        self.arrived(context, text, *(self.endings.popleft() if self.endings else (None, None)))

    def seed(self, *more: object) -> int:
        """Differs by batch. With the run's one seed, a resumed run would repeat its first samples."""
        return zlib.crc32(repr((self._keys, more)).encode()) >> 1

    @cached_property
    def _keys(self) -> int:
        return zlib.crc32("".join(request.key for request in self.requests).encode())


class EngineAdapter(Adapter):
    """A subclass gives `batch_size` and `watch`."""

    checks_context = True
    _templated = False

    def batch_size(self) -> int:
        raise NotImplementedError

    def watch(self, batch: Batch) -> AbstractContextManager[None]:
        """While the harness generates: add to the batch's endings."""
        raise NotImplementedError

    def engine_settings(self, request: Request, batch: Batch) -> dict[str, Any]:
        """Without a seed, which only vLLM takes."""
        return {name: value for name, value in self.decoding(request.settings).items() if name != "seed"}

    def uses_template(self, asked: bool) -> bool:
        self._templated = asked and has_template(self.backend)
        return self._templated

    @cached_property
    def template(self) -> LocalTemplate:
        given = dict(
            getattr(self.backend, "chat_template_args", self.arguments.get("chat_template_args", {}))
        )
        thinking = getattr(self.backend, THINKING, self.arguments.get(THINKING))
        if thinking is not None:
            given[THINKING] = thinking
        return LocalTemplate(self.backend, given, self.chosen_reasoning())

    def render(self, chat: list[dict[str, str]], add_generation_prompt: bool = True) -> Any:
        return self.template.render(chat, add_generation_prompt)

    def template_arguments(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        if self._templated:
            return dict(self.template.arguments)
        if self.chosen_reasoning():
            raise CodebiasError("Thinking and reasoning effort need a chat template, and this run has none.")
        return {}

    def decoding(self, requested: Mapping[str, Any]) -> dict[str, Any]:
        if "temperature" not in requested:
            raise CodebiasError(
                f"The profile {self.settings.profile} leaves the decoding to a server, and --model "
                f"{self.name} has none. Choose another profile, or serve the model."
            )
        return dict(normalize_gen_kwargs(dict(requested)))

    def generate(self, requests: Sequence[Request], deliver: Deliver) -> None:
        for part in _batches(requests, self.batch_size()):
            self._generate(Batch(part, deliver))

    def _generate(self, batch: Batch) -> None:
        # The harness reports each reply to its cache as soon as it has it.
        cache = SimpleNamespace(add_partial=lambda _, request, text: batch.reported(request[0], text))
        instances = [each.with_settings(self.engine_settings(each, batch)) for each in batch.requests]
        with patched(self.backend, cache_hook=cache, think_end_token=None), self.watch(batch):
            texts = self.backend.generate_until(instances, disable_tqdm=True)
        # For a subclass of the backend that reports nothing.
        for request, text in zip(batch.requests, texts, strict=True):
            batch.arrived(request.context, text, None, None)


def _batches(requests: Sequence[Request], size: int) -> Iterator[Sequence[Request]]:
    alike = defaultdict(list)
    for request in requests:
        alike[json.dumps(request.settings | {"seed": None}, sort_keys=True, default=str)].append(request)
    for group in alike.values():
        for start in range(0, len(group), size):
            yield group[start : start + size]
