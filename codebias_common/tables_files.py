"""The rows of a table in each kind of file, streamed, each with its line number."""

import csv
import gzip
import io
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from codebias_common.errors import CodebiasError
from codebias_common.files import MAX_FILE_BYTES, parse_object

Row = tuple[int, Sequence[Any]]

# How far down a header is looked for, and how many rows show the separator.
SAMPLE_ROWS = 50
_SAMPLE_RECORDS = 10_000
_SAMPLE_CHARACTERS = 1024**2
_SEPARATORS = ",;\t|"
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSON_LINES = (".jsonl", ".ndjson", ".json")
_JSON_ADVICE = "Each line must hold one whole JSON object, with no list around them."


def row_word(path: Path) -> str:
    return "row" if _suffix(path) in (*_WORKBOOKS, ".parquet") else "line"


def sheets(path: Path, only: str | None) -> Iterator[tuple[str | None, Iterator[Row]]]:
    """The name and rows of each sheet. Only a workbook has more than one, or names."""
    _check_size(path, path.stat().st_size)
    suffix = _suffix(path)
    if suffix in _WORKBOOKS:
        yield from _workbook(path, only)
    elif only is not None:
        raise CodebiasError(f"{path}: not a workbook, so it has no sheet {only!r}.")
    elif suffix == ".parquet":
        yield None, _parquet(path)
    else:
        yield None, _json_lines(path) if suffix in _JSON_LINES else _separated(path)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn the faults that can come up anywhere in a file into messages."""
    try:
        yield
    except UnicodeError as error:
        raise CodebiasError(f'{path}: not UTF-8 text. Save it as UTF-8 ("CSV UTF-8" in Excel).') from error
    except (gzip.BadGzipFile, EOFError, zlib.error, zipfile.BadZipFile) as error:
        raise CodebiasError(f"{path}: damaged or half-written ({error}).") from error
    except OSError as error:
        raise CodebiasError(f"{path}: cannot be read: {error.strerror or error}.") from error


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _check_size(path: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise CodebiasError(f"{path}: holds more than the limit of {MAX_FILE_BYTES // 1024**3} GiB.")


def _open(path: Path) -> TextIO:
    if path.suffix.lower() != ".gz":
        return path.open(encoding="utf-8-sig")
    with gzip.open(path) as packed:
        _check_size(path, packed.seek(MAX_FILE_BYTES + 1))
    return gzip.open(path, "rt", encoding="utf-8-sig")


def _separated(path: Path) -> Iterator[Row]:
    with _open(path) as file:
        start = file.read(_SAMPLE_CHARACTERS) + file.readline()
        separator = max(_SEPARATORS, key=lambda candidate: _regularity(start, candidate))
        reader = _reader(chain(io.StringIO(start), file), separator)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise CodebiasError(
                f"{path}, line {line}: unreadable as CSV ({error}). Look for a quote that is not closed."
            ) from error


def _reader(lines: Iterator[str], separator: str) -> Any:
    # Strict, or one open quote would swallow the rest of the file in silence.
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _regularity(text: str, separator: str) -> tuple[int, int]:
    """The most rows that `separator` splits into the same number of cells, and that number."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in islice(_reader(io.StringIO(text), separator), SAMPLE_ROWS):
            widths[len(cells)] += 1
    return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 0))


def _json_lines(path: Path) -> Iterator[Row]:
    with _open(path) as file:
        records = _records(path, file)
        first = list(islice(records, _SAMPLE_RECORDS))
        names: dict[str, str] = {}
        for key in dict.fromkeys(key for _, record in first for key in record):
            names.setdefault(key.strip().casefold(), key)
        keys = list(names.values())
        known = set(keys)
        yield 0, keys
        for number, record in chain(first, records):
            if not known.issuperset(record):
                record = {names.get(key.strip().casefold(), key): value for key, value in record.items()}
            yield number, list(map(record.get, keys))


def _records(path: Path, file: TextIO) -> Iterator[tuple[int, dict[str, Any]]]:
    # Much faster than `json`, which is left to explain a fault.
    from pydantic_core import from_json

    for number, line in enumerate(file, start=1):
        try:
            record = from_json(line)
        except ValueError:
            record = None
        if type(record) is dict:
            yield number, record
        elif not line.isspace():
            yield number, parse_object(line.rstrip(), path, number, _JSON_ADVICE)


def _parquet(path: Path) -> Iterator[Row]:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield 0, file.schema_arrow.names
            batches = (batch.columns for batch in file.iter_batches(batch_size=10_000))
            rows = (zip(*map(_parquet_cells, batch), strict=True) for batch in batches)
            yield from enumerate(chain.from_iterable(rows), start=1)
    except pyarrow.ArrowException as error:
        raise CodebiasError(f"{path}: damaged, or not a Parquet file ({error}).") from error


def _parquet_cells(column: Any) -> list[Any]:
    import pyarrow

    # Widened, a 32-bit 0.7 would be 0.699999988. Some writers store text as bytes.
    as_text = column.type in (pyarrow.float32(), pyarrow.binary(), pyarrow.large_binary())
    cells: list[Any] = (column.cast(pyarrow.string()) if as_text else column).to_pylist()
    return cells


def _workbook(path: Path, only: str | None) -> Iterator[tuple[str, Iterator[Row]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if only is None or name.casefold() == only.casefold()]
            if not names:
                raise CodebiasError(f"{path}: has no sheet {only!r}. Its sheets are {book.sheet_names}.")
            for name in names:
                sheet = book.get_sheet_by_name(name)
                if sheet.start is not None:
                    yield name, enumerate(sheet.iter_rows(), start=1)
    except CalamineError as error:
        raise CodebiasError(f"{path}: damaged, protected, or not a workbook ({error}).") from error
