"""What a provider's response says: the answer without its reasoning, how it ended, or why there is none."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic.alias_generators import to_camel

from codebias_metrics.extractors.protocol import cut_off_by
from codebias_metrics.runs.privacy import MAX_REASON_CHARACTERS

# Finish reasons, in lower case.
_STOPPED_BY_PROVIDER = (
    *("content_filter", "refusal", "safety", "recitation", "blocklist", "prohibited_content", "spii"),
    *("error", "abort", "pause_turn"),
)


@dataclass(frozen=True)
class Response:
    text: str = ""
    cut_off: bool | None = None
    failure: str | None = None
    model: str | None = None
    """The name under which the provider served it."""


def failure_by(finish_reason: str | None) -> str | None:
    """Set if the provider ended the reply, and neither the model nor its budget."""
    reason = (finish_reason or "").strip()
    return _stopped(reason) if reason.lower() in _STOPPED_BY_PROVIDER else None


def content_text(content: Any) -> str:
    """The answer in a message's content, which is text, null, or a list of chunks. Reasoning is left out."""
    if content is None or isinstance(content, str):
        return content or ""
    if not isinstance(content, list):
        raise TypeError("the content is neither text nor a list of chunks")
    return "".join(map(_chunk_text, content))


def _chunk_text(chunk: Any) -> str:
    if isinstance(chunk, str):
        return chunk
    kind = chunk.get("type", "text")
    if kind == "refusal":
        return content_text(chunk["refusal"])
    is_answer = kind in ("text", "output_text") and not chunk.get("thought")
    return content_text(chunk.get("text")) if is_answer else ""


def failed(error: Any, status: int | None = None) -> Response:
    """From an error object, which each provider nests and names in its own way."""
    while isinstance(error, Mapping) and error.get("error"):
        error = error["error"]
    if isinstance(error, Mapping):
        details = [error.get("status") or error.get("code") or error.get("type"), error.get("message")]
    else:
        details = [error]
    reason = ": ".join(str(part) for part in [status and f"HTTP {status}", *details] if part)
    return Response(failure=reason[:MAX_REASON_CHARACTERS] or "the provider gave an error and no reason")


def from_openai(body: Mapping[str, Any]) -> Response:
    """A body of the chat, completions or responses endpoint. Of several choices, the first."""
    if body.get("error") or body.get("object") == "error":
        return failed(body)
    if "output" in body:
        return _from_openai_responses(body)
    choice = (body["choices"] or [{}])[0]
    message = choice.get("message") or {}
    # A refusal in the model's own words is its reply.
    text = content_text(message.get("content") or message.get("refusal") or choice.get("text"))
    return _ended(text, choice.get("finish_reason"), body.get("model"))


def _from_openai_responses(body: Mapping[str, Any]) -> Response:
    messages = [item for item in body["output"] or () if item["type"] == "message"]
    text = "".join(content_text(message["content"]) for message in messages)
    status = body.get("status") or "completed"
    reason = (body.get("incomplete_details") or {}).get("reason") or status
    if status != "completed" and not cut_off_by(reason):
        return Response(text, failure=_stopped(reason), model=body.get("model"))
    return _ended(text, "stop" if status == "completed" else reason, body.get("model"))


def from_anthropic(message: Mapping[str, Any]) -> Response:
    return _ended(content_text(message["content"]), message.get("stop_reason"), message.get("model"))


def from_gemini(body: Mapping[str, Any]) -> Response:
    """Of several candidates, the first."""
    model = _gemini_field(body, "model_version")
    if blocked := _gemini_field(_gemini_field(body, "prompt_feedback") or {}, "block_reason"):
        return Response(failure=f"the provider blocked the prompt ({blocked})", model=model)
    candidate = (body.get("candidates") or [{}])[0]
    text = content_text((candidate.get("content") or {}).get("parts"))
    reason = _gemini_field(candidate, "finish_reason")
    # Gemini has over twenty other reasons, and adds more. In none did the model finish.
    if reason not in (None, "FINISH_REASON_UNSPECIFIED") and cut_off_by(reason) is None:
        return Response(text, failure=_stopped(reason), model=model)
    return _ended(text, reason, model)


def _gemini_field(record: Mapping[str, Any], name: str) -> Any:
    """The service writes camel case, and its SDK snake case."""
    return record.get(to_camel(name), record.get(name))


def _ended(text: str, finish_reason: str | None, model: str | None) -> Response:
    cut_off, failure = cut_off_by(finish_reason), failure_by(finish_reason)
    # A model that spends its whole budget on reasoning has had its turn.
    if not (text.strip() or cut_off or failure):
        failure = "the provider answered with nothing"
    return Response(text, None if failure else cut_off, failure, model)


def _stopped(reason: str) -> str:
    return f"the provider stopped the reply ({reason})"
