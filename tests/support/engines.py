"""Stand-ins for the packages behind the harness's real vllm, sglang and litellm classes, and a tiny model."""

import importlib.metadata
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType, SimpleNamespace

import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoTokenizer,
    GenerationConfig,
    LlamaConfig,
    LlamaForCausalLM,
    PreTrainedTokenizerFast,
)

from tests.support.providers import FINAL
from tests.support.replies import prompt

CONTEXT = 32768
SPECIAL_TOKENS = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "[THINK]", "[/THINK]"]
# Like SmolLM3's and GLM's, it thinks by default, and takes enable_thinking=None for false.
TEMPLATE = (
    "{% if enable_thinking is not defined %}{% set enable_thinking = true %}{% endif %}"
    "<|im_start|>system\nYou are {{ model_identity | default('a helpful assistant') }}.\n"
    "Reasoning: {{ reasoning_effort | default('medium') }}<|im_end|>\n"
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "<|im_start|>assistant\n{% if not enable_thinking %}<think></think>{% endif %}"
)


def save_tiny_model(folder, template=TEMPLATE, **generation):
    """Random weights, so its text is nonsense."""
    pieces = ByteLevelBPETokenizer()
    pieces.train_from_iterator([prompt("law").prompt], special_tokens=SPECIAL_TOKENS, show_progress=False)
    pieces.save(str(folder.with_suffix(".json")))
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_file=str(folder.with_suffix(".json")), eos_token="<|im_end|>", pad_token="<|endoftext|>"
    )
    tokenizer.chat_template = template
    tokenizer.save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = LlamaConfig(
        vocab_size=len(tokenizer), max_position_embeddings=CONTEXT, tie_word_embeddings=True, **sizes
    )
    torch.manual_seed(0)
    model = LlamaForCausalLM(config)
    model.generation_config = GenerationConfig(eos_token_id=tokenizer.eos_token_id, **generation)
    model.save_pretrained(folder)
    return str(folder)


class Engine:
    """What was asked of a stand-in. `answer(text, settings)` gives its text and finish reason."""

    def __init__(self):
        self.arguments = {}
        self.requests = []
        self.answer = lambda text, settings: (FINAL, "stop")

    def ask(self, text, settings):
        answer = self.answer(text, settings)
        self.requests.append((text, settings))
        return answer


def _install(monkeypatch, name, **contents):
    module = ModuleType(name)
    vars(module).update(contents, __spec__=ModuleSpec(name, None))
    monkeypatch.setitem(sys.modules, name, module)
    return module


def install_vllm(monkeypatch):
    """As in vLLM, `LLM.generate` steps the engine until all is finished, and only then returns."""
    seen = Engine()

    class Loop:
        def __init__(self, tokenizer, length):
            self.tokenizer, self.waiting = tokenizer, []
            self.model_config = SimpleNamespace(max_model_len=length)

        def step(self):
            number, tokens, settings = self.waiting.pop()
            text, reason = seen.ask(self.tokenizer.decode(tokens), settings)
            reply = SimpleNamespace(text=text, finish_reason=reason, token_ids=self.tokenizer.encode(text))
            return [
                SimpleNamespace(request_id=number, prompt_token_ids=tokens, outputs=[reply], finished=True)
            ]

    class LLM:
        def __init__(self, **arguments):
            seen.arguments = arguments
            tokenizer = AutoTokenizer.from_pretrained(arguments["model"])
            self.llm_engine = Loop(tokenizer, arguments["max_model_len"] or CONTEXT)

        def generate(self, prompts, sampling_params, **_):
            pairs = enumerate(zip(prompts, sampling_params, strict=True))
            self.llm_engine.waiting = [(n, prompt["prompt_token_ids"], each) for n, (prompt, each) in pairs]
            outputs = []
            while self.llm_engine.waiting:
                outputs += self.llm_engine.step()
            return sorted(outputs, key=lambda output: output.request_id)

    _install(monkeypatch, "vllm", LLM=LLM, SamplingParams=dict, TokensPrompt=dict)
    _install(monkeypatch, "vllm.lora.request", LoRARequest=None)
    _install(
        monkeypatch, "vllm.renderers.hf", resolve_chat_template=lambda tokenizer, **_: tokenizer.chat_template
    )
    _install(
        monkeypatch, "vllm.tokenizers", get_tokenizer=lambda name, **_: AutoTokenizer.from_pretrained(name)
    )
    version = importlib.metadata.version
    with monkeypatch.context() as importing:
        importing.setattr(
            importlib.metadata, "version", lambda name: "0.32.0" if name == "vllm" else version(name)
        )
        backend = importlib.import_module("lm_eval.models.vllm_causallms")
    monkeypatch.setattr(backend, "LLM", LLM)
    return seen


def install_sglang(monkeypatch):
    seen = Engine()
    known = {"max_new_tokens", "stop", "temperature", "skip_special_tokens", "spaces_between_special_tokens"}

    class SglangEngine:
        def __init__(self, model_path, **_):
            tokenizer = AutoTokenizer.from_pretrained(model_path)
            self.tokenizer_manager = SimpleNamespace(tokenizer=tokenizer, context_len=CONTEXT)

        def generate(self, input_ids, sampling_params, **_):
            outputs = []
            for tokens, settings in zip(input_ids, sampling_params, strict=True):
                if unknown := settings.keys() - known:
                    raise TypeError(f"SamplingParams got an unexpected keyword argument {unknown}")
                text, reason = seen.ask(self.tokenizer_manager.tokenizer.decode(tokens), settings)
                outputs.append({"text": text, "meta_info": {"finish_reason": {"type": reason}}})
            return outputs

    module = _install(monkeypatch, "sglang", Engine=SglangEngine)
    monkeypatch.setattr(
        importlib.import_module("lm_eval.models.sglang_causallms"), "sgl", module, raising=False
    )
    return seen


def install_litellm(monkeypatch):
    """For a reasoning model, LiteLLM refuses temperature 0, or with `drop_params` leaves it out."""
    seen = Engine()

    class UnsupportedParamsError(Exception):
        status_code = 400

    def completion(**request):
        if "reasoner" in request["model"] and request.get("temperature", 1) != 1:
            if not module.drop_params:
                raise UnsupportedParamsError("O-series models don't support temperature=0.0.")
            del request["temperature"]
        text, reason = seen.ask(request["messages"][-1]["content"], request)
        body = {"choices": [{"index": 0, "finish_reason": reason, "message": {"content": text}}]}
        return SimpleNamespace(model_dump=lambda: body)

    module = _install(monkeypatch, "litellm", completion=completion, drop_params=False)
    return seen
