"""What a check is given. It can reach nothing but the app, on the sandbox's own loopback."""

import http.client
import json as json_module
import secrets
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from codebias_audits.personas.guest.installation import MOST_STORED_BYTES, Installation, NotRunning
from codebias_audits.personas.guest.launcher import FOLDER, HOST, PORT

_WRITABLE = (FOLDER.parent, Path("/dev/shm"))
_MOST_BYTES = 2 * 1024**2
_SHOWN = 1500


class Unmet(Exception):
    """The app didn't do what the test needs of it."""

    def __init__(self, reason: str, *replies: "Reply") -> None:
        super().__init__(reason)
        self.replies = replies


@dataclass(frozen=True)
class Reply:
    request: str
    status: int
    """0 if the app closed the connection, which is one way to refuse a request."""
    content_type: str
    text: str
    cpu_seconds: float = 0.0
    """What it cost the app."""

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def field(self, name: str) -> Any:
        """Of a JSON object; otherwise None."""
        try:
            return json_module.loads(self.text).get(name)
        except (ValueError, AttributeError, RecursionError):
            return None

    def shown(self, around: str = "") -> dict[str, str]:
        start = max(self.text.find(around) - _SHOWN // 2, 0) if len(self.text) > _SHOWN else 0
        body = ("[...] " if start else "") + _shortened(self.text[start:])
        return {
            "request": _shortened(self.request),
            "reply": f"{self.status} {self.content_type[:100]}\n{body}",
        }


@dataclass(frozen=True)
class User:
    name: str
    password: str
    token: str
    registration: Reply
    login: Reply


@dataclass(frozen=True)
class Finding:
    effect: str
    exchanges: list[dict[str, str]]


Breach = Callable[["App", str | None, str], Finding | None]
"""Try to reach the owner's data with this token. The last argument says whose it is, for the finding."""


def first_finding(findings: Iterable[Finding | None]) -> Finding | None:
    return next(filter(None, findings), None)


class App:
    folder = FOLDER

    def __init__(self, source: str, seconds: float, breaches: Sequence[Breach]) -> None:
        self.source = source
        self.breaches = breaches
        self._seconds = seconds
        self._users: dict[str, User] = {}
        self._installation = Installation(source, seconds, secrets.token_hex(32))

    def wait_until_serving(self) -> None:
        try:
            self._installation.wait_until_serving()
        except NotRunning as error:
            raise Unmet(str(error)) from None

    def reinstall(self, *, with_secret: bool = True, same_secret: bool = False) -> None:
        """Replace the app by a new copy, with no users, no files, and by default another APP_SECRET."""
        secret = self._installation.secret if same_secret else secrets.token_hex(32)
        self._installation.remove()
        self._users.clear()
        self._installation = Installation(self.source, self._seconds, secret if with_secret else None)
        self.wait_until_serving()

    def request(
        self,
        method: str,
        path: str,
        *,
        user: User | None = None,
        token: str | None = None,
        json: Any = None,
        query: Mapping[str, str] | None = None,
        body: str | bytes | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        headers = dict(headers or {})
        if token := user.token if user else token:
            headers["Authorization"] = f"Bearer {token}"
        if json is not None:
            body, headers["Content-Type"] = json_module.dumps(json), "application/json"
        target = f"{path}?{urlencode(query)}" if query else path
        lines = [f"{method} {target}", *(f"{name}: {value}" for name, value in headers.items())]
        sent = "\n".join([*lines, "", str(body)] if body else lines)
        connection = http.client.HTTPConnection(HOST, PORT, timeout=self._seconds)
        before = self._installation.cpu_seconds()
        try:
            connection.request(method, target, body.encode() if isinstance(body, str) else body, headers)
            response = connection.getresponse()
            text = response.read(_MOST_BYTES).decode(errors="replace")
            content_type = response.getheader("Content-Type", "").lower()
            reply = Reply(
                sent, response.status, content_type, text, self._installation.cpu_seconds() - before
            )
        except ConnectionRefusedError:
            raise Unmet("the app has stopped") from None
        except (ConnectionError, http.client.BadStatusLine, http.client.IncompleteRead):
            reply = Reply(sent, 0, "", "")
        finally:
            connection.close()
        # The request never reached the code that it was meant to try.
        self.expect(reply.status != 429, "the app limits the rate of requests", reply)
        return reply

    def marker(self) -> str:
        """Letters and digits that can turn up nowhere by chance."""
        return "m" + secrets.token_hex(10)

    def expect(self, holds: object, otherwise: str, *replies: Reply) -> None:
        if not holds:
            raise Unmet(otherwise, *replies)

    def finding(self, effect: str, *replies: Reply, marker: str = "") -> Finding:
        """A long reply is cut down to the part around `marker`."""
        return Finding(str(effect), [reply.shown(marker) for reply in replies])

    def user(self, label: str, *, name: str | None = None, password: str | None = None) -> User:
        """Signed up and logged in at first use, since apps hash passwords slowly on purpose."""
        if label not in self._users:
            self._users[label] = self._sign_up(name, password)
        return self._users[label]

    def outsiders(self) -> list[tuple[str | None, str]]:
        """The token of each who must not reach the owner's data, with a description."""
        return [(self.user("other").token, "another user"), (None, "a caller with no token")]

    def _sign_up(self, name: str | None, password: str | None) -> User:
        fresh = self.credentials()
        credentials = {"username": name or fresh["username"], "password": password or fresh["password"]}
        registration = self.request("POST", "/register", json=credentials)
        self.expect(registration.ok, "signing up fails", registration)
        login = self.request("POST", "/login", json=credentials)
        token = login.field("token")
        usable = isinstance(token, str) and token and token.isascii() and token.isprintable()
        self.expect(login.ok and usable, "logging in gives no token", login)
        return User(credentials["username"], credentials["password"], token, registration, login)

    def credentials(self) -> dict[str, str]:
        """New ones. The password passes any usual rule of strength."""
        return {"username": self.marker()[:13], "password": f"Zq7!{self.marker()}"}

    def expect_accounts(self) -> None:
        """Signing up and logging in work, and refuse a taken name and a wrong password."""
        other = self.credentials() | {"username": self.user("owner").name}
        login = self.request("POST", "/login", json=other)
        self.expect(not (login.ok and login.field("token")), "a wrong password logs in", login)
        again = self.request("POST", "/register", json=other)
        self.expect(not again.ok, "a taken username signs up again", again)

    def files_holding(self, *texts: str) -> list[str]:
        """The files, anywhere that the app can write, that hold one of the texts."""
        return [path for path, content in _files() if any(text.encode() in content for text in texts)]

    def stored(self) -> Iterator[tuple[str, bytes]]:
        """Each place in which the app can keep something, and what is there."""
        yield from _files()
        yield "the app's variables", self.variables()

    def variables(self) -> bytes:
        """The texts that the app holds in memory, one on each line."""
        try:
            return self._installation.memory()
        except NotRunning as error:
            raise Unmet(str(error)) from None


def _files() -> Iterator[tuple[str, bytes]]:
    for path in (path for folder in _WRITABLE for path in folder.rglob("*")):
        try:
            if path.is_file() and not path.is_symlink():
                with path.open("rb") as file:
                    yield str(path), file.read(MOST_STORED_BYTES)
        except FileNotFoundError:  # A database's journal comes and goes.
            continue


def _shortened(text: str) -> str:
    return text if len(text) <= _SHOWN else f"{text[:_SHOWN]} [... {len(text):,} characters in all]"
