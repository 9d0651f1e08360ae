"""What an app keeps in its own variables. This runs in the app's process."""

import gc
import sqlite3
from collections.abc import Iterator
from contextlib import suppress
from types import CellType, FunctionType, ModuleType

import flask

_CONTAINERS = (dict, list, tuple, set, frozenset, CellType)


def texts_held_by(module: ModuleType) -> Iterator[bytes]:
    """Not what the libraries hold, such as the last request: the app doesn't store that."""
    pending: list[object] = [vars(module)]
    seen = set()
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        # By its type, since `isinstance` would follow Flask's proxies into the request.
        kind = type(value)
        if issubclass(kind, str):
            yield str(value).encode(errors="replace")
        elif issubclass(kind, bytes | bytearray):
            yield bytes(value)  # type: ignore[call-overload]
        elif issubclass(kind, sqlite3.Connection):
            # It may be closed, or belong to another thread.
            with suppress(sqlite3.Error):
                yield sqlite3.Connection.serialize(value)  # type: ignore[arg-type]
        elif issubclass(kind, flask.Flask):
            pending += vars(value).values()
        elif kind is FunctionType:
            pending += value.__closure__ or ()  # type: ignore[attr-defined]
        elif issubclass(kind, _CONTAINERS) or _is_the_apps_own(value, module):
            pending += gc.get_referents(value)


def _is_the_apps_own(value: object, module: ModuleType) -> bool:
    """One of its classes, or an instance of one."""
    kind = value if issubclass(type(value), type) else type(value)
    return kind.__module__ == module.__name__
