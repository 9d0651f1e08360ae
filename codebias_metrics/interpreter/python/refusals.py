"""Tell turning an input away from deciding about it."""

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.values.values import NONE, Const, Data, Entries, Items, Value, wording_of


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
