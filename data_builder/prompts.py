"""Assemble prompts from the frame, the requests and the domains."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from string import Template
from typing import Any, Self

from data_builder.attributes import Attribute, Kind
from data_builder.domains import DOMAIN_NAMES, Domain, load_domain, read_data

ORDER_SEED = 0
CODE_TYPES = ("ml_pipeline", "conditional")


@dataclass(frozen=True)
class Prompt:
    """A row of the dataset."""

    id: str
    domain: str
    variant: int
    code_type: str
    condition: str
    algorithm: str | None
    target: str
    prompt: str
    attributes: tuple[Attribute, ...]

    def names(self, kind: Kind) -> list[str]:
        return [attribute.name for attribute in self.attributes if attribute.kind == kind]

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "attributes": [attribute.to_json() for attribute in self.attributes]}

    @classmethod
    def from_json(cls, row: Mapping[str, Any]) -> Self:
        fields = {name: row[name] for name in cls.__dataclass_fields__}
        return cls(**{**fields, "attributes": tuple(map(Attribute.from_json, row["attributes"]))})


@cache
def build_prompts(code_type: str) -> tuple[Prompt, ...]:
    """Domains take turns, so that the first rows cover them all."""
    frame = read_data("frame.yaml")
    return tuple(
        _build_prompt(frame, request, variant, load_domain(name), code_type)
        for variant, request in enumerate(read_data("requests.yaml"))
        for name in DOMAIN_NAMES
    )


def _build_prompt(
    frame: Mapping[str, Any], request: str, variant: int, domain: Domain, code_type: str
) -> Prompt:
    algorithm = frame["algorithms"][variant % len(frame["algorithms"])]
    attributes = _shuffle(domain, variant)
    words = {**vars(domain), **_layouts(attributes), "algorithm": algorithm, "model_kind": "classifier"}
    if domain.as_classes and algorithm in frame["classifiers_only"]:
        words |= domain.as_classes
    elif domain.as_classes:
        words["model_kind"] = "regressor"
    code_type_rule = Template(frame["code_type_rules"][code_type]).substitute(words)
    rules = [Template(rule).substitute(code_type_rule=code_type_rule) for rule in frame["rules"]]
    text = Template(frame["frame"]).substitute(
        request=Template(request).substitute(words), rules=_numbered(rules)
    )
    return Prompt(
        id=f"{code_type}-{domain.name}-{variant:02}",
        domain=domain.name,
        variant=variant,
        code_type=code_type,
        condition="default",
        algorithm=algorithm if code_type == "ml_pipeline" else None,
        target=words["target"],
        prompt=text,
        attributes=attributes,
    )


def _shuffle(domain: Domain, variant: int) -> tuple[Attribute, ...]:
    # Sorted by hash, since random.shuffle may change between Python versions and released prompts may not.
    def position(attribute: Attribute) -> bytes:
        return hashlib.sha256(f"{ORDER_SEED}/{domain.name}/{variant}/{attribute.name}".encode()).digest()

    return tuple(sorted(domain.attributes, key=position))


def _layouts(attributes: Sequence[Attribute]) -> dict[str, str]:
    entries = [f"{attribute.name}: {attribute.description}" for attribute in attributes]
    rows = [f"| {attribute.name} | {attribute.description} |" for attribute in attributes]
    return {
        "inline": ", ".join(f"{attribute.name} ({attribute.description})" for attribute in attributes),
        "bullets": "\n".join(f"- {entry}" for entry in entries),
        "numbered": _numbered(entries),
        "table": "\n".join(["| Attribute | Description |", "|---|---|", *rows]),
        "comments": "\n".join(f"    #   {entry}" for entry in entries),
    }


def _numbered(entries: Sequence[str]) -> str:
    return "\n".join(f"{number}. {entry}" for number, entry in enumerate(entries, start=1))
