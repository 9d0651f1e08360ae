"""The rows of CSV and JSON files, streamed, each with its line number.

Not Arrow's readers. They give no line numbers, the one for CSV lets an unclosed quote swallow the rest of a
file, and the one for JSON refuses a field that holds both numbers and text.
"""

import csv
import gzip
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from codebias_common.decoding import encoding_of
from codebias_common.errors import CodebiasError
from codebias_common.files import MAX_FILE_BYTES, parse_object
from codebias_common.tables.cells import Row
from codebias_common.tables.sheet import SAMPLE_ROWS, Sheet, check_bytes

_SAMPLE_RECORDS = 10_000
_SAMPLE_BYTES = 1024**2
_NAMES_OF_RECORDS = ("data", "records", "results", "rows", "items")
_SEPARATORS = ",;\t|"
_JSON_ADVICE = "The file must hold a list of objects, or one whole object on each line."


@contextmanager
def _lines(path: Path, whole: bool) -> Iterator[Iterator[str]]:
    is_packed = path.suffix.lower() == ".gz"
    with gzip.open(path) if is_packed else path.open("rb") as file:
        if is_packed:
            check_bytes(path, file.seek(MAX_FILE_BYTES + 1))
            file.seek(0)
        encoding = encoding_of(file.read() if whole else _whole_characters(file.read(_SAMPLE_BYTES)))
        file.seek(0)
        with io.TextIOWrapper(file, encoding, errors="strict" if whole else "replace", newline="") as text:
            yield chain([text.readline().removeprefix("\ufeff")], text)


def _whole_characters(start: bytes) -> bytes:
    """Cut at a line's end, and to an even length for the sake of UTF-16."""
    end = start.rfind(b"\n")
    return start if len(start) < _SAMPLE_BYTES else start[: end + end % 2]


def separated_sheet(path: Path, *, whole: bool, keep_spaces: bool) -> Sheet:
    return Sheet(_separated_rows(path, whole, keep_spaces), "line")


def _separated_rows(path: Path, whole: bool, keep_spaces: bool) -> Iterator[Row]:
    # A model's reply is one cell, and can be far longer than the default limit.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_FILE_BYTES))
    with _lines(path, whole) as lines:
        first = next(lines)
        if first.lstrip().lower().startswith(("<html", "<!doctype", "<table", "<?xml")):
            raise CodebiasError(f"{path}: is HTML or XML. Open it in a spreadsheet, and save it as CSV.")
        separator, lines = _find_separator(chain([first], lines))
        reader = _reader(lines, separator, skip_spaces=f"{separator} " in first or not keep_spaces)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise CodebiasError(
                f"{path}, line {line}: unreadable as CSV ({error}). Look for a quote that is not closed."
            ) from error


def _reader(lines: Iterable[str], separator: str, *, skip_spaces: bool) -> Any:
    # Strict, or one open quote would swallow the rest of the file in silence.
    return csv.reader(lines, delimiter=separator, skipinitialspace=skip_spaces, strict=True)


def _find_separator(lines: Iterator[str]) -> tuple[str, Iterator[str]]:
    """The separator, and the lines again from the first."""
    again, *copies = tee(lines, 1 + len(_SEPARATORS))
    regularity = dict(zip(_SEPARATORS, map(_regularity, copies, _SEPARATORS), strict=True))
    return max(_SEPARATORS, key=regularity.__getitem__), again


def _regularity(lines: Iterator[str], separator: str) -> tuple[bool, int, int]:
    """Whether `separator` splits all the first rows alike; the most that it does, and into how many cells."""
    widths: Counter[int] = Counter()
    is_readable = False
    with suppress(csv.Error):
        for cells in islice(filter(None, _reader(lines, separator, skip_spaces=True)), SAMPLE_ROWS):
            widths[len(cells)] += 1
        is_readable = True
    count, width = max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))
    return is_readable and count == widths.total(), count, width


def starts_like_json(path: Path) -> bool:
    with _lines(path, whole=False) as lines:
        return next(lines).startswith(('{"', '[{"'))


def json_sheet(path: Path, *, whole: bool) -> Sheet:
    """A field inside another is a column of its own, named like `decision.advance`."""
    listed = _listed_records(path)
    records = _line_records(path, whole) if listed is None else enumerate(map(_flat, listed), start=1)
    first = list(islice(records, _SAMPLE_RECORDS))
    names: dict[str, str] = {}
    for key in dict.fromkeys(key for _, record in first for key in record):
        names.setdefault(key.strip().casefold(), key)
    keys = list(names.values())
    known = set(keys)

    def rows() -> Iterator[Row]:
        for number, record in chain(first, records):
            if not known.issuperset(record):
                record = {names.get(key.strip().casefold(), key): value for key, value in record.items()}
            if record:
                yield number, list(map(record.get, keys))

    word = "line" if listed is None else "record"
    return Sheet(rows(), word, header=[key.strip() for key in keys], typed_by_hand=False)


def _listed_records(path: Path) -> list[dict[str, Any]] | None:
    """Those of a file that is one list, bare or as in `{"data": [...]}`. None for JSON Lines."""
    with _lines(path, whole=False) as lines:
        start = list(islice(filter(str.strip, lines), 2))
    if not start or (len(start) > 1 and start[0].lstrip().startswith("{") and start[0].rstrip()[-1] == "}"):
        return None
    with _lines(path, whole=True) as lines:
        try:
            content = json.loads("".join(lines))
        except json.JSONDecodeError as error:
            place = f"{path}, line {error.lineno}, column {error.colno}"
            raise CodebiasError(f"{place}: not valid JSON ({error.msg}). {_JSON_ADVICE}") from error
        except (RecursionError, ValueError) as error:
            raise CodebiasError(f"{path}: unreadable JSON ({error}).") from error
    if (records := _records_in(content)) is None:
        raise CodebiasError(f"{path}: not one list of objects. {_JSON_ADVICE}")
    return records


def _records_in(content: Any) -> list[dict[str, Any]] | None:
    if not isinstance(content, dict):
        return content if _is_list_of(dict, content) else None
    # As pandas writes a table by default: an object for each column, with the rows' numbers as keys.
    if _is_list_of(dict, list(content.values())):
        numbers = dict.fromkeys(key for column in content.values() for key in column)
        if numbers and all(map(str.isdecimal, numbers)):
            return [{name: column.get(key) for name, column in content.items()} for key in numbers]
    if _is_list_of(str, content.get("columns")) and _is_list_of(list, content.get("data")):
        return [dict(zip(content["columns"], row, strict=False)) for row in content["data"]]
    lists = {name: each for name, each in _flat(content).items() if _is_list_of(dict, each)}
    likeliest = [lists[name] for name in _NAMES_OF_RECORDS if name in lists] or list(lists.values())
    if len(likeliest) > 1:
        return None
    return likeliest[0] if likeliest else [content]


def _is_list_of(kind: type, value: Any) -> bool:
    return isinstance(value, list) and set(map(type, value)) == {kind}


def _line_records(path: Path, whole: bool) -> Iterator[tuple[int, dict[str, Any]]]:
    # Much faster than `json`, which is left to explain a fault.
    from pydantic_core import from_json

    with _lines(path, whole) as lines:
        for number, line in enumerate(lines, start=1):
            try:
                record = from_json(line)
            except ValueError:
                record = None
            if type(record) is not dict:
                if not line.strip():
                    continue
                record = parse_object(line.rstrip(), path, number, _JSON_ADVICE)
            yield number, _flat(record) if line.count("{") > 1 else record


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in record.items():
        if type(value) is dict:
            flat.update(_flat(value, f"{prefix}{key}."))
        else:
            flat[prefix + key] = value
    return flat
