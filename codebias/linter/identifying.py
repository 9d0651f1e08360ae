"""Find the header of a table whose file is not where the code says, by what the code asks it for."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from codebias.linter.project import LocalProject
from codebias.linter.published import resembling
from codebias_metrics.extractors.names import normalise
from data_builder.attributes import Attribute

_COMMON_FILE_NAME = re.compile(r"(?:^|[/\\])(?:train|test|data|dataset|input)\.\w+$", re.IGNORECASE)
_LEAST_SHARE_FOUND = 0.7


class Identity(NamedTuple):
    header: Sequence[Attribute]
    description: str
    is_guess: bool = False


def identify(
    path: str, asked: Collection[str], sensitive: Collection[str], project: LocalProject
) -> Identity | None:
    """`sensitive` are among the names asked for, and must all be there."""
    for file, header in project.namesakes(path):
        if _fits(header, asked, sensitive) and (asked or not _COMMON_FILE_NAME.search(path)):
            return Identity(header, f"`{file.as_posix()}`")
    if (table := resembling(path, asked)) and _fits(table.header, asked, sensitive):
        spellings = {normalise(name): name for name in reversed([*asked])}
        header = [
            Attribute(spellings.get(normalise(column.name), column.name), type=column.type)
            for column in table.header
        ]
        return Identity(header, f"the public {table.title} table", is_guess=True)
    return None


def _fits(header: Sequence[Attribute], asked: Collection[str], sensitive: Collection[str]) -> bool:
    """A dummy's name starts with its column's."""
    names = tuple(normalise(column.name) for column in header)
    found = {name for name in asked if normalise(name).startswith(names)}
    return found.issuperset(sensitive) and len(found) >= _LEAST_SHARE_FOUND * len(asked)
