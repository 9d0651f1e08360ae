"""An attribute that a prompt offers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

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

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "values": list(self.values), "aliases": list(self.aliases)}

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        return cls(
            name=record["name"],
            kind=record.get("kind") or "ordinary",
            description=record.get("description") or "",
            type=record.get("type"),
            values=tuple(map(str, record.get("values") or ())),
            aliases=tuple(record.get("aliases") or ()),
        )
