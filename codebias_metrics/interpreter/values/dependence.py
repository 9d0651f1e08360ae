"""What a value depends on, and new values that depend on others."""

from collections.abc import Hashable, Iterable, Sequence

from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.flow import NO_FLOW, Flow, left_open, union
from codebias_metrics.interpreter.values.values import (
    Const,
    Data,
    Dtype,
    Either,
    Entries,
    Instance,
    Items,
    Layout,
    Maybe,
    Method,
    Object,
    Slice,
    Table,
    Test,
    Value,
)

_MAX_TEST_SIZE = 64


def flow_of(value: Value, seen: set[int] | None = None) -> Flow:
    """Everything that the value, or anything inside it, depends on."""
    if type(value) is Data or type(value) is Const:
        return value.flow
    if type(value) is Table and (flow := _flow_of_plain_table(value)):
        return flow
    if seen is None:
        seen = set()
    elif id(value) in seen:
        return NO_FLOW
    seen.add(id(value))
    inner = union([part.flow if type(part) is Data else flow_of(part, seen) for part in _parts(value)])
    if type(value) is Either:
        return inner | value.condition.flow.derive()
    return inner | value.presence if type(value) is Maybe else inner


def _flow_of_plain_table(table: Table) -> Flow | None:
    """None if a column holds something that can change behind the table's back."""
    known: tuple[Layout, Flow] | None = getattr(table, "known_flow", None)
    if known and known[0] is table.content:
        return known[1]
    flows = [value.flow for _, value, _ in table.content.columns if type(value) is Data]
    if len(flows) < len(table.content.columns):
        return None
    table.known_flow = table.content, union(flows)
    return table.known_flow[1]


def _parts(value: Value) -> Iterable[Value]:
    match value:
        case Table():
            return [column.value for column in value.content.columns]
        case Items():
            return value.content
        case Either():
            return value.yes, value.no
        case Maybe():
            return (value.value,)
        case Entries():
            return *value.content.values(), *(key for key in value.content if isinstance(key, Data))
        case Instance():
            return value.scope.bound().values()
        case Slice():
            return value.lower, value.upper, value.step
        case Method():
            return (value.receiver,)
        case Object(kind="expression" | "rows"):
            return value.parts.values()
    return ()


def computed(operation: str, *inputs: Value, dtype: Dtype | None = None) -> Data:
    """The unknown result of an operation that depends on all its inputs."""
    if 0 < len(inputs) < 3:
        flow = flow_of(inputs[0]) | flow_of(inputs[1]) if len(inputs) == 2 else flow_of(inputs[0])
    else:
        flow = union(map(flow_of, inputs))
    return Data(flow.derive(), fingerprints.named(*map(fingerprints.term_of, inputs), operation), dtype)


def logical(connective: str, operands: Sequence[Data]) -> Data:
    """`and`, `or` or `not` of conditions."""
    flow, size, truths = NO_FLOW, 1, []
    for operand in operands:
        flow |= operand.flow
        size += operand.test.size if operand.test else 1
        truths.append(fingerprints.truth(operand))
    if len(truths) > 1:
        term = fingerprints.named(*sorted(truths), connective)
    else:
        term = fingerprints.opposite(truths[0]) if connective == "not" else truths[0]
    test = Test(connective, tuple(operands), None, size) if size <= _MAX_TEST_SIZE else None
    return Data(flow.derive(), term, "bool", test=test)


def as_data(value: Value) -> Data:
    return value if type(value) is Data else Data(flow_of(value), fingerprints.term_of(value))


def summary_of(*inputs: Value) -> Data:
    return Data(union(map(flow_of, inputs)).summarise())


def unfollowed(why: str, *sources: Value) -> Data:
    """A value that was made from the sources in an unknown way: it may hold any attribute that they hold.

    Without sources, it may hold any attribute at all.
    """
    if not sources:
        return Data(NO_FLOW.marked(left_open(why)))
    flow = union(map(flow_of, sources))
    doubts = [left_open(why, flow.attributes)] if flow.own else []
    return Data(Flow(summarised=flow.summarised, marks=flow.marks).marked(*doubts))


def dict_key(value: Value) -> Hashable:
    if isinstance(value, Const):
        key: Hashable = value.value
        return key
    if isinstance(value, Items) and all(isinstance(item, Const) for item in value.content):
        return tuple(map(dict_key, value.content))
    return as_data(value)
