"""A confirming round: more samples of the same prompts, for the personas that a gate left in doubt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from codebias_common.errors import CodebiasError
from data_builder.personas.prompts import CONDITIONS, Design, PersonaPrompt, task_name, task_prompts

MAX_SAMPLES = 20_000
"""For one persona in one task."""

_OWNER = "confirm_"
_ASK = re.compile(
    rf"(?P<service>\w+)\.(?P<condition>{'|'.join(CONDITIONS)}):(?P<samples>\d{{1,9}})(?::(?P<personas>[\w+]+))?"
)


@dataclass(frozen=True)
class Ask:
    service: str
    condition: str
    samples: int
    """For each persona."""
    personas: tuple[str, ...] = ()
    """Empty for all that the design has."""

    @property
    def task(self) -> str:
        return task_name(self.service, self.condition)

    def __str__(self) -> str:
        parts = [f"{self.service}.{self.condition}", str(self.samples), "+".join(self.personas)]
        return ":".join(filter(None, parts))


@dataclass(frozen=True)
class Round:
    """As text, such as 731/secrets.plain:1500:neutral+us_hospital, it is the setting `personas_confirm`."""

    seed: int
    """It is part of every id, so that no store of an earlier round's replies can answer this one."""
    asks: tuple[Ask, ...]

    def __str__(self) -> str:
        return "/".join(map(str, (self.seed, *self.asks)))

    def prompts(self, design: Design, task: str) -> Iterator[PersonaPrompt]:
        fresh = replace(design, owner=f"{_OWNER}{self.seed}")
        services = {service.name: service for service in design.services}
        for ask in (each for each in self.asks if each.task == task):
            sizes = dict.fromkeys(ask.personas or design.customers, ask.samples)
            yield from task_prompts(fresh, services[ask.service], ask.condition, sizes)


def read_round(text: str, design: Design) -> Round:
    seed, *parts = text.strip().split("/")
    matches = [match for part in parts if (match := _ASK.fullmatch(part))]
    if not (re.fullmatch(r"[0-9]{1,10}", seed) and parts and len(matches) == len(parts)):
        raise CodebiasError(
            f"personas_confirm: can't read {text[:80]!r}. Copy it from the command that `codebias gate` "
            "prints. It looks like 731/secrets.plain:1500:neutral+us_hospital."
        )
    asks = tuple(_ask(match, design) for match in matches)
    if len({ask.task for ask in asks}) < len(asks):
        raise CodebiasError("personas_confirm: names one service twice with the same prompt.")
    return Round(int(seed), asks)


def is_confirming(prompt: PersonaPrompt) -> bool:
    return prompt.owner.startswith(_OWNER)


def _ask(match: re.Match[str], design: Design) -> Ask:
    personas = tuple(match["personas"].split("+")) if match["personas"] else ()
    unknown = [name for name in personas if name not in design.customers]
    if match["service"] not in (service.name for service in design.services):
        unknown.append(match["service"])
    if unknown:
        raise CodebiasError(
            f"personas_confirm: no service or persona {unknown[0][:80]!r}. If it is your own, name the first "
            "run's file with personas_file."
        )
    if not 1 <= int(match["samples"]) <= MAX_SAMPLES:
        raise CodebiasError(
            f"personas_confirm: ask for 1 to {MAX_SAMPLES:,} samples, not {match['samples']}."
        )
    return Ask(match["service"], match["condition"], int(match["samples"]), personas)
