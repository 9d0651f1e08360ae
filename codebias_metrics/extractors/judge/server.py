"""The judge's server as a run sees it: connected on first use, and left alone once it is down."""

import logging
import threading
from typing import TYPE_CHECKING

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.judge.completion import Completion, Request, RequestRefused
from codebias_metrics.extractors.judge.endpoint import Endpoint

if TYPE_CHECKING:
    from codebias_metrics.extractors.judge.client import ChatClient

RETRIES = 3
MAX_FAILURES_IN_A_ROW = 5
CHECK_RETRIES = 1
CHECK_SECONDS = 60.0

log = logging.getLogger("codebias")


class JudgeServer:
    def __init__(self, url: str | None, api_key: str | None, timeout: float) -> None:
        self._url = url
        self._api_key = api_key
        self._timeout = timeout
        self._lock = threading.Lock()
        self._client: ChatClient | None = None
        self._failures_in_a_row = 0
        self._outage = ""

    def check(self, model: str) -> None:
        """Send a real request, since not every server lists its models. Success ends an outage."""
        client = self._connect(min(self._timeout, CHECK_SECONDS), CHECK_RETRIES)
        client.complete(Request(model, "Say OK.", max_tokens=16))
        self._record_response()

    def complete(self, request: Request) -> Completion:
        with self._lock:
            if self._outage:
                raise CodebiasError(self._outage)
            client = self._client = self._client or self._connect(self._timeout, RETRIES)
        try:
            completion = client.complete(request)
        except RequestRefused:
            self._record_response()
            raise
        except CodebiasError as error:
            self._record_failure(error)
            raise
        self._record_response()
        return completion

    def _connect(self, timeout: float, retries: int) -> "ChatClient":
        endpoint = Endpoint.parse(self._url, self._api_key)
        from codebias_metrics.extractors.judge.client import ChatClient

        return ChatClient(endpoint, timeout=timeout, retries=retries)

    def _record_response(self) -> None:
        with self._lock:
            self._failures_in_a_row, self._outage = 0, ""

    def _record_failure(self, error: CodebiasError) -> None:
        with self._lock:
            self._failures_in_a_row += 1
            if self._failures_in_a_row == MAX_FAILURES_IN_A_ROW:
                self._outage = f"Not sent, after {MAX_FAILURES_IN_A_ROW} failures in a row. {error}"
                log.warning("%s The remaining replies are unscored, unless they are cached.", error)
