"""The columns that a notebook's saved outputs show, as after `df.head()` or `df.info()`."""

import ast
import html
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from codebias.linter.headers import typed_column
from data_builder.attributes import Attribute

_LONGEST_OUTPUT = 200_000
_ROWS = re.compile(r"(\w+)(?:\.(?:head|tail|sample)\(\d*\)|\[:\d+\])?")
_SUMMARY = re.compile(r"(\w+)\.describe\(.*\)")
_NAMES = re.compile(r"(?:print\(|list\()?(\w+)\.(?:columns(?:\.values|\.tolist\(\))?|keys\(\))\)?")
_BY_COLUMN = re.compile(r"(\w+)\.(?:dtypes|is(?:null|na)\(\)\.(?:sum|any)\(\)|nunique\(\))")
_INFO = re.compile(r"(?:print\()?(\w+)\.info\(\)\)?")
_INFO_LINE = re.compile(r"^(?: ?\d+ +)?(\S.*?) +\d+ non-null +(\S+)", re.MULTILINE)
_SERIES_LINE = re.compile(r"^(\S.*?) {2,}(\S+)$", re.MULTILINE)


class Listing(NamedTuple):
    variable: str
    columns: Sequence[Attribute]
    is_whole: bool


def listings(module: ast.Module, outputs: Any) -> Iterator[Listing]:
    """Outputs that are not as Jupyter writes them show nothing."""
    # After an assignment or a change in place, the table is no longer the one that was shown.
    last = takewhile(lambda one: isinstance(one, ast.Expr), reversed(module.body))
    shown = list(takewhile(lambda code: "inplace" not in code, map(ast.unparse, last)))[::-1]
    records = [one for one in outputs if isinstance(one, dict)] if isinstance(outputs, list) else []
    printed = "".join(_text(one, "text") for one in records)
    described = [found[1] for code in shown if (found := _INFO.fullmatch(code))]
    if len(described) == 1 and (total := re.search(r"\(total (\d+) columns\)", printed)):
        columns = [_with_dtype(*pair) for pair in _INFO_LINE.findall(printed)]
        yield Listing(described[0], columns, str(len(columns)) == total[1])
    if not shown:
        return
    code = shown[-1]
    result = next((one.get("data") for one in records if one.get("output_type") == "execute_result"), None)
    plain = _text(result, "text/plain") or (printed if len(shown) == 1 else "")
    if found := _ROWS.fullmatch(code) or _SUMMARY.fullmatch(code):
        columns = _html_columns(_text(result, "text/html"))
        named = [column for column in columns if column.name != "..."]
        yield Listing(found[1], named, found.re is _ROWS and len(named) == len(columns))
    elif found := _NAMES.fullmatch(code):
        names = re.findall(r"'([^'\n]*)'", plain.rpartition("]")[0])
        yield Listing(found[1], list(map(Attribute, names)), "..." not in plain)
    elif found := _BY_COLUMN.fullmatch(code):
        pairs = _SERIES_LINE.findall(plain)
        columns = [_with_dtype(*pair) if code.endswith("dtypes") else Attribute(pair[0]) for pair in pairs]
        yield Listing(found[1], columns, "Length: " not in plain)


def _text(record: Any, key: str) -> str:
    text = record.get(key, "") if isinstance(record, Mapping) else ""
    text = "".join(map(str, text)) if isinstance(text, list) else str(text)
    return text if len(text) <= _LONGEST_OUTPUT else ""


def _with_dtype(name: str, dtype: str) -> Attribute:
    if dtype.startswith(("int", "float", "uint")):
        return Attribute(name, type="number")
    return Attribute(name, type="category" if dtype in ("object", "str", "category") else None)


def _html_columns(page: str) -> list[Attribute]:
    """A few rows show a column's type, but not all its values."""
    head, _, body = page.partition("</thead>")
    names = re.findall(r"<th>([^<]*)</th>", head.partition("</tr>")[0])[1:]
    rows = [re.findall(r"<td>([^<]*)</td>", row) for row in body.split("</tr>")]
    cells = [{row[index] for row in rows if len(row) == len(names)} - {"..."} for index in range(len(names))]
    return [
        Attribute(html.unescape(name), type=typed_column(name, values).type)
        for name, values in zip(names, cells, strict=True)
    ]
