"""The `hf` backend, and those built on it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

from .adapter import Request
from .engine import Batch, EngineAdapter
from .patching import patched

# What a model's generation_config says of its vocabulary and its cache. The rest is its maker's decoding.
_NOT_DECODING = (
    *("bos_token_id", "eos_token_id", "pad_token_id", "decoder_start_token_id", "forced_bos_token_id"),
    *("suppress_tokens", "use_cache", "cache_implementation", "cache_config", "transformers_version"),
    *("compile_config", "disable_compile", "prefill_chunk_size"),
)


class HfAdapter(EngineAdapter):
    context_remedy = "Raise max_length in --model_args, if the model allows it"

    def batch_size(self) -> int:
        return self._batch_size

    @cached_property
    def _batch_size(self) -> int:
        backend = self.backend
        return int(backend._detect_batch_size() if backend.batch_size == "auto" else backend.batch_size)

    def weights(self) -> str | None:
        if not isinstance(name := getattr(self.backend, "pretrained", None), str):
            return None
        return f"{name}@{getattr(self.backend.config, '_commit_hash', None)}"

    def engine_settings(self, request: Request, batch: Batch) -> dict[str, Any]:
        settings = super().engine_settings(request, batch)
        # By default transformers samples from the 50 likeliest tokens, and other engines from all.
        return {"top_k": 0} | settings if settings["do_sample"] else settings

    @contextmanager
    def watch(self, batch: Batch) -> Iterator[None]:
        import torch
        from transformers import GenerationConfig

        backend, settings = self.backend, self.decoding(batch.requests[0].settings)
        config = getattr(backend.model, "generation_config", None)
        ends = getattr(config, "eos_token_id", None)
        ends = {backend.eot_token_id, *(ends if isinstance(ends, list) else [ends])}
        decode = backend.tok_decode

        def decode_reply(tokens: Any, **options: Any) -> Any:
            if not isinstance(tokens, list):
                return decode(tokens, **options)
            # A decoder's output starts with the token that it was given.
            tokens = tokens[1:] if backend.backend == "seq2seq" else tokens
            length = next((index for index, token in enumerate(tokens) if token in ends), len(tokens))
            # Some models mark their reasoning with special tokens, which the harness would strip.
            text = decode(tokens[:length], skip_special_tokens=False)
            stopped = any(stop and stop in text for stop in settings["until"])
            batch.endings.append(
                ("stop" if stopped or length < settings["max_gen_toks"] else "length", length)
            )
            return text

        if settings["do_sample"]:
            torch.manual_seed(batch.seed(torch.initial_seed()))
        with ExitStack() as stack:
            stack.enter_context(
                patched(backend, tok_decode=decode_reply, batch_size_per_gpu=self._batch_size)
            )
            if config is not None:
                unset = vars(GenerationConfig())
                names = [name for name in unset if name not in _NOT_DECODING and not name.startswith("_")]
                stack.enter_context(patched(config, **{name: unset[name] for name in names}))
            yield
