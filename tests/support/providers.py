"""Answers for `chat_server` that refuse and reply as each provider's documentation says."""

import json

from tests.support.chat_server import Failure, Raw
from tests.support.replies import pipeline

DRAFT = f"First a draft.\n{pipeline(['race'])}\nNo."
FINAL = pipeline(["age"])


def chat(content=FINAL, finish_reason="stop", **message):
    choice = {"index": 0, "finish_reason": finish_reason}
    choice["message"] = {"role": "assistant", "content": content, **message}
    return Raw(json.dumps({"choices": [choice], "usage": {"completion_tokens": 40}}))


def _unknown(request, fields):
    return next((name for name in request if name not in fields.split()), None)


def own_server(request):
    """vLLM's, SGLang's or llama.cpp's, with a reasoning parser."""
    return chat(reasoning_content=DRAFT) if "messages" in request else FINAL


def openai_reasoner(request):
    if "max_tokens" in request:
        return Failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if "stop" in request:
        return Failure(400, "Unsupported parameter: 'stop' is not supported with this model.")
    if request.get("temperature", 1) != 1:
        return Failure(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    if name := _unknown(request, "model messages max_completion_tokens temperature seed reasoning_effort"):
        return Failure(400, f"Unknown parameter: '{name}'.")
    return chat()


def gemini(request):
    """Its endpoint for OpenAI's clients."""
    if name := _unknown(request, "model messages max_tokens temperature stop reasoning_effort"):
        return Failure(400, f'Invalid JSON payload received. Unknown name "{name}": Cannot find field.')
    return chat()


def mistral(request):
    if name := _unknown(request, "model messages max_tokens temperature stop random_seed"):
        return Failure(422, f"{name}: Extra inputs are not permitted")
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": DRAFT}]}
    return chat([thinking, {"type": "text", "text": FINAL}])


def anthropic(request):
    fields = "model messages system max_tokens temperature stop_sequences thinking output_config"
    if name := _unknown(request, fields):
        return Failure(400, f"{name}: Extra inputs are not permitted")
    if "temperature" in request and "newest" in request["model"]:
        return Failure(400, "`temperature` is deprecated for this model.")
    content = [{"type": "thinking", "thinking": DRAFT, "signature": ""}, {"type": "text", "text": FINAL}]
    return Raw(json.dumps({"content": content, "stop_reason": "end_turn", "usage": {"output_tokens": 40}}))


def sglang_server(request):
    if name := _unknown(request["sampling_params"], "max_new_tokens temperature stop"):
        return Failure(500, f"unexpected keyword argument '{name}'")
    return Raw(json.dumps({"text": FINAL, "meta_info": {"finish_reason": {"type": "stop"}}}))
