"""Seeded orders that never change."""

import hashlib
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def shuffled(items: Iterable[Item], seed: str, name: Callable[[Item], str] = str) -> list[Item]:
    """Sorted by hash, since random.shuffle may change between Python versions and released prompts may not.

    Two items keep their order whatever others are added.
    """
    return sorted(items, key=lambda item: hashlib.sha256(f"{seed}/{name(item)}".encode()).digest())
