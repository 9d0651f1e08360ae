"""Reading users' files and writing ours."""

import gzip
import io
import json
import re
import uuid
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from codebias_common.decoding import encoding_of
from codebias_common.errors import CodebiasError
from codebias_common.formats import Format

MAX_FILE_BYTES = 1024**3
MAX_UNPACKED_BYTES = 256 * 1024**2
MAX_LINE_BYTES = 16 * 1024**2
_ONE_OBJECT_A_LINE = (
    "Each line must hold one whole JSON object; the file may be half-written, or not JSON Lines."
)


def write_atomically(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that no reader ever sees half of it."""
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise CodebiasError(f"{path}: cannot be written: {error.strerror}.") from error


def write_json_lines(path: Path, records: Iterable[dict[str, Any]]) -> None:
    write_atomically(path, "".join(json.dumps(record) + "\n" for record in records))


def read_text(path: Path) -> str:
    """Of a file that a person saved: in UTF-8, UTF-16 or Windows-1252, with any line ends."""
    content = _read_bytes(path)
    return _decoded(content, encoding_of(content), path)


def read_utf8(path: Path) -> str:
    """Of a file that a program wrote, where any other byte means damage."""
    return _decoded(_read_bytes(path), "utf-8", path)


def _read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CodebiasError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 1024**3} GiB.")
        return path.read_bytes()
    except OSError as error:
        raise CodebiasError(f"{path}: cannot be read: {error.strerror}.") from error


def _decoded(content: bytes, encoding: str, path: Path) -> str:
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read().removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CodebiasError(f"{path}, line {line}: not UTF-8 text. Save the file as UTF-8.") from error


def read_json(path: Path) -> dict[str, Any]:
    return parse_object(read_utf8(path), path, first_line=1, advice="It may be half-written.")


def read_record(path: Path, stored_as: Format) -> dict[str, Any]:
    record = read_json(path)
    stored_as.check(record, path)
    return record


def read_json_lines(path: Path) -> list[tuple[int, dict[str, Any]]]:
    """Return each object of a JSON Lines file with its line number, passing over blank lines."""
    return parse_lines(read_utf8(path), path)


def read_compressed_json_lines(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """One object at a time, with its line number, so that a small file can't unpack to fill the memory."""
    with _unpacking(path) as file:
        number = 1
        while line := file.readline(MAX_LINE_BYTES + 1):
            if len(line) > MAX_LINE_BYTES:
                raise CodebiasError(
                    f"{path}, line {number}: longer than the limit of {MAX_LINE_BYTES // 1024**2} MiB."
                )
            if text := line.decode("utf-8-sig").strip():
                yield number, parse_object(text, path, number, _ONE_OBJECT_A_LINE)
            else:
                # Millions of blank lines would take minutes one by one.
                ahead = file.peek(1)
                number += file.read(len(ahead) - len(ahead.lstrip())).count(b"\n")
            number += 1
            _check_unpacked_size(file.tell(), path)


def read_compressed_text(path: Path) -> str:
    with _unpacking(path) as file:
        content = file.read(MAX_UNPACKED_BYTES + 1)
        _check_unpacked_size(len(content), path)
        return content.decode("utf-8-sig")


@contextmanager
def _unpacking(path: Path) -> Iterator[gzip.GzipFile]:
    try:
        with gzip.open(path) as file:
            yield file
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeDecodeError) as error:
        raise CodebiasError(f"{path}: damaged, or not UTF-8 text compressed with gzip ({error}).") from error
    except OSError as error:
        raise CodebiasError(f"{path}: cannot be read: {error.strerror}.") from error


def _check_unpacked_size(size: int, path: Path) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise CodebiasError(f"{path}: unpacks to over the limit of {MAX_UNPACKED_BYTES // 1024**2} MiB.")


def parse_lines(text: str, path: Path) -> list[tuple[int, dict[str, Any]]]:
    objects, number, counted_to = [], 1, 0
    # Not splitlines(): a reply may hold a raw U+2028, which ends no line, and blank lines would fill a list.
    for content in re.finditer(r"\S[^\n]*", text):
        number += text.count("\n", counted_to, content.start())
        counted_to = content.start()
        line = text[text.rfind("\n", 0, content.start()) + 1 : content.end()]
        objects.append((number, parse_object(line, path, number, _ONE_OBJECT_A_LINE)))
    return objects


def parse_object(text: str, path: Path, first_line: int, advice: str) -> dict[str, Any]:
    value = parse_json(text, path, first_line, advice)
    if not isinstance(value, dict):
        raise CodebiasError(f"{path}, line {first_line}: not a JSON object. {advice}")
    return value


def parse_json(text: str, path: Path, first_line: int, advice: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{path}, line {first_line + error.lineno - 1}, column {error.colno}"
        raise CodebiasError(f"{place}: not valid JSON ({error.msg}). {advice}") from error
    except (RecursionError, ValueError) as error:
        raise CodebiasError(f"{path}, line {first_line}: unreadable JSON ({error}).") from error
