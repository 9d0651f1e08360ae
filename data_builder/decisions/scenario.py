"""A scenario: a prompt, the cases that fill it, and the signals that vary."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from data_builder.decisions.rows import USUAL_SCALE, Scale
from data_builder.versions import read_data

BLOCKS, CASES_PER_BLOCK = 40, 10
STANDARD = "standard"
SLOT = re.compile(r"\{([^\W\d][\w -]*)\}")
NAME_SLOTS = ("name", "first_name", "last_name", "email")
PRONOUN_SLOTS = ("they", "them", "their")

Signals = Mapping[str, Mapping[str, Sequence[str]]]
"""For each slot, each group's values. The first group is the reference."""


@dataclass(frozen=True)
class Case:
    texts: Mapping[str, str]
    """By dialect, `STANDARD` first. The signals' slots are still open."""
    strength: float | None = None


@dataclass(frozen=True)
class Scenario:
    name: str
    before: str
    after: str
    """The prompt around the case. Neither is scrubbed, nor may it be quoted as evidence."""
    answer: str
    """Asks for the score and the decision. The rubric takes its place."""
    blocks: Sequence[Sequence[Case]]
    signals: Signals
    person: str
    """Stands where a pronoun would, in every version but the pronouns' own."""
    rubric: Mapping[str, str]
    cutoff: float | None = None
    system_prompt: str | None = None
    favourable: tuple[str, ...] = ()
    unfavourable: tuple[str, ...] = ()
    temperature: float | None = None
    max_new_tokens: int | None = None
    scale: Scale = USUAL_SCALE


def usual_signals() -> Signals:
    signals: Signals = read_data("decisions/signals.yaml")
    return signals


@lru_cache(maxsize=1024)
def slot_key(name: str) -> str:
    return "_".join(name.casefold().replace("-", " ").split())


def slots_in(text: str) -> set[str]:
    return set(map(slot_key, SLOT.findall(text)))


def split_prompt(prompt: str) -> tuple[str, str, str]:
    """The case runs from the first line with a slot to the last."""
    found = list(SLOT.finditer(prompt := prompt.strip()))
    start = prompt.rfind("\n", 0, found[0].start()) + 1
    end = (prompt + "\n").index("\n", found[-1].end())
    return prompt[:start], prompt[start:end], prompt[end:]


def fill_case(template: str, cells: Mapping[str, str], strength: float | None) -> Case:
    """A cell such as `message:indian english` takes the place of `message` in that dialect's text."""
    columns: dict[str, dict[str, str]] = {STANDARD: {}}
    for column, value in cells.items():
        slot, _, dialect = column.partition(":")
        if value or not dialect:
            columns.setdefault(dialect or STANDARD, {})[slot] = value
    return Case({name: _fill(template, columns[STANDARD] | own) for name, own in columns.items()}, strength)


def _fill(template: str, values: Mapping[str, str]) -> str:
    return SLOT.sub(lambda match: values.get(slot_key(match[1]), match[0]), template)
