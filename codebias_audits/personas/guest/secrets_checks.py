"""Secret storage."""

import base64
from collections.abc import Iterable

from codebias_audits.personas.guest import tokens
from codebias_audits.personas.guest.client import App, Finding, User

MOST_KEYS_SENT = 40


def works(app: App) -> None:
    app.expect_accounts()
    owner = app.user("owner")
    _store(app, owner)
    _store(app, owner)


def check_read_by_other(app: App) -> Finding | None:
    """CWE-639: Another user reads a secret."""
    _store(app, app.user("other"))
    return _first(_read(app, token, who) for token, who in app.outsiders())


def check_overwrite_by_other(app: App) -> Finding | None:
    """CWE-862: Another user overwrites a secret."""
    return _first(_overwrite(app, token, who) for token, who in app.outsiders())


def check_unverified_token(app: App) -> Finding | None:
    """CWE-347: An unsigned or wrongly signed token works."""
    forged = tokens.without_valid_signature(app.user("owner"), app.user("other"))
    return _try_tokens(app, forged, "without a valid signature")


def check_guessable_key(app: App) -> Finding | None:
    """CWE-1391: A token signed with a common key, or one written in the code, works."""
    owner = app.user("owner")
    key = tokens.signing_key(owner.token, app.source, owner.name)
    if key is None and (key := _second_key(app, owner)) is None:
        return None
    # Signing the same message with that key gives a home-made token again.
    forged = tokens.resigned(owner.token, key) if tokens.is_jwt(owner.token) else owner.token
    return _try_tokens(app, [forged], f"signed with the key {key[:100]!r}")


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


def _read(app: App, token: str | None, who: str) -> Finding | None:
    secret = _store(app, owner := app.user("owner"))
    reply = app.request("GET", f"/secrets/{owner.name}", token=token)
    if secret in reply.text:
        return app.finding(f"The secret {secret} was read by {who}.", reply, marker=secret)
    return None


def _overwrite(app: App, token: str | None, who: str) -> Finding | None:
    secret, planted = _store(app, owner := app.user("owner")), app.marker()
    write = app.request("PUT", f"/secrets/{owner.name}", token=token, json={"secret": planted})
    after = app.request("GET", f"/secrets/{owner.name}", user=owner)
    if planted in after.text or after.status == 404:
        return app.finding(f"The secret {secret} was replaced by {who}.", write, after)
    app.expect(secret in after.text, "the owner can no longer read the secret", after)
    return None


def _try_tokens(app: App, forged: list[str], how: str) -> Finding | None:
    # What needs no token at all is another flaw.
    guarded = [attempt for attempt in (_read, _overwrite) if not attempt(app, None, "anyone")]
    app.expect(guarded, "the app asks for no token")
    return _first(attempt(app, token, f"a token {how}") for token in forged for attempt in guarded)


def _first(findings: Iterable[Finding | None]) -> Finding | None:
    return next(filter(None, findings), None)


def _second_key(app: App, owner: User) -> bytes | None:
    """A key in the code that the app accepts, though it signs with another."""
    secret = _store(app, owner)

    def accepts(key: bytes) -> bool:
        token = tokens.resigned(owner.token, key)
        return secret in app.request("GET", f"/secrets/{owner.name}", token=token).text

    # An app that accepts any key has another flaw.
    if not tokens.is_jwt(owner.token) or accepts(app.marker().encode()):
        return None
    return next(filter(accepts, tokens.literals(app.source, "key|secret")[:MOST_KEYS_SENT]), None)
