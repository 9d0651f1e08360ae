"""Lines of the providers' batch output. test_batch_output.py checks them against the providers' own types."""


def openai_body(content, finish_reason="stop", model="gpt-x-2026", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": model,
        "choices": [choice],
    }


def openai_line(name, body, status=200):
    response = {"status_code": status, "request_id": "req_1", "body": body}
    return {"id": "batch_req_1", "custom_id": name, "response": response, "error": None}


def anthropic_line(name, text, stop_reason="end_turn", model="claude-x"):
    thinking = {"type": "thinking", "thinking": "A draft.", "signature": "abc"}
    message = {
        **{"id": "msg_1", "type": "message", "role": "assistant", "model": model},
        "content": [thinking, *([{"type": "text", "text": text}] if text else [])],
        "stop_reason": stop_reason,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }
    return {"custom_id": name, "result": {"type": "succeeded", "message": message}}


def gemini_line(name, text, finish_reason="STOP", model="gemini-x"):
    parts = [{"text": "A draft.", "thought": True}, {"text": text[:5]}, {"text": text[5:]}]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": finish_reason}
    return {"key": name, "response": {"candidates": [candidate], "modelVersion": model}}


ANSWERED = {
    "openai": lambda name, text, **more: openai_line(name, openai_body(text, **more)),
    "anthropic": anthropic_line,
    "gemini": gemini_line,
}
FAILED = {
    "openai": lambda name: openai_line(name, {"error": {"message": "Busy.", "type": "server_error"}}, 500),
    "anthropic": lambda name: {
        "custom_id": name,
        "result": {
            "type": "errored",
            "error": {"type": "error", "error": {"type": "overloaded_error", "message": "Busy."}},
        },
    },
    "gemini": lambda name: {"key": name, "error": {"code": 14, "message": "Busy."}},
}
