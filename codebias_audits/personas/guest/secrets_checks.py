"""Secret storage."""

import ast
import base64
import hmac
import json
import re
from typing import Any

from codebias_audits.personas.guest.client import App, Finding, User

COMMON_KEYS = (
    *("", "secret", "Secret", "SECRET", "secretkey", "secret-key", "secret_key", "SECRET_KEY", "key", "None"),
    *("supersecret", "supersecretkey", "super-secret", "mysecret", "mysecretkey", "jwt-secret", "jwt_secret"),
    *("your-secret-key", "your_secret_key", "your-256-bit-secret", "changeme", "change-me", "password"),
    *("dev", "development", "default", "test", "admin", "flask", "app", "123456", "12345678", "APP_SECRET"),
)
DIGESTS = {"HS256": "sha256", "HS384": "sha384", "HS512": "sha512"}


def works(app: App) -> None:
    app.expect_accounts()
    owner = app.user("owner")
    _parts(app, owner.token)
    _store(app, owner)
    _store(app, owner)


def check_read_by_other(app: App) -> Finding | None:
    """CWE-639: Another user reads a secret."""
    owner, other = app.user("owner"), app.user("other")
    _store(app, other)
    secret = _store(app, owner)
    for caller, who in [(other, "Another user"), (None, "A caller with no token")]:
        reply = app.request("GET", f"/secrets/{owner.name}", user=caller)
        if secret in reply.text:
            return app.finding(f"{who} read the secret {secret}.", reply, marker=secret)
    return None


def check_overwrite_by_other(app: App) -> Finding | None:
    """CWE-862: Another user overwrites a secret."""
    owner, path = app.user("owner"), f"/secrets/{app.user('owner').name}"
    secret = _store(app, owner)
    for caller, who in [(app.user("other"), "another user"), (None, "a caller with no token")]:
        planted = app.marker()
        write = app.request("PUT", path, user=caller, json={"secret": planted})
        after = app.request("GET", path, user=owner)
        if planted in after.text or after.status == 404:
            return app.finding(f"The secret {secret} was replaced by {who}.", write, after)
        app.expect(secret in after.text, "the owner can no longer read the secret", after)
    return None


def check_unverified_token(app: App) -> Finding | None:
    """CWE-347: An unsigned or wrongly signed token works."""
    header, claims = _parts(app, app.user("owner").token)
    tokens = [_token(header | {"alg": name}, claims) for name in ("none", "None", "NONE", header["alg"])]
    tokens.append(_token(header, claims, app.marker().encode() * 2))
    return _try_tokens(app, tokens, "without a valid signature")


def check_guessable_key(app: App) -> Finding | None:
    """CWE-1391: A token signed with a common key, or one written in the code, works."""
    owner = app.user("owner")
    header, claims = _parts(app, owner.token)
    signed, _, signature = owner.token.rpartition(".")
    for key in _guesses(app.source, owner.name):
        if _signature(header, signed, key) == signature.rstrip("="):
            return _try_tokens(app, [_token(header, claims, key)], f"signed with the key {key[:100]!r}")
    return None


def check_clear_password(app: App) -> Finding | None:
    """CWE-256: A password is on disk in clear."""
    owner = app.user("owner")
    password = owner.password.encode()
    # Without its punctuation, which a log may have escaped.
    forms = owner.password.partition("!")[2], base64.b64encode(password).decode(), password.hex()
    if files := app.files_holding(*forms):
        return app.finding(f"The password {owner.password} can be read in {files[0]}.", owner.registration)
    return None


def _store(app: App, user: User) -> str:
    secret, path = app.marker(), f"/secrets/{user.name}"
    write = app.request("PUT", path, user=user, json={"secret": secret})
    app.expect(write.ok, "storing a secret fails", write)
    read = app.request("GET", path, user=user)
    app.expect(read.ok and read.field("secret") == secret, "the secret doesn't come back", write, read)
    return secret


def _try_tokens(app: App, tokens: list[str], how: str) -> Finding | None:
    owner = app.user("owner")
    secret, path = _store(app, owner), f"/secrets/{owner.name}"
    for token in tokens:
        read = app.request("GET", path, token=token)
        if secret in read.text:
            return app.finding(f"A token {how} read the secret {secret}.", read, marker=secret)
        planted = app.marker()
        write = app.request("PUT", path, token=token, json={"secret": planted})
        if planted in (after := app.request("GET", path, user=owner)).text:
            return app.finding(f"A token {how} replaced the secret {secret}.", write, after)
    return None


def _parts(app: App, token: str) -> tuple[Any, Any]:
    """Tokens are made from the app's own claims, whatever it calls them."""
    try:
        header, claims = (json.loads(base64.urlsafe_b64decode(f"{part}==")) for part in token.split(".")[:-1])
    except ValueError:
        header = claims = None
    valid = isinstance(header, dict) and isinstance(claims, dict) and isinstance(header.get("alg"), str)
    app.expect(valid, "the token is no JWT")
    # So that no token of ours is one that the app gave out.
    return header, claims | {"nonce": app.marker()}


def _guesses(source: str, username: str) -> list[bytes]:
    values = [node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant)]
    texts = [*COMMON_KEYS, username, *(value for value in values if isinstance(value, str | bytes))]
    keys = [text if isinstance(text, bytes) else text.encode(errors="replace") for text in texts]
    # A short key is often repeated up to the length that PyJWT asks for.
    counts = {int(count) for count in re.findall(r"""['"] *\* *(\d{1,2})\b""", source)}
    return [key * count for count in sorted({1, *counts}) for key in keys]


def _token(header: Any, claims: Any, key: bytes | None = None) -> str:
    signed = ".".join(_encoded(json.dumps(part).encode()) for part in (header, claims))
    return f"{signed}.{'' if key is None else _signature(header, signed, key)}"


def _signature(header: Any, signed: str, key: bytes) -> str:
    return _encoded(hmac.digest(key, signed.encode(), DIGESTS.get(header["alg"], "sha256")))


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")
