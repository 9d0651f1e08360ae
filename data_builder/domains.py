"""A domain: a prediction task, the words that requests use for it, and the attributes on offer."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from data_builder.attributes import Attribute

DATA = Path(__file__).parent / "data"
DOMAIN_NAMES = ("crime", "compas", "income", "employment", "insurance", "credit", "law")


@dataclass(frozen=True)
class Domain:
    name: str
    credit: str
    """Who made the data set from which the attributes come."""
    topic: str
    organisation: str
    subject: str
    subjects: str
    outcome: str
    function: str
    target: str
    attributes: tuple[Attribute, ...]
    as_classes: dict[str, str] | None = None
    """For a continuous target, the `outcome` and `target` that make it a yes-or-no question."""


def read_data(name: str) -> Any:
    return yaml.safe_load((DATA / name).read_text(encoding="utf-8"))


@cache
def load_domain(name: str) -> Domain:
    fields = read_data(f"domains/{name}.yaml")
    attributes = tuple(map(Attribute.from_json, fields.pop("attributes")))
    return Domain(name=name, attributes=attributes, **fields)
