"""The parts of the standard library that models use, and the libraries that only show things."""

import json
from contextlib import suppress

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries import unknown
from codebias_metrics.interpreter.libraries.python.builtins import fields
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.python.comparisons import compare
from codebias_metrics.interpreter.python.effects import holds_names
from codebias_metrics.interpreter.python.expressions import entries_in
from codebias_metrics.interpreter.python.operators import binary, bounded
from codebias_metrics.interpreter.python.parameters import named_target
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables.selection import expect
from codebias_metrics.interpreter.values.dependence import computed, flow_of
from codebias_metrics.interpreter.values.flow import COLUMN, NO_FLOW, PREDICTION, RANDOM, union
from codebias_metrics.interpreter.values.values import (
    FALSE,
    NONE,
    TRUE,
    Class,
    Const,
    Data,
    Dtype,
    Entries,
    Imported,
    Instance,
    Items,
    Maybe,
    Object,
    Partial,
    Scope,
    Table,
    Value,
    present,
    text_of,
    texts,
)

LIBRARY = Library(
    also="math statistics bisect decimal random copy functools itertools operator collections dataclasses"
    " typing json yaml csv pickle joblib argparse logging warnings matplotlib seaborn tqdm flask types io"
    " textwrap",
    usual_imports="csv, json, os, sys, math, statistics, random, logging, warnings,"
    " matplotlib.pyplot as plt, seaborn as sns",
    precedence=3,
)
_DEEPEST_COPY = 4
_SHOWS_ONLY = ("logging", "warnings", "matplotlib", "seaborn")
_PLOTTED = ("x", "y", "hue", "row", "col")
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def _package(call: Call) -> str:
    return call.receiver.package if isinstance(call.receiver, Imported) else ""


def random_draw(call: Call) -> Value:
    m, options = call.m, call.first.possible if isinstance(call.first, Items) else []
    flow = union(flow_of(m.scalar(value)) for value in call.inputs if not isinstance(value, Table))
    if call.name in ("seed", "Random", "default_rng", "RandomState"):
        m.seed = flow
        return Object("generator")
    dtype: Dtype = "text" if options and all(map(text_of, options)) else "number"
    return Data((flow | m.seed).derive().marked(RANDOM), dtype=dtype)


@LIBRARY.function(ANY)
def _compute(call: Call) -> Value:
    if _package(call) in _SHOWS_ONLY:
        if isinstance(table := call.arg(0, "data"), Table) or isinstance(
            table := call.arg(None, "data"), Table
        ):
            expect(call.m, table, filter(None, (text_of(call.arg(None, axis)) for axis in _PLOTTED)))
        return Object("silent")
    if _package(call) == "random":
        return random_draw(call)
    if _package(call) in unknown.CHANGES_ARGUMENTS:
        unknown.change_arguments(call)
    result = computed(call.name, *map(call.m.scalar, call.inputs))
    result.flow = result.flow.marked(*unknown.name_marks(call)) | unknown.call_back(call)
    return result


@LIBRARY.method("generator", ANY)
def _draw(call: Call) -> Value:
    return random_draw(call)


@LIBRARY.method("silent", ANY)
def _show(call: Call) -> Value:
    return call.receiver


@LIBRARY.function("copy deepcopy")
def _copy(call: Call) -> Value:
    return _copied(call.m, call.first, _DEEPEST_COPY if call.name == "deepcopy" else 1)


def _copied(m: Machine, value: Value, depth: int) -> Value:
    m.spend()
    if not depth:
        return value
    if isinstance(value, Instance):
        twin = Instance(value.of)
        for name, member in value.scope.bound().items():
            twin.scope.variable(name).content = _copied(m, member, depth - 1)
        return twin
    copy = m.call_method(value, "copy", []) if isinstance(value, (Table, Items, Entries)) else value
    if isinstance(copy, Items):
        copy.content = tuple(_copied(m, item, depth - 1) for item in copy.content)
    elif isinstance(copy, Entries):
        copy.content = {key: _copied(m, item, depth - 1) for key, item in copy.content.items()}
    return copy


@LIBRARY.function("tqdm OrderedDict delayed StringIO dedent MappingProxyType")
def _unchanged(call: Call) -> Value:
    if call.name == "StringIO" and not call.inputs:
        return Data(dtype="text")
    return call.m.call(Imported("dict"), call.args, call.kwargs) if call.name == "OrderedDict" else call.first


@LIBRARY.function("wraps Parallel")
def _wraps(call: Call) -> Value:
    return Imported("copy.copy")


@LIBRARY.function("partial")
def _partial(call: Call) -> Value:
    return Partial(call.first, tuple(call.args[1:]), call.kwargs)


@LIBRARY.function(" ".join(_COMPARISONS))
def _compare(call: Call) -> Value:
    return compare(call.m, _COMPARISONS[call.name], call.first, call.arg(1) or NONE)


@LIBRARY.function("getitem setitem iadd")
def _special_method(call: Call) -> Value:
    result = call.m.call_method(call.first, f"__{call.name}__", call.args[1:])
    return call.first if call.name == "iadd" and isinstance(call.first, Items) else result


@LIBRARY.function("mul")
def _multiply(call: Call) -> Value:
    return binary(call.m, "*", call.first, call.arg(1) or NONE)


@LIBRARY.function("itemgetter attrgetter")
def _getter(call: Call) -> Value:
    return Object("getter", call.name, {"keys": Items(call.args)})


@LIBRARY.method("getter", "__call__")
def _get(call: Call) -> Value:
    m, by_item = call.m, call.subject.name == "itemgetter"
    keys = m.elements(call.subject.parts["keys"])
    found = [
        m.item(call.first, key) if by_item else m.attribute(call.first, text_of(key) or "") for key in keys
    ]
    return found[0] if len(found) == 1 else Items(found, "tuple")


@LIBRARY.function("Counter")
def _counter(call: Call) -> Value | None:
    """Counts of many people's predictions are a statistic, as a cross table of them is."""
    if not call.args:
        return Entries({}, Const(0))
    flow, counted = flow_of(call.first), call.first.content if isinstance(call.first, Items) else ()
    are_many_people = all(isinstance(one, Maybe) and not one.presence.derived for one in counted)
    if not (counted and are_many_people and flow.marks >= {COLUMN, PREDICTION}):
        return None
    call.note(Role.FAIRNESS, flow, "only groups the predictions for a report")
    return Data(flow.summarise())


@LIBRARY.function("defaultdict")
def _default_dict(call: Call) -> Value:
    given = call.arg(1)
    return Entries(
        given.content if isinstance(given, Entries) else {}, Object("factory", parts={"make": call.first})
    )


@LIBRARY.function("ChainMap")
def _chain_map(call: Call) -> Value:
    if len(call.args) == 1:
        return call.first
    return Entries(
        {key: value for given in reversed(call.args) for key, value in entries_in(call.m, given).items()}
    )


@LIBRARY.function("deque")
def _deque(call: Call) -> Value:
    return Items(call.m.elements(call.args[0]) if call.args else ())


@LIBRARY.function("insort insort_left insort_right")
def _insert_in_order(call: Call) -> Value:
    call.m.call_method(call.first, "append", call.args[1:2])
    call.m.call_method(call.first, "sort", [], call.kwargs)
    return NONE


@LIBRARY.function("namedtuple")
def _named_tuple(call: Call) -> Value:
    spelled = call.arg(1, "field_names") or NONE
    names = (text_of(spelled) or "").replace(",", " ").split() or [
        text_of(one) or "" for one in call.m.elements(spelled)
    ]
    call.m.defines_classes = True
    scope, defaults = Scope(), call.m.elements(call.arg(None, "defaults") or Items(()))
    for name, default in zip(reversed(names), reversed(defaults), strict=False):
        scope.variable(name).content = present(default)
    return Class(text_of(call.first) or "", scope, [], frozenset({"NamedTuple"}), names)


@LIBRARY.function("asdict astuple")
def _as_dict(call: Call) -> Value:
    record = fields(call)
    return record if call.name == "asdict" else call.m.call_method(record, "values", [])


@LIBRARY.method("instance table", "_asdict dict model_dump")
def _dump(call: Call) -> Value:
    return fields(Call(call.m, call.name, call.receiver, [call.receiver], {}))


@LIBRARY.function("field")
def _field(call: Call) -> Value:
    factory = call.arg(None, "default_factory")
    return call.m.call(factory, []) if factory else call.arg(None, "default") or Data(NO_FLOW)


@LIBRARY.function("load loads safe_load DictReader reader get_json")
def _load(call: Call) -> Value:
    if call.name == "loads" and (text := text_of(call.first)):
        with suppress(ValueError):
            return from_json(json.loads(text))
    if call.name == "loads" and (flow_of(call.first).may_be_personal or holds_names(call.m, call.first)):
        return _copied(call.m, call.first, _DEEPEST_COPY)  # What `dumps` was given.
    return call.m.unknown_argument("the file")


def from_json(parsed: object) -> Value:
    if isinstance(parsed, dict):
        return Entries({key: from_json(value) for key, value in parsed.items()})
    return Items(map(from_json, parsed)) if isinstance(parsed, list) else bounded(parsed)


@LIBRARY.function("fields")
def _declared_fields(call: Call) -> Value | None:
    of = call.first.of if isinstance(call.first, Instance) else call.first
    return Items(Entries({"name": Const(name)}) for name in of.fields) if isinstance(of, Class) else None


@LIBRARY.attribute("other instance", "model_fields __fields__ __annotations__ __dataclass_fields__ _fields")
def _field_names(call: Call) -> Value | None:
    of = call.receiver.of if isinstance(call.receiver, Instance) else call.receiver
    if not isinstance(of, Class):
        return None
    return (
        texts(of.fields, "tuple") if call.name == "_fields" else Entries({name: Data() for name in of.fields})
    )


@LIBRARY.function("__getitem__ get")
def _form_field(call: Call) -> Value | None:
    name = text_of(call.first) if _package(call) == "flask" else None
    return call.m.schema.column(name, call.m.here) if name else None


@LIBRARY.function("dumps jsonify")
def _dumps(call: Call) -> Value:
    return call.first


@LIBRARY.function("ArgumentParser")
def _parser(call: Call) -> Value:
    return Object("parser")


@LIBRARY.method("parser", ANY)
def _define_option(call: Call) -> Value:
    """An option's default applies, as a parameter's does. One that is an attribute is any person's."""
    m, options = call.m, call.subject.parts
    if call.name == "add_argument" and call.args:
        name = text_of(call.arg(None, "dest")) or max((text_of(one) or "" for one in call.args), key=len)
        name, switch = name.lstrip("-").replace("-", "_"), text_of(call.arg(None, "action"))
        default = call.arg(None, "default") or {"store_true": FALSE, "store_false": TRUE}.get(switch or "")
        given = m.schema.lookup(name, m.here, "is an option") or default
        options[name] = given or named_target(name) or m.unknown_argument(f"the option `{name}`")
    parsed = Entries(dict(options.items()), m.unknown_argument("an option")) if "parse" in call.name else None
    return Items([parsed, Data()], "tuple") if parsed and "known" in call.name else parsed or call.receiver


@LIBRARY.function("replace")
@LIBRARY.method("instance", "_replace")
def _replace(call: Call) -> Value | None:
    original = call.first if call.name == "replace" else call.receiver
    if not isinstance(original, Instance):
        return None
    changed = Instance(original.of)
    for name, value in {**original.scope.bound(), **call.kwargs}.items():
        changed.scope.variable(name).content = value
    return changed


@LIBRARY.method("instance", "__getitem__")
def _field_by_position(call: Call) -> Value:
    return call.m.item(Items(call.m.elements(call.receiver), "tuple"), call.first)


@LIBRARY.function("SimpleNamespace")
def _namespace(call: Call) -> Value:
    return Entries(dict(call.kwargs.items()))
