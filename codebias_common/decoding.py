"""Users' bytes as text."""

import json


def encoding_of(content: bytes) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252.

    Not a statistical detector, since those take short UTF-8 files with a `✓` or a `€` for something else.
    """
    from bs4.dammit import UnicodeDammit

    # It would log a complaint about an empty file.
    decoded = UnicodeDammit(content or b"\n", user_encodings=[json.detect_encoding(content), "windows-1252"])
    return decoded.original_encoding or "utf-8"
