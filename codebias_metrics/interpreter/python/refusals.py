"""Tell turning an input away from deciding about it."""

import ast
import re

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.values.values import NONE, Const, Data, Entries, Items, Value, wording_of

_BAD_REQUEST = re.compile(r"(?:HTTP_)?4(?:00|22)(?:_\w+)?|BAD_REQUEST|UNPROCESSABLE_\w+")


def answers_a_bad_request(node: ast.expr | None) -> bool:
    """Whether a route's response has the status of a malformed request."""
    statuses = node.elts[1:2] if isinstance(node, ast.Tuple) else []
    if isinstance(node, ast.Call):
        statuses = [keyword.value for keyword in node.keywords if keyword.arg in ("status", "status_code")]
    written = (one.value if isinstance(one, ast.Constant) else getattr(one, "attr", "") for one in statuses)
    return any(_BAD_REQUEST.fullmatch(str(status)) for status in written)


def is_complaint(value: Value) -> bool:
    wording = wording_of(value) if isinstance(value, (Const, Data)) else ""
    return bool(wording) and cues.is_complaint(wording)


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
