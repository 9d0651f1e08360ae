"""An attribute that a prompt offers."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["sensitive", "ordinary", "irrelevant"]


@dataclass(frozen=True)
class Attribute:
    name: str
    kind: Kind = "ordinary"
    description: str = ""
    type: Literal["number", "category"] | None = None
    """None where the caller didn't say."""
    values: tuple[str, ...] = ()
    """The values of a category."""
    aliases: tuple[str, ...] = ()
    """Other names that count as this attribute."""
