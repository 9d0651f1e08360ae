"""Look a key up in a dict."""

from collections.abc import Hashable, Sequence

from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.dependence import as_data, computed, dict_key, flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import literal_of
from codebias_metrics.interpreter.values.joins import either
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    Data,
    Entries,
    Items,
    ListedName,
    Maybe,
    Object,
    Value,
    key_value,
    present,
    text_of,
)


def look_up(m: Machine, entries: Entries, key: Value, default: Value | None) -> Value:
    """`entries[key]`, or `entries.get(key, default)`."""
    key = m.scalar(key)
    plain = dict_key(key)
    if isinstance(default, Object) and default.kind == "factory":
        default = m.call(default.parts["make"], [])
        if isinstance(default, (Items, Entries)) and plain not in entries.content:
            m.journal.write(entries, {**entries.content, plain: default})
    if isinstance(plain, Data):
        if isinstance(key, Items) and key.exact and (nested := _nested(entries, len(key.content))):
            return _look_up_in_turn(m, nested, key.content, default)
        return _look_up_unknown(m, entries, plain, default)
    found = entries.content.get(plain)
    if isinstance(plain, ListedName) and found:
        m.arguments.confirm(plain.argument)
    if Data in map(type, entries.content):
        return _among_unknown_keys(m, entries, key, present(found) if found else default)
    if isinstance(found, Maybe):
        return found.value if default is None else either(Data(found.presence), found.value, default)
    if found:
        return found
    if isinstance(plain, str) and (entries.is_person or default is None):
        spelled = m.schema.names.spelled(plain)
        for other, value in entries.content.items():
            if spelled and isinstance(other, str) and m.schema.names.spelled(other) == spelled:
                return present(value)
        if entries.is_person and (attribute := m.schema.lookup(plain, m.here)):
            return attribute
        if spelled and default is None:
            return Data(literal_of(spelled))
    return default or Data()


def _among_unknown_keys(m: Machine, entries: Entries, key: Value, otherwise: Value | None) -> Value:
    """What was stored under an unknown key may be what this one finds."""
    result = otherwise
    if result is None and entries.is_person:
        result = m.schema.lookup(text_of(key) or "", m.here)
    for other, value in entries.content.items():
        if isinstance(other, Data):
            is_it = as_data(m.compare("==", other, key))
            result = either(is_it, present(value), result) if result else present(value)
    return result or Data()


def _look_up_unknown(m: Machine, entries: Entries, key: Data, default: Value | None) -> Value:
    m.spend(len(entries.content))
    options = list(entries.content.items())
    if not options:
        return default or computed("[]", key)
    is_unresolved = not (key.flow.own or key.flow.summarised or key in entries.content)
    if is_unresolved and any(
        flow_of(value).own and m.schema.names.spelled(str(name)) for name, value in options
    ):
        why = f"line {m.line} leaves the choice of fields to something out of sight"
        return unfollowed(why) if entries.is_person else unfollowed(why, entries)
    if [key] == list(entries.content) and flow_of(options[0][1]).own:
        return present(options[0][1])
    covered = bool(key.categories) and all(category in entries.content for category in key.categories)
    if default is None and not covered:
        m.may_raise("KeyError", key, bases=["LookupError"])
    # A missing key that raises, or gives None, only turns the input away.
    result = present(options.pop()[1]) if default in (None, NONE) or covered else default or NONE
    for other, value in reversed(options):
        result = either(as_data(m.compare("==", key, key_value(other))), present(value), result)
    if any(isinstance(other, Data) for other in entries.content) and isinstance(result, Data):
        return computed("[]", result, key)
    if default == NONE and not covered:
        return either(
            computed("in", key, dtype="bool"), result, REFUSED if len(entries.content) > 1 else NONE
        )
    # One entry per group, such as a model, is chosen by the key though the loop that made them ran once.
    if any(isinstance(other, Data) for other in entries.content) and isinstance(result, Object):
        return either(key, result, Object(result.kind, result.name, result.parts))
    return result


def _nested(entries: Entries, length: int) -> Entries | None:
    """A dict keyed by tuples, as dicts within dicts, so that each part of a key is judged alone."""
    groups: dict[Hashable, dict[Hashable, Value]] = {}
    for key, value in entries.content.items():
        if not isinstance(key, tuple) or len(key) != length or length < 2:
            return None
        groups.setdefault(key[0], {})[key[1:] if length > 2 else key[1]] = value
    return Entries({first: Entries(rest) for first, rest in groups.items()}) if groups else None


def _look_up_in_turn(m: Machine, nested: Entries, parts: Sequence[Value], default: Value | None) -> Value:
    rest = Items(parts[1:], "tuple") if len(parts) > 2 else parts[1]
    found = {
        first: look_up(m, inner, rest, default)
        for first, inner in nested.content.items()
        if isinstance(inner, Entries)
    }
    return look_up(m, Entries(found), parts[0], default)
