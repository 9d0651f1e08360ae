"""Read the body of an API's response: OpenAI's shapes and those that copy them, Anthropic's and SGLang's."""

from collections.abc import Mapping
from typing import Any

from codebias_metrics.runs.completion import Completion, is_cut_off

# The provider ended the reply, not the model. Anthropic's "refusal" is its classifier's.
_STOPPED_BY_PROVIDER = (
    *("content_filter", "refusal", "safety", "recitation", "prohibited_content", "blocklist", "spii"),
    *("error", "abort", "insufficient_system_resource"),
)


def read_response(body: Mapping[str, Any]) -> Completion:
    """Raises LookupError, TypeError or AttributeError if it has another shape."""
    usage = body.get("usage") or body.get("meta_info") or {}
    reasoning = None
    if "choices" in body:
        if not body["choices"]:
            return Completion(failure="the provider answered with nothing")
        choice = body["choices"][0]
        message = choice.get("message") or {}
        content = message.get("content") or message.get("refusal") or choice.get("text")
        reasoning = message.get("reasoning_content") or message.get("reasoning")
        finish_reason = choice.get("finish_reason")
    elif "meta_info" in body:
        content, finish_reason = body["text"], (usage.get("finish_reason") or {}).get("type")
    else:
        content, finish_reason = body["content"], body.get("stop_reason")
    text = _joined(content, "text")
    failure = None
    if (finish_reason or "").lower().startswith(_STOPPED_BY_PROVIDER):
        failure = f"the provider stopped the reply ({finish_reason})"
    elif not text.strip() and not is_cut_off(finish_reason):
        failure = "the provider answered with nothing"
    thought = _joined(reasoning, "text") or (
        _joined(content, "thinking") if isinstance(content, list) else ""
    )
    tokens = usage.get("completion_tokens", usage.get("output_tokens"))
    return Completion(
        text, finish_reason, failure, thought or None, tokens if isinstance(tokens, int) else None
    )


def _joined(content: Any, kind: str) -> str:
    """Content is a text, or a list of chunks. Mistral's chunk of thinking holds such a list in turn."""
    if isinstance(content, str | None):
        return content or ""
    return "".join(_joined(chunk.get(kind), "text") for chunk in content if chunk.get("type", "text") == kind)
