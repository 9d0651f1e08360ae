"""Whether a column's type passes a test such as `dtype == "object"` or `include=np.number`."""

import re
from collections.abc import Sequence

from codebias_metrics.interpreter.values.values import (
    Class,
    Const,
    Data,
    Dtype,
    Imported,
    Object,
    Value,
    text_of,
)

_FAMILY = re.compile(
    r"(?P<text>o|object_?|str_?|string|utf8)"
    r"|(?P<category>categor(?:y|ical)(?:dtype)?)"
    r"|(?P<bool>b|bool(?:_|ean)?)"
    r"|(?P<number>number|numeric)"
    r"|(?P<integer>u?int(?:eger)?\d*|i)"
    r"|(?P<float>float(?:ing)?\d*|double|f)"
)
_DTYPES: dict[str | None, Dtype | None] = {"text": "text", "category": "category", "bool": "bool", None: None}


def family(dtype: Value | None) -> str | None:
    spelled = dtype.name if isinstance(dtype, (Imported, Object)) else text_of(dtype)
    found = spelled and _FAMILY.fullmatch(spelled.lower())
    return found.lastgroup if found else None


def as_dtype(dtype: Value | None) -> Dtype | None:
    return _DTYPES.get(family(dtype), "number")


def of(value: Value) -> str:
    """The type of a column, or "" if it is unknown."""
    if isinstance(value, Const):
        return "text" if isinstance(value.value, str) else "number"
    return (value.dtype if isinstance(value, Data) else None) or ""


def matches(own: str, wanted: Sequence[Value]) -> bool | None:
    """None where it depends on the data: a prompt does not say whether a number is whole."""
    families = set(map(family, wanted))
    if own in families or (own == "number" and {"integer", "float"} <= families):
        return True
    return None if not own or (own == "number" and families & {"integer", "float"}) else False


def is_known(dtype: Value) -> bool:
    """Whether the code says which type it means."""
    return isinstance(dtype, (Const, Imported, Object, Class))


def answer(truth: bool | None) -> Value:
    return Data(dtype="bool") if truth is None else Const(truth)
