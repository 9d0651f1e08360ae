"""Users' bytes as text."""

import json


def encoding_of(content: bytes) -> str:
    """UTF-8 or UTF-16, with or without a byte-order mark, or else Windows-1252.

    Not a statistical detector, since those take short UTF-8 files with a `✓` or a `€` for something else.
    """
    encoding = json.detect_encoding(content)
    try:
        content.decode(encoding)
    except UnicodeDecodeError:
        return "windows-1252" if encoding == "utf-8" else encoding
    return encoding
