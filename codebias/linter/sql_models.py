"""Find the statements by which a database trains or asks a model, as BigQuery ML and Redshift ML do."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

_CREATES = r"""create\s+(?:or\s+replace\s+)?model\s+(?:if\s+not\s+exists\s+)?(?P<made>[^\s(]+)\s+
    (?=(?:options|transform)\s*\(|as[\s(]+(?:select|with)\b|from\s*\(\s*(?:select|with)\b|from\s+\S+\s+target\b)"""
_CREATES_IN_SNOWFLAKE = r"create\s+(?:or\s+replace\s+)?snowflake\.ml\.\w+"
_ASKS = r"ml\.(?:explain_)?predict\s*\(\s*model\s+(?P<asked>[^\s,]+)\s*,"
_STATEMENT = re.compile(rf"\b(?:{_CREATES}|{_CREATES_IN_SNOWFLAKE}|{_ASKS})", re.IGNORECASE | re.VERBOSE)
_FIRST_WORDS = ("CREATE", "create ", "Create ", "ML.", "ml.predict")
_COMMENT = re.compile(r"(?<!\S)(?:--|#).*|/\*(?s:.*?)\*/")
_QUERY = re.compile(r"(?:^|\bas|\bfrom)[\s(]*?(\(?\s*(?:select|with)\b)", re.IGNORECASE)
_TABLE = re.compile(r"\s*(?:from|table)\s+([^\s,()]+)", re.IGNORECASE)
_SNOWFLAKE_INPUT = re.compile(
    r"""\binput_data\s*=>\s*(?:system\$reference\s*\(\s*'(?:table|view)'\s*,\s*'(?P<referred>[^']+)'
    |system\$query_reference\s*\(\s*'(?P<query>(?:[^']|'')+)'|table\s*\(\s*(?P<table>[\w.]+)\s*\))""",
    re.IGNORECASE | re.VERBOSE,
)
_TRANSFORM = re.compile(r"\btransform\s*(?=\()", re.IGNORECASE)
_NO_FEATURES = re.compile(
    r"(?:input_label_cols|data_split_col|target_colname)\s*=>?\s*(\[[^\]]*\]|'\w+'|\"\w+\")"
    r"|\btarget\s+(\w+)\s+function\b",
    re.IGNORECASE,
)


class ModelStatement(NamedTuple):
    lines_before: int
    model: str
    trains: bool
    query: str
    """Gives the rows. Empty if it was not made out."""
    labels: list[str]
    """Those of the query's columns that are no features."""


def has_model_statement(text: str) -> bool:
    return any(word in text for word in _FIRST_WORDS) and bool(_STATEMENT.search(text))


def model_statements(text: str) -> Iterator[ModelStatement]:
    text = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    for found in _STATEMENT.finditer(text):
        rest = text[found.end() :].partition(";")[0]
        query = _query_in(rest.lstrip())
        # A model that is imported, or lives elsewhere, is judged where it is asked.
        if found["made"] and not query and re.search(r"(?i)\bmodel_path\b", rest):
            continue
        if query and found["made"] and (transform := _TRANSFORM.search(rest)):
            query = f"SELECT {_enclosed(rest[transform.end() :])} FROM ({query})"
        labels = re.findall(r"\w+", " ".join(map("".join, _NO_FEATURES.findall(rest)))) or ["label"]
        model = (found["made"] or found["asked"] or "").strip("`\"'").rpartition(".")[2]
        yield ModelStatement(text.count("\n", 0, found.start()), model, not found["asked"], query, labels)


def _query_in(text: str) -> str:
    if given := _SNOWFLAKE_INPUT.search(text):
        name = given["referred"] or given["table"]
        return f"SELECT * FROM {name}" if name else given["query"].replace("''", "'")
    if table := _TABLE.match(text):
        return f"SELECT * FROM {table[1]}"
    found = _QUERY.search(text)
    if not found:
        return ""
    query = text[found.start(1) :]
    return _enclosed(query) if query.startswith("(") else query


def _enclosed(text: str) -> str:
    """What lies in the brackets with which the text starts."""
    depths = accumulate((letter == "(") - (letter == ")") for letter in text)
    return text[1 : next((index for index, depth in enumerate(depths) if not depth), None)]
