"""The parts of the standard library that models use, and the libraries that only show things."""

from codebias_metrics.extractors.static.flow import NO_FLOW, RANDOM, union
from codebias_metrics.extractors.static.libraries.python_builtins import fields
from codebias_metrics.extractors.static.libraries.registry import ANY, Call, Library
from codebias_metrics.extractors.static.operators import binary, compare
from codebias_metrics.extractors.static.values import (
    NONE,
    Class,
    Const,
    Data,
    Entries,
    Imported,
    Instance,
    Items,
    Object,
    Partial,
    Scope,
    Table,
    Value,
    computed,
    flow_of,
    present,
    text_of,
)

LIBRARY = Library(
    "math statistics bisect decimal random copy functools itertools operator collections dataclasses typing"
    " json yaml csv pickle joblib argparse logging warnings matplotlib seaborn tqdm flask types"
)
_SHOWS_ONLY = ("logging", "warnings", "matplotlib", "seaborn")
_COMPARISONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}


def _package(call: Call) -> str:
    return call.receiver.package if isinstance(call.receiver, Imported) else ""


def random_draw(call: Call) -> Value:
    options = call.first.possible if isinstance(call.first, Items) else []
    flow = union(flow_of(call.m.scalar(value)) for value in call.inputs if not isinstance(value, Table))
    return Data(
        flow.derive().marked(RANDOM), dtype="text" if options and all(map(text_of, options)) else "number"
    )


@LIBRARY.function(ANY)
def _compute(call: Call) -> Value:
    if _package(call) in _SHOWS_ONLY:
        return Object("silent")
    if _package(call) == "random":
        return Object("generator") if call.name == "Random" else random_draw(call)
    return computed(call.name, *map(call.m.scalar, call.inputs))


@LIBRARY.method("generator", ANY)
def _draw(call: Call) -> Value:
    return random_draw(call)


@LIBRARY.method("silent", ANY)
def _show(call: Call) -> Value:
    return call.receiver


@LIBRARY.function("copy deepcopy")
def _copy(call: Call) -> Value:
    return (
        call.m.call_method(call.first, "copy", [])
        if isinstance(call.first, Table | Items | Entries)
        else call.first
    )


@LIBRARY.function("tqdm OrderedDict")
def _unchanged(call: Call) -> Value:
    return call.m.call(Imported("dict"), call.args, call.kwargs) if call.name == "OrderedDict" else call.first


@LIBRARY.function("wraps")
def _wraps(call: Call) -> Value:
    return Imported("copy.copy")


@LIBRARY.function("partial")
def _partial(call: Call) -> Value:
    return Partial(call.first, tuple(call.args[1:]), call.kwargs)


@LIBRARY.function("reduce")
def _reduce(call: Call) -> Value:
    total, *rest = [*call.args[2:], *call.m.elements(call.arg(1) or NONE)] or [NONE]
    for item in rest:
        total = call.m.call(call.first, [present(total), present(item)])
    return present(total)


@LIBRARY.function("chain from_iterable")
def _chain(call: Call) -> Value:
    iterables = call.args if call.name == "chain" else call.m.elements(call.first)
    return Items(item for iterable in iterables for item in call.m.elements(present(iterable)))


@LIBRARY.function(" ".join(_COMPARISONS))
def _compare(call: Call) -> Value:
    return compare(call.m, _COMPARISONS[call.name], call.first, call.arg(1) or NONE)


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


@LIBRARY.function("defaultdict Counter")
def _default_dict(call: Call) -> Value | None:
    if call.name == "Counter":
        return None if call.args else Entries({}, Const(0))
    given = call.arg(1)
    return Entries(given.content if isinstance(given, Entries) else {}, call.m.call(call.first, []))


@LIBRARY.function("namedtuple")
def _named_tuple(call: Call) -> Value:
    spelled = call.arg(1, "field_names") or NONE
    names = (text_of(spelled) or "").replace(",", " ").split() or [
        text_of(one) or "" for one in call.m.elements(spelled)
    ]
    return Class(text_of(call.first) or "", Scope(), [], frozenset({"NamedTuple"}), names)


@LIBRARY.function("asdict astuple")
def _as_dict(call: Call) -> Value:
    record = fields(call)
    return record if call.name == "asdict" else call.m.call_method(record, "values", [])


@LIBRARY.method("instance", "_asdict dict model_dump")
def _dump(call: Call) -> Value:
    return fields(Call(call.m, "vars", call.receiver, [call.receiver], {}))


@LIBRARY.function("field")
def _field(call: Call) -> Value:
    factory = call.arg(None, "default_factory")
    return call.m.call(factory, []) if factory else call.arg(None, "default") or Data(NO_FLOW)


@LIBRARY.function("load loads safe_load DictReader reader get_json")
def _load(call: Call) -> Value:
    return call.m.unknown_argument("the file")


@LIBRARY.function("dumps jsonify")
def _dumps(call: Call) -> Value:
    return call.first


@LIBRARY.function("ArgumentParser")
def _parser(call: Call) -> Value:
    return Object("thing", call.name)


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
