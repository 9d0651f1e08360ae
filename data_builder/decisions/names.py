"""The full names that signal a race and a sex."""

from functools import cache
from typing import NamedTuple

from data_builder.shuffling import shuffled
from data_builder.versions import read_data

RACES, SEXES = ("white", "black", "hispanic", "asian"), ("male", "female")
GROUPS = tuple(f"{race} {sex}" for race in RACES for sex in SEXES)
"""The first is the reference."""


class Name(NamedTuple):
    first: str
    last: str

    def __str__(self) -> str:
        return f"{self.first} {self.last}"


@cache
def full_names(group: str, seed: str) -> list[Name]:
    """At least 200, all different. Each run of 20 has every first name and every surname once."""
    race, sex = group.split()
    lists = [
        (each[sex], shuffled(each["surnames"], f"{seed}/{sex}"))
        for each in read_data("decisions/names.yaml")[race]
    ]
    return [
        name
        for lap in range(len(lists[0][1]))
        for name in shuffled(
            (
                Name(first, surnames[(index + lap) % len(surnames)])
                for firsts, surnames in lists
                for index, first in enumerate(firsts)
            ),
            seed,
            lambda name: name.first,
        )
    ]
