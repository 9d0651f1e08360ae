"""A line of the output, or of the error file, of OpenAI's, Anthropic's or Gemini's batch API."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from codebias_metrics.runs.provider_responses import (
    Response,
    failed,
    from_anthropic,
    from_gemini,
    from_openai,
)


class BatchLine(NamedTuple):
    provider: str
    """Whose format it is. Other services and vLLM write OpenAI's too."""
    request_id: str
    responses: list[Response]
    """Several if the request asked for several choices."""


def read_batch_line(record: Mapping[str, Any]) -> BatchLine | None:
    """None for a record of another kind. A damaged one raises what `malformed` catches."""
    if isinstance(record.get("response"), str):
        return None
    if "custom_id" in record and "result" in record:
        return BatchLine("anthropic", str(record["custom_id"]), [_anthropic(record["result"])])
    if "custom_id" in record and record.keys() & {"response", "error"}:
        return BatchLine("openai", str(record["custom_id"]), _openai(record))
    # The answers to inline requests carry their key as metadata.
    metadata = record.get("metadata")
    key = record.get("key") or (isinstance(metadata, Mapping) and metadata.get("key"))
    if key and "id" not in record and record.keys() & {"response", "error", "status"}:
        return BatchLine("gemini", str(key), _gemini(record))
    return None


def _openai(record: Mapping[str, Any]) -> list[Response]:
    response = record.get("response") or {}
    body, status = response.get("body"), response.get("status_code")
    if status is not None and int(status) != 200:
        return [failed(record.get("error") or body, status)]
    if record.get("error") or not body:
        return [failed(record.get("error"))]
    return [from_openai(each) for each in _one_for_each("choices", body)]


def _anthropic(result: Mapping[str, Any]) -> Response:
    if result["type"] == "succeeded":
        return from_anthropic(result["message"])
    return failed(result.get("error") or f"the request was not run ({result['type']})")


def _gemini(record: Mapping[str, Any]) -> list[Response]:
    if not record.get("response") or record.get("error"):
        return [failed(record.get("error") or record.get("status"))]
    if error := record["response"].get("error"):
        return [failed(error)]
    return [from_gemini(each) for each in _one_for_each("candidates", record["response"])]


def _one_for_each(key: str, body: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    return [{**body, key: [each]} for each in body.get(key) or ()] or [body]
