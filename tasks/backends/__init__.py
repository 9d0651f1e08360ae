"""An adapter for each family of the harness's backends, which makes it send and report what was asked."""

from lm_eval.models.api_models import TemplateAPI

from codebias_common.errors import CodebiasError
from codebias_metrics.settings import Settings

from ..invocation import Invocation
from .adapter import Adapter, DummyAdapter, UncheckedAdapter
from .api import ApiAdapter
from .hf import HfAdapter
from .providers import AnthropicAdapter, HostedAdapter, LiteLlmAdapter
from .sglang import SglangAdapter
from .vllm import VllmAdapter

# By the name of the backend's class, since importing the classes would need every engine.
_ADAPTERS: dict[str, type[Adapter]] = {
    "TemplateAPI": ApiAdapter,
    "OpenAIChatCompletion": HostedAdapter,
    "AnthropicChat": AnthropicAdapter,
    "LiteLLMChatCompletion": LiteLlmAdapter,
    "HFLM": HfAdapter,
    "VLLM": VllmAdapter,
    "SGLangLM": SglangAdapter,
    "DummyLM": DummyAdapter,
}


def adapter_for(invocation: Invocation, settings: Settings) -> Adapter:
    kind = type(invocation.backend)
    names = [each.__name__ for each in kind.__mro__]
    if "GGUFLM" in names:
        raise CodebiasError(
            "--model gguf sends no token limit, temperature or chat template, so its replies are on no "
            "profile. Ask the same server with `codebias run --model local-chat-completions --model_args "
            "model=NAME,base_url=ADDRESS/v1/chat/completions`."
        )
    has_own_loop = "TemplateAPI" in names and kind.generate_until is not TemplateAPI.generate_until
    known = [] if has_own_loop else [_ADAPTERS[name] for name in names if name in _ADAPTERS]
    # A user's own class is taken at its word.
    other = UncheckedAdapter if kind.__module__.startswith("lm_eval.models.") else Adapter
    return (known[0] if known else other)(invocation, settings)
