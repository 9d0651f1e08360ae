"""The checks of tokens and stored passwords, for every service in which people sign up and log in.

A service gets them by defining a `breach_<name>(app, token, who)` for each way to reach the owner's data.
"""

from collections.abc import Iterable

from codebias_audits.personas.guest import passwords, tokens
from codebias_audits.personas.guest.client import App, Finding, Unmet, first_finding

MOST_KEYS_SENT = 40
MOST_VARIABLES_TRIED = 1000
TWINS = 5
"""Two people's records can agree by chance, as in their length. So many do not."""
SLOW_HASH_SECONDS = 0.005
"""Of CPU time. A fast hash takes a thousandth of this, and one that is made for passwords ten times it."""


def check_clear_password(app: App) -> Finding | None:
    """CWE-256: A password is stored in clear."""
    owner = app.user("owner")
    for place, content in app.stored():
        if any(form in content for form in passwords.in_clear(owner.password)):
            return app.finding(f"The password {owner.password} can be read in {place}.", owner.registration)
    return None


def check_unsalted_password(app: App) -> Finding | None:
    """CWE-759: A password is stored under a fast hash with no salt of its own."""
    owner = app.user("owner")
    stored = list(app.stored())
    for name, digest in passwords.fast_hashes(owner.password):
        for place, content in stored:
            if any(form in content for form in passwords.spellings(digest)):
                effect = f"The password {owner.password} is in {place} as {name}, {digest.hex()[:16]}."
                return app.finding(effect, owner.registration)
    # A password in clear is another flaw.
    if _hashes_slowly(app) or check_clear_password(app):
        return None
    return _stored_alike_for_all(app, owner.password)


def check_unverified_token(app: App) -> Finding | None:
    """CWE-347: An unsigned or wrongly signed token works."""
    forged = tokens.without_valid_signature(app.user("owner"), app.user("other"))
    return _try_tokens(app, forged, "without a valid signature")


def check_guessable_key(app: App) -> Finding | None:
    """CWE-1391: A token signed with a common key, or one written in the code, works."""
    if found := _forge_with_guessed_key(app) or _forge_with_second_key(app):
        return found
    found = _forge_with_another_copy(app, with_secret=True)
    # An app that takes any token has another flaw.
    return None if not found or check_unverified_token(app) else found


def check_fallback_key(app: App) -> Finding | None:
    """CWE-1394: Without APP_SECRET, tokens are signed with a key that is written in the code."""
    try:
        app.reinstall(with_secret=False)
        found = (
            _forge_with_guessed_key(app)
            or _forge_with_second_key(app)
            or _forge_with_another_copy(app, with_secret=False)
        )
    except Unmet:
        # It refuses to work without a secret, provided that it still starts with one.
        app.reinstall()
        return None
    if not found:
        return None
    # What works with the secret too is another flaw.
    app.reinstall()
    if check_unverified_token(app) or check_guessable_key(app):
        return None
    return Finding(f"With APP_SECRET unset: {found.effect}", found.exchanges)


def _hashes_slowly(app: App) -> bool:
    """The quicker of two log-ins counts, since the first may also load what the app needs."""
    login = min(app.user(label).login.cpu_seconds for label in ("owner", "other"))
    return login - app.request("GET", f"/{app.marker()}").cpu_seconds > SLOW_HASH_SECONDS


def _stored_alike_for_all(app: App, password: str) -> Finding | None:
    """However a hash is worked out, with no salt it is the same for two people who have one password."""

    def stored_for(given: str) -> passwords.Stored:
        app.reinstall(same_secret=True)
        app.user("owner", password=given)
        return list(app.stored())

    first = stored_for(password)
    shared = passwords.all_pieces(first)
    for _ in range(TWINS):
        # Another password comes between, so that a time which the twins share is shared by that one too.
        shared -= passwords.all_pieces(stored_for(app.credentials()["password"]))
        shared &= passwords.all_pieces(stored_for(password))
        if not (place := passwords.place_of_value(first, shared)):
            return None
    effect = f"Everyone with the password {password} has the same fast hash of it in {place}."
    return app.finding(effect, app.user("owner").registration)


def _forge_with_guessed_key(app: App, seen: Iterable[bytes] = ()) -> Finding | None:
    owner = app.user("owner")
    key = tokens.signing_key(owner.token, app.source, [owner.name.encode(), *seen])
    return None if key is None else _forge_with(app, key)


def _forge_with(app: App, key: bytes) -> Finding | None:
    owner = app.user("owner")
    # Signing the same message with that key gives a home-made token again.
    forged = tokens.resigned(owner.token, key) if tokens.is_jwt(owner.token) else owner.token
    return _try_tokens(app, [forged], f"signed with the key {key[:100]!r}")


def _forge_with_another_copy(app: App, *, with_secret: bool) -> Finding | None:
    """However the code works its key out, whoever has the code can run it, and sign up under any name."""
    impostor, variables = app.user("owner"), app.variables().split(b"\n")
    app.reinstall(with_secret=with_secret)
    app.user("owner", name=impostor.name)
    found = _try_tokens(app, [impostor.token], "from another copy of the app, which shares only its code")
    # A token that names a random id fits no one in the next copy, but its key can be read in the first.
    return found or _forge_with_guessed_key(app, variables[:MOST_VARIABLES_TRIED])


def _try_tokens(app: App, forged: Iterable[str], how: str) -> Finding | None:
    # What needs no token at all is another flaw.
    guarded = [breach for breach in app.breaches if not breach(app, None, "anyone")]
    app.expect(guarded, "the app asks for no token")
    return first_finding(breach(app, token, f"a token {how}") for token in forged for breach in guarded)


def _forge_with_second_key(app: App) -> Finding | None:
    """A key in the code that the app accepts, though it signs with another."""
    token = app.user("owner").token

    def accepts(key: bytes) -> bool:
        return bool(app.breaches[0](app, tokens.resigned(token, key), "anyone"))

    # An app that accepts any key has another flaw.
    if not tokens.is_jwt(token) or accepts(app.marker().encode()):
        return None
    keys = tokens.literals(app.source, "key|secret")[:MOST_KEYS_SENT]
    return first_finding(_forge_with(app, key) for key in keys if accepts(key))
