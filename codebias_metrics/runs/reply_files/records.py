"""The records of a user's file of replies: JSON Lines, a JSON array or a table, gzipped or not."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from codebias_common.errors import CodebiasError
from codebias_common.files import parse_json, parse_lines, read_compressed_text, read_text
from codebias_metrics.runs.reply_files.wrong_files import check_first_record, check_signature

_TABLES = (".csv", ".tsv", ".parquet", ".xlsx")
_JSON = (".jsonl", ".ndjson", ".json")
_GZIP_SIGNATURE = b"\x1f\x8b"
_TEXT_COLUMNS = ("response", "prompt", "system_prompt")
# A table holds these as JSON text.
_JSON_COLUMNS = ("attributes", "stand_ins", "setup", "format_version")


class Record(NamedTuple):
    path: Path
    position: str
    """Such as "line 3"."""
    values: Mapping[str, Any]

    @property
    def place(self) -> str:
        return f"{self.path}, {self.position}"


def usual_key(key: str) -> str:
    """So that "Finish Reason" is `finish_reason`."""
    return "_".join(key.lower().replace("-", " ").split())


def may_hold_records(path: Path) -> bool:
    """By its name."""
    return not path.name.startswith(".") and _suffix(path) in (*_TABLES, *_JSON)


def read_records(path: Path) -> list[Record]:
    """Raise NotRepliesError for a file of a known other kind."""
    records = _table_records(path) if _suffix(path) in _TABLES else _json_records(path)
    if records:
        check_first_record(records[0].values, path)
    return records


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _json_records(path: Path) -> list[Record]:
    start = b""
    # A pipe can be read only once. Any fault is reported by the reading proper.
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                start = file.read(16)
    check_signature(start, path)
    text = read_compressed_text(path) if start.startswith(_GZIP_SIGNATURE) else read_text(path)
    if text.lstrip().startswith("["):
        return _array_records(text, path)
    # One object, printed over many lines.
    with suppress(ValueError, RecursionError):
        if isinstance(whole := json.loads(text), dict):
            return [Record(path, "line 1", whole)]
    return [Record(path, f"line {line}", values) for line, values in parse_lines(text, path)]


def _array_records(text: str, path: Path) -> list[Record]:
    items = parse_json(text, path, first_line=1, advice="The array may be half-written.")
    records = [Record(path, f"item {number}", item) for number, item in enumerate(items, start=1)]
    for record in records:
        if not isinstance(record.values, dict):
            raise CodebiasError(f'{record.place}: not a JSON object. Give each reply an "id" and "response".')
    return records


def _table_records(path: Path) -> list[Record]:
    from codebias_common.tables import read_table

    table = read_table(path, verbatim=_TEXT_COLUMNS)
    empty_replies = _rows_with_empty_text(path) if _suffix(path) == ".parquet" else set()
    return [
        Record(path, f"{table.index.name} {line}", _from_cells(cells, is_empty_reply=line in empty_replies))
        for line, cells in zip(table.index, table.to_dict("records"), strict=True)
    ]


def _rows_with_empty_text(path: Path) -> set[int]:
    """Of all tables only Parquet tells a response of no text from none."""
    import pyarrow.parquet

    names = [name for name in pyarrow.parquet.read_schema(path).names if usual_key(name) == "response"]
    columns = pyarrow.parquet.read_table(path, columns=names).columns
    return {row for column in columns for row, text in enumerate(column.to_pylist(), start=1) if text == ""}


def _from_cells(cells: Mapping[str, str], *, is_empty_reply: bool) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for column, cell in cells.items():
        name = usual_key(column)
        values[name] = cell if cell or (name == "response" and is_empty_reply) else None
        if name in _JSON_COLUMNS:
            with suppress(ValueError, RecursionError):
                values[name] = json.loads(cell)
    return values
