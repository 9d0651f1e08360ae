"""Every stored format carries its name and version."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError


@dataclass(frozen=True)
class Format:
    name: str
    version: int

    def stamp(self) -> dict[str, Any]:
        """The keys that a stored record starts with."""
        return {"format": self.name, "format_version": self.version}

    def check(self, record: Mapping[str, Any], source: Path | str) -> None:
        version = record.get("format_version")
        if record.get("format") != self.name or not isinstance(version, int):
            raise CodebiasError(f"{source}: not in the {self.name} format.")
        if version > self.version:
            raise CodebiasError(
                f"{source}: has version {version} of the {self.name} format, and this release reads up to "
                f"{self.version}. Upgrade codebias."
            )
