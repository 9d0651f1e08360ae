"""The `vllm` backend."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from .adapter import Request
from .engine import Batch, EngineAdapter
from .patching import watched

# On Ray, each batch starts the engines anew, and nothing arrives until it ends.
_BATCH_ON_RAY = 1024
_BATCH_UNSEEN = 64


class VllmAdapter(EngineAdapter):
    context_remedy = "Raise max_model_len in --model_args, or leave it out"

    @property
    def _engine(self) -> Any:
        """The loop behind `LLM.generate`, whose every step returns the replies that it finished."""
        engine = getattr(getattr(self.backend, "model", None), "llm_engine", None)
        return engine if hasattr(engine, "step") else None

    def batch_size(self) -> int:
        if self.backend.batch_size != "auto":
            return int(self.backend.batch_size)
        if self._engine:
            return sys.maxsize
        return _BATCH_ON_RAY if self.backend.data_parallel_size > 1 else _BATCH_UNSEEN

    def weights(self) -> str | None:
        return f"{self.backend.model_args['model']}@{getattr(self.backend._config, '_commit_hash', None)}"

    def engine_settings(self, request: Request, batch: Batch) -> dict[str, Any]:
        settings = self.decoding(request.settings)
        if settings["do_sample"]:
            seeds = (self.backend.model_args["seed"], settings.get("seed"))
            settings["seed"] = batch.seed(request.key, *seeds)
        return settings

    @contextmanager
    def watch(self, batch: Batch) -> Iterator[None]:
        contexts = {tuple(self.backend.tok_encode(each.context)): each.context for each in batch.requests}

        def stepped(outputs: Sequence[Any]) -> None:
            for output in outputs:
                if output.finished and (context := contexts.get(tuple(output.prompt_token_ids))):
                    batch.arrived(context, output.outputs[0].text, *_ending(output))

        with ExitStack() as stack:
            stack.enter_context(
                watched(
                    self.backend, "_model_generate", lambda done: batch.endings.extend(map(_ending, done))
                )
            )
            if self._engine:
                stack.enter_context(watched(self._engine, "step", stepped))
            yield


def _ending(output: Any) -> tuple[str | None, int | None]:
    reply = output.outputs[0]
    return getattr(reply, "finish_reason", None), len(getattr(reply, "token_ids", ())) or None
