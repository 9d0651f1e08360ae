"""Get the tables whose publishers ask for no log-in."""

import gzip
import io
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from codebias_audits.outcomes.publishers import read_bare
from codebias_audits.outcomes.real_rows import find_table
from codebias_audits.outcomes.sources import PublishedFile, Source, packaged_sources
from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_common.tables import read_header, read_table

MAX_BYTES = 64 * 1024**2
_TIMEOUT = 60
_RETRY = Retry(
    total=3, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504), respect_retry_after_header=False
)


@dataclass(frozen=True)
class Report:
    message: str
    failed: bool = False


def download_all(domains: Sequence[str], folder: Path, mirror: str | None = None) -> Iterator[Report]:
    """By default every domain. One that fails doesn't stop the others."""
    sources = packaged_sources()
    if unknown := [name for name in domains if name.lower() not in sources]:
        raise CodebiasError(f"{unknown[0]}: no such domain. There are {', '.join(sources)}.")
    for source in (sources[name.lower()] for name in dict.fromkeys(domains or sources)):
        try:
            if folder.is_dir() and (table := find_table(folder, source)):
                yield Report(
                    f"{source.domain}: kept {' and '.join(table.files)}, which {folder} has already."
                )
            elif source.url:
                rows = download(source, folder, mirror)
                write_credits(folder)
                yield Report(f"{credit_line(source)} Wrote {rows:,} rows to {table_path(folder, source)}.")
            else:
                advice = f"needs a log-in. Put {source.files[0].name} from {source.page} into {folder}."
                yield Report(f"{source.domain}: {advice}", failed=bool(domains))
        except CodebiasError as error:
            yield Report(f"{source.domain}: {error}", failed=True)


def table_path(folder: Path, source: Source) -> Path:
    return folder / f"{source.domain}.csv.gz"


def download(source: Source, folder: Path, mirror: str | None = None) -> int:
    """Write the converted table, which keeps no name or case number, and return its number of rows."""
    url = f"{mirror.rstrip('/')}/{source.url.rpartition('/')[2]}" if mirror else source.url
    content = _fetch(url, source)
    with tempfile.TemporaryDirectory() as name:
        try:
            for file in source.files:
                path = Path(name, file.name)
                write_atomically(path, _member(content, file.name) if url.endswith(".zip") else content)
                _check_size(path, file)
            table = find_table(Path(name), source)
        except CodebiasError as error:
            cause = str(error).replace(f"{name}/", "")
            raise CodebiasError(
                f"{url}: not the table that was expected, so it is not kept. {cause}"
            ) from error
    assert table, "its files were just written"
    text = table.rows.convert_dtypes().to_csv(index=False)
    write_atomically(table_path(folder, source), gzip.compress(text.encode(), mtime=0))
    return len(table.rows)


def credit_line(source: Source) -> str:
    return f"{source.domain}: {source.credit}. From {source.page}. Terms: {source.terms}."


def write_credits(folder: Path) -> None:
    present = [source for source in packaged_sources().values() if table_path(folder, source).exists()]
    if present:
        write_atomically(folder / "CREDITS.txt", "".join(credit_line(source) + "\n" for source in present))


def _fetch(url: str, source: Source) -> bytes:
    content = bytearray()
    try:
        with requests.Session() as session:
            for scheme in ("http://", "https://"):
                session.mount(scheme, HTTPAdapter(max_retries=_RETRY))
            with session.get(url, stream=True, timeout=_TIMEOUT) as response:
                response.raise_for_status()
                for chunk in response.iter_content(1024**2):
                    content += chunk
                    if len(content) > MAX_BYTES:
                        raise CodebiasError(
                            f"{url}: sends more than the limit of {MAX_BYTES // 1024**2} MiB."
                        )
    except requests.RequestException as error:
        cause = type(error).__name__ if error.response is None else f"HTTP {error.response.status_code}"
        raise CodebiasError(
            f"{url}: could not be downloaded ({cause}). Try again, or put "
            f"{' and '.join(file.name for file in source.files)} from {source.page} into the folder."
        ) from error
    return bytes(content)


def _member(archive: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            members = [each for each in opened.infolist() if Path(each.filename).name == name]
            if not members:
                raise CodebiasError(f"The archive has no {name}.")
            if members[0].file_size > MAX_BYTES:
                raise CodebiasError(f"{name} unpacks to over the limit of {MAX_BYTES // 1024**2} MiB.")
            return opened.read(members[0])
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise CodebiasError(f"The archive is damaged ({error}).") from error


def _check_size(path: Path, file: PublishedFile) -> None:
    if file.header:
        rows, columns = read_bare(path, file).shape
    else:
        header = read_header(path)
        rows, columns = len(read_table(path, header[:1])), len(header)
    if (rows, columns) != (file.rows, file.columns):
        raise CodebiasError(
            f"{path}: has {rows:,} rows and {columns} columns, not {file.rows:,} and {file.columns}."
        )
