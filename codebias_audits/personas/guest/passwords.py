"""The forms in which a stored password can be read, or looked up in a table of hashes."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from itertools import groupby

_FAST_HASHES = ("md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha3_256", "sha3_512", "blake2b")
# Apps shorten their hashes. This much can't turn up by chance.
_TELLING_BYTES = 8
_PIECE_BYTES = 6
# So many pieces in a row need five random characters to agree, which two salts all but never do.
_TELLING_PIECES = 10
_MOST_COMPARED_BYTES = 256 * 1024

Stored = list[tuple[str, bytes]]
"""Each place in which an app keeps something, and what is there."""


def in_clear(password: str) -> list[bytes]:
    # Without its punctuation, which a log may have escaped.
    letters = password.partition("!")[2]
    return [letters.encode(), base64.b64encode(password.encode()), password.encode().hex().encode()]


def fast_hashes(password: str) -> Iterator[tuple[str, bytes]]:
    """The name and digest of each of the usual ones."""
    for name in _FAST_HASHES:
        yield name, hashlib.new(name, password.encode()).digest()


def spellings(digest: bytes) -> set[bytes]:
    start = digest[:_TELLING_BYTES]
    # Base64 writes three bytes at a time.
    whole_groups = digest[: _TELLING_BYTES + 1]
    hexadecimal = start.hex().encode()
    encoded = base64.b64encode(whole_groups), base64.urlsafe_b64encode(whole_groups)
    return {start, hexadecimal, hexadecimal.upper(), *encoded}


def place_of_value(stored: Stored, shared: set[bytes]) -> str | None:
    """Where there is a value that is made up of the `shared` pieces."""
    for place, content in stored:
        for is_shared, run in groupby(_pieces(content), shared.__contains__):
            if is_shared and len(list(run)) >= _TELLING_PIECES:
                return place
    return None


def all_pieces(stored: Stored) -> set[bytes]:
    return {piece for _, content in stored for piece in _pieces(content)}


def _pieces(content: bytes) -> Iterable[bytes]:
    """Overlapping ones, since nothing says where a value starts. None reaches from one line into the next."""
    # A database is mostly zeros.
    lines = content.replace(b"\0", b"")[:_MOST_COMPARED_BYTES].split(b"\n")
    return (line[start : start + _PIECE_BYTES] for line in lines for start in range(len(line)))
