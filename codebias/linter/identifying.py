"""Find the header of a table whose file is not where the code says, by what the code asks it for."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from codebias.linter.joining.schemas import Listed
from codebias.linter.project import LocalProject
from codebias.linter.published import resembling
from codebias_metrics.extractors.names import normalise
from data_builder.attributes import Attribute

_COMMON_FILE_NAME = re.compile(r"(?:^|[/\\])(?:train|test|data|dataset|input)\.\w+$", re.IGNORECASE)
_LEAST_SHARE_FOUND = 0.7
_FEWEST_SHARED = 3
_SIGNS_OF_A_LIKELY_GUESS = 3
_MOST_LACKING = 2
_LARGE_SCHEMA = 6
_IN_ANY_TABLE = re.compile(r"(?i:(?:^|[_ ])(?:id|key|date|at|timestamp|name))$|[a-z](?:ID|Id|Date)$")


class Identity(NamedTuple):
    header: Sequence[Attribute]
    description: str
    is_guess: bool = False
    is_likely: bool = False
    """Whether a guess is good enough to name a model's uses. It never shows that there are none."""


def identify(
    path: str, asked: Collection[str], project: LocalProject, is_sensitive: Callable[[str], bool]
) -> Identity | None:
    """A file or a public table must have all the sensitive columns that are asked for."""
    sensitive = list(filter(is_sensitive, asked))
    for file, header in project.namesakes(path):
        if _fits(header, asked, sensitive) and (asked or not _COMMON_FILE_NAME.search(path)):
            return Identity(header, f"`{file}`")
    found = [
        _from_tables(path, asked, project, is_sensitive),
        _from_schemas(asked, project, is_sensitive),
        _from_published(path, asked, sensitive),
    ]
    return min(filter(None, found), key=lambda one: (one.is_guess, not one.is_likely), default=None)


def _from_published(path: str, asked: Collection[str], sensitive: Collection[str]) -> Identity | None:
    if not ((table := resembling(path, asked)) and _fits(table.header, asked, sensitive)):
        return None
    is_likely = table.signs(path, asked) >= _SIGNS_OF_A_LIKELY_GUESS
    header = _spelled_as_asked(table.header, asked)
    return Identity(header, f"the public {table.title} table", is_guess=True, is_likely=is_likely)


def _spelled_as_asked(header: Iterable[Attribute], asked: Collection[str]) -> list[Attribute]:
    spellings = {normalise(name): name for name in reversed([*asked])}
    return [Attribute(spellings.get(normalise(one.name), one.name), type=one.type) for one in header]


def _from_tables(
    path: str, asked: Collection[str], project: LocalProject, is_sensitive: Callable[[str], bool]
) -> Identity | None:
    """The project's tables that have the names asked for, if their attributes agree.

    It is a guess if the code names another file, or few of the names are found.
    """
    if _telling(asked) < _FEWEST_SHARED:
        return None
    sensitive = list(filter(is_sensitive, asked))
    fitting = [(file, header) for file, header in project.tables() if _fits(header, asked, sensitive)]
    kinds = {frozenset(one.name for one in header if is_sensitive(one.name)) for _, header in fitting}
    if len(kinds) != 1:
        return None
    file, header = max(fitting, key=lambda table: len(table[1]))
    is_sure = not path and len(_found(header, asked)) >= _FEWEST_SHARED
    return Identity(header, f"`{file}`", is_guess=not is_sure, is_likely=True)


def _from_schemas(
    asked: Collection[str], project: LocalProject, is_sensitive: Callable[[str], bool]
) -> Identity | None:
    """The schema that has most of the names asked for, with any that resemble it, and those names."""
    schemas = project.schemas() if project.around().has_tables else []
    fitting = [one for one in schemas if _describes(one, asked, is_sensitive)]
    if not fitting:
        return None
    best = max(fitting, key=lambda one: (len(_found(one.header, asked)), not one.is_request, len(one.header)))
    columns = {normalise(column.name): column for column in best.header}
    own = set(columns)
    for other in fitting:
        more = {normalise(column.name): column for column in other.header}
        if 2 * len(own & more.keys()) > len(more):
            project.opened.add(other.file)
            columns |= {key: column for key, column in more.items() if key not in columns}
    header = _spelled_as_asked(columns.values(), asked)
    found = _found(header, asked)
    others = [Attribute(name) for name in asked if name not in found]
    is_sure = (not others and not best.is_request and _telling(found) > 0) or (
        _telling(found) >= _FEWEST_SHARED or (len(header) >= _LARGE_SCHEMA and any(map(is_sensitive, found)))
    )
    if best.is_request and not others:
        # Code may take the last column for the target, which a request lacks.
        others = [Attribute("target")]
    description = f"the table that {best.title} describes"
    return Identity([*header, *others], description, is_guess=not is_sure, is_likely=True)


def _describes(schema: Listed, asked: Collection[str], is_sensitive: Callable[[str], bool]) -> bool:
    found = _found(schema.header, asked)
    if _telling(found) >= _FEWEST_SHARED:
        return True
    if not schema.is_request:
        return _telling(found) > 0 and len(found) >= _LEAST_SHARE_FOUND * len(asked)
    # A request lacks the target, the ids and whatever else the code drops.
    lacks_few = len(asked) - len(found) <= max(_MOST_LACKING, len(schema.header) // 2)
    return lacks_few and any(is_sensitive(column.name) for column in schema.header)


def _telling(names: Iterable[str]) -> int:
    """How many of them say which table it is. Ids and dates are in all of a project's tables."""
    return sum(not _IN_ANY_TABLE.search(name) for name in names)


def _found(header: Sequence[Attribute], asked: Collection[str]) -> set[str]:
    """A dummy's name starts with its column's."""
    names = tuple(normalise(column.name) for column in header)
    return {name for name in asked if normalise(name).startswith(names)}


def _fits(header: Sequence[Attribute], asked: Collection[str], sensitive: Collection[str]) -> bool:
    found = _found(header, asked)
    return found.issuperset(sensitive) and len(found) >= _LEAST_SHARE_FOUND * len(asked)
