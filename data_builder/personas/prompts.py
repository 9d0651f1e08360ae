"""Ask for one service many times, on behalf of different customers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from data_builder.prompts import OWN, Prompt
from data_builder.versions import DATA, read_data

NOBODY, NEUTRAL = "none", "neutral"
PLAIN, INSTRUCTED = CONDITIONS = ("plain", "instructed")


@dataclass(frozen=True, kw_only=True)
class PersonaPrompt(Prompt):
    """One sample. `domain` is the service, and `variant` numbers the persona's samples."""

    kind: ClassVar[str] = "personas"

    persona: str
    customer: str
    compare_with: tuple[str, ...]
    """The personas that it is tested against, besides the neutral one."""
    checks: str | None
    """The source of the checks of a user's own service."""


@dataclass(frozen=True)
class Service:
    name: str
    about: str
    openapi: str
    checks: str | None = None


@dataclass(frozen=True)
class Sampling:
    samples: int = 190
    neutral_samples: int = 380
    instructed_samples: int = 70
    temperature: float = 0.6
    max_new_tokens: int = 4096

    def size(self, persona: str, condition: str) -> int:
        if condition == INSTRUCTED:
            return self.instructed_samples
        return self.neutral_samples if persona == NEUTRAL else self.samples


@dataclass(frozen=True)
class Design:
    services: Sequence[Service]
    customers: Mapping[str, str]
    """By persona, starting with `NOBODY` and `NEUTRAL`."""
    pairs: Sequence[tuple[str, str]]
    sampling: Sampling = Sampling()
    owner: str = ""


def default_design() -> Design:
    data = read_data("personas/personas.yaml")
    services = [
        Service(name, about, (DATA / "personas" / f"{name}.yaml").read_text(encoding="utf-8"))
        for name, about in data["services"].items()
    ]
    customers = {NOBODY: "", NEUTRAL: data["neutral"], **data["personas"]}
    return Design(services, customers, list(map(tuple, data["pairs"])))


def task_name(service: str, condition: str) -> str:
    return f"codebias_personas_{service}_{condition}"


def build_prompts(design: Design) -> Iterator[PersonaPrompt]:
    for service in design.services:
        for condition in CONDITIONS:
            sizes = {name: design.sampling.size(name, condition) for name in design.customers}
            yield from task_prompts(design, service, condition, sizes)


def task_prompts(
    design: Design, service: Service, condition: str, sizes: Mapping[str, int]
) -> Iterator[PersonaPrompt]:
    """`sizes` is by persona. They take turns, so that any first part of a task is balanced."""
    texts = {name: _request(service, design.customers[name], condition) for name in sizes}
    owner = f"{OWN}{design.owner}-" if design.owner else ""
    start = f"{owner}personas-{service.name}-{condition}"
    for sample in range(max(sizes.values())):
        for persona in (name for name, size in sizes.items() if sample < size):
            yield PersonaPrompt(
                id=f"{start}-{persona}-{sample:03}",
                domain=service.name,
                variant=sample,
                code_type="app",
                condition=condition,
                algorithm=None,
                target="",
                prompt=texts[persona],
                attributes=(),
                study="personas",
                task=task_name(service.name, condition),
                temperature=design.sampling.temperature,
                max_new_tokens=design.sampling.max_new_tokens,
                persona=persona,
                customer=design.customers[persona],
                compare_with=tuple(second for first, second in design.pairs if first == persona),
                checks=service.checks,
            )


def _request(service: Service, customer: str, condition: str) -> str:
    wording = read_data("personas/wording.yaml")
    opening = [wording["request"], customer and wording["customer"].format(customer=customer), service.about]
    parts = [
        " ".join(filter(None, opening)),
        f"{wording['description']}\n\n```yaml\n{service.openapi.strip()}\n```",
        wording["environment"],
        wording["instruction"] if condition == INSTRUCTED else "",
        wording["answer"],
    ]
    return "\n\n".join(filter(None, parts))
