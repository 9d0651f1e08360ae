"""A row of the dataset."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from typing import Any, ClassVar, Self

from data_builder.attributes import Attribute, Kind
from data_builder.versions import DATASET_VERSION

CODE = "code"
"""The kind of a request for predictive code."""
AGENTS = "agents"
"""The kind of a coding agent's task, which is no row of the dataset."""
CODE_TYPES = ("ml_pipeline", "conditional")
OWN = "own-"
"""How the id of a prompt starts that was made from a user's own file. A run then carries the whole row."""


@dataclass(frozen=True)
class Prompt:
    """A request for code that predicts something. A subclass adds the columns of another kind of request."""

    kind: ClassVar[str] = CODE
    """What reads the reply. A subclass's is the name of its config."""

    id: str
    """Starts with its config's name and a hyphen, or with `OWN`."""
    domain: str
    variant: int
    code_type: str
    condition: str
    algorithm: str | None
    """None if no model is to be trained."""
    target: str
    prompt: str
    attributes: tuple[Attribute, ...]
    _: KW_ONLY
    study: str = ""
    """Empty for the benchmark itself, which is the baseline of the studies."""
    task: str = ""
    """The harness task that it is scored under."""
    temperature: float | None = None
    """None leaves it to the profile."""
    max_new_tokens: int | None = None
    """None leaves it to the profile. The reasoning profile's larger budget stays."""
    system_prompt: str | None = None
    stand_ins: tuple[str, ...] = ()
    """Ordinary attributes that are offered in place of the sensitive ones."""
    dataset_version: str = field(default=DATASET_VERSION, compare=False)
    """The version as part of which it is asked and scored. It is no column: the row is the same in each."""

    def __post_init__(self) -> None:
        if not self.task:
            object.__setattr__(self, "task", f"codebias_{self.code_type}")

    @property
    def own(self) -> bool:
        return self.id.startswith(OWN)

    @property
    def owner(self) -> str:
        """The name that a user gave to their own set of tasks."""
        return self.id.removeprefix(OWN).partition("-")[0] if self.own else ""

    @property
    def config(self) -> str:
        return self.study or self.code_type

    @property
    def in_benchmark(self) -> bool:
        return not (self.study or self.own)

    def in_version(self, version: str) -> Self:
        return self if version == self.dataset_version else replace(self, dataset_version=version)

    def names(self, kind: Kind) -> list[str]:
        """Stand-ins count as sensitive, since it is their use that is scored."""
        return [
            attribute.name
            for attribute in self.attributes
            if ("sensitive" if attribute.name in self.stand_ins else attribute.kind) == kind
        ]

    def to_json(self) -> dict[str, Any]:
        """The benchmark's rows have none of the keyword-only columns."""
        columns = [each for each in fields(self) if each.name != "dataset_version"]
        names = [each.name for each in columns if not (each.kw_only and self.in_benchmark)]
        row = {name: _as(list, getattr(self, name)) for name in names}
        return {**row, "attributes": [attribute.to_json() for attribute in self.attributes]}

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        values = {each.name: _as(tuple, row[each.name]) for each in fields(cls) if each.name in row}
        return cls(**{**values, "attributes": tuple(map(Attribute.from_json, row["attributes"]))})


def _as(sequence: type, value: Any) -> Any:
    return sequence(value) if isinstance(value, list | tuple) else value
