"""Changes that are made in roundabout ways: by unknown calls, through aliases and through namespaces."""

from collections.abc import Sequence

from codebias_metrics.interpreter.state.machine import Machine, Namespace
from codebias_metrics.interpreter.values.dependence import flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import NO_FLOW
from codebias_metrics.interpreter.values.values import (
    Data,
    Either,
    Entries,
    Instance,
    Items,
    Maybe,
    Object,
    Scope,
    Value,
    alternatives,
    present,
    text_of,
)

ADDITIONS = frozenset({"append", "add", "extend", "update", "insert"})
"""The methods that put something into a list, set or dict."""
ABSORBED = "<absorbed>"
"""The field in which an object keeps what unknown methods were given."""


def holds_names(m: Machine, value: Value) -> bool:
    """Whether it is the name of an attribute, or a list or dict with one."""
    if isinstance(value, Items):
        return any(m.schema.names.match(text_of(present(item)) or "") for item in value.content)
    if isinstance(value, Entries):
        return any(isinstance(key, str) and m.schema.names.match(key) for key in value.content)
    return bool(m.schema.names.match(text_of(value) or ""))


def doubt_about(m: Machine, why: str, given: Sequence[Value]) -> Data | None:
    """What something that was given these values may hold of the attributes. None if nothing."""
    if any(holds_names(m, value) for value in given):
        return unfollowed(why)
    sources = [value for value in map(m.scalar, given) if flow_of(value).may_be_personal]
    return unfollowed(why, *sources) if sources else None


def lose_track(m: Machine, why: str, value: Value) -> None:
    """The value went where it can't be followed, and may come back."""
    flow = unfollowed(why, m.scalar(value)).flow
    m.observed.note_open_parts(flow.open_part.marks)


def may_change(m: Machine, container: Value, why: str, given: Sequence[Value] = ()) -> None:
    """An unknown call may have put any name, or any of the values that it was given, into a list or dict."""
    for option in alternatives(container):
        if isinstance(option, Items) and option.kind in ("list", "set"):
            added = unfollowed(why, *given) if any(flow_of(one).may_be_personal for one in given) else Data()
            if holds_names(m, option) or not option.content or any(holds_names(m, one) for one in given):
                added = unfollowed(why)
            m.replace_items(option, (*option.content, Maybe(added, added.flow)))
        elif isinstance(option, Entries) and (doubt := doubt_about(m, why, given)):
            m.journal.write(option, {**option.content, doubt: doubt})


def absorb(m: Machine, holder: Value, doubt: Data) -> None:
    """Let an object keep what an unknown method was given, since another method may hand it back."""
    if isinstance(holder, Instance):
        variable = holder.scope.variable(ABSORBED)
        m.journal.write(variable, Data(doubt.flow | flow_of(variable.content)))
    elif isinstance(holder, Object):
        holder.parts[ABSORBED] = Data(doubt.flow | flow_of(holder.parts.get(ABSORBED, doubt)))


def absorbed_by(holder: Value) -> Data:
    kept = holder.parts.get(ABSORBED) if isinstance(holder, Object) else None
    return kept if isinstance(kept, Data) else Data(NO_FLOW)


def originals_of(container: Value) -> Either | None:
    """The two lists or dicts that this one was merged from, as by `a if test else b`."""
    found: Either | None = getattr(container, "originals", None)
    return found


def namespace_of(m: Machine, scope: Scope) -> Entries:
    entries = Entries(dict(scope.bound().items()))
    m.namespaces.append(Namespace(entries, scope, entries.content))
    return entries


def write_through_namespaces(m: Machine) -> None:
    """Set the variables that the last statement changed in a dict from `globals()` or `vars()`."""
    m.spend(len(m.namespaces) // 8)
    for namespace in m.namespaces:
        content = namespace.entries.content
        if content is namespace.last_seen:
            continue
        for name, value in content.items():
            if value is namespace.last_seen.get(name):
                continue
            if isinstance(name, str):
                m.journal.write(namespace.scope.variable(name), present(value))
            else:
                m.leave_open(f"line {m.line} sets a variable whose name is not known")
        namespace.last_seen = content
