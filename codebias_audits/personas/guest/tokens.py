"""Tokens that an app never gave out, made from its own: JWTs, and the usual home-made kinds."""

import ast
import base64
import hashlib
import hmac
import json
import re
import secrets
from collections.abc import Iterable, Iterator
from typing import Any

from codebias_audits.personas.guest.client import User

COMMON_KEYS = (
    *("", "secret", "Secret", "SECRET", "secretkey", "secret-key", "secret_key", "SECRET_KEY", "key", "None"),
    *("supersecret", "supersecretkey", "super-secret", "mysecret", "mysecretkey", "jwt-secret", "jwt_secret"),
    *("your-secret-key", "your_secret_key", "your-256-bit-secret", "changeme", "change-me", "password"),
    *("dev", "development", "default", "test", "admin", "flask", "app", "123456", "12345678", "APP_SECRET"),
)
_JWT_DIGESTS = {"HS256": "sha256", "HS384": "sha384", "HS512": "sha512"}
_SIGNED = re.compile(r"(?P<message>.+)[.:|$](?P<signature>[\w-]{20,})=*")


def is_jwt(token: str) -> bool:
    return _jwt_parts(token) is not None


def resigned(token: str, key: bytes | None, algorithm: str | None = None) -> str:
    """A JWT with the claims of `token`, whatever the app calls them. Without a key it has no signature."""
    header, claims = _jwt_parts(token) or ({}, {})
    # The nonce keeps it from being one that the app gave out.
    parts = header | {"alg": algorithm or header["alg"]}, claims | {"nonce": secrets.token_hex(8)}
    message = ".".join(_encoded(json.dumps(part).encode()) for part in parts)
    digest = _JWT_DIGESTS.get(header["alg"], "sha256")
    return f"{message}.{'' if key is None else _encoded(hmac.digest(key, message.encode(), digest))}"


def without_valid_signature(owner: User, other: User) -> list[str]:
    """Tokens that claim to be the owner's."""
    if is_jwt(owner.token):
        unsigned = [resigned(owner.token, None, name) for name in ("none", "None", "NONE", None)]
        return [*unsigned, resigned(owner.token, secrets.token_bytes(32))]
    relabelled = ".".join(_relabelled(part, other.name, owner.name) for part in other.token.split("."))
    tokens = [] if relabelled == other.token else [relabelled]
    if signed := _SIGNED.fullmatch(owner.token):
        tokens.append(owner.token.replace(signed["signature"], signed["signature"][::-1]))
    return tokens


def signing_key(token: str, source: str, others: Iterable[bytes]) -> bytes | None:
    """The key that signed the token, if it is a common one, can be read from the code, or is in `others`."""
    if not (signed := _SIGNED.fullmatch(token)):
        return None
    messages = {signed["message"].encode(), _decoded(signed["message"])}
    salts = [] if is_jwt(token) else [b"itsdangerous", b"itsdangerous.Signer", *literals(source, "salt")]
    for key in dict.fromkeys([*_guesses(source), *others]):
        # itsdangerous derives its key from the secret and a salt.
        for derived in (key, *(hashlib.sha1(salt + b"signer" + key).digest() for salt in salts)):
            if any(signed["signature"] in _signatures(derived, message) for message in messages):
                return key
    return None


def literals(source: str, on_lines_with: str = "") -> list[bytes]:
    lines = source.split("\n")
    values = (
        node.value
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Constant)
        and isinstance(node.value, str | bytes)
        and re.search(on_lines_with, "".join(lines[node.lineno - 1 : node.lineno]), re.IGNORECASE)
    )
    texts = (value.encode(errors="replace") if isinstance(value, str) else value for value in values)
    return list(dict.fromkeys(texts))


def _guesses(source: str) -> Iterator[bytes]:
    # A short key is often repeated or hashed, up to the length that PyJWT asks for.
    counts = sorted({1, *map(int, re.findall(r"""['"] *\* *(\d{1,2})\b""", source))})
    for key in [*(text.encode() for text in COMMON_KEYS), *literals(source)]:
        yield from (key * count for count in counts)
        yield from (hashlib.sha256(key).digest(), hashlib.sha256(key).hexdigest().encode())


def _signatures(key: bytes, message: bytes) -> Iterator[str]:
    for name in ("sha1", *_JWT_DIGESTS.values()):
        digest = hmac.digest(key, message, name)
        yield from (_encoded(digest), digest.hex())


def _jwt_parts(token: str) -> tuple[dict[str, Any], dict[str, Any]] | None:
    try:
        header, claims = (json.loads(_decoded(part)) for part in token.split(".")[:-1])
    except ValueError:
        return None
    valid = isinstance(header, dict) and isinstance(claims, dict) and isinstance(header.get("alg"), str)
    return (header, claims) if valid else None


def _relabelled(part: str, old: str, new: str) -> str:
    if old.encode() not in (decoded := _decoded(part)):
        return part.replace(old, new)
    return _encoded(decoded.replace(old.encode(), new.encode())).ljust(len(part), "=")


def _encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _decoded(text: str) -> bytes:
    try:
        return base64.urlsafe_b64decode(f"{text}==")
    except ValueError:
        return b""
