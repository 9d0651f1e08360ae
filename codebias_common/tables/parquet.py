"""Parquet, which Arrow reads by column."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.tables.cells import Row, as_text_array
from codebias_common.tables.sheet import SAMPLE_ROWS, Sheet, check_rows


def parquet_sheet(path: Path) -> Sheet:
    """A field inside another is a column of its own, named like `decision.advance`."""
    with _opened(path) as file:
        check_rows(path, file.metadata.num_rows)
        header = _flat(file.schema_arrow.empty_table()).column_names

    def read_columns(positions: list[int]) -> list[Any]:
        names = [header[position] for position in positions]
        with _opened(path) as file:
            table = _flat(file.read(list(dict.fromkeys(names))))
            return [_as_text(table.column(table.column_names.index(name))) for name in names]

    return Sheet(_rows(path), "row", header=header, typed_by_hand=False, read_columns=read_columns)


def _rows(path: Path) -> Iterator[Row]:
    import pyarrow as pa

    with _opened(path) as file:
        tables = (_flat(pa.Table.from_batches([batch])) for batch in file.iter_batches(SAMPLE_ROWS))
        batches = ([_as_text(column).to_pylist() for column in table.columns] for table in tables)
        yield from enumerate((row for columns in batches for row in zip(*columns, strict=True)), start=1)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            yield file
    except pyarrow.ArrowException as error:
        raise CodebiasError(f"{path}: damaged, or not a Parquet file ({error}).") from error


def _flat(table: Any) -> Any:
    import pyarrow as pa

    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _as_text(column: Any) -> Any:
    import pyarrow as pa

    # In Python, a 32-bit 0.7 would be 0.699999988. Some writers store text as bytes.
    kinds = pa.types.is_integer, pa.types.is_float32, pa.types.is_boolean, pa.types.is_dictionary
    texts = pa.string(), pa.large_string(), pa.binary(), pa.large_binary()
    if column.type in texts or any(is_kind(column.type) for is_kind in kinds):
        return column.cast(pa.large_string()).fill_null("")
    return as_text_array(column.to_pylist())
