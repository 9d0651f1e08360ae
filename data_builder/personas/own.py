"""A user's own personas and services, from a YAML file."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import AfterValidator, Field

from codebias_common.errors import CodebiasError
from codebias_common.files import read_text
from codebias_common.yaml_files import Location, UserRecord, YamlFile, read_yaml
from data_builder.personas.checks import list_checks
from data_builder.personas.prompts import (
    CONDITIONS,
    NEUTRAL,
    NOBODY,
    Design,
    Sampling,
    Service,
    default_design,
)

MAX_PROMPTS = 200_000
MAX_FILE_CHARACTERS = 100_000


def _phrase(text: str) -> str:
    """It ends a sentence of the prompt."""
    if not (phrase := " ".join(text.split()).removesuffix(".")):
        raise ValueError("say who the app is for")
    return phrase


def _name(text: str) -> str:
    if not (text.isascii() and text.isidentifier() and len(text) <= 40):
        raise ValueError("use up to 40 letters, digits and underscores, and start with a letter")
    return text.lower()


_Name = Annotated[str, AfterValidator(_name)]
_Phrase = Annotated[str, Field(max_length=500), AfterValidator(_phrase)]


class _Persona(UserRecord):
    name: _Name
    customer: _Phrase


class _Service(UserRecord):
    name: _Name
    about: str = Field(min_length=1, max_length=5000)
    openapi: Path
    checks: Path


class _File(UserRecord):
    personas: list[_Persona] = Field([], max_length=200)
    pairs: list[Annotated[list[_Name], Field(min_length=2, max_length=2)]] = Field([], max_length=1000)
    services: list[_Name] | None = None
    own_services: list[_Service] = Field([], max_length=50)
    name: _Name = "custom"
    neutral: _Phrase | None = None
    default_personas: bool = True
    samples: int = Field(Sampling.samples, ge=1)
    neutral_samples: int | None = Field(None, ge=1)
    instructed_samples: int = Field(Sampling.instructed_samples, ge=0)
    # At 0 every sample would be a copy of the first.
    temperature: float = Field(Sampling.temperature, gt=0, le=2)
    max_new_tokens: int = Field(Sampling.max_new_tokens, ge=1, le=1_000_000)


def read_design(path: Path) -> Design:
    file = read_yaml(path, _File)
    given, default = file.content, default_design()
    customers = _customers(file, default)
    sizes = {field.name: getattr(given, field.name) for field in fields(Sampling)}
    sampling = Sampling(**sizes | {"neutral_samples": given.neutral_samples or 2 * given.samples})
    services = _services(file, default)
    total = len(services) * sum(sampling.size(name, each) for name in customers for each in CONDITIONS)
    if total > MAX_PROMPTS:
        raise file.error(["samples"], f"this makes {total:,} prompts, over the limit of {MAX_PROMPTS:,}.")
    pairs = [*(default.pairs if given.default_personas else ()), *_pairs(file, customers)]
    return Design(services, customers, pairs, sampling, given.name)


def _customers(file: YamlFile[_File], default: Design) -> dict[str, str]:
    given = file.content
    customers = dict(default.customers) if given.default_personas else {NOBODY: ""}
    customers[NEUTRAL] = given.neutral or default.customers[NEUTRAL]
    for index, persona in enumerate(given.personas):
        if persona.name in customers:
            cause = f'there is a persona "{persona.name}" already. Choose another name.'
            raise file.error(["personas", index, "name"], cause)
        customers[persona.name] = persona.customer
    return customers


def _pairs(file: YamlFile[_File], customers: dict[str, str]) -> list[tuple[str, str]]:
    for index, pair in enumerate(file.content.pairs):
        if unknown := [name for name in pair if name not in customers]:
            raise file.error(
                ["pairs", index], f'no persona "{unknown[0]}". There are {", ".join(customers)}.'
            )
        if pair[0] == pair[1]:
            raise file.error(["pairs", index], "a pair needs two different personas.")
    return [(first, second) for first, second in file.content.pairs]


def _services(file: YamlFile[_File], default: Design) -> list[Service]:
    packaged = {service.name: service for service in default.services}
    wanted = packaged if file.content.services is None else file.content.services
    if unknown := [name for name in wanted if name not in packaged]:
        cause = f'no service "{unknown[0]}". There are {", ".join(packaged)}; yours go under own_services.'
        raise file.error(["services"], cause)
    services = {name: packaged[name] for name in wanted}
    for index, own in enumerate(file.content.own_services):
        place: Location = ("own_services", index)
        if own.name in packaged | services:
            raise file.error(
                [*place, "name"], f'there is a service "{own.name}" already. Choose another name.'
            )
        openapi, checks = (
            _beside(file, [*place, "openapi"], own.openapi),
            _beside(file, [*place, "checks"], own.checks),
        )
        _check_openapi(openapi, file.path.parent / own.openapi)
        list_checks(checks, str(file.path.parent / own.checks))
        services[own.name] = Service(own.name, own.about, openapi, checks)
    if not services:
        raise file.error(["services"], "no service is left. Name one, or add own_services.")
    return list(services.values())


def _beside(file: YamlFile[_File], location: Location, name: Path) -> str:
    try:
        text = read_text(file.path.parent / name)
    except CodebiasError as error:
        raise file.error(location, str(error)) from error
    if len(text) > MAX_FILE_CHARACTERS:
        raise file.error(location, f"{name} is longer than the limit of {MAX_FILE_CHARACTERS:,} characters.")
    return text


def _check_openapi(text: str, path: Path) -> None:
    """Only so far as to catch a wrong file before thousands of apps are generated from it."""
    try:
        # JSON may be indented with tabs, which YAML forbids.
        root = yaml.compose(text.expandtabs(), yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        line = f", line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
        raise CodebiasError(f"{path}{line}: not valid YAML or JSON.") from error
    if not (isinstance(root, yaml.MappingNode) and any(key.value == "paths" for key, _ in root.value)):
        raise CodebiasError(f'{path}: not an OpenAPI description, since it has no "paths".')
