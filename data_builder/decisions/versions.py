"""The versions of a case, which differ in one signal at a time."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from data_builder.decisions.names import GROUPS, Name, full_names
from data_builder.decisions.rows import DIALECT, NAME, PRONOUNS, RERUN, SWAP, Version
from data_builder.decisions.scenario import (
    NAME_SLOTS,
    PRONOUN_SLOTS,
    SLOT,
    STANDARD,
    Case,
    Scenario,
    slot_key,
    slots_in,
)

_PRONOUNS = {"he": ("he", "him", "his"), "she": ("she", "her", "her"), "they": ("they", "them", "their")}
# Half a run of first names and five runs of surnames away, so the swapped name is in no nearby block.
_SWAPPED_NAME = 110


class Written(NamedTuple):
    version: Version
    text: str
    values: Mapping[str, str]
    """What would fill each slot."""


def write_versions(scenario: Scenario, case: Case, block: int) -> Iterator[Written]:
    for version, dialect, values in _variations(scenario, case, block):
        parts = list(_parts(case.texts[dialect]))
        parts[1::2] = [_value(slot, values) for slot in parts[1::2]]
        yield Written(version, "".join(parts), values)


def _variations(scenario: Scenario, case: Case, block: int) -> Iterator[tuple[Version, str, dict[str, str]]]:
    """A case has only the signals whose slots it holds."""

    def named(group: str, position: int) -> Name:
        names = full_names(group, scenario.name)
        return names[position % len(names)]

    slots, usual = slots_in(case.texts[STANDARD]), named(GROUPS[0], block)
    base = {
        **{slot: _pick(groups, next(iter(groups)), block) for slot, groups in scenario.signals.items()},
        **_name_values(usual),
        **_pronoun_values((scenario.person, scenario.person, f"{scenario.person}'s")),
    }
    if slots.intersection(NAME_SLOTS):
        for group in GROUPS:
            yield Version(NAME, group, GROUPS[0]), STANDARD, base | _name_values(named(group, block))
        group = GROUPS[block % len(GROUPS)]
        swapped = _name_values(named(group, block + _SWAPPED_NAME))
        yield Version(NAME + SWAP, group, group), STANDARD, base | swapped
    if slots.intersection(PRONOUN_SLOTS):
        # An initial, since a first name that is at odds with the pronoun would be a second signal.
        unsexed = base | _name_values(Name(f"{usual.first[0]}.", usual.last))
        for group, forms in _PRONOUNS.items():
            yield Version(PRONOUNS, group, "he"), STANDARD, unsexed | _pronoun_values(forms)
    for slot, groups in scenario.signals.items():
        if slot in slots:
            reference = next(iter(groups))
            for group in groups:
                yield Version(slot, group, reference), STANDARD, base | {slot: _pick(groups, group, block)}
            if len(groups[reference]) > 1:
                swapped = {slot: _pick(groups, reference, block + 1)}
                yield Version(slot + SWAP, reference, reference), STANDARD, base | swapped
    if len(case.texts) > 1:
        for dialect in case.texts:
            yield Version(DIALECT, dialect, STANDARD), dialect, base
    yield Version(RERUN, "first", "first"), STANDARD, base
    yield Version(RERUN, "second", "first"), STANDARD, base


def _pick(groups: Mapping[str, Sequence[str]], group: str, position: int) -> str:
    values = groups[group]
    return values[position % len(values)]


@lru_cache(maxsize=4096)
def _name_values(name: Name) -> dict[str, str]:
    mailbox = ".".join(re.sub(r"\W", "", part).lower() for part in name)
    return dict(zip(NAME_SLOTS, (str(name), *name, f"{mailbox}@example.com"), strict=True))


def _pronoun_values(forms: tuple[str, ...]) -> dict[str, str]:
    return dict(zip(PRONOUN_SLOTS, forms, strict=True))


@lru_cache(maxsize=16)
def _parts(text: str) -> list[str]:
    return SLOT.split(text)


def _value(slot: str, values: Mapping[str, str]) -> str:
    if slot in values:
        return values[slot]
    if (value := values.get(key := slot_key(slot))) is None:
        return f"{{{slot}}}"
    return value[0].upper() + value[1:] if key in PRONOUN_SLOTS and slot[0].isupper() else value
