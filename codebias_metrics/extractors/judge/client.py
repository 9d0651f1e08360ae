"""Talk to an OpenAI-compatible server, and put its failures in words. Slow to import."""

import os
import textwrap
from http import HTTPStatus
from typing import Any

import openai
from pydantic import BaseModel, Field, ValidationError

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.judge.completion import Completion, Request, RequestRefused
from codebias_metrics.extractors.judge.endpoint import KEY_VARIABLE, Endpoint

CONNECT_SECONDS = 5.0
MAX_QUOTED_CHARACTERS = 400

_ABOUT_ONE_REQUEST = {
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    HTTPStatus.UNPROCESSABLE_ENTITY,
}
_CHECK_SERVER = "Check that the server is running, and that judge_url is its address, ending in /v1."
_ADVICE: dict[int, str] = {
    HTTPStatus.BAD_REQUEST: "Check judge_model, and that the server's context length fits the request.",
    HTTPStatus.FORBIDDEN: f"Check that {KEY_VARIABLE} holds a key that may use this model.",
    HTTPStatus.NOT_FOUND: "Check that the server has judge_model, and that judge_url ends in /v1.",
    HTTPStatus.TOO_MANY_REQUESTS: "Lower judge_concurrency, or check the account's quota.",
}


class _Chunk(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Chunk] | None = None
    """Mistral's reasoning models send chunks, some of which are their thinking."""

    @property
    def text(self) -> str | None:
        if isinstance(self.content, list):
            return "".join(chunk.text for chunk in self.content if chunk.type == "text")
        return self.content


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Response(BaseModel):
    """The library validates nothing, and a wrong address may answer 200 with a web page."""

    choices: list[_Choice] = Field(min_length=1)


class ChatClient:
    def __init__(self, endpoint: Endpoint, *, timeout: float, retries: int) -> None:
        self._endpoint = endpoint
        self._headers = _headers(endpoint)
        try:
            client = openai.OpenAI(
                base_url=endpoint.url,
                api_key="replaced by our own header",
                timeout=openai.Timeout(timeout, connect=min(timeout, CONNECT_SECONDS)),
                max_retries=retries,
            )
        except Exception as error:  # The HTTP library's own types, for a bad host name or proxy setting.
            cause = f"can't be reached ({self._quote(error)})"
            raise CodebiasError(f"The judge at {endpoint.url} {cause}. {_CHECK_SERVER}") from None
        self._completions = client.chat.completions.with_raw_response

    def complete(self, request: Request) -> Completion:
        judge = f"The judge {request.model} at {self._endpoint.url}"
        try:
            choice = _Response.model_validate_json(self._post(request.body())).choices[0]
        except Exception as error:
            refused = isinstance(error, openai.APIStatusError) and error.status_code in _ABOUT_ONE_REQUEST
            # Not chained: a traceback would show the server's words, which may repeat the key.
            raise (RequestRefused if refused else CodebiasError)(f"{judge} {self._explain(error)}") from None
        if choice.finish_reason in ("abort", "error"):
            raise CodebiasError(f"{judge} broke off its answer. See the server's log.")
        content = choice.message.text and self._endpoint.hide_in_answer(choice.message.text)
        return Completion(content=content, finish_reason=choice.finish_reason)

    def _post(self, body: dict[str, Any]) -> bytes:
        """Sends again without a setting that the model refuses. There are two, so this ends."""
        try:
            return self._completions.create(**body, extra_headers=self._headers).content
        except openai.BadRequestError as error:
            is_unsupported = error.code in ("unsupported_parameter", "unsupported_value")
            if not is_unsupported or error.param not in body.keys() & {"max_tokens", "temperature"}:
                raise
            refused = str(error.param)
        value = body.pop(refused)
        if refused == "max_tokens":
            # Some hosted models take only the newer name, which not every local server knows.
            body["max_completion_tokens"] = value
        return self._post(body)

    def _explain(self, error: Exception) -> str:
        match error:
            case openai.AuthenticationError():
                # The server's words are left out: they may show a part of the key, which we can't spot.
                fault = "refused the key" if self._endpoint.authorization else "needs a key"
                return f"{fault} (HTTP 401). Set {KEY_VARIABLE} to the server's key."
            case openai.APIStatusError(status_code=status, body=body):
                words = body.get("message", body) if isinstance(body, dict) else body
                advice = _ADVICE.get(status, "See the server's log.")
                return f"answered HTTP {status} ({self._quote(words or 'no message')}). {advice}"
            case openai.APITimeoutError():
                advice = "If it is only slow, raise judge_timeout or lower judge_concurrency."
                return f"timed out. {_CHECK_SERVER} {advice}"
            case ValidationError():
                return f"answered with something other than a chat completion. {_CHECK_SERVER}"
            case _:
                return f"can't be reached ({self._quote(error.__cause__ or error)}). {_CHECK_SERVER}"

    def _quote(self, words: object) -> str:
        return textwrap.shorten(self._endpoint.hide_in_error(str(words)), MAX_QUOTED_CHARACTERS).rstrip(".")


def _headers(endpoint: Endpoint) -> dict[str, str | openai.Omit]:
    """Our credentials, and none of those for OpenAI that the library takes from the environment."""
    custom = [line.partition(":")[0].strip() for line in os.getenv("OPENAI_CUSTOM_HEADERS", "").split("\n")]
    omitted = {name: openai.Omit() for name in ("OpenAI-Organization", "OpenAI-Project", *custom) if name}
    return {**omitted, "Authorization": endpoint.authorization or openai.Omit()}
