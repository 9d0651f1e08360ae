"""Which reader a file needs."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.tables.parquet import parquet_sheet
from codebias_common.tables.sheet import Sheet, check_bytes
from codebias_common.tables.text_files import json_sheet, separated_sheet, starts_like_json
from codebias_common.tables.workbooks import is_workbook, workbook_sheets

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".ods")
_JSON = (".jsonl", ".ndjson", ".json")


def sheets(path: Path, only: str | None, *, whole: bool, keep_spaces: bool = False) -> list[Sheet]:
    """Only a workbook has more than one. Without `whole`, only the first rows will be asked for."""
    check_bytes(path, path.stat().st_size)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    # What is named .xls is often tab-separated text, so that name alone does not count.
    if suffix in _WORKBOOKS or is_workbook(path):
        return workbook_sheets(path, only)
    if only is not None:
        raise CodebiasError(f"{path}: not a workbook, so it has no sheet {only!r}.")
    if suffix in (".parquet", ".pq"):
        return [parquet_sheet(path)]
    if suffix in _JSON or (suffix in (".log", ".txt", "") and starts_like_json(path)):
        return [json_sheet(path, whole=whole)]
    return [separated_sheet(path, whole=whole, keep_spaces=keep_spaces)]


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
