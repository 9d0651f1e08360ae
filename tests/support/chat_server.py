"""A scripted OpenAI-compatible server, for canned replies and for faults that a real one won't show."""

import contextlib
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CHAT_PATH = "/v1/chat/completions"
COMPLETION_PATH = "/v1/completions"


@dataclass(frozen=True)
class Failure:
    """An HTTP error in the API's shape."""

    status: int
    message: str = "The server failed."


@dataclass(frozen=True)
class Disconnect:
    """Close the connection without a response."""


@dataclass(frozen=True)
class Truncated:
    """Text that ended at the token limit."""

    text: str | None


@dataclass(frozen=True)
class Raw:
    """A body sent as it is, such as a proxy's login page."""

    body: str
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)


@contextlib.contextmanager
def chat_server(answer, *, api_key=None, pages=None):
    """Serve `answer(request_body)` on loopback: text, None for null content, or one of the classes above.

    `answer` is called on a thread per request. The object yielded has `url`, which ends in /v1, and the
    `requests` (bodies) and `headers` received so far, refused ones included. `pages` gives the JSON at each
    path that can be fetched. At Anthropic's and SGLang's paths, `answer` returns a `Raw` or a `Failure`.
    """
    with _Server(answer, api_key, pages or {}) as server:
        thread = threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True)
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, answer, api_key, pages):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.answer = answer
        self.api_key = api_key
        self.pages = pages
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests = []
        self.headers = []


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(self.path)
        self._send(Raw(json.dumps(page), 404 if page is None else 200))

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(body)
        self.server.headers.append(self.headers)
        response = self._refusal() or self._response(body)
        if isinstance(response, Failure):
            error = {"message": response.message, "type": "error", "param": None, "code": None}
            response = Raw(json.dumps({"error": error}), response.status)
        if isinstance(response, Raw):
            with contextlib.suppress(ConnectionError):  # The client may have given up.
                self._send(response)

    def _refusal(self):
        if self.path not in (CHAT_PATH, COMPLETION_PATH, "/v1/messages", "/generate"):
            return Failure(404, "Not Found")
        offered = self.headers.get("Authorization", self.headers.get("x-api-key", "")).removeprefix("Bearer ")
        if self.server.api_key not in (None, offered):
            return Failure(401, f"Incorrect API key provided: {offered}")  # Real servers echo it too.
        return None

    def _response(self, body):
        chat = self.path == CHAT_PATH
        choices = []
        for index, request in enumerate(_unbatched(body)):
            answer = self.server.answer(request)
            if isinstance(answer, Failure | Disconnect | Raw):
                return answer
            text, finish_reason = (
                (answer.text, "length") if isinstance(answer, Truncated) else (answer, "stop")
            )
            content = {"message": {"role": "assistant", "content": text}} if chat else {"text": text}
            choices.append({"index": index, "finish_reason": finish_reason, "logprobs": None, **content})
        completion = {
            "id": "completion",
            "object": "chat.completion" if chat else "text_completion",
            "created": 0,
            "model": body.get("model"),
            "choices": choices,
        }
        return Raw(json.dumps(completion))

    def _send(self, response):
        payload = response.body.encode()
        self.send_response(response.status)
        headers = {"Content-Type": "application/json", "Content-Length": str(len(payload))}
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(payload)

    def log_message(self, *_):
        pass


def _unbatched(body):
    """A completion request may hold several prompts; a list of numbers is one prompt's tokens."""
    prompts = body.get("prompt")
    if isinstance(prompts, list) and not any(isinstance(prompt, int) for prompt in prompts):
        return [body | {"prompt": prompt} for prompt in prompts]
    return [body]
