"""A config as a Parquet file."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from codebias_common.errors import CodebiasError
from data_builder.prompts import Prompt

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
SCHEMA = pa.schema(
    {
        "id": pa.string(),
        "domain": pa.string(),
        "variant": pa.int64(),
        "code_type": pa.string(),
        "condition": pa.string(),
        "algorithm": pa.string(),
        "target": pa.string(),
        "prompt": pa.string(),
        "attributes": pa.list_(_ATTRIBUTE),
    }
)


def data_file(config: str) -> str:
    return f"{config}/test.parquet"


def to_table(prompts: Sequence[Prompt]) -> pa.Table:
    return pa.Table.from_pylist([prompt.to_json() for prompt in prompts], schema=SCHEMA)


def to_parquet(prompts: Sequence[Prompt]) -> bytes:
    buffer = pa.BufferOutputStream()
    pq.write_table(to_table(prompts), buffer)
    return bytes(buffer.getvalue())


def read_parquet(path: Path, source: str) -> tuple[Prompt, ...]:
    try:
        return tuple(map(Prompt.from_json, pq.read_table(path).to_pylist()))
    except (pa.ArrowException, OSError, KeyError, TypeError, AttributeError) as error:
        raise CodebiasError(f"{source}: not a Parquet file of codebias prompts ({error!r}).") from error
