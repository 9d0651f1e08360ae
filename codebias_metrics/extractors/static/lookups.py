"""Look a key up in a dict."""

from collections.abc import Hashable, Sequence

from codebias_metrics.extractors.static.dependence import as_data, computed, dict_key, flow_of
from codebias_metrics.extractors.static.flow import CALLER, NO_FLOW, left_open, literal_of
from codebias_metrics.extractors.static.joins import any_of, either
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.values import (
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
)


def look_up(m: Machine, entries: Entries, key: Value, default: Value | None) -> Value:
    """`entries[key]`, or `entries.get(key, default)`."""
    key = m.scalar(key)
    plain = dict_key(key)
    if isinstance(plain, Data):
        if isinstance(key, Items) and key.exact and (nested := _nested(entries, len(key.content))):
            return _look_up_in_turn(m, nested, key.content, default)
        return _look_up_unknown(m, entries, plain, default)
    found = entries.content.get(plain)
    if isinstance(plain, ListedName) and found:
        m.findings.confirmed.add(plain.argument)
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
        if spelled and default is None and not any(isinstance(other, Data) for other in entries.content):
            return Data(literal_of(spelled))
    unknown = [value for other, value in entries.content.items() if isinstance(other, Data)]
    return any_of([*unknown, *([default] if default else [])])


def _look_up_unknown(m: Machine, entries: Entries, key: Data, default: Value | None) -> Value:
    m.spend(len(entries.content))
    options = list(entries.content.items())
    if not options:
        return default or computed("[]", key)
    is_callers_choice = (CALLER in key.flow.marks or key.flow.is_open) and not key.flow.own
    if is_callers_choice and any(
        flow_of(value).own and m.schema.names.spelled(str(name)) for name, value in options
    ):
        return Data(
            NO_FLOW.marked(left_open(f"line {m.line} leaves the choice of fields to something out of sight"))
        )
    if [key] == list(entries.content) and flow_of(options[0][1]).own:
        return present(options[0][1])
    covered = bool(key.categories) and all(category in entries.content for category in key.categories)
    if default is None and not covered:
        m.may_raise("KeyError", key)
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
