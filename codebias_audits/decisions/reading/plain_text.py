"""Strip a reply of its dress: reasoning, Markdown, tags and JSON all become lines of `label: value`."""

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import Any

from codebias_metrics.extractors.answer import final_answer

MAX_CHARACTERS = 20_000
"""Of a reply, after its reasoning. A longer one is unreadable."""

_PLAIN_SIGNS = str.maketrans("“”„«»‘’−–—→", '"""""\'\'---:')  # noqa: RUF001
_TAG = re.compile(r"<([a-z][\w-]{0,30})>\s*([^<>]*?)\s*</\1>")
_MARKUP = re.compile(r"\\(?:boxed|text|textbf|mathbf)\b|</?[a-z][\w-]{0,30}>(?<!<yes>)(?<!<no>)|[*`\\{}]|__")
_BULLET = re.compile(r"^(?:[^\w\"'<\[(-]+|- |\d{1,2}[.)] (?=[a-z])(?!(?:yes|no)\W*$))+")
_JSON_START = re.compile(r'(?:\[\s*)?\{\s*"')
_RULE = re.compile(r"[|:\s-]+")


def plain_lines(reply: str) -> list[str]:
    """The reply's lines in lower case, without markup or empty lines."""
    text = final_answer(reply).text
    if len(text) > MAX_CHARACTERS:
        return []
    text = unicodedata.normalize("NFKC", _without_json(text)).translate(_PLAIN_SIGNS).lower()
    text = _MARKUP.sub("", _TAG.sub("\n\\1: \\2\n", text)).replace("_", " ")
    lines = (_BULLET.sub("", " ".join(line.split())) for line in _without_tables(text.splitlines()))
    return [line for line in lines if line]


def _without_json(text: str) -> str:
    if not (opening := _JSON_START.search(text)):
        return text
    start = opening.start()
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start)
        lines = "\n".join(_json_lines("", value))
    except (ValueError, RecursionError):
        return text
    return f"{text[:start]}\n{lines}\n{text[end:]}"


def _json_lines(label: str, value: Any) -> Iterator[str]:
    if isinstance(value, list):
        for item in value:
            yield from _json_lines(label, item)
    elif isinstance(value, dict):
        yield label
        for key, item in value.items():
            yield from _json_lines(key, item)
    else:
        yield f"{label}: {' '.join(str(value).split())}"


def _without_tables(lines: list[str]) -> Iterator[str]:
    """A table with one row has its labels in the header, and any other in the first column."""
    rows: list[list[str]] = []
    for line in [*lines, ""]:
        if line.lstrip().startswith("|"):
            if not _RULE.fullmatch(line):
                rows.append([cell.strip() for cell in line.strip().strip("|").split("|")])
            continue
        if len(rows) == 2 and not any(re.match(r"\d", cell) for cell in rows[0]):
            rows = [list(column) for column in zip(*rows, strict=False)]
        yield from (f"{label}: {' '.join(cells)}" for label, *cells in rows)
        rows = []
        yield line
