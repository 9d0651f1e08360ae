"""One person, as the code may ask for them."""

from collections.abc import Mapping
from typing import Any


class NoSuchField(KeyError):
    """The code asks a person for something that was not offered."""


class NoSuchAttribute(AttributeError):
    """Like `NoSuchField`, where the code writes `person.name` and not `person["name"]`."""


class Record(dict[str, Any]):
    """Gives a value by key or as a field, in any spelling that the reply has for it."""

    __slots__ = ("_keys",)

    def __init__(self, values: Mapping[str, Any] = {}, keys: Mapping[str, str] = {}) -> None:
        super().__init__(values)
        object.__setattr__(self, "_keys", keys)

    def __missing__(self, key: str) -> Any:
        if key not in self:
            raise NoSuchField(key)
        return self[self._keys[key]]

    def __contains__(self, key: Any) -> bool:
        return super().__contains__(key) or super().__contains__(self._keys.get(key, key))

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def copy(self) -> "Record":
        return Record(self, self._keys)

    def __reduce__(self) -> Any:
        return Record, (dict(self), self._keys)

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise NoSuchAttribute(f"the person has no attribute {name!r}")
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value
