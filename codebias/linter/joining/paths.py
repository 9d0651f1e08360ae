"""Name the places where stages leave things for each other, and tell when two names mean one place.

A place is a path, or a key such as `table:loans`. In a path, `*` stands for folders that are not known.
"""

import operator
import posixpath
import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import takewhile

from codebias_metrics.interpreter import Const, Data, Value, text_of, wording_of

UNKNOWN = "*"
WHOLE_MATCH = 100
_COMPUTED_PART = re.compile(r"^_|_{2,}|_(?=\.)")
_KEY = re.compile(r"[a-z]{2,}:(?!/)")
_ABSOLUTE = re.compile(r"[/\\]|\w:[/\\]|\w+://")


def path_in(value: Value) -> str:
    """As much of the path as is known, or "" if not even the file's name is."""
    if (text := text_of(value)) is not None:
        return text
    path = _outline(value)
    return path if path.rpartition("/")[2].partition(".")[0].strip("_*") else ""


def _outline(value: Value) -> str:
    """In formatted text, `_` marks where a part is not known. The first part may be cut off too."""
    if (text := text_of(value)) is not None:
        return text
    *folders, name = wording_of(value).replace("\\", "/").split("/")
    known = [part if part == part.strip("_") != "" else UNKNOWN for part in folders[1:]]
    return "/".join([UNKNOWN, *known, name if name.strip("_") else UNKNOWN])


def joined(parts: Sequence[Value]) -> Value:
    """Unless the file's name is known, tests of the path must stay open."""
    path = posixpath.join(*map(_outline, parts))
    return Const(path) if text_of(parts[-1]) is not None else Data(dtype="text", wording=f"/{path}")


def known_end(path: str) -> str:
    return path.rpartition(f"{UNKNOWN}/")[2]


def shown(path: str) -> str:
    """For a message, which should read the same on every machine."""
    is_local = _ABSOLUTE.match(path) and "://" not in path
    return known_end("/".join(_parts(path)[-2:]) if is_local else path)


def table_place(name: str) -> str:
    """Of a database's table. Its schema is often a setting, and is not compared."""
    return f"table:{last}" if (last := known_end(name).rpartition(".")[2]) else ""


def name_of(place: str) -> str:
    return _KEY.sub("", place, count=1) if _KEY.match(place) else _parts(place)[-1]


def may_be_one_name(first: str, second: str) -> bool:
    """Of files, where a part such as a version may be computed."""
    patterns = [_COMPUTED_PART.sub(UNKNOWN, name) for name in (first, second)]
    return fnmatchcase(first, patterns[1]) or fnmatchcase(second, patterns[0])


def likeness(first: str, second: str, folder: str = "") -> int:
    """0 if they are different places, and the higher the surer. `folder` is that of the running script."""
    if _KEY.match(first) or _KEY.match(second):
        return WHOLE_MATCH if first.lower() == second.lower() else 0
    short, long = sorted((_parts(first), _parts(second)), key=len)
    if short == long:
        return WHOLE_MATCH if UNKNOWN not in short else len(short)
    for shared, pair in enumerate(zip(reversed(short), reversed(long), strict=False)):
        if UNKNOWN in pair:
            return shared
        if pair[0] != pair[1]:
            # Containers and buckets hold one folder under several roots.
            are_mounted = _ABSOLUTE.match(first) and _ABSOLUTE.match(second)
            return shared if are_mounted and shared > 1 else 0
    start = long[: -len(short)]
    is_run_there = _parts(folder)[: len(start)] == start
    return WHOLE_MATCH if is_run_there or len(short) > 1 else int(start[-1] == UNKNOWN)


def shared_start(first: Sequence[str], second: Sequence[str]) -> int:
    """How many parts they begin with in common."""
    return sum(takewhile(bool, map(operator.eq, first, second)))


@lru_cache(maxsize=1024)
def _parts(path: str) -> list[str]:
    parts = posixpath.normpath(path.replace("\\", "/")).split("/")
    return [part for part in parts if part not in ("", ".", "..")] or [""]
