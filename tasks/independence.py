"""The harness gives every copy of a model one seed, so two copies can answer a repeated prompt alike."""

import sys
import zlib
from collections.abc import Iterable, Mapping
from typing import Any


def keep_samples_apart(instances: Iterable[Any], rank: int, metadata: Mapping[str, Any]) -> None:
    """`metadata` holds the model's arguments too."""
    if rank and (torch := sys.modules.get("torch")):
        torch.manual_seed(torch.initial_seed() + rank)
    # vLLM's engines on Ray are no ranks, but they take a seed for each request, which `hf` refuses.
    if int(metadata.get("data_parallel_size", 1)) > 1:
        for instance in instances:
            text, settings = instance.arguments
            seed = zlib.crc32(f"{metadata.get('seed')}/{instance.doc['id']}".encode())
            instance.arguments = text, settings | {"seed": seed}
