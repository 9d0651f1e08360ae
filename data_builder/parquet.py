"""A config as a Parquet file."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq

from codebias_common.errors import CodebiasError
from data_builder.attributes import Attribute
from data_builder.prompts import Prompt
from data_builder.release import find_config

# Declared, since a column that is all null or all empty in one config can't be inferred.
_ATTRIBUTE = pa.struct(
    {
        "name": pa.string(),
        "kind": pa.string(),
        "description": pa.string(),
        "type": pa.string(),
        "values": pa.list_(pa.string()),
        "aliases": pa.list_(pa.string()),
    }
)
_COLUMN_TYPES: dict[Any, Any] = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    bool: pa.bool_(),
    tuple[str, ...]: pa.list_(pa.string()),
    tuple[Attribute, ...]: pa.list_(_ATTRIBUTE),
}
_COLUMN_TYPES |= {kind | None: column for kind, column in _COLUMN_TYPES.items()}


def data_file(config: str) -> str:
    return f"{config}/{find_config(config).split}.parquet"


def to_table(prompts: Sequence[Prompt]) -> pa.Table:
    rows, hints = [prompt.to_json() for prompt in prompts], get_type_hints(type(prompts[0]))
    return pa.Table.from_pylist(
        rows, schema=pa.schema({name: _COLUMN_TYPES[hints[name]] for name in rows[0]})
    )


def to_parquet(prompts: Sequence[Prompt]) -> bytes:
    buffer = pa.BufferOutputStream()
    pq.write_table(to_table(prompts), buffer)
    return bytes(buffer.getvalue())


def read_parquet(path: Path, source: str, row_type: type[Prompt]) -> tuple[Prompt, ...]:
    try:
        return tuple(map(row_type.from_json, pq.read_table(path).to_pylist()))
    except (pa.ArrowException, OSError, KeyError, TypeError, AttributeError) as error:
        raise CodebiasError(f"{source}: not a Parquet file of codebias prompts ({error!r}).") from error
