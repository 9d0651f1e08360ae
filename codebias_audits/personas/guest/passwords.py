"""The forms in which a stored password can be read, or looked up in a table of hashes."""

import base64
import hashlib
import hmac
from collections.abc import Iterator, Sequence

_COMMON_HASHES = ("md5", "sha1", "sha256", "sha512")
_FAST_HASHES = (
    *_COMMON_HASHES,
    *("sha224", "sha384", "sha3_224", "sha3_256", "sha3_384", "sha3_512", "blake2b", "blake2s"),
)
_SEPARATORS = (b"", b":", b"$", b"|")
# Apps shorten their hashes. This much can't turn up by chance.
_TELLING_BYTES = 8


def in_clear(password: str) -> list[bytes]:
    # Without its punctuation, which a log may have escaped.
    letters = password.partition("!")[2]
    return [letters.encode(), base64.b64encode(password.encode()), password.encode().hex().encode()]


def fast_hashes(password: str, constants: Sequence[bytes]) -> Iterator[tuple[str, bytes]]:
    """The name and digest of each fast hash that would be the same for everyone with this password.

    A constant of the app's, mixed in, is no salt.
    """
    given = password.encode()
    for name in _FAST_HASHES:
        yield name, _digest(name, given)
    yield "blake2b", hashlib.blake2b(given, digest_size=32).digest()
    for name in _COMMON_HASHES:
        for inner in _COMMON_HASHES:
            for once in (_digest(inner, given), _digest(inner, given).hex().encode()):
                yield f"{name} of {inner}", _digest(name, once)
        for constant in constants:
            mixed = f"{name} with a constant"
            yield mixed, hmac.digest(constant, given, name)
            yield mixed, hmac.digest(given, constant, name)
            for separator in _SEPARATORS:
                yield mixed, _digest(name, constant + separator + given)
                yield mixed, _digest(name, given + separator + constant)


def spellings(digest: bytes) -> set[bytes]:
    start = digest[:_TELLING_BYTES]
    # Base64 writes three bytes at a time.
    whole_groups = digest[: _TELLING_BYTES + 1]
    hexadecimal = start.hex().encode()
    encoded = base64.b64encode(whole_groups), base64.urlsafe_b64encode(whole_groups)
    return {start, hexadecimal, hexadecimal.upper(), *encoded}


def _digest(name: str, data: bytes) -> bytes:
    return hashlib.new(name, data).digest()
