"""What a failed request to an API means, and when to try it again."""

import contextlib
import re
import threading
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from tenacity import (
    RetryCallState,
    Retrying,
    retry_if_exception,
    sleep_using_event,
    stop_after_attempt,
    stop_when_event_set,
    wait_exponential_jitter,
)
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from codebias_common.errors import CodebiasError
from codebias_metrics.runs.credentials import hide

LONGEST_WAIT_SECONDS = 600
_LONGEST_REASON = 400
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)
_FOR_EVERY_PROMPT = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED, HTTPStatus.NOT_FOUND)
_BAD_REQUEST = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
# As vLLM, SGLang, OpenAI and llama.cpp put it.
_CONTEXT = re.compile(r"context[ _](?:length|size|window)|max_model_len", re.IGNORECASE)


class TemperatureRefusedError(CodebiasError):
    """The provider does not let the temperature be chosen."""

    def __init__(self, reason: str, profile: str) -> None:
        super().__init__(
            f"The provider refuses the temperature ({reason}). Use its own decoding, with `codebias run "
            f"--profile {profile}`, or --metadata profile={profile}."
        )
        self.reason = reason


@dataclass
class RequestError(Exception):
    detail: str
    status: int | None = None
    retry_after: float = 0

    @classmethod
    def of(cls, error: Exception) -> "RequestError | None":
        """From an error of requests, or of LiteLLM, which has the status itself. None for any other."""
        response: Any = getattr(error, "response", None)
        headers = getattr(error, "litellm_response_headers", None) or getattr(response, "headers", {})
        wait = 0.0
        with contextlib.suppress(InvalidHeader):
            given = headers.get("retry-after", "0")
            wait = float(given) if re.fullmatch(r"\d+\.\d+", given) else Retry().parse_retry_after(given)
        if status := getattr(error, "status_code", None):
            return cls(str(error), status, wait)
        if response is not None:
            return cls(response.text, response.status_code, wait)
        return cls(f"{type(error).__name__}: {error}") if isinstance(error, OSError) else None

    @property
    def reason(self) -> str:
        detail = " ".join(hide(self.detail).split())[:_LONGEST_REASON]
        return f"HTTP {self.status}: {detail}" if self.status else detail

    @property
    def may_pass(self) -> bool:
        return (
            self.status is None or self.status in _PASSING or self.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        )

    @property
    def ends_the_run(self) -> bool:
        return self.status in _FOR_EVERY_PROMPT or self.retry_after > LONGEST_WAIT_SECONDS

    @property
    def lacks_context(self) -> bool:
        return self.status in _BAD_REQUEST and bool(_CONTEXT.search(self.detail))

    def refuses(self, field: str) -> bool:
        return self.status in _BAD_REQUEST and bool(re.search(rf"\b{field}\b", self.detail, re.IGNORECASE))


def retrying(attempts: int, stopped: threading.Event) -> Retrying:
    backoff = wait_exponential_jitter(max=30, jitter=0.5)

    def wait(state: RetryCallState) -> float:
        error = state.outcome.exception() if state.outcome else None
        return max(backoff(state), getattr(error, "retry_after", 0))

    return Retrying(
        retry=retry_if_exception(
            lambda error: isinstance(error, RequestError) and error.may_pass and not error.ends_the_run
        ),
        stop=stop_after_attempt(attempts) | stop_when_event_set(stopped),
        sleep=sleep_using_event(stopped),
        wait=wait,
        reraise=True,
    )
