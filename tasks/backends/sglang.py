"""The `sglang` backend."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from typing import Any

from .engine import Batch, EngineAdapter
from .patching import watched

# Nothing arrives until a batch ends.
_AUTOMATIC_BATCH = 128


class SglangAdapter(EngineAdapter):
    context_remedy = "Raise max_model_len in --model_args, or leave it out"

    def batch_size(self) -> int:
        return _AUTOMATIC_BATCH if self.backend.batch_size == "auto" else int(self.backend.batch_size)

    def template_text(self, name: bool | str) -> str | None:
        """The backend reports none, though it applies the tokenizer's."""
        text = getattr(self.backend.tokenizer, "chat_template", None)
        return text.get("default") if isinstance(text, dict) else text

    def watch(self, batch: Batch) -> AbstractContextManager[None]:
        return watched(self.backend, "_model_generate", lambda done: batch.endings.extend(map(_ending, done)))


def _ending(output: Mapping[str, Any]) -> tuple[str | None, int | None]:
    about = output.get("meta_info") or {}
    return (about.get("finish_reason") or {}).get("type"), about.get("completion_tokens")
