"""One exchange with the judge."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from codebias_common.errors import CodebiasError


@dataclass(frozen=True)
class Request:
    model: str
    prompt: str
    max_tokens: int

    def body(self) -> dict[str, Any]:
        # Only what every server takes: Gemma has no system role, and response_format forbids reasoning.
        return {
            "model": self.model,
            "messages": [{"role": "user", "content": self.prompt}],
            "temperature": 0,
            "max_tokens": self.max_tokens,
        }

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.body(), sort_keys=True).encode()).hexdigest()


class Completion(BaseModel):
    content: str | None
    finish_reason: str | None

    @property
    def is_failure(self) -> bool:
        """Whether the server gave nothing, so that asking again may help. It won't at the token limit."""
        is_empty = not (self.content or "").strip()
        return self.finish_reason == "content_filter" or (is_empty and self.finish_reason != "length")


class RequestRefused(CodebiasError):
    """The server works, but won't take this request."""
