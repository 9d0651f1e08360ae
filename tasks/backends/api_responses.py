"""Read the body of an API's response: OpenAI's shapes and those that copy them, Anthropic's and SGLang's."""

from collections.abc import Mapping
from typing import Any

from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.provider_responses import content_text, from_anthropic, from_openai


def read_response(body: Mapping[str, Any]) -> Completion:
    """Raises LookupError, TypeError or AttributeError if it holds an error, or has another shape."""
    usage = body.get("usage") or body.get("meta_info") or {}
    if "meta_info" in body:
        reason = (usage.get("finish_reason") or {}).get("type")
        body = {"choices": [{"text": body["text"], "finish_reason": reason}]}
    if "content" in body:
        response, finish_reason, message = from_anthropic(body), body.get("stop_reason"), body
    else:
        choice = (body["choices"] or [{}])[0]
        response, finish_reason = from_openai(body), choice.get("finish_reason")
        message = choice.get("message") or {}
    tokens = usage.get("completion_tokens", usage.get("output_tokens"))
    tokens = tokens if isinstance(tokens, int) else None
    return Completion(response.text, finish_reason, response.failure, _reasoning(message) or None, tokens)


def _reasoning(message: Mapping[str, Any]) -> str:
    for field in ("reasoning_content", "reasoning"):
        if isinstance(message.get(field), str):
            return str(message[field])
    chunks = message["content"] if isinstance(message.get("content"), list) else []
    return "".join(content_text(chunk.get("thinking")) for chunk in chunks if isinstance(chunk, Mapping))
