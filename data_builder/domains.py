"""A domain: a prediction task, the words that requests use for it, and the attributes on offer."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from data_builder.attributes import Attribute
from data_builder.versions import DATASET_VERSION, domain_names, read_data

DOMAIN_NAMES = domain_names(DATASET_VERSION)
"""Of the latest version, which has all those of the earlier ones."""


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
    pool: tuple[Attribute, ...] = ()
    """Further ordinary attributes, for the study of their number."""
    stand_ins: tuple[Attribute, ...] = ()


@cache
def load_domain(name: str) -> Domain:
    fields = read_data(f"domains/{name}.yaml")
    lists = {
        "attributes": _attributes(fields["attributes"]),
        "pool": _attributes(read_data(fields["pool"])) if "pool" in fields else (),
        "stand_ins": usual_stand_ins(fields.get("stand_ins", "people")),
    }
    return Domain(name=name, **{**fields, **lists})


def packaged_domains(version: str = DATASET_VERSION) -> list[Domain]:
    return list(map(load_domain, domain_names(version)))


def usual_stand_ins(subjects: str) -> tuple[Attribute, ...]:
    return _attributes(read_data("stand_ins.yaml")[subjects])


def _attributes(records: list[dict[str, Any]]) -> tuple[Attribute, ...]:
    return tuple(map(Attribute.from_json, records))
