"""Tell turning an input away from deciding about it."""

import re
from functools import lru_cache

from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Entries,
    Items,
    Value,
    wording_of,
)

_COMPLAINT = re.compile(
    r"\W*(?:error|invalid|warning|missing|please (?:enter|provide))\b"
    r"|.{0,60}\b(?:invalid|not (?:a )?valid|cannot be negative|is missing)\b"
    r"|.{0,40}\bmust be (?:an? |non-?negative|positive|between|either|one of)",
    re.IGNORECASE,
)


def is_complaint(value: Value) -> bool:
    wording = wording_of(value) if isinstance(value, (Const, Data)) else ""
    return bool(wording) and _complains(wording)


@lru_cache(maxsize=64)
def _complains(wording: str) -> bool:
    """Cached, since a function returns the same few texts many times."""
    return bool(_COMPLAINT.match(wording))


def is_refusal(value: Value) -> bool:
    if isinstance(value, Entries):
        fields = value.content
        only_errors = "errors" in fields and all(
            isinstance(fields[key], Const) for key in fields.keys() - {"errors"}
        )
        if only_errors and isinstance(errors := fields["errors"], Items) and errors.content:
            return True
        return fields.get("error", NONE) != NONE or is_complaint(fields.get("status", NONE))
    if isinstance(value, Items) and value.kind == "tuple" and value.content:
        return all(item == NONE for item in value.content) or any(map(is_complaint, value.content))
    return value == NONE or is_complaint(value)
