"""A made-up person stands for any person: an example's literal values narrow nothing."""

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.python.parameters import doubt_about_parameter
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    NO_FLOW,
    PREDICTION,
    RANDOM,
    UNLISTED,
    literal_of,
)
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Entries,
    Items,
    Object,
    Table,
    Value,
    present,
    text_of,
)


def as_named(m: Machine, name: str, value: Value, *, is_new: bool) -> Value:
    """`age = int(input())` and `age = rng.integers(18, 70, n)` make the attribute `age`."""
    if isinstance(value, Entries) and m.frame.is_driver and _describes_a_person(m, name, value):
        return _any_person(m, value)
    attribute = m.schema.names.spelled(name)
    if attribute is None or m.frame.is_class_body:
        return value
    is_own_name = m.schema.is_own_name(name)
    if isinstance(value, Items) and is_own_name:
        return as_literal(m, name, value)
    if isinstance(value, Const):
        is_example = is_new and m.frame.is_driver and value != NONE and not m.frame.loops
        is_setting = (name.isupper() and name != attribute) or m.schema.names.spelled(text_of(value) or "")
        is_made_up = is_example and is_own_name and not is_setting
    elif isinstance(value, Data) or (isinstance(value, Table) and is_literal(m, value)) or m.is_opaque(value):
        flow = flow_of(m.scalar(value))
        has_a_source = flow.own or flow.summarised or PREDICTION in flow.marks
        # An alias such as `status` may be any variable, so it needs a sign that it holds a person's data.
        is_personal = is_own_name or bool(flow.marks & {RANDOM, CALLER})
        is_made_up = is_new and is_personal and (RANDOM in flow.marks or not has_a_source)
    else:
        return value
    if not is_made_up:
        return as_literal(m, name, value) if is_new and is_own_name else value
    made = m.schema.value(attribute, m.here, "is given a value")
    if flow_of(value).marks & {COLUMN, RANDOM}:
        made.flow = made.flow.marked(COLUMN)
    return made


def as_literal(m: Machine, name: str, value: Value) -> Value:
    """A constant or a list of them, marked as an attribute's if it is written under that name."""
    if not isinstance(value, (Const, Items)) or not (attribute := m.schema.names.spelled(name)):
        return value
    flow = literal_of(attribute)
    if isinstance(value, Const):
        return Const(value.value, flow)
    if value.content and type(first := value.content[0]) is Const:
        m.journal.write(value, (Const(first.value, flow), *value.content[1:]))
    return value


def _describes_a_person(m: Machine, name: str, entries: Entries) -> bool:
    if not _has_attributes(m, entries) or cues.SETTINGS_TABLE.search(name):
        return False
    values = {m.schema.names.spelled(str(key)): text_of(value) for key, value in entries.content.items()}
    has_category = any(
        text in one.values for key, one in m.schema.attributes.items() if (text := values.get(key))
    )
    return has_category or bool(cues.EXAMPLE_PERSON.search(name))


def _has_attributes(m: Machine, entries: Entries) -> bool:
    return any(
        isinstance(key, str) and m.schema.names.match(key) and isinstance(value, (Const, Data))
        for key, value in entries.content.items()
    )


def _any_person(m: Machine, example: Entries) -> Entries:
    person = Entries({key: _any_value(m, str(key), value) for key, value in example.content.items()})
    person.is_person = True
    return person


def _any_value(m: Machine, name: str, value: Value) -> Value:
    if flow_of(value).own or not isinstance(value, (Const, Data)):
        return value
    return m.schema.lookup(name, m.here, "is passed") or Data(NO_FLOW.marked(UNLISTED))


def is_literal(m: Machine, value: Value) -> bool:
    """Whether this is data typed into the code, and not a list of names or a setting."""
    if isinstance(value, Table):
        return value.content.built and not value.content.selected and RANDOM not in flow_of(value).marks
    if isinstance(value, Entries):
        return any(
            isinstance(key, str)
            and m.schema.names.match(key)
            and not isinstance(present(field), (Object, Entries))
            for key, field in value.content.items()
        )
    if not isinstance(value, Items) or not value.content:
        return False
    first = present(value.content[0])
    if isinstance(first, (Entries, Items)):
        return is_literal(m, first)
    names = (m.schema.names.match(text_of(item) or "") for item in value.content)
    has_number = any(text_of(item) is None for item in value.content)
    return all(isinstance(item, Const) for item in value.content) and has_number and not any(names)


def is_person_argument(m: Machine, parameter: str, value: Value) -> bool:
    return not cues.SETTINGS_TABLE.search(parameter) and is_literal(m, value)


def generalise(m: Machine, arguments: dict[str, Value], optional: set[str]) -> bool:
    """Replace an example call's literal person by any person. Returns whether there was one."""
    by_name = [name for name in arguments if m.schema.names.match(name)]
    found = False
    for name, value in arguments.items():
        general = value
        if name in by_name and not flow_of(m.scalar(value)).own:
            general = m.schema.lookup(name, m.here, "is passed") or value
        elif not by_name and not cues.SETTINGS_TABLE.search(name):
            general = _any_people(m, value)
        found |= general is not value or (isinstance(value, Entries) and value.is_person)
        if isinstance(value, Const) and general is value and name not in optional:
            is_number = isinstance(value.value, (int, float)) and not isinstance(value.value, bool)
            doubt = doubt_about_parameter(m, name, arguments) if by_name else None
            marks = [CALLER, doubt] if doubt else [CALLER]
            general = Data(NO_FLOW.marked(*marks)) if by_name or (is_number and found) else value
        arguments[name] = general
    return found or any(
        flow_of(arguments[name]).copied for name in by_name if not _is_column(arguments[name])
    )


def _is_column(value: Value) -> bool:
    return COLUMN in flow_of(value).marks


def _any_people(m: Machine, value: Value) -> Value:
    if isinstance(value, Entries) and _has_attributes(m, value) and not flow_of(value).own:
        return _any_person(m, value)
    if (
        isinstance(value, Items)
        and value.content
        and all(isinstance(item, Entries) for item in value.content)
    ):
        people = [_any_people(m, item) for item in value.content]
        return Items(people, value.kind) if people[0] is not value.content[0] else value
    return value
